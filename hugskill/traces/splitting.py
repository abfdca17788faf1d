"""Split each call of a Run into steps, and put its error on the step that failed."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hugskill.runs import SHELL, Call, Run
from hugskill.shell import Command
from hugskill.shell.command import is_option
from hugskill.shell.wrappers import unwrap
from hugskill.text import as_text
from hugskill.traces import activity, culprits, symptoms
from hugskill.traces.steps import Error, Step, Words

_SUBCOMMAND = re.compile(r"[a-z][a-z0-9]*(?:[:-][a-z0-9]+)*")
_SUBCOMMANDS = 2
_NEARBY = 6
_NO_OUTPUT = ("", "(Bash completed with no output)")


def steps_of(run: Run) -> list[Step]:
    """Return the steps of all of a Run's calls, in order."""
    steps = [step for number, call in enumerate(run.calls) for step in call_steps(call, number)]
    for at, step in enumerate(steps):
        # An error can name a value that only the next attempt spells out, such as the current branch.
        if (
            step.error
            and step.command
            and (
                retry := next(
                    (other for other in steps[at + 1 : at + _NEARBY] if other.head[:2] == step.head[:2]), None
                )
            )
        ):
            fresh = [value for value in retry.values if value not in step.values and not value.isdigit()][-1:]
            steps[at] = step._replace(error=step.error._replace(signature=_signature(step, step.error.line, fresh)))
    return steps


def _signature(step: Step, line: str, more: Sequence[str] = ()) -> str:
    values = [part for value in (*step.values, *more) for part in (value, value.rpartition("/")[2])]
    return symptoms.signature(line, [value for value in values if value not in step.stem])


def call_steps(call: Call, number: int = 0) -> list[Step]:
    """Return the steps of a call that ran. If it failed, the last is the one to blame and carries the error."""
    if call.blocked:
        return []
    line = call.command
    steps = [Step(number, call, *part) for part in _parts_of(line)] if line else []
    if not line:
        steps = [
            Step(number, call, None, (call.tool,), (call.tool,), activity.tool_only_looks(call), activity.edits(call))
        ]
    if not steps or (call.ok and len(steps) == 1):
        return steps
    text = symptoms.error_text(call.result)
    if not (found := culprits.hidden_error(steps, text) if call.ok else culprits.open_error(steps, text)):
        return steps
    at, line = found
    step = steps[at]
    if step.command and symptoms.lacks_program(line, step.command.argv[0]):
        step = step._replace(stem=step.stem[:1], head=step.stem[:1])
    return [*steps[:at], step._replace(error=Error(line, _signature(step, line), text))]


def shows_no_outcome(call: Call) -> bool:
    """Say whether a call hid the exit status of its work, and printed nothing by which to tell."""
    if not call.ok or not isinstance(call.result, str) or call.result.strip() not in _NO_OUTPUT:
        return False
    return any(command.piped or "2>/dev/null" in call.command for command in activity.commands(call))


def did_fail(call: Call) -> bool:
    """Say whether a call failed, also where a pipe or a fallback hid its exit status, or searched files in vain."""
    found_nothing = call.tool.lower() in ("glob", "grep") and symptoms.is_empty_search(as_text(call.result)[:80])
    return call.failed or found_nothing or any(step.error for step in call_steps(call))


@lru_cache(maxsize=1 << 12)
def _parts_of(line: str) -> list[tuple[Command, Words, Words, bool, bool]]:
    """Return each command of a line with its stem and head, and whether it only looks and whether it edits."""
    return [
        (command, *_name(command.argv), activity.only_looks(command), activity.command_edits(command))
        for command in activity.commands(Call(SHELL, {"command": line}))
    ]


@lru_cache(maxsize=1 << 12)
def _name(words: Words) -> tuple[Words, Words]:
    """Return the stem and the head of a command."""
    command = Command(words, {})
    argv = (command.path, *command.args)
    if wrapped := unwrap(command):
        runner = argv[: len(argv) - len(wrapped.argv)]
        inner_stem, inner_head = _name(wrapped.argv)
        return runner + inner_stem, runner + inner_head
    stem: Words = argv[:1]
    if activity.is_interpreter(command.program) and len(argv) > 1:
        if argv[1] == "-m":
            stem = argv[:3]
        elif not is_option(argv[1]):
            stem = (argv[0], Command(argv[1:], {}).path)
    head = stem
    for word in argv[len(stem) :][:_SUBCOMMANDS] if not activity.only_looks(Command(argv[:1], {})) else ():
        if not _SUBCOMMAND.fullmatch(word):
            break
        head += (word,)
    return stem, head
