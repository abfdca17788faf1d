"""Drafted pitfalls, facts and conventions: a held-out session must meet the quoted error, and the advice must work."""

import posixpath
import re
from functools import lru_cache

from hugskill.cases.case import Case
from hugskill.english import content_words
from hugskill.lessons.drafted.names import is_named_in, names_in
from hugskill.lessons.drafted.sayings import is_stated
from hugskill.lessons.kind import LessonKind, Proof, ProofInputs, fewer_sessions
from hugskill.library.lessons import Lesson
from hugskill.library.teachings import carries_out, teachings_of
from hugskill.replay.evidence import has_started_to_work
from hugskill.replay.quotes import Lines
from hugskill.text import as_quoted, as_text, count
from hugskill.traces.setbacks import Setback, Trouble
from hugskill.traces.steps import Step
from hugskill.traces.symptoms import error_text

_OF_ONE_PATH = (Trouble.ABSENT, Trouble.UNMATCHED, Trouble.TOO_LARGE, Trouble.IGNORED)
_NO_CURE = "in no session that met the error did a command or a path that it advises work afterwards"


@lru_cache(maxsize=1 << 13)
def without_numbers(text: str) -> str:
    """Return a text as it is compared with a quoted error. Line numbers, counts and times differ between sessions."""
    return re.sub(r"\d+", "0", as_quoted(text))


def is_quoted_in(text: str, quote: str) -> bool:
    """Say whether a text has a quote. `<name>` stands for what varies, and a path may lie in another checkout."""
    pieces = [piece for piece in re.split(r"<[\w -]{1,20}>|(?<=[ '\"])(?=[\w.-]+/)", quote) if piece.strip()]
    return bool(pieces) and any(
        all(form(piece) in form(text) for piece in pieces) for form in (without_numbers, _without_folders)
    )


@lru_cache(maxsize=1 << 13)
def _without_folders(text: str) -> str:
    return re.sub(r"(?<![\w.@~/-])[\w.@~/-]*/(?=[\w.])", "", without_numbers(text))


def has_quote(step: Step, quote: str) -> bool:
    """Say whether a quote is in a step, or in what the tool answered to it."""
    return is_quoted_in(step.text, quote) or is_quoted_in(error_text(step.call.result), quote)


def meetings(lesson: Lesson, case: Case) -> list[Setback]:
    """Return the setbacks of a Case that have one of the lesson's quotes, and that its text is about."""
    quoted = (one for one in case.setbacks if any(has_quote(one.step, quote) for quote in lesson.quotes))
    return [setback for setback in quoted if _is_about(lesson, setback)]


def _is_about(lesson: Lesson, setback: Setback) -> bool:
    """Say whether a lesson names a setback's path, or else its call or some of its error.

    The words "no such file" are the same for every path, so they alone tie nothing to a lesson.
    """
    text = lesson.text
    if setback.trouble in _OF_ONE_PATH:
        folder, name = posixpath.split(setback.cause[1])
        quoted = (
            part for part in re.split(r"[/@*]", folder) if len(part) > 3 and any(part in one for one in lesson.quotes)
        )
        return any(is_named_in(text, part) for part in (name, posixpath.basename(folder), *quoted) if part)
    words, said = set(content_words(text)), set(content_words(f"{setback.said} {setback.detail}"))
    is_of_a_rule = setback.trouble is Trouble.RULE and is_named_in(text, posixpath.basename(setback.cause[1]))
    is_of_the_call = setback.trouble is not Trouble.RULE and bool(
        words & set(content_words(" ".join(setback.step.head)))
    )
    return is_of_a_rule or is_of_the_call or len(words & said) >= min(2, len(said) or 2)


def cure_of(lesson: Lesson, case: Case) -> Step | None:
    """Return the first step after the error that did what the lesson says, and worked."""
    met = meetings(lesson, case)
    if not met:
        return None
    failed, troubled = met[0].step, {one.step.number for one in met}
    later = [step for step in case.steps if step.number > failed.number and not step.error]
    later = [step for step in later if step.number not in troubled]
    answer = error_text(failed.call.result)
    # A quoted error can look like a command.
    advised = [
        shown
        for shown in teachings_of(lesson.text).commands
        if not is_quoted_in(answer, shown.text) or len(shown.head) < 2
    ]
    # Only what the failed call lacked can be the remedy. Without any such name, the same call has to work again.
    fresh = [name for name in names_in(lesson.text) if not is_named_in(failed.text, name)]
    done = (
        step
        for step in later
        if any(carries_out(step, shown) and not carries_out(failed, shown) for shown in advised)
        or any(is_named_in(step.text, name) for name in fresh)
        or (step.head != failed.head and not step.only_looks and is_named_in(lesson.text, " ".join(step.head)))
    )
    if cure := next(done, None):
        return cure
    if any(len(shown.head) > 1 and not carries_out(failed, shown) for shown in advised):
        return None
    return next((step for step in later if step.head == failed.head), None)


def _met_again(inputs: ProofInputs) -> Proof:
    lesson, trial = inputs.lesson, inputs.trial
    met = [case for case in inputs.held_out if meetings(lesson, case)]
    flagged = {case_id for case_id, _ in trial.failed} if trial else set()
    helped = inputs.evidence.one_each(case for case in met if not trial or case.id in flagged)
    witness = next((case for case in (*helped, *inputs.cases) if cure_of(lesson, case)), None)
    account = f"{count(len(helped), 'held-out session')} got the same answer"
    if not met:
        drawn = count(len(lesson.learned_from), "session")
        return Proof(
            helped, account, f"only {drawn} got the answer that it quotes, and it needs one more to be tested on"
        )
    if not helped:
        return Proof(helped, account, "its guard flags none of the held-out calls that failed", can_wait=False)
    if not witness:
        return Proof(helped, account, _NO_CURE, can_wait=False)
    if trial and has_started_to_work(trial, inputs.evidence):
        return Proof(helped, account, "the call that it warns of has since started to work", can_wait=False)
    return Proof(helped, f"{account}, and its advice has worked", None, also=(witness,))


def quote_meeting(lesson: Lesson, case: Case) -> Lines:
    """Quote the call that met the error, the line of its answer that the lesson quotes, and the call that worked."""
    for setback in meetings(lesson, case)[:1]:
        lines = as_text(error_text(setback.step.call.result)).split("\n")
        quoted = (line for line in lines if any(is_quoted_in(line, one) for one in lesson.quotes))
        worked = [("worked", cure.text)] if (cure := cure_of(lesson, case)) else []
        return [("failed", setback.step.text), ("error", next(quoted, setback.said)), *worked]
    return []


DRAFTED_ERRORS = tuple(
    LessonKind(
        name,
        "Sessions keep meeting this error, and a model has drawn from them what works.",
        benefit=_met_again,
        quote=quote_meeting,
        sessions_needed=lambda lesson, config: fewer_sessions(config),
        is_stated=is_stated,
        is_drafted=True,
    )
    for name in ("pitfall", "convention", "fact")
)
