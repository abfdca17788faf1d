"""Find a draft's quotes in the Cases, and so turn it into a lesson with the sessions that it was drawn from."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from hugskill.cases.case import Case
from hugskill.english import content_words
from hugskill.grouping import learning_share
from hugskill.lessons.contrasts import CONTRAST
from hugskill.lessons.drafted.companions import has_both
from hugskill.lessons.drafted.errors import has_quote, is_quoted_in, meetings
from hugskill.lessons.drafted.names import is_named_in
from hugskill.lessons.drafted.sayings import quotes_said
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.kind import fewer_sessions
from hugskill.lessons.playbooks.kind import HELD_OUT, asks_for
from hugskill.lessons.project import Project
from hugskill.library.lessons import Lesson
from hugskill.library.teachings import carries_out, teachings_of
from hugskill.reflection.grounding import Record
from hugskill.reflection.outcomes import contrasted_cases, texts_of
from hugskill.replay.evidence import GuardResult
from hugskill.text import as_quoted, code, count, digest, listed
from hugskill.traces.moves import ANY_EDIT, Move, Verb, label_of
from hugskill.traces.own_words import typed_in
from hugskill.traces.remarks import Correction, directions_of
from hugskill.traces.requests import request_in
from hugskill.traces.steps import Words
from hugskill.traces.symptoms import error_text

_MOST_ERRORS, _MOST_SOURCES = 6, 4
_SENTENCE_END = re.compile(r"[.!?,;](?: |$)")
_OTHER_SCRIPT = re.compile(r"[^\W\d\x00-\u024f]+")
_FORBIDS = re.compile(r"(?i)(?:don['’]?t|do not|never|avoid|stop) (?!forget)")


def as_a_correction(lesson: Lesson, project: Project, record: Record) -> Lesson:
    """Find the sessions in which people said it. Raises NoLesson."""
    _require_typed(lesson.quotes, record.typed, record)
    given, kept = lesson.quotes, _on_topic(lesson)
    lesson = lesson._replace(quotes=kept)
    said = project.evidence.one_each(case for case in project.cases if quotes_said(kept, case))
    if len(said) < 2:
        more = "its quotes that share a word with it" if kept != given else "its quotes"
        raise NoLesson(
            f"It waits: {more} were typed in {count(len(said), 'session')}, and it needs two. Quote another session."
        )
    if _is_reversed(lesson, said):
        raise NoLesson("It says the opposite of what people typed. Read the whole sentences of its quotes.")
    sentences = (one for case in said for _, text in typed_in(case.run) for one in _SENTENCE_END.split(as_quoted(text)))
    quoted = sorted({one for one in sentences if any(as_quoted(quote).strip(".!?") in one for quote in kept)})
    # One sentence can state two rules, so it takes two sentences to tell a rule from another.
    sources = (digest(project.name, pair) for pair in combinations(quoted[:_MOST_SOURCES], 2))
    return lesson._replace(learned_from=_ids(said), sources=tuple(sources))


def _require_typed(quotes: Iterable[str], typed: Sequence[str], record: Record) -> None:
    for quote in quotes:
        if not any(as_quoted(quote) in text for text in typed):
            raise _not_found(quote, "something that a person typed", record)


def _not_found(quote: str, needed: str, record: Record) -> NoLesson:
    wanted = as_quoted(quote)
    if wanted in record.printed or any(wanted in text for text in record.trusted):
        where = (
            "what a person typed"
            if any(wanted in text for text in record.typed)
            else "a call, tool output or pasted text"
        )
        return NoLesson(f"The quote {code(quote, 80)} is only in {where}. This kind of draft must quote {needed}.")
    return NoLesson(
        f"The quote {code(quote, 80)} is in no Case. Copy it letter for letter from a recorded line, not a heading."
    )


def _on_topic(lesson: Lesson) -> tuple[str, ...]:
    """Return the quotes that share a word with the text, or with a quote that does. "Looks good" attests nothing."""
    starts = {quote: _starts(quote) for quote in lesson.quotes if _says_enough(quote)}
    # A lesson may be in English where people wrote in another script. Such quotes must then agree with each other.
    foreign = [quote for quote in starts if _OTHER_SCRIPT.search(quote) and not _OTHER_SCRIPT.search(lesson.text)]
    agreeing = {quote for pair in combinations(foreign, 2) if starts[pair[0]] & starts[pair[1]] for quote in pair}
    direct = [quote for quote in starts if starts[quote] & _starts(lesson.text) or quote in agreeing]
    return tuple(quote for quote in starts if quote in direct or any(starts[quote] & starts[one] for one in direct))


def _starts(text: str) -> set[str]:
    """Return the starts of a text's words. A script that may have no spaces gives each pair of letters."""
    pairs = {run[at : at + 2] for run in _OTHER_SCRIPT.findall(text.lower()) for at in range(len(run) - 1)}
    return pairs | {word[:4] for word in content_words(as_quoted(text))}


