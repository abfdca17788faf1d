"""The counts that teammates have shared about each lesson: hashes and whole numbers, and no text.

Each teammate has a ref for each machine. It is no branch, so sharing leaves the library alone and cannot conflict.
"""

import json
import platform
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hugskill.git.repository import File, Repo
from hugskill.git.tree import Tree
from hugskill.replay.overrides import Holds
from hugskill.text import digest, parsed
from hugskill.transcripts.homes import this_machine

COUNTS = "refs/hugskill/counts/"
REFSPEC = f"+{COUNTS}*:{COUNTS}*"
_FILE = "counts.json"
_MOST = 1_000_000


class Counts(NamedTuple):
    """Sessions, counted for one lesson."""

    chances_before: int = 0
    """Those that could have had its Friction, before it was merged."""
    met_before: int = 0
    chances_after: int = 0
    met_after: int = 0
    held: int = 0
    overridden: int = 0
    worked: int = 0

    def plus(self, *others: "Counts") -> "Counts":
        """Add up the counts of different sessions."""
        return Counts(*map(sum, zip(self, *others, strict=True)))

    @property
    def holds(self) -> Holds:
        """What came of its guard's warnings."""
        return Holds(self.held, self.overridden, self.worked)


def own_ref(repo: Repo) -> str:
    """Return the ref for this person's counts from this machine.

    A new clone there reads the same transcripts again, so it has the same ref, and they do not count twice.
    """
    return COUNTS + digest(repo.identity[1].lower(), this_machine()[1], platform.node())


def commit_of(repo: Repo, counts: Mapping[str, Counts]) -> str:
    """Write counts, by their lessons' ids, as a commit with no history."""
    data = json.dumps({name: one._asdict() for name, one in sorted(counts.items())}, indent=1)
    return repo.commit([], {_FILE: File(f"{data}\n".encode())}, "Share counts\n")


def teammates_counts(repo: Repo | None) -> dict[str, list[Counts]]:
    """Return for each lesson's id the counts of each other clone, as they were last fetched."""
    found: dict[str, list[Counts]] = {}
    for ref, commit in repo.refs(COUNTS).items() if repo else ():
        if repo and ref != own_ref(repo) and (file := Tree(repo, commit).file(_FILE)):
            for name, counts in _read(file.data.decode(errors="replace")):
                found.setdefault(name, []).append(counts)
    return found


def _read(text: str) -> Iterator[tuple[str, Counts]]:
    """Yield the counts that can be true. Whoever can push could have written anything."""
    value = parsed(text)
    for name, fields in value.items() if isinstance(value, dict) else ():
        numbers = [fields.get(key) for key in Counts._fields] if isinstance(fields, dict) else [None]
        if all(type(number) is int and 0 <= number <= _MOST for number in numbers):
            one = Counts._make(numbers)
            if one.met_before <= one.chances_before and one.met_after <= one.chances_after:
                yield name, one
