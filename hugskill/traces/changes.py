"""How a second attempt at the same job differs from the first."""

from typing import Any, Literal, NamedTuple

from hugskill.shell import Command
from hugskill.traces.steps import Step, Words, leaves

FixKind = Literal[
    "env",
    "add",
    "drop",
    "value",
    "setup",
    "replace",
    "path",
    "part",
    "run",
    "without",
    "root",
    "folder",
    "time",
    "quote",
    "obey",
]
"""The first four change the same call, and the next two make another. `lessons.remedies` explains the rest."""
OPERAND = ""
"""The name under which a command's operands are one argument."""


class Fix(NamedTuple):
    """One way in which an agent got past an error."""

    kind: FixKind
    words: Words
    """The variable, option or argument; or the first words of the other call."""


def arguments(step: Step) -> dict[str, list[Any]]:
    """Return a step's values by name. An option is taken to own the word after it, which is also an operand."""
    if step.command:
        rest = Command(step.command.argv[len(step.stem) - 1 :], {})
        return {**rest.options, OPERAND: rest.operands}
    named: dict[str, list[Any]] = {}
    for path, value in leaves(step.call.args):
        named.setdefault(path, []).append(value)
    return named


def changes(before: Step, after: Step) -> list[Fix]:
    """Return each way in which the second step differs from the first."""
    old, new = arguments(before), arguments(after)
    found = [Fix("add", (name,)) for name in new if name not in old and name != OPERAND]
    found += [Fix("drop", (name,)) for name in old if name not in (*new, *new.get(OPERAND, ()), OPERAND)]
    changed = [name for name in old if name in new and _typed(old[name]) != _typed(new[name])]
    if before.command and after.command:
        found += _command_changes(before.command, after.command)
        # Words that were only added, such as a new option's value, change no value.
        changed = [name for name in changed if not set(old[name]) <= set(new[name])]
    return found + [Fix("value", (name,)) for name in changed]


def _typed(values: list[Any]) -> list[tuple[bool, Any]]:
    return [(isinstance(value, bool), value) for value in values]


def _command_changes(before: Command, after: Command) -> list[Fix]:
    found = [Fix("env", (name,)) for name, value in after.env.items() if before.env.get(name) != value]
    if set(before.operands) <= set(after.operands) and set(before.flags) == set(after.flags):
        found += [Fix("add", (word,)) for word in after.operands if word and word not in before.operands]
    return found
