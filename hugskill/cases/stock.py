"""The stored Cases that newly read Runs could be, and which of those Runs the hub has taken in already."""

from hugskill.cases import identity
from hugskill.cases.case import Record, case_folder, records_in, shard_of
from hugskill.cases.intake import Arrival
from hugskill.git.memo import Memo
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.text import digest

_SLOT = "taken in"


class Stock:
    """The files of the Cases that open as these Runs do.

    For each group of related Runs, the memo has a hash of those Runs and of their Cases as they were last left.
    """

    def __init__(self, arrivals: list[Arrival], base: Tree, inbox: Tree, memo: Memo) -> None:
        self._groups, self._memo = identity.related(arrivals), memo
        shards = {shard_of(case_folder(identity.opening_of(arrival))) for arrival in arrivals}
        self._found = records_in(base, inbox, shards=sorted(shards))
        self._families = grouped(self._found, identity.opening_in)

    def files_for(self, arrivals: list[Arrival]) -> dict[str, list[Record]]:
        """Return the files of each stored Case that one of these Runs could be."""
        openings = dict.fromkeys(map(identity.opening_of, arrivals))
        return {name: self._found[name][0] for opening in openings for name in self._families.get(opening, ())}

    def new_groups(self) -> list[list[Arrival]]:
        """Return the groups of related Runs, but for those that were taken in just so and whose Cases still stand."""
        taken = self._memo.get(_SLOT) or {}
        return [
            group
            for group in self._groups
            if (last := taken.get(identity.opening_of(group[0]))) is None or last != self._stamp(group)
        ]

    def note_as_taken_in(self) -> None:
        """Note that the Cases hold all these Runs."""
        stamped = (group for group in self._groups if all(arrival.stamp for arrival in group))
        if stamps := {identity.opening_of(group[0]): self._stamp(group) for group in stamped}:
            self._memo.put(_SLOT, (self._memo.get(_SLOT) or {}) | stamps)

    def _stamp(self, group: list[Arrival]) -> str:
        runs = [(one.head, one.own_project, one.is_placed, one.stamp) for one in group]
        return digest(runs, self.files_for(group), length=24)
