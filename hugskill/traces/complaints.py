"""Read what a linter, formatter or compiler complains of, by the layouts that such tools print. No tool is named."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hugskill.text import printable

FORMATTING, COMPILING = "(formatting)", "(compiling)"
"""These stand for the rule where a formatter or a compiler complains, since theirs are no rules of the project's."""

_FILE = r"[^\s:(]+\.\w{1,8}"
_PLACE = rf"(?:at )?{_FILE}(?::\d+(?::\d+)?|\(\d+,\d+\)):?"
_LEVEL = r"(?:(?:error|warning|[CEFRW]):? +)?(?:\[Correctable\] )?"
_CODE = r"[A-Z]{1,5}\d{2,5}(?:/[\w/-]+)?"
_NAME = r"@?[A-Za-z][\w-]*(?:(?:/|::|\.)[\w-]+)*"
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        # src/a.py:3:1: E501 Line too long
        rf"{_PLACE} +(?:- )?{_LEVEL}(?P<rule>{_CODE}|[A-Z]\w+/[A-Z]\w+|(?<=error )[A-Z]{{5,}}(?=:))"
        rf":? +(?:\[\*\] )?(?P<message>.+)",
        # src/a.go:3:1: Error is not checked (rule), or [rule]
        rf"{_PLACE} +(?:(?:error|warning): +)?(?P<message>[^:].+?) +[(\[](?P<rule>{_NAME})[)\]]",
        # 3:1  error  Unexpected var  no-var
        rf"(?:{_FILE}[: ] *)?\d+:\d+:? +(?:error|warning|✖):? +(?P<message>.+?)  +(?P<rule>{_NAME})",
        # src/a.ts:3:1 lint/style/rule ━━━, with the message in a later line
        rf"(?:at )?{_FILE}(?::\d+:\d+)? (?P<rule>{_NAME}) .{{0,12}}━{{3,}}",
        # ✖ subject may not be empty [subject-empty]
        r"✖ +(?P<message>.+) \[(?P<rule>[a-z]+(?:-[a-z]+)+)\]",
        # error[E0308]: mismatched types, and ^-- SC2086 (info): Quote this
        rf"(?:error\[|\^-*\^? )(?P<rule>{_CODE})(?:\]| \(\w+\))?: (?P<message>.+)",
    )
]
_HEADING = re.compile(rf"(?P<rule>{_CODE}) (?:\[\*\] )?(?P<message>.+)")
"""A complaint if the next line points at a place."""
_NAMED_BELOW = re.compile(r"= (?:note: `(?:-D |#\[\w+\()|help: .*index\.html#)(?:\w+::)?(?P<rule>[\w-]+).*")
"""A note under a complaint that names its rule."""
_MARKED = re.compile(r"[×!i⚠✖] +(.+)")
_UNFORMATTED = re.compile(
    r"(?i)(?:\[\w+\] )?(?:.*\b(?:style issues|formatting (?:issues|errors)|not (?:properly|correctly) formatted)\b.*"
    r"|would reformat:? .*|\d+ files? would be reformatted.*|- files were modified by this hook|Diff in \S+.*)"
)
_OF_A_COMPILER = re.compile(r"TS\d+|[EC]S?0\d{3}|typecheck")
_NUMBERED_PLACE = re.compile(r":\d(?<=\w..)|,\d(?<=\d..)")
_MARKS = ("━", "✖", "error[", "^-", "Diff in", "by this hook")
_LONGEST = 400


class Complaint(NamedTuple):
    """One thing that a check complains of, under one of its rules."""

    rule: str
    message: str
    lines: str
    """The lines of the output that it was read from."""

    @property
    def file(self) -> str:
        """The name of the file that it is about, if those lines give it."""
        found = re.search(rf"({_FILE})[:(]\d", self.lines)
        return found[1].rpartition("/")[2] if found else ""


@lru_cache(maxsize=256)
def complaints_in(output: str) -> list[Complaint]:
    """Return the first complaint under each rule, with each message."""
    if not _is_worth_reading(output):
        return []
    lines = [line.strip() for line in printable(output).split("\n") if line.strip() and len(line) <= _LONGEST]
    found: dict[tuple[str, str], Complaint] = {}
    for complaint in _read(lines):
        found.setdefault((complaint.rule, complaint.message), complaint)
    return list(found.values())


def _is_worth_reading(output: str) -> bool:
    """Say whether output could have a complaint. Every layout must pass this, since no other output is searched."""
    if _NUMBERED_PLACE.search(output) or any(mark in output for mark in _MARKS):
        return True
    lowered = output.lower()
    return "format" in lowered or "style issues" in lowered


def _read(lines: list[str]) -> Iterator[Complaint]:
    headline = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if following.startswith("--> ") and line.startswith(("error: ", "warning: ")):
            headline = f"{line}\n{following}"
        elif headline and (named := _NAMED_BELOW.fullmatch(line)):
            message = headline.partition("\n")[0].partition(": ")[2]
            yield Complaint(named["rule"].replace("-", "_"), message, f"{headline}\n{line}")
            headline = ""
        # A task runner puts the name of the task before each line.
        bare = re.sub(r"^\[[\w:.-]+\] +(?=\S+:\d)", "", line) if line.startswith("[") else line
        found = next(filter(None, (layout.fullmatch(bare) for layout in _LAYOUTS)), None)
        if found and "message" in found.groupdict():
            yield _complaint(found["rule"], found["message"], line)
        elif found and (marked := _MARKED.fullmatch(following)):
            yield _complaint(found["rule"], marked[1], f"{line}\n{following}")
        elif following.startswith("--> ") and (found := _HEADING.fullmatch(line)):
            yield _complaint(found["rule"], found["message"], f"{line}\n{following}")
        elif _UNFORMATTED.fullmatch(line):
            yield Complaint(FORMATTING, re.sub(r"^(?:\[\w+\]|-) ", "", line), line)


def _complaint(rule: str, message: str, lines: str) -> Complaint:
    if _OF_A_COMPILER.fullmatch(rule):
        return Complaint(COMPILING, f"{rule}: {message}", lines)
    if plugin := re.fullmatch(r"(.+) \((\w+)\)", message):
        rule, message = f"{plugin[2]}/{rule}", plugin[1]
    return Complaint(FORMATTING if rule == "format" else rule, re.sub(r" \[Context: .*", "", message), lines)
