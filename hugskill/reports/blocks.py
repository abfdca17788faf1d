"""A document before it has a form. Every string in it is plain text, which each form must escape."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hugskill.findings import Verdict
from hugskill.git.diffs import Diff


class Code(NamedTuple):
    """Text that is set as code."""

    text: str


class Status(NamedTuple):
    """A verdict or a finding's level."""

    text: str


class CaseLink(NamedTuple):
    """A link to a Case."""

    text: str
    """The Case's id."""


Part = str | Code | Status | CaseLink
Line = Sequence[Part]


class Paragraph(NamedTuple):
    """One paragraph."""

    line: Line


class Table(NamedTuple):
    """A table. Without a header it is shown as a list."""

    header: Sequence[str]
    rows: Sequence[Sequence[Line]]


class Excerpt(NamedTuple):
    """Labelled lines from a Case, under a caption."""

    caption: Line
    lines: Sequence[tuple[str, str]]


class Change(NamedTuple):
    """The diff of one file. A folded one is only summed up."""

    diff: Diff
    is_folded: bool


Block = Paragraph | Table | Excerpt | Change


class Section(NamedTuple):
    """Blocks under a title."""

    title: str
    blocks: Sequence[Block]


class Document(NamedTuple):
    """A whole report."""

    name: str
    verdict: Verdict
    about: str
    sections: Sequence[Section]


def line_of(text: str) -> list[Part]:
    """Split one of hugskill's own sentences into text and code, which stands between backticks."""
    pieces = re.split(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)", text)
    parts = (Code(piece.strip()) if at % 3 == 2 else piece for at, piece in enumerate(pieces) if at % 3 != 1)
    return [part for part in parts if part]
