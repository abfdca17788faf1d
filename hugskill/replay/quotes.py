"""The lines of a Case that show a lesson, for its reviewer to read."""

from typing import NamedTuple

Lines = list[tuple[str, str]]
"""Each is a label such as `failed`, `worked` or `said`, and the Case's own text."""


class Quote(NamedTuple):
    """The lines of one Case that show one lesson."""

    lesson: str
    case: str
    path: str
    is_held_out: bool
    task: str
    lines: Lines
