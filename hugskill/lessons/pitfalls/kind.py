"""Pitfalls as a kind of lesson, with the two patches that come of them: of a Skill's advice, or its description."""

from collections import Counter

from hugskill.cases.case import Case
from hugskill.lessons.kind import LessonKind, Proof, ProofInputs, fewer_sessions
from hugskill.lessons.pitfalls.miner import mine_pitfalls
from hugskill.lessons.pitfalls.pitfall import is_named_by_its_error
from hugskill.lessons.pitfalls.stated import is_stated
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.replay.quotes import Lines
from hugskill.text import count

_NEEDS = "no held-out Case shows that it helps; it needs one more session with"


def _avoided(inputs: ProofInputs) -> Proof:
    if not inputs.trial:
        return _got_past(inputs)
    flagged = Counter(case_id for case_id, _ in inputs.trial.failed)
    calls = [case for case in inputs.held_out for _ in range(flagged[case.id])]
    account = f"its guard flags {count(len(calls), 'failed call')} in held-out Cases"
    return Proof(calls, account, None if calls else f"{_NEEDS} this mistake")


def _got_past(inputs: ProofInputs) -> Proof:
    lesson = inputs.lesson
    calls = [
        case
        for case in inputs.held_out
        for failure in case.failures
        if lesson.explains(failure) and lesson.fix in failure.remedies
    ]
    account = f"the same fix got past {count(len(calls), 'failed call')} in held-out Cases"
    return Proof(calls, account, None if calls else f"{_NEEDS} this error and this fix")


def _found(inputs: ProofInputs) -> Proof:
    """Prove a description by whether it alone finds the Skill, since a host shows its agent only the descriptions."""
    lesson, held_out, recall = inputs.lesson, inputs.held_out, inputs.recall
    needed = (
        case for case in held_out if recall.name not in case.run.skills and any(map(lesson.explains, case.failures))
    )
    missed = [case for case in needed if not recall.finds(case, recall.before, by_description=True)]
    found = [case for case in missed if recall.finds(case, recall.after, by_description=True)]
    lack = None if 2 * len(found) > len(missed) else "it needs held-out tasks that missed the Skill and now find it"
    return Proof(
        found, f"recall now finds it for {len(found)} of {count(len(missed), 'held-out task')} that missed it", lack
    )


def _quote(lesson: Lesson, case: Case) -> Lines:
    for failure in filter(lesson.explains, case.failures):
        remedy = failure.remedies.get(lesson.fix) if lesson.fix else None
        fixed = [("first", remedy.setup.text)] if remedy and remedy.setup else []
        fixed += [("worked", remedy.step.text)] if remedy else []
        return [("failed", failure.step.text), ("error", failure.error.line), *fixed]
    return []


def _sessions_needed(lesson: Lesson, config: Config) -> int:
    is_named = lesson.fix and all(is_named_by_its_error(lesson.fix, trigger.error) for trigger in lesson.triggers)
    return fewer_sessions(config) if is_named and lesson.triggers else config.min_sessions


PITFALL = LessonKind(
    "pitfall",
    "The same call kept failing, and the same fix kept working.",
    mine=mine_pitfalls,
    is_stated=is_stated,
    benefit=_avoided,
    quote=_quote,
    sessions_needed=_sessions_needed,
)
REPLACEMENT = LessonKind(
    "replacement",
    "The Skill's advice failed, and something else worked.",
    benefit=_got_past,
    quote=_quote,
    sessions_needed=_sessions_needed,
)
DESCRIPTION = LessonKind(
    "description",
    "A Skill that applied was not loaded.",
    benefit=_found,
    quote=_quote,
    needs_recall=True,
    only_describes=True,
)
