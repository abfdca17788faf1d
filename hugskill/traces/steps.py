"""A Run as a list of steps: each tool call, and each command of a shell call."""

import math
import posixpath
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from hugskill.runs import Call
from hugskill.shell import Command
from hugskill.shell.command import is_option
from hugskill.text import as_text
from hugskill.traces import activity

Words = tuple[str, ...]


class Error(NamedTuple):
    """What a failed step said: the line that names the cause, that line's signature, and the whole text."""

    line: str
    signature: str
    text: str


class Step(NamedTuple):
    """One tool call, or one command of a shell call."""

    number: int
    """Which call of the Run it belongs to."""
    call: Call
    command: Command | None
    stem: Words
    """What is run: the tool, the program, or an interpreter with its script or module."""
    head: Words
    """The stem and any subcommands, as in `npm run build`."""
    only_looks: bool = False
    edits: bool = False
    error: Error | None = None

    @property
    def values(self) -> list[str]:
        """What it was given to work on."""
        if self.command:
            return [
                word.rpartition("=")[2]
                for word in self.command.argv[len(self.stem) :]
                if "=" in word or not is_option(word)
            ]
        return [str(value) for _, value in leaves(self.call.args) if not isinstance(value, bool)]

    @property
    def text(self) -> str:
        """The step as one line, for quoting."""
        if self.command:
            return self.command.text
        return f"{self.call.tool}({', '.join(f'{name}={_literal(value)}' for name, value in self.call.args.items())})"


def _literal(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else as_text(value)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value inside arguments, with a path such as `items[].price`."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, f"{path}[]")
    else:
        yield path, value


def whole_file(step: Step) -> tuple[str, Any] | None:
    """Return the path and the content, if a step is a call of a host's tool that writes a whole file."""
    args = step.call.args
    if not step.edits or step.command or not args.keys() & {"content", "file_text"}:
        return None
    path = args.get("file_path") or args.get("filePath") or args.get("path")
    return str(path or ""), args.get("content", args.get("file_text"))


def steps_after(steps: list[Step], number: int, calls: float = math.inf) -> list[Step]:
    """Return the steps of the calls that follow the one with this number: all of them, or the next so many."""
    start, end = (bisect_right(steps, last, key=attrgetter("number")) for last in (number, number + calls))
    return steps[start:end]


def own_files(steps: Sequence[Step]) -> set[str]:
    """Return the names of files that the agent wrote. Running one of them is no lesson about the project."""
    paths = [path for step in steps if step.command for path in activity.written_by(step.command)]
    paths += [whole[0] for step in steps if (whole := whole_file(step))]
    return {posixpath.basename(path) for path in paths}
