"""What the miners hand back: lessons, changes to propose, and what was passed over."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hugskill.git.repository import Changes
from hugskill.library.lessons import Lesson
from hugskill.replay.evidence import CallRef

DESCRIPTION = "description"
"""Stands for a heading where a candidate adds to the description."""

_CALLS_IN_A_FAILURE = 10
"""How many wasted calls weigh as much as one failed Run."""


@dataclass(frozen=True)
class Frequency:
    """How often something occurred, and one quoted example."""

    project: str
    sessions: int
    calls: int = 0
    """Calls that failed, or were wasted."""
    failed_runs: int = 0
    example: dict[str, str] = field(default_factory=dict)
    """Under `failed`, `error`, `worked`, `said` or `steps`."""
    tokens: int = 0
    """What those calls cost, where the transcripts say."""
    mends: tuple["Mend", ...] = ()
    """The lines of the project's CLAUDE.md or AGENTS.md that cause it, each with its correction."""

    @property
    def saving(self) -> int:
        """What a lesson about it would save, counted in calls."""
        return _CALLS_IN_A_FAILURE * self.failed_runs + self.calls

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {**vars(self), "mends": [mend._asdict() for mend in self.mends]}


class Mend(NamedTuple):
    """A line of a project's own instructions that gives the path or command that fails."""

    file: str
    line: int
    text: str
    mended: str


@dataclass(frozen=True)
class Declined:
    """Something that recurs and is not proposed, with the reason."""

    summary: str
    reason: str
    seen: Frequency | None = None
    """None for a kind of failure that is never a lesson."""
    covered_by: str | None = None
    call_refs: frozenset[CallRef] = frozenset()
    """The calls that it is about, so that it can be left out if another kind of lesson explains them."""
    is_warning: bool = False
    """Whether people should hear of it even though it will never be a lesson."""

    @classmethod
    def covered(cls, summary: str, name: str, seen: Frequency) -> "Declined":
        """Decline something because the Skill with this name has it already."""
        return cls(summary, f"The library already has it, in {name}.", seen, name)

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {"summary": self.summary, "reason": self.reason, **(self.seen.to_json() if self.seen else {})}


@dataclass(frozen=True)
class Candidate:
    """One lesson, ready to be written into a Skill."""

    lesson: Lesson
    seen: Frequency
    sections: dict[str, str]
    """Markdown, by the heading that it goes under."""
    topic: str
    """A few words to name a new Skill by."""
    occasion: str
    """When to read it, for a new Skill's description."""
    subjects: frozenset[str] = frozenset()
    """Candidates that share one belong in the same Skill."""
    guard: dict[str, Any] | None = None
    """A constraint, short of its id and mode."""
    home: str | None = None
    """The existing Skill that it belongs to."""
    swaps: tuple[tuple[str, str], ...] = ()
    """Text of its home to replace, and with what."""
    metadata: dict[str, str] = field(default_factory=dict)
    call_refs: frozenset[CallRef] = frozenset()
    """The calls that it explains."""
    said_after: frozenset[CallRef] = frozenset()
    """For what people have said, the calls after which they said it."""
    aliases: frozenset[str] = frozenset()
    """The keys that it would have had with less evidence, or in other words."""
    names: tuple[str, ...] = ()
    """A line of the project's instructions that has all of these states the lesson already."""
    needs_a_state: bool = False
    """Whether its checkpoint demands a value in an earlier result, as in "the order was delivered"."""
    is_portable: bool = False
    """Whether it is about a program or the host, and so can hold for every project."""


@dataclass(frozen=True)
class Draft:
    """A change to the library that is not yet checked: its files, and the lessons in them."""

    name: str
    """Of the Skill or Workflow that it makes or patches."""
    title: str
    changes: Changes
    lessons: tuple[Lesson, ...]
    seen: tuple[Frequency, ...]
    """One for each lesson."""
    is_patch: bool = False
    is_upkeep: bool = False
    """Upkeep teaches nothing, so it has no benefit to show."""
    witnesses: tuple[str, ...] = ()
    """The Cases that prove its lessons, if a large project's sample could lack them."""

    @property
    def keys(self) -> frozenset[str]:
        """The keys by which its lessons are known if they are rejected."""
        return frozenset(key for lesson in self.lessons for key in lesson.keys)

    @property
    def saving(self) -> int:
        """What its lessons would save, counted in calls."""
        return sum(seen.saving for seen in self.seen)


class NoLesson(Exception):
    """Raised by a miner when there is nothing to teach. The message says why, and what it would take."""
