"""What an engine hands back: changes to propose, and what it passed over."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hugskill.library.git import Changes
from hugskill.library.lessons import Lesson


@dataclass(frozen=True)
class Seen:
    """How often a mistake occurred, and one quoted example."""

    project: str
    sessions: int
    calls: int
    failed: str
    error: str
    worked: str | None = None

    def to_json(self) -> dict[str, Any]:
        example = {"failed": self.failed, "error": self.error, "worked": self.worked}
        return {"project": self.project, "sessions": self.sessions, "calls": self.calls, "example": example}


@dataclass(frozen=True)
class Declined:
    summary: str
    reason: str
    seen: Seen | None = None
    """None for a kind of failure that is never a lesson."""

    def to_json(self) -> dict[str, Any]:
        return {"summary": self.summary, "reason": self.reason, **(self.seen.to_json() if self.seen else {})}


@dataclass(frozen=True)
class Draft:
    name: str
    """Of the Skill that it makes or adds to."""
    title: str
    changes: Changes
    lessons: tuple[Lesson, ...]
    seen: tuple[Seen, ...]
    """One for each lesson."""
    is_patch: bool = False


@dataclass(frozen=True)
class Known:
    """What the hub has already heard of, by the keys of lessons."""

    refused: Mapping[str, str] = field(default_factory=dict)
    """Why a lesson is not to be proposed again."""
    open: Mapping[str, str] = field(default_factory=dict)
    """The name of the Skill in which an open Proposal has it."""
