"""Calls, answers and people, each as one short line of a brief."""

import posixpath
from collections.abc import Iterable
from typing import Any

from hugskill.cases.case import Case
from hugskill.runs import Call
from hugskill.text import as_text, one_line, parsed
from hugskill.traces.symptoms import error_text

_NEVER_SHOWN = ("description", "replace_all")
"""Arguments that take room, and say little about what a call did."""


def call_line(case: Case, call: Call, width: float) -> str:
    """Return a call as a command line, or as a tool with its arguments. Paths are relative to the checkout."""
    # Of an edit that failed, the text that it looked for matters. Of one that worked, the text that it wrote.
    hidden = (*_NEVER_SHOWN, "new_string" if call.failed else "old_string")
    args = {name: value for name, value in call.args.items() if name not in hidden}
    text = call.command or f"{call.tool} {_plain_first(args)}"
    folder = f"(in {call.cwd}) " if call.cwd else ""
    return one_line(folder + _from_the_root(case, text), int(width))


def short_call(call: Call, width: float) -> str:
    """Return the start of a command, or a tool with only the name of its file."""
    path = call.args.get("file_path") or call.args.get("filePath") or call.args.get("path")
    return one_line(
        call.command or f"{call.tool} {posixpath.basename(path) if isinstance(path, str) else ''}", int(width)
    )


def answer_line(case: Case, call: Call, width: float, around: str = "") -> str:
    """Return the start of what a call answered, or the part of it around some words."""
    value = parsed(call.result)
    is_data = isinstance(value, dict | list) and call.worked and not call.command
    text = " ".join((_plain_first(value) if is_data else error_text(call.result)).split())
    start = max(0, text.find(" ".join(around.split())[:40]) - int(width) // 4)
    return one_line(("…" if start else "") + _from_the_root(case, text[start:]), int(width))


def _plain_first(value: Any) -> str:
    """Write JSON with an object's plain values first, so that cutting it short loses only the end of a long list."""
    if isinstance(value, dict):
        value = dict(sorted(value.items(), key=lambda pair: isinstance(pair[1], dict | list) and len(as_text(pair[1]))))
    return as_text(value)


def _from_the_root(case: Case, text: str) -> str:
    return text.replace(f"{case.run.root}/", "") if case.run.root and len(case.run.root) > 2 else text


class Labels:
    """Says when a Case was, and whose. People are numbered by their machines, since transcripts do not name them."""

    def __init__(self, cases: Iterable[Case]) -> None:
        machines = dict.fromkeys(case.run.machine for case in cases if case.run.machine)
        self._people = {machine: number for number, machine in enumerate(machines, 1)}

    def of(self, case: Case) -> str:
        """Return a Case's date, person and platform, as far as they are known."""
        person = f"person {self._people[case.run.machine]}" if case.run.machine else ""
        return ", ".join(filter(None, [(case.run.time or "")[:10], person, case.run.platform])) or "undated"
