"""The calls that a page tells an agent to make, and whether a recorded step is one of them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hugskill.library.advice import lines_of, shown_commands, shown_tools
from hugskill.runs import SHELL, Call
from hugskill.shell.command import is_option
from hugskill.traces.splitting import call_steps
from hugskill.traces.steps import Step, Words

_PLACEHOLDER = re.compile(r"[‹${…]|\.\.\.|^[A-Z_]+$|path/to|\byour")
_AS_WRITTEN = str.maketrans("‹›·", "<> ")


class Teachings(NamedTuple):
    """The commands and tools that a page advises."""

    commands: tuple[Step, ...]
    tools: frozenset[str]

    def command_for(self, step: Step) -> Step | None:
        """Return the most particular command shown that this step carries out."""
        fitting = [shown for shown in self.commands if carries_out(step, shown)]
        return max(fitting, key=lambda shown: len(shown.text), default=None)

    def advises(self, step: Step) -> bool:
        """Say whether a recorded step does something that the page advises."""
        return self.command_for(step) is not None if step.command else step.call.tool in self.tools

    def mentions(self, name: Words) -> bool:
        """Say whether the page advises a tool or a command with these first words."""
        return name[0] in self.tools or any(
            shown.head[: len(name)] == name or name[: len(shown.head)] == shown.head for shown in self.commands
        )


@lru_cache(maxsize=4096)
def teachings_of(body: str) -> Teachings:
    """Read from a page's body what it advises."""
    lines = list(lines_of(body))
    steps = [step for _, text in shown_commands(lines) for step in _steps(text)]
    return Teachings(
        tuple(step for step in steps if not step.only_looks), frozenset(name for _, _, name in shown_tools(lines))
    )


def _steps(text: str) -> Iterator[Step]:
    """Yield the commands in a text. A name in angle brackets is a placeholder, and not two redirects."""
    safe = re.sub(r"<([\w ./-]+)>", lambda found: f"‹{found[1].replace(' ', '·')}›", text)
    for step in call_steps(Call(SHELL, {"command": safe})):
        if step.command:
            yield step._replace(command=step.command._replace(text=step.text.translate(_AS_WRITTEN)))


def carries_out(step: Step, shown: Step) -> bool:
    """Say whether a step runs what is shown, with its options and variables. Plain operands are taken for examples."""
    if not step.command or not shown.command:
        return False
    ours, theirs = ([word.removeprefix("./") for word in head] for head in (step.head, shown.head))
    # A failed step's head is cut short where its program was not there at all.
    is_same_job = (
        step.command.matches([word for word in shown.head if "*" not in word]) or ours[: len(theirs)] == theirs
    )
    options = {name: values for name, values in shown.command.options.items() if is_option(name)}
    has_options = all(
        name in step.command.options
        and all(value in step.command.options[name] or _is_example(value) for value in values)
        for name, values in options.items()
    )
    return is_same_job and has_options and shown.command.env.keys() <= step.command.env.keys()


def _is_example(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value)) or "/" in value or "." in value