def _says_enough(quote: str) -> bool:
    return len(quote.split()) > 1 or (bool(_OTHER_SCRIPT.search(quote)) and len(quote) > 3)


def _is_reversed(lesson: Lesson, said: Sequence[Case]) -> bool:
    """Say whether the text asks for what each quoted sentence forbids, or forbids what each always asks for."""
    messages = (text for case in said for text in (case.run.task, *(one.text for one in case.run.user_messages)))
    sentences = [
        sentence
        for message in messages
        for sentence in directions_of(message)
        if any(as_quoted(quote).strip(".!") in as_quoted(sentence) for quote in lesson.quotes)
    ]
    wanted, unwanted = Correction(0, lesson.summary).meaning

    def opposes(sentence: str) -> bool:
        asked, forbidden = Correction(0, sentence).meaning
        if _FORBIDS.match(sentence):
            return not unwanted and 2 * len(forbidden & wanted) > len(forbidden)
        return bool(_FORBIDS.match(lesson.summary)) and sentence.lower().startswith("always") and asked <= unwanted

    return bool(sentences) and all(map(opposes, sentences))


def as_an_error(lesson: Lesson, project: Project, record: Record) -> Lesson:
    """Find the sessions that met a pitfall, a fact or a convention. Only the quotes of its error are kept."""
    steps = [setback.step for case in project.cases for setback in case.setbacks]
    answers = {error_text(step.call.result) for step in steps}
    errors = [quote for quote in lesson.quotes if any(is_quoted_in(answer, quote) for answer in answers)]
    calls = [quote for quote in lesson.quotes if quote not in errors and any(has_quote(one, quote) for one in steps)]
    for quote in (quote for quote in lesson.quotes if quote not in (*errors, *calls)):
        if not (errors or calls) or not any(as_quoted(quote) in text for text in record.trusted):
            raise _not_found(quote, "a call that went wrong, or its answer", record)
    telling = [quote for quote in errors or calls if _tells_a_failure(lesson._replace(quotes=(quote,)), project)]
    lesson = lesson._replace(quotes=tuple(telling[:_MOST_ERRORS]))
    met = project.evidence.one_each(case for case in project.cases if meetings(lesson, case))
    if not met:
        raise NoLesson(
            "Its quotes do not mark the failure that its text is about. Quote words that only the error has, and name"
            " the command, path or rule in the text."
        )
    if len(met) <= (least := fewer_sessions(project.config)):
        raise NoLesson(
            f"It waits: {count(len(met), 'independent session')} met what it quotes, and it needs {least + 1}."
        )
    [(cause, _)] = Counter(
        cause for case in met for cause in {one.cause: 1 for one in meetings(lesson, case)}
    ).most_common(1)
    drawn = met[: learning_share(len(met), least)]
    return lesson._replace(learned_from=_ids(drawn), sources=(digest(project.name, "drafted", cause),))


def _tells_a_failure(lesson: Lesson, project: Project) -> bool:
    """Say whether the lesson's one quote comes more often with its failure than when the same call works."""
    failed = [setback.step for case in project.cases for setback in meetings(lesson, case)]
    heads = {step.head for step in failed if step.command or not step.only_looks}
    working = (
        step
        for case in project.cases
        for troubled in [{setback.step.number for setback in case.setbacks}]
        for step in case.steps
        if step.head in heads and step.number not in troubled and not step.error
    )
    return len(failed) > sum(has_quote(step, lesson.quotes[0]) for step in working)


def is_about_a_policy(lesson: Lesson, trial: GuardResult, project: Project, record: Record) -> bool:
    """Say whether a guard keeps a stated rule or flags calls that work and spoil a Run, rather than calls that fail."""
    has_failures = any(card.outcome == "failure" for card in project.evidence.projects[project.name])
    return has_failures and (len(trial.worked) > len(trial.failed) or any(map(record.is_stated, lesson.quotes)))


