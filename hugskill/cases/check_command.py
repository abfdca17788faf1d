"""The outcome that a project's check command gives a Run that has none."""

from dataclasses import replace

from hugskill.cases.case import Case
from hugskill.library.config import Config
from hugskill.runs import Call, Run
from hugskill.traces import activity
from hugskill.transcripts.tool_results import is_still_running


def judged(case: Case, config: Config) -> Case:
    """Mark a Case with no outcome as a success, if its project's check passed after its last edit."""
    check = config.checks.get(case.project)
    if check and not case.given_outcome and case.outcome == "unknown" and _ends_checked(case.run, check):
        return replace(case, given_outcome="success")
    return case


def _ends_checked(run: Run, check: str) -> bool:
    wanted = [(command.path, *command.args) for command in activity.commands(Call("shell", {"command": check}))]
    passed: set[tuple[str, ...]] = set()
    for call in (call for call in run.calls if not call.blocked):
        if not call.command and call.ok and activity.edits(call):
            passed.clear()
        for command in activity.commands(call):
            words = (command.path, *command.args)
            if activity.command_edits(command):
                passed.clear()
            elif words in wanted:
                # Behind a pipe, `;` or `||`, the call's exit status is not the check's.
                rest = call.command.rpartition(command.text)[2]
                is_seen = not command.piped and not any(mark in rest.strip() for mark in ("||", ";", "\n"))
                (passed.add if call.ok and is_seen and not is_still_running(call) else passed.discard)(words)
    return bool(wanted) and passed.issuperset(wanted)
