"""What miners and engines hand back: lessons, changes to propose, and what was passed over."""

from dataclasses import dataclass, field
from typing import Any

from hugskill.library.git import Changes
from hugskill.library.lessons import Lesson

_CALLS_IN_A_FAILURE = 10
"""How many wasted calls weigh as much as one failed Run."""


@dataclass(frozen=True)
class Seen:
    """How often something occurred, and one quoted example."""

    project: str
    sessions: int
    calls: int = 0
    """Calls that failed, or were wasted."""
    failed_runs: int = 0
    example: dict[str, str] = field(default_factory=dict)
    """Under `failed`, `error`, `worked`, `said` or `steps`."""

    @property
    def saving(self) -> int:
        return _CALLS_IN_A_FAILURE * self.failed_runs + self.calls

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Declined:
    summary: str
    reason: str
    seen: Seen | None = None
    """None for a kind of failure that is never a lesson."""
    covered_by: str | None = None

    @classmethod
    def covered(cls, summary: str, name: str, seen: Seen) -> "Declined":
        return cls(summary, f"The library already has it, in {name}.", seen, name)

    def to_json(self) -> dict[str, Any]:
        return {"summary": self.summary, "reason": self.reason, **(self.seen.to_json() if self.seen else {})}


@dataclass(frozen=True)
class Piece:
    """One lesson, ready to be written into a Skill."""

    lesson: Lesson
    seen: Seen
    sections: dict[str, str]
    """Markdown, by the heading that it goes under."""
    topic: str
    """A few words to name a new Skill by."""
    occasion: str
    """When to read it, for a new Skill's description."""
    subjects: frozenset[str] = frozenset()
    """Pieces that share one belong in the same Skill."""
    guard: dict[str, Any] | None = None
    """A constraint, short of its id and mode."""
    home: str | None = None
    """The existing Skill that it belongs to."""
    swaps: tuple[tuple[str, str], ...] = ()
    """Text of its home to replace, and with what."""
    metadata: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Draft:
    name: str
    """Of the Skill or Workflow that it makes or patches."""
    title: str
    changes: Changes
    lessons: tuple[Lesson, ...]
    seen: tuple[Seen, ...]
    """One for each lesson."""
    is_patch: bool = False
    is_upkeep: bool = False
    """Upkeep teaches nothing, so it has no benefit to show."""

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(key for lesson in self.lessons for key in lesson.keys)

    @property
    def saving(self) -> int:
        return sum(seen.saving for seen in self.seen)
