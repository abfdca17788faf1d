"""What a set of tasks is about, in the words of those who asked."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from hugskill.cases.case import Case
from hugskill.english import content_words, stem_of
from hugskill.text import one_line
from hugskill.traces.steps import leaves

_VAGUE = (
    "add bug case code fix hello help hey hi hoping issue like make new number problem quick request run task thank"
    " user work"
)
_TASK = 600
_WORDS = 6


WordsOf = Callable[[str], list[str]]


def _stems(case: Case, words_of: WordsOf) -> frozenset[str]:
    return _stems_in(case.run.task[:_TASK], words_of)


@lru_cache(maxsize=1 << 12)
def _stems_in(task: str, words_of: WordsOf) -> frozenset[str]:
    return frozenset(stem for stem in set(words_of(task)).difference(words_of(_VAGUE)) if not re.search(r"\d", stem))


def telling_stems(
    cases: Sequence[Case], others: Sequence[Case], least: float = 0.5, words_of: WordsOf = content_words
) -> dict[str, float]:
    """Return the stems that many of these tasks have, with how much more often than the others do, the best first."""
    ours, theirs = (Counter(stem for case in group for stem in _stems(case, words_of)) for group in (cases, others))
    lifts = {
        stem: seen / len(cases) - theirs[stem] / (len(others) or 1)
        for stem, seen in sorted(ours.items())
        if seen >= max(2, least * len(cases))
    }
    return dict(sorted(lifts.items(), key=lambda item: -item[1]))


def telling_words(cases: Sequence[Case], others: Sequence[Case]) -> list[str]:
    """Return the few words that set these tasks apart from the others, as people spelled them."""
    spellings = Counter(word for case in cases for word in re.findall(r"[^\W_]+", case.run.task[:_TASK].lower()))
    spelled = {stem_of(word): word for word, _ in reversed(spellings.most_common())}
    return [spelled[stem] for stem, lift in telling_stems(cases, others).items() if lift > 0.1 and stem in spelled][
        :_WORDS
    ]


def typical_requests(cases: Sequence[Case], others: Sequence[Case], about: str = "", most: int = 3) -> list[str]:
    """Return a few sentences that between them speak for most of the tasks, with each task's own values left out.

    The words of `about` count most.
    """
    weights = {stem: max(lift, 0.05) for stem, lift in telling_stems(cases, others, least=0.3).items()}
    weights |= {stem: weights.get(stem, 0) + 1 / (at + 1) for at, stem in enumerate(content_words(about))}
    sentences = list(dict.fromkeys(sentence for case in cases for sentence in _sentences(case)))
    chosen: list[str] = []

    def merit(sentence: str) -> float:
        stems = set(content_words(sentence))
        return sum(weights.get(stem, 0) for stem in stems) / (len(stems) + 3) ** 0.5 if len(stems) > 1 else 0

    first = max(map(merit, sentences), default=0)
    while len(chosen) < most and first and merit(best := max(sentences, key=merit)) > first / 3:
        chosen.append(best)
        weights = {stem: weight for stem, weight in weights.items() if stem not in content_words(best)}
    return chosen


def _sentences(case: Case) -> list[str]:
    text = case.run.task[:_TASK]
    values = {value for call in case.run.calls for _, value in leaves(call.args) if isinstance(value, str)}
    for value in sorted(
        (value for value in values if 2 < len(value) < 40 and not value.islower()), key=len, reverse=True
    ):
        text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "…", text)
    text = re.sub(
        r"[\w#.@-]*[\d@][\w@-]*(?:\.\w+)*|(?<=\w[ :] )[A-Z][a-z]+ [A-Z][a-z]+|(?<=\w )[A-Z][a-z]+ [A-Z][a-z]+",
        "…",
        text,
    )
    parts = [one_line(part, 140).rstrip(".!") for part in re.split(r"(?<=[.!?])\s+|\n", text)]
    return [part for part in parts if part.count("…") < 2 + (len(parts) < 2)]