def as_a_contrast(lesson: Lesson, trial: GuardResult, project: Project, record: Record) -> Lesson:
    """Find the Runs that a guard flags among those that a brief shows, or the policy that it keeps. Raises NoLesson."""
    failed = [as_quoted(text) for case in project.cases if case.outcome == "failure" for text in texts_of(case)]
    policies = list(filter(record.is_stated, lesson.quotes))
    for quote in lesson.quotes:
        if quote not in policies and not any(as_quoted(quote) in text for text in failed):
            raise _not_found(
                quote, "the project's instructions, a call of a failed Run, or what its user typed", record
            )
    policy = next((one for one in policies if len(_starts(one) & _starts(lesson.text)) > 1), "")
    lesson = lesson._replace(kind="contrast", said=policy)
    flagged = {case_id for case_id, _ in (*trial.worked, *trial.failed)}
    among = project.cases if policy else contrasted_cases(project)
    drawn = project.evidence.one_each(case for case in among if case.id in flagged and case.outcome == "failure")
    if len(drawn) < (needed := CONTRAST.sessions_needed(lesson, project.config)):
        where = "" if policy else " among those that a brief can show"
        raise NoLesson(f"It waits: its guard flags {count(len(drawn), 'failed Run')}{where}, and it needs {needed}.")
    return lesson._replace(learned_from=_ids(drawn))


def as_a_companion(lesson: Lesson, project: Project) -> Lesson | None:
    """Find the sessions that took two steps together, if its two quotes name such steps. Raises NoLesson."""
    if len(lesson.quotes) != 2 or not (both := [case for case in project.cases if has_both(lesson, case)]):
        return None
    if not all(is_named_in(lesson.text, posixpath.basename(quote.split("/*")[0])) for quote in lesson.quotes):
        raise NoLesson("Its text must name both of the steps that it quotes.")
    firsts = project.evidence.one_each(both)
    return lesson._replace(
        kind="companion", learned_from=_ids(firsts[: learning_share(len(firsts), project.config.min_sessions)])
    )


def as_a_playbook(lesson: Lesson, steps: Sequence[str], project: Project, record: Record) -> Lesson:
    """Find the sessions that asked for a job, and which of their moves its steps name. Raises NoLesson."""
    requests = [as_quoted(request_in(case.run)) for case in project.cases]
    _require_typed(lesson.quotes, [*record.typed, *requests], record)
    asking = [case for case in project.cases if case.outcome != "failure" and case.moves and asks_for(lesson, case)]
    firsts, least = project.evidence.one_each(asking), project.config.min_sessions
    if len(firsts) < least + HELD_OUT:
        raise NoLesson(
            f"It waits: {count(len(firsts), 'session')} asked for it as its quotes do, and it needs {least + HELD_OUT}."
            " Quote other wordings of the request, or draft what people asked for as a correction."
        )
    learning = firsts[: min(learning_share(len(firsts), least), len(firsts) - HELD_OUT)]
    moves = [move for case in learning for move in case.moves]
    named = tuple(dict.fromkeys(name for step in steps for name in _moves_named(step, moves)))
    if len(named) < 2:
        raise NoLesson(
            f"Its steps name {listed(code(label_of(name)) for name in named) or 'nothing'} of what agents did for this"
            " job. Name at least two of their commands, files or tools, in backticks."
        )
    return lesson._replace(learned_from=_ids(learning), steps=named)


def _moves_named(step: str, moves: Sequence[Move]) -> list[Words]:
    """Return the moves that one step of a playbook names. A command counts by its first words."""
    found: list[Words] = []
    for shown in teachings_of(step).commands:
        names = (name for move in moves if move.argv for name in move.names if name[1:] == shown.head[: len(name) - 1])
        carried = (
            move.names[-1]
            for move in moves
            if move.argv and move.names[0][0] == Verb.RUN and carries_out(move.step, shown)
        )
        found += filter(None, [max(names, key=len, default=None) or next(carried, None)])
    others = (name for move in moves for name in move.names if name != ANY_EDIT and name not in found)
    for name in dict.fromkeys(others):
        is_covered = any(other[: len(name)] == name for other in found)
        is_a_look = (
            name[0] == Verb.RUN and len(name) > 2 and any(name in move.names and move.only_looks for move in moves)
        )
        if not is_covered and (name[0] != Verb.RUN or is_a_look) and is_named_in(step, label_of(name)):
            found.append(name)
    return found


def _ids(cases: Iterable[Case]) -> tuple[str, ...]:
    return tuple(case.id for case in cases)
