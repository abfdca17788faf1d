"""Printing. Results go to standard output; progress, warnings and questions to standard error.

Nothing is printed as markup, and control characters are taken out, since much of it comes from transcripts.
"""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from hugskill.errors import BadInput, HugskillError
from hugskill.findings import Finding
from hugskill.text import JOINER, printable

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")
Part = str | tuple[str, str]
"""Text, or text and its style."""

_STYLES = {
    "green": "pass allow success approved ok",
    "red": "fail deny error failure",
    "yellow": "inconclusive review warn warning pending todo",
}
_EXIT_CODES = {"fail": 1, "deny": 1, "inconclusive": 3, "review": 3}
_SECONDS_BETWEEN_DRAWINGS = 0.1


@cache
def _console(stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, highlight=False, soft_wrap=True)


def say(*parts: Part, stderr: bool = False) -> None:
    """Print one line, in colour if it goes to a terminal."""
    styled = [(printable(part), "") if isinstance(part, str) else (printable(part[0]), part[1]) for part in parts]
    stream = sys.stderr if stderr else sys.stdout
    if stream.isatty():
        from rich.text import Text

        _console(stderr).print(Text.assemble(*styled))
    else:
        print(_inert("".join(text for text, _ in styled)), file=stream)


def say_lines(lines: Iterable[Sequence[Part]], stderr: bool = False) -> None:
    """Print many lines, indented, in one go. A report on thousands of files has very many."""
    parts = [part for line in lines for part in ("\n  ", *line)]
    if parts and (sys.stderr if stderr else sys.stdout).isatty():
        say("  ", *parts[1:], stderr=stderr)
    elif parts:
        say("  ", "".join(part if isinstance(part, str) else part[0] for part in parts[1:]), stderr=stderr)


def _inert(text: str) -> str:
    """Defuse text for the runner of GitHub Actions, which obeys `::` at the start of a line, and `##[` anywhere."""
    if not os.environ.get("GITHUB_ACTIONS"):
        return text
    return re.sub(r"(?m)^\s*:(?=:)|##(?=\[)", f"\\g<0>{JOINER}", text)


def word(text: str) -> Part:
    """Return a verdict, a decision or an outcome, in its colour."""
    return text, next((f"bold {style}" for style, words in _STYLES.items() if text in words.split()), "bold")


def print_json(value: Any) -> None:
    """Print a value as JSON."""
    print(json.dumps(value, indent=1).replace("##[", "#\\u0023["))


def warn(lines: Iterable[str]) -> None:
    """Print each line as a warning."""
    for line in lines:
        say(("warning: ", "yellow"), line, stderr=True)


def complain(error: HugskillError) -> None:
    """Print an error and its hint."""
    say(("error: ", "bold red"), error.message, stderr=True)
    if error.hint:
        say(error.hint, stderr=True)


def print_findings(findings: Iterable[Finding], stderr: bool = False) -> None:
    """Print each finding with its place and its fix."""
    for finding in findings:
        say(word(finding.level), f" {finding.rule}", (f" {finding.place}".rstrip(), "dim"), stderr=stderr)
        say(f"  {finding.message}", stderr=stderr)
        if finding.fix:
            say(f"  → {finding.fix}", stderr=stderr)


def table_lines(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Part]:
    """Yield the lines of a table, with its columns aligned."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in ([header] if header else []) + [*rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for at, row in enumerate(cells):
        yield "  ".join(map(str.ljust, row, widths)).rstrip(), "bold" if header and not at else ""


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a table."""
    for line in table_lines(header, rows):
        say(line)


def progress(items: Sequence[T], label: str) -> Iterable[T]:
    """Show a progress bar for these items, if standard error is a terminal."""
    if not sys.stderr.isatty() or not items:
        return items
    return _with_bar(items, label)


def _with_bar(items: Sequence[T], label: str) -> Iterator[T]:
    """Draw the bar between items. A thread that drew it would keep `on_all_cores` to one core."""
    from rich.progress import Progress

    with Progress(console=_console(True), transient=True, auto_refresh=False) as bar:
        task, drawn = bar.add_task(label, total=len(items)), time.monotonic()
        for done, item in enumerate(items):
            if time.monotonic() - drawn > _SECONDS_BETWEEN_DRAWINGS:
                bar.update(task, completed=done, refresh=True)
                drawn = time.monotonic()
            yield item


def prompt(question: str) -> str | None:
    """Ask a question and return the answer, or None if there is nobody to answer."""
    print(f"{printable(question)} ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer or not sys.stdin.isatty():
        print(file=sys.stderr)
    return answer.strip() if answer else None


def ask(question: str) -> bool:
    """Ask a question with a yes or no answer. Raises BadInput if there is nobody to answer."""
    if (answer := prompt(f"{question} [y/N]")) is None:
        raise BadInput("Nobody answered, so nothing was changed.", "Run this in a terminal, or add --yes.")
    return answer.lower() in ("y", "yes")


def finish(result: str) -> None:
    """End with the exit code of a verdict or a decision."""
    sys.exit(_EXIT_CODES.get(result, 0))
