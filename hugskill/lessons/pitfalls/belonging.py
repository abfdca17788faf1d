"""Tests against the rest of a project's history: that an error is the cause, and that a fix belongs to it."""

from collections.abc import Sequence

from hugskill.cases.case import Case
from hugskill.lessons.pitfalls.mistakes import Mistake
from hugskill.text import printable
from hugskill.traces import culprits, symptoms
from hugskill.traces.changes import Fix
from hugskill.traces.steps import Step

_NEXT = 3
"""How many commands after another still follow it."""
_FAR_MORE = 3
"""How many times as often a fix must follow its error as it follows anything else."""


def also_when_it_works(failed: Sequence[Step], cases: Sequence[Case]) -> bool:
    """Say whether the line that these calls are said to fail with is also printed by such calls when they work."""
    lines = {step.error.line for step in failed if step.error and len(step.error.line) > 8}
    heads = {step.head for step in failed}
    passing = (step for case in cases for step in case.steps if step.head in heads and _is_known_to_pass(step))
    return any(
        line in text
        for step in passing
        for text in [printable(symptoms.error_text(step.call.result))]
        for line in lines
    )


def _is_known_to_pass(step: Step) -> bool:
    if not step.call.ok or step.error:
        return False
    return not step.command or not culprits.hides_its_status(step, step.call.command.rstrip().endswith(step.text))


def is_done_anyway(fix: Fix, mistake: Mistake, cases: Sequence[Case]) -> bool:
    """Say whether another command follows this error hardly more often than it follows any other work.

    A command that is given what the failed one was given is tied to it by that, and needs no such test.
    """
    if fix.kind not in ("replace", "setup"):
        return False
    remedies = [sighting.failure.remedies[fix] for sighting in mistake if fix in sighting.failure.remedies]
    if fix.kind == "replace" and 2 * sum(remedy.sure for remedy in remedies) > len(remedies):
        return False
    heads = {(remedy.setup or remedy.step).head for remedy in remedies}
    met = {sighting.case.id for sighting in mistake}
    chances = followed = 0
    for case in (case for case in cases if case.id not in met):
        work = [step.head for step in case.steps if not step.only_looks and not step.edits]
        for at in (at for at, head in enumerate(work) if head not in heads):
            chances += 1
            followed += not heads.isdisjoint(work[at + 1 : at + 1 + _NEXT])
    return len(remedies) * chances < _FAR_MORE * followed * len(mistake)


def was_installed_since(program: str, last: Case, cases: Sequence[Case]) -> bool:
    """Say whether a program was installed on the same machine after the last Run that lacked it."""
    later = (case for case in cases if case.order > last.order and case.run.machine == last.run.machine)
    commands = (step.command for case in later for step in case.steps if step.command and not step.error)
    return any("install" in command.operands and program in command.operands for command in commands)
