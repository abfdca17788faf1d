"""What this clone remembers between reflections. Without it, the next brief covers everything again."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from hugskill.disk import write_whole
from hugskill.git.store import Store

_MOST_UNPROVEN = 30


class Unproven(NamedTuple):
    """A draft that did not hold, and why."""

    text: str
    quotes: list[str]
    reason: str


class ReflectionState:
    """For each project: the Cases that are `covered`, those that the last brief has `shown`, and `unproven` drafts.

    Cases are known by their stamps, so one that has grown is new again. What a brief has shown is covered only once
    drafts come back, so that an agent that fails loses nothing.
    """

    def __init__(self, store: Store) -> None:
        self._path = store.repo.own_dir / "reflection.json"
        self._projects: dict[str, dict[str, Any]] = {}
        with suppress(OSError, ValueError):
            self._projects = json.loads(self._path.read_bytes())

    def _of(self, project: str) -> dict[str, Any]:
        return self._projects.setdefault(project, {"covered": [], "shown": [], "unproven": []})

    def covered(self, project: str) -> set[str]:
        """Return the stamps of the Cases that earlier reflections have dealt with."""
        return set(self._of(project)["covered"])

    def unproven(self, project: str) -> list[Unproven]:
        """Return the latest drafts that did not hold."""
        return [Unproven(*draft) for draft in self._of(project)["unproven"]]

    def show(self, project: str, stamps: Iterable[str]) -> None:
        """Note which Cases a brief has shown."""
        self._of(project)["shown"] = sorted(stamps)

    def answer(self, project: str, unproven: Iterable[Unproven], proven_quotes: set[str]) -> None:
        """Note that drafts have come back for a project. An unproven one is forgotten once another has its quotes."""
        record, unproven = self._of(project), list(unproven)
        quoted = proven_quotes.union(*(draft.quotes for draft in unproven))
        older = [draft for draft in self.unproven(project) if quoted.isdisjoint(draft.quotes)]
        record["unproven"] = [*older, *unproven][-_MOST_UNPROVEN:]
        record["covered"], record["shown"] = sorted({*record["covered"], *record["shown"]}), []

    @property
    def awaited(self) -> list[str]:
        """The projects whose last brief has had no answer."""
        return [project for project, record in self._projects.items() if record["shown"]]

    def save(self) -> None:
        """Write it to the hub's git directory. The caller holds the lock."""
        write_whole(self._path, json.dumps(self._projects).encode())
