"""Contrasts: a guard for what failed Runs did and successful ones did not. They come from reflection."""

from hugskill.cases.case import Case
from hugskill.lessons.kind import LessonKind, Proof, ProofInputs, fewer_sessions
from hugskill.library.lessons import Lesson
from hugskill.replay.evidence import Evidence, stopped_runs
from hugskill.replay.quotes import Lines
from hugskill.text import code, count


def _sets_apart(inputs: ProofInputs) -> Proof:
    trial = inputs.trial
    flagged = {case_id for case_id, _ in (*trial.worked, *trial.failed)} if trial else set()
    if inputs.lesson.said:
        return _keeps_a_policy(inputs, flagged)
    failed, good = _by_outcome([case for case in inputs.held_out if case.id in flagged], inputs.evidence)
    account = f"it flags {count(len(failed), 'held-out failed Run')} and {count(len(good), 'successful one')}"
    if len(failed) < 2:
        lack = "it needs two held-out failed Runs that its guard flags" if trial else "only agent replay can test it"
        return Proof(failed, account, lack)
    return Proof(failed, account, None if len(failed) > len(good) else f"{account}, which sets nothing apart", False)


def _keeps_a_policy(inputs: ProofInputs, flagged: set[str]) -> Proof:
    """Prove a guard for what the project's instructions say. People wrote that rule, so one failure shows the need."""
    failed, good = _by_outcome([case for case in inputs.cases if case.id in flagged], inputs.evidence)
    account = (
        f"the project's instructions say {code(inputs.lesson.said, 200)}, and its guard flags"
        f" {count(len(failed), 'failed Run')} and {count(len(good), 'successful one')}"
    )
    is_shown = len(failed) > len(good)
    return Proof(failed, account, None if is_shown else f"{account}, which sets nothing apart", not good)


def _by_outcome(cases: list[Case], evidence: Evidence) -> tuple[list[Case], list[Case]]:
    """Return the failures and the successes among these Cases, one for each session."""
    failed = evidence.one_each(case for case in cases if case.outcome == "failure")
    return failed, evidence.one_each(case for case in cases if case.outcome == "success")


def _quote(lesson: Lesson, case: Case) -> Lines:
    """Quote the outcome, and the last call of the tool that the lesson is about."""
    calls = [step.text for step in case.steps if step.call.tool in lesson.summary]
    return [("outcome", case.outcome), *(("call", text) for text in calls[-1:])]


CONTRAST = LessonKind(
    "contrast",
    "A model found that it sets the failed Runs apart.",
    benefit=_sets_apart,
    quote=_quote,
    harm=stopped_runs,
    sessions_needed=lambda lesson, config: 1 if lesson.said else fewer_sessions(config),
    witnesses=2,
)
