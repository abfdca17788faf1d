"""Find which command of a command line failed, and the line of its output that says why."""

import re
from collections.abc import Sequence

from hugskill.shell import Command
from hugskill.text import printable
from hugskill.traces import symptoms
from hugskill.traces.steps import Step

Culprit = tuple[int, str]
"""The place of a step among those of its call, and the line."""

_LAST_LINES = 6
"""A program that fails says so in this many lines before it exits."""
_GOES_ON_IF_IT_WORKED = re.compile(r"(?:\s*\d?>&?\s*[^\s&]+)*\s*&&")


def open_error(steps: Sequence[Step], text: str) -> Culprit:
    """Return the step that made a call fail, and the line that says why."""
    line = symptoms.error_line(text)
    for at, own in _own_errors(steps, text):
        # A test can print a program's rejection of anything. The shell's own word comes before any test has run.
        is_rejection = symptoms.rejected_word(own) and not symptoms.blames_the_code(text)
        if is_rejection or (_is_unmatched(steps[at], own) and not symptoms.is_absence(own)):
            return at, own
    said = symptoms.without_shell_prefix(line)
    for at, step in enumerate(steps):
        if step.command and symptoms.lacks_program(line, step.command.argv[0]):
            return at, line
    working = [at for at, step in enumerate(steps) if not step.only_looks]
    named = [at for at, step in enumerate(steps) if said.startswith(f"{step.stem[0]}:") or _is_unmatched(step, line)]
    listed = [at for at in working if line.endswith(":") and _lists_an_operand(steps[at], text.partition(line)[2])]
    mentioned = [at for at in working if re.search(rf"(?<!\w){re.escape(steps[at].stem[-1])}(?!\w)", said)]
    quoted = [at for at in working if any(f"'{value}'" in said for value in steps[at].values if "/" in value)]
    return (named or listed[:1] or quoted[:1] or mentioned or working or [len(steps) - 1])[-1], line


def hidden_error(steps: Sequence[Step], text: str) -> Culprit | None:
    """Return the step and the error of a command whose failure was hidden by a pipe, a fallback or a later command."""
    for at, line in _own_errors(steps, text):
        if hides_its_status(steps[at], at == len(steps) - 1):
            return at, line
    working = [at for at, step in enumerate(steps) if not step.only_looks and not step.edits]
    if not working or not hides_its_status(steps[working[-1]], working[-1] == len(steps) - 1):
        return None
    # What a later command read from a file may be the error of anything.
    if any(_prints_its_own(step) for step in steps[working[-1] + 1 :]):
        return None
    ending = "\n".join(text.rstrip().split("\n")[-_LAST_LINES:])
    line = symptoms.error_line(ending)
    return (working[-1], line) if symptoms.is_plain_error(line) or symptoms.blames_the_code(ending) else None


def hides_its_status(step: Step, is_last: bool) -> bool:
    """Say whether the call can have worked although this command failed."""
    if not step.command:
        return False
    rest = step.call.command.rpartition(step.command.text)[2] if step.command.text else ""
    return step.command.piped or not (is_last or _GOES_ON_IF_IT_WORKED.match(rest))


def has_word(command: Command, word: str) -> bool:
    """Say whether a command has this option or operand, also as one of a list with commas."""
    parts = (part for arg in command.args for part in (arg, *re.split("[=,]", arg)))
    return word in command.flags or word in parts


def _own_errors(steps: Sequence[Step], text: str) -> list[Culprit]:
    """Return the lines that must be about one of these commands, since they name its program or reject its words."""
    found = []
    for line in symptoms.telling_lines(text):
        said, word = symptoms.without_shell_prefix(line), symptoms.rejected_word(line)
        commands = [(at, step.command) for at, step in enumerate(steps) if step.command]
        speakers = [(at, one) for at, one in commands if said.startswith(f"{one.program}:")]
        is_missing = symptoms.is_from_the_shell(line) or said == text.strip()
        culprits = [
            *(at for at, one in commands if is_missing and symptoms.lacks_program(line, one.argv[0])),
            *(at for at, one in commands if is_missing and _lacks_its_runner(one, line)),
            *(at for at, one in speakers or commands if word and has_word(one, word)),
            *(at for at, one in speakers if any(operand in said for operand in one.operands)),
            *(at for at, _ in speakers if symptoms.is_plain_error(said)),
            *(at for at, _ in commands if _is_unmatched(steps[at], line)),
        ]
        found += [(at, line) for at in culprits[:1]]
    return found


def _lacks_its_runner(command: Command, line: str) -> bool:
    """Say whether what is missing is a program such as `timeout`, which stands in front of the command."""
    return bool(command.text) and symptoms.lacks_program(line, command.text.split()[0])


def _is_unmatched(step: Step, line: str) -> bool:
    """Say whether the shell itself stopped at one of this command's words."""
    word = line.rpartition(": ")[2]
    return symptoms.is_from_the_shell(line) and step.command is not None and word in step.command.args


def _lists_an_operand(step: Step, rest: str) -> bool:
    item = printable(rest).strip().partition("\n")[0].strip()
    return bool(item) and any(f"{value.removeprefix('./')}/".startswith(f"{item}/") for value in step.values)


def _prints_its_own(step: Step) -> bool:
    return step.command is not None and not step.command.fed_by and step.command.program not in ("echo", "true", ":")
