"""All the Cases of a hub, as cards. Only a bounded number of whole Cases is in memory at a time."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import islice
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from hugskill.cases import analysis
from hugskill.cases.cards import Card, card_of
from hugskill.cases.case import Case, Record, records_in, shard_of
from hugskill.cases.endings import judged
from hugskill.cases.sessions import absorbed_among
from hugskill.cores import on_all_cores
from hugskill.errors import BadInput
from hugskill.git.memo import Memo
from hugskill.git.tree import CASES, Tree
from hugskill.library.config import Config
from hugskill.progress import Progress, no_progress
from hugskill.text import digest, listed

T = TypeVar("T")
_Row = tuple[tuple[Any, ...], Sequence[Record]]
"""A card as a plain tuple, which loads faster, and the files of its Case."""
_AT_ONCE, _ANALYSED_AT_ONCE = 200, 50
_CASES_A_SECOND = 400
_KEPT_CALLS, _CALLS_FOR_A_CASE = 60_000, 10
"""How many calls stay in memory, and how many a Case counts for beside its own."""


def batches(items: Iterable[T], size: int = _AT_ONCE) -> Iterator[list[T]]:
    """Yield the items in lists of at most `size`."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class _Recent:
    """Holds the Cases that were used last, up to a number of calls."""

    def __init__(self) -> None:
        self._cases: OrderedDict[str, Case] = OrderedDict()
        self._calls = 0

    def use(self, case: Case) -> None:
        if case.id in self._cases:
            self._cases.move_to_end(case.id)
            return
        self._cases[case.id] = case
        self._calls += _CALLS_FOR_A_CASE + len(case.run.calls)
        while self._calls > _KEPT_CALLS:
            self._calls -= _CALLS_FOR_A_CASE + len(self._cases.popitem(last=False)[1].run.calls)


