"""Keep a hub's merged Rules in memory, and load them again when its base branch moves."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hugskill.connections import text_at
from hugskill.git.repository import Repo
from hugskill.git.store import Store
from hugskill.git.tree import ONTOLOGY
from hugskill.hook.judging import CompiledRules
from hugskill.hook.rulebook import Rulebook, stamp
from hugskill.ontology.hub_gate import merged_rules, unmerged_edits
from hugskill.ontology.rules import RuleSet

_TRUSTED_SECONDS = 0.1
"""How long `recent` goes without a look at the disk, which takes longer than judging a call."""


class Loaded(NamedTuple):
    """One version of the hub's Rules, with the hook's settings and the lessons."""

    book: Rulebook
    rules: RuleSet


class RulesInForce:
    """The Rules of one hub, for all its sessions and threads. They are compiled once, for the hook too."""

    def __init__(self, store: Store) -> None:
        self._root, self._git_dir = store.repo.root, str(store.repo.git_dir)
        self._base, self._remote = store.base_name, Repo(self._root).remote
        self._lock = threading.Lock()
        self._stamp: list[Any] | None = None
        self._trusted_until = 0.0
        self._unedited: object = None
        self.last: Loaded | None = None
        """What was loaded last, which may be out of date."""

    def recent(self) -> Loaded:
        """Return the Rules as they were at most a tenth of a second ago."""
        return self.last if self.last and time.monotonic() < self._trusted_until else self.now()

    def now(self) -> Loaded:
        """Return the Rules as they are now. Unless the base may have moved, this starts no git."""
        with self._lock:
            began, self._trusted_until = time.monotonic(), 0.0
            if not self.last or self._stamp != self._stamp_now():
                self.last = self._load()
            self._trusted_until = began + _TRUSTED_SECONDS
            return self.last

    def distrust(self) -> None:
        """Make `recent` look at the disk next time, since this process has just moved the base."""
        with self._lock:
            self._trusted_until = 0.0

    def for_the_gate(self, store: Store) -> tuple[RuleSet, list[str]]:
        """Return what `hub_gate.merged_rules` does, without git as long as no pack is broken or being edited."""
        book, rules = self.now()
        if book.fields["fault"]:
            return merged_rules(store)
        state = book.fields["commit"], _states_below(self._root / ONTOLOGY)
        warnings = [] if state == self._unedited else unmerged_edits(store)
        self._unedited = None if warnings else state
        return rules, warnings

    def _stamp_now(self) -> list[Any]:
        """Return the hook's stamp, with what else can decide which commit the base is."""
        others = ("HEAD", f"refs/remotes/{self._remote}/{self._base}")
        return [*stamp(self._git_dir, self._base), *(text_at(f"{self._git_dir}/{name}") for name in others)]

    def _load(self) -> Loaded:
        store, self._stamp = Store.open(self._root), None
        self._base, self._remote = store.base_name, store.repo.remote
        # The stamp is taken first, so that a merge in between makes it out of date and not wrong.
        taken, commit = self._stamp_now(), store.in_force().commit
        loaded = self.last if self.last and self.last.book.fields["commit"] == commit else self._compiled(commit)
        # A base that is only another name for a branch moves with no change to its own file.
        self._stamp = None if str(taken[0]).startswith("ref:") else taken
        return loaded

    def _compiled(self, commit: str | None) -> Loaded:
        book, current = Rulebook.stored(self._git_dir), stamp(self._git_dir, self._base)
        if not book or book.fields["stamp"] != current or book.fields["commit"] != commit:
            from hugskill.hook.compiling import compile_hub

            book = compile_hub(str(self._root))
        return Loaded(book, CompiledRules(book))


def _states_below(folder: Path) -> list[tuple[Any, ...]]:
    """Return for each file below a folder some numbers that change when it does."""
    states = []
    for path in (f"{above}/{name}" for above, _, names in os.walk(folder) for name in names):
        with suppress(OSError):
            found = os.lstat(path)
            states.append((path, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino))
    return states
