"""The outcome that a person's plain acceptance, or a project's check command, gives a Run that has none."""

import re

from hugskill.cases.case import Case
from hugskill.library.config import Config
from hugskill.runs import Call, Run
from hugskill.traces import activity
from hugskill.transcripts.tasks import acceptance_in
from hugskill.transcripts.tool_results import is_still_running


def judged(case: Case, config: Config) -> Case:
    """Mark a Case with no outcome as a success, if it ends with an acceptance or with its project's check passing."""
    if case.given_outcome or case.outcome != "unknown" or case.excerpts:
        return case
    check = config.checks.get(case.project)
    is_good = _ends_accepted(case) or (check and _ends_checked(case.run, check))
    return case.amended(given_outcome="success") if is_good else case


def _ends_accepted(case: Case) -> bool:
    """Say whether a person's last words accept the work. Before more calls, they only agreed to a plan."""
    run = case.run
    if not run.calls or not run.user_messages or run.calls[-1].blocked:
        return False
    last = run.user_messages[-1]
    return last.after_call == len(run.calls) - 1 and bool(acceptance_in(last.text)) and not _only_looked(case)


def _only_looked(case: Case) -> bool:
    return all(step.only_looks for step in case.steps)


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
                is_seen = not command.piped and _decides_the_status(command.text, call.command)
                (passed.add if call.ok and is_seen and not is_still_running(call) else passed.discard)(words)
    return bool(wanted) and passed.issuperset(wanted)


def _decides_the_status(command: str, line: str) -> bool:
    """Say whether a line's exit status shows that a command in it passed. `;`, `||`, `&` and `!` hide that."""
    before, _, rest = line.partition(command)
    return not before.rstrip().endswith(("||", "!")) and not re.search(r"\|\||[;\n]|(?<![&>])&(?![&>])", rest.strip())