class Archive:
    """The cards of all of a hub's Cases, and a way to load any Case in full.

    Cards are kept in the memo by folder of `library/cases/`, so that only folders that changed are looked into.
    """

    def __init__(self, base: Tree, inbox: Tree, config: Config, memo: Memo, progress: Progress = no_progress) -> None:
        self.memo, self._repo, self._config = memo, base.repo, config
        self._files: dict[str, Sequence[Record]] = {}
        self._unsaved: dict[str, Case] = {}
        self._alive: WeakValueDictionary[str, Case] = WeakValueDictionary()
        """The loaded Cases that something still holds."""
        self._recent = _Recent()
        self.cards: dict[str, Card] = {}
        """Oldest first."""
        self.absorbed: dict[str, Card] = {}
        """The Cases that are now part of another. They stay in git, and count for nothing."""
        rows = self._rows(base, inbox, progress)
        self._files = {card[0]: files for card, files in rows}
        self._place(Card._make(card) for card, _ in rows)

    def _rows(self, base: Tree, inbox: Tree, progress: Progress) -> list[_Row]:
        shared, private, checks = base.folders(CASES), inbox.folders(CASES), self._config.checks
        states = {name: (shared.get(name), private.get(name), checks) for name in {*shared, *private}}
        kept: dict[str, tuple[object, list[_Row]]] = {
            name: self.memo.get(("cards", name)) or (None, []) for name in states
        }
        stale: dict[str, list[_Row]] = {name: [] for name in sorted(states) if kept[name][0] != states[name]}
        known = {card.stamp: card for name in stale for row in kept[name][1] for card in [Card._make(row[0])]}
        found = records_in(base, inbox, shards=list(stale), with_excerpts=True)
        self._files = {case_id: files for case_id, (files, _) in found.items()}
        stamps = {case_id: digest(files, checks) for case_id, files in self._files.items()}
        for card in self._cards_of([name for name in found if stamps[name] not in known], progress):
            known[stamps[card.id]] = card._replace(stamp=stamps[card.id])
        for case_id, (files, is_shared) in found.items():
            stale[shard_of(files[0][0])].append((tuple(known[stamps[case_id]]._replace(shared=is_shared)), files))
        for name, rows in stale.items():
            self.memo.put(("cards", name), (states[name], rows))
        return [row for name in states for row in stale.get(name, kept[name][1])]

    def _cards_of(self, ids: list[str], progress: Progress) -> Iterator[Card]:
        """Yield the cards of these Cases, without stamps. Those that are not analysed yet are shared among cores."""
        ready = {name for name in ids if analysis.is_kept(self.memo, name, self._files[name][0][1])}
        for case in self.each(name for name in ids if name in ready):
            yield card_of(case, "")
        rest = list(batches((name for name in ids if name not in ready), _ANALYSED_AT_ONCE))
        made = on_all_cores(self._analyse, rest, (len(ids) - len(ready)) / _CASES_A_SECOND)
        for _, cards in zip(progress(rest, "Reading Cases"), made, strict=True):
            yield from cards

    def _analyse(self, ids: list[str]) -> list[Card]:
        cases = self.load(ids)
        for case in cases if self.memo.may_write else ():
            analysis.keep(self.memo, analysis.analysed(case), self._files[case.id][0][1])
        return [card_of(case, "") for case in cases]

    def _place(self, cards: Iterable[Card]) -> None:
        ordered = sorted(cards, key=lambda card: card.order)
        self.absorbed = {card.id: card for card in absorbed_among(ordered)}
        self.cards = {card.id: card for card in ordered if card.id not in self.absorbed}

    def with_unsaved(self, cases: Iterable[Case]) -> "Archive":
        """Return this archive with more Cases, which a branch brings or a dry run has read."""
        cases = list(cases)
        analysis.analyse_unsaved(cases, self._config)
        more = {case.id: judged(case, self._config) for case in cases}
        if not more:
            return self
        archive = copy(self)
        archive._unsaved = self._unsaved | more
        cards = {name: card_of(case, analysis.unsaved_stamp(case)) for name, case in more.items()}
        archive._place((self.cards | self.absorbed | cards).values())
        return archive

    def only(self, cases: Sequence[Case]) -> "Archive":
        """Return an archive of just these of its Cases, which stay in memory. It leaves the hub's memo alone."""
        archive = copy(self)
        archive.memo, archive._unsaved, archive.absorbed = Memo(), {case.id: case for case in cases}, {}
        archive.cards = {name: card for name, card in self.cards.items() if name in archive._unsaved}
        return archive

    def load(self, ids: Iterable[str]) -> list[Case]:
        """Return these Cases in full."""
        wanted = list(ids)
        found = {name: case for name in wanted if (case := self._unsaved.get(name) or self._alive.get(name))}
        missing = {name: self._files[name] for name in wanted if name not in found}
        for case in analysis.read_analysed(self._repo, self.memo, missing):
            found[case.id] = self._alive[case.id] = judged(case, self._config)
        for name in (name for name in wanted if name not in self._unsaved):
            self._recent.use(found[name])
        return [found[name] for name in wanted]

    def each(self, ids: Iterable[str]) -> Iterator[Case]:
        """Yield these Cases in full, loading a few at a time."""
        return (case for batch in batches(ids) for case in self.load(batch))

    def find(self, name: str) -> Case | None:
        """Return the Case with this id, this start of an id, or this Run's id, or None."""
        start, cards = name if name.startswith("case-") else f"case-{name}", self.cards.values()
        if name in self.absorbed:
            return self.load([name])[0]
        found = [card.id for card in cards if name in (card.id, card.run)] or [
            card.id for card in cards if len(start) > 8 and card.id.startswith(start)
        ]
        if len(found) > 1:
            raise BadInput(f"{name} could be {listed(found[:5], 'or')}.", "Give the Case's whole id.")
        return next(iter(self.load(found)), None)

    def require(self, name: str) -> Case:
        """Return the Case that `find` finds, or raise BadInput."""
        if case := self.find(name):
            return case
        raise BadInput(f"There is no Case {name}.", "`hugskill cases` lists them.")
