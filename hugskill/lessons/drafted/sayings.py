"""Drafted corrections: a rule in a model's words, which people's own words must attest."""

from collections.abc import Iterable

from hugskill.cases.case import Case
from hugskill.english import content_words
from hugskill.lessons.kind import Instructions, LessonKind, Proof, ProofInputs, attested
from hugskill.lessons.project import Project
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.ontology.rules import Rule
from hugskill.replay.evidence import Evidence, GuardResult
from hugskill.replay.quotes import Lines
from hugskill.text import as_quoted, count
from hugskill.traces.own_words import typed_in

_LEAD_IN = 40
"""How many characters before a quote are shown with it."""
_SOON = 2
"""What a person says within this many calls after one is taken as being about it."""


def quotes_said(quotes: Iterable[str], case: Case) -> list[str]:
    """Return those of the quotes that a person typed in a Case. What they pasted does not count."""
    typed = [as_quoted(text) for _, text in typed_in(case.run)]
    return [quote for quote in quotes if any(as_quoted(quote) in text for text in typed)]


def quote_saying(lesson: Lesson, case: Case) -> Lines:
    """Quote what a person typed, from a little before the lesson's quote, so that a dropped "not" would show."""
    for _, text in typed_in(case.run):
        for quote in lesson.quotes:
            if (at := as_quoted(text).find(as_quoted(quote))) >= 0:
                start = text.rfind(" ", 0, max(0, at - _LEAD_IN)) + 1
                return [("said", ("…" if start else "") + text[start:])]
    return []


def is_stated(project: Project, lesson: Lesson, instructions: Instructions) -> bool:
    """Say whether one passage of the project's instructions has nearly all the words of a lesson."""
    words = set(content_words(lesson.text))
    return any(5 * len(words.intersection(content_words(text))) >= 4 * len(words) for text in instructions.closest)


def _said_again(inputs: ProofInputs) -> Proof:
    return attested(inputs.evidence.one_each(case for case in inputs.cases if quotes_said(inputs.lesson.quotes, case)))


def _unopposed(rules: list[Rule], trial: GuardResult, evidence: Evidence, config: Config) -> str | None:
    """Return why a guard does harm, if in most sessions where it flags a call nobody objected and nothing failed."""
    opposed = {evidence.sessions[case_id] for case_id, _ in trial.failed}
    for (_, number), case in zip(trial.worked, evidence.archive.each(one for one, _ in trial.worked), strict=True):
        if any(0 <= said.after_call - (number or 0) <= _SOON for said in case.run.user_messages):
            opposed.add(evidence.sessions[case.id])
    quiet = {evidence.sessions[case_id] for case_id, _ in trial.worked} - opposed
    if len(quiet) <= len(opposed):
        return None
    total = count(len(quiet) + len(opposed), "session")
    return f"in {len(quiet)} of the {total} where it flags a call, nobody objected and nothing failed"


DRAFTED_CORRECTION = LessonKind(
    "correction",
    "Users keep having to say it, in different words.",
    benefit=_said_again,
    quote=quote_saying,
    harm=_unopposed,
    is_stated=is_stated,
    witnesses=2,
    is_attested=True,
    is_drafted=True,
)
