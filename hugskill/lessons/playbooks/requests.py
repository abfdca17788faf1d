"""What a job's requests give its page: a title, examples, and what people add each time."""

import re
from collections import Counter

from hugskill.cases.case import Case
from hugskill.english import key_words, plain_words
from hugskill.grouping import grouped
from hugskill.lessons.playbooks.alike import GAP
from hugskill.lessons.playbooks.jobs import SHARED, Job, names_made, spaced_out, usual_words, words_asked, words_of
from hugskill.text import one_line
from hugskill.traces.moves import label_of
from hugskill.traces.own_words import own_sentences
from hugskill.traces.requests import request_in

_TITLE_WORDS, _PHRASE_WORDS = 5, 9
_UNFIT_IN_A_TITLE = re.compile(r"\d|[.?!:] |[^\w ,.?!:/'’-]")


def requests_of(job: Job) -> list[str]:
    """Return the two requests that have most of what the others have, with a gap for each number."""
    uses = Counter(word for case in job.learning for word in words_asked(case))

    def merit(case: Case) -> tuple[bool, float]:
        words, made = words_asked(case), names_made(case)
        is_typical = 2 * sum(name in made for name in job.steps) > len(job.steps)
        return is_typical, sum(uses[word] - 1 for word in words) / (len(words) + 2)

    texts = (request_in(case.run) for case in sorted(job.learning, key=merit, reverse=True))
    plain = (one_line(re.sub(r"\S*\d[^\s,]*(?<![.:])", GAP, text), 140).rstrip(".!") for text in texts if text)
    candidates, usual = list(plain), usual_words(job.learning)
    # The second must differ in more than its topic. One that is mostly about something else would mislead recall.
    others = (text for text in candidates if len(words_of(text) ^ words_of(candidates[0])) > 2)
    return [*candidates[:1], *(text for text in others if 3 * len(words_of(text) & usual) > len(words_of(text)))][:2]


def title_of(job: Job) -> str:
    """Name a job by the shortest phrase of a request with all the usual words, by how one opens, or by those words."""
    usual = usual_words(job.learning)
    phrases = [phrase for case in job.learning if usual and (phrase := _phrase_with(usual, request_in(case.run)))]
    if phrases:
        return min(phrases, key=lambda phrase: (len(phrase.split()), -phrases.count(phrase)))
    request = next(iter(requests_of(job)), "")
    opening = re.split(r"[.?!:] ", request)[0]
    if 1 < len(opening.split()) <= _PHRASE_WORDS and not _UNFIT_IN_A_TITLE.search(opening) and opening != request:
        return opening
    typical = dict.fromkeys(plain_words(spaced_out(request)))
    words = [word for word in typical if key_words(word)[0] in usual]
    return " ".join(words[:_TITLE_WORDS]) or " ".join(job.words) or label_of(job.steps[-1])


def _phrase_with(wanted: set[str], request: str) -> str:
    """Return the shortest few words of a request that have all the wanted ones, or "" if there are none."""
    words = request.split()
    for size in range(1, _PHRASE_WORDS + 1):
        for phrase in (" ".join(words[start : start + size]) for start in range(len(words) - size + 1)):
            if wanted <= words_of(phrase) and not _UNFIT_IN_A_TITLE.search(phrase):
                return re.sub(r"^\w+['’]s (?=\S+ )", "", phrase.strip(",.?!:"))
    return ""


def standing_wishes(job: Job) -> list[str]:
    """Return the sentences that people add to most requests for a job, after the one that asks for it.

    Those that are worded as rules are left out, since they are learned as corrections.
    """
    rules = {
        frozenset(words_of(one.correction.text)) for case in job.learning for one in case.directions if one.is_rule
    }
    added = [
        (case.id, text) for case in job.learning if request_in(case.run) for text in own_sentences(case.run.task)[1:]
    ]
    return [
        one_line(same[-1][1], 300)
        for words, same in grouped(added, lambda pair: frozenset(words_of(pair[1]))).items()
        if len(words) > 2 and words not in rules and len(dict(same)) >= max(2, SHARED * len(job.learning))
    ]
