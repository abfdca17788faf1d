"""`hugskill purge`: remove private Cases and Notes from everything in this clone, and keep them from coming back.

Every step can be repeated, so a purge that was cut short is finished by running it again. The inbox changes in one
step, and an object is removed only when nothing else leads to it.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from hugskill.cases.archive import batches
from hugskill.cases.case import case_folder, is_run_file, read_cases, shard_of
from hugskill.cases.purged import Markers, marker_file, prompt_name
from hugskill.cases.system_prompts import all_system_prompts
from hugskill.errors import BadInput, Refused
from hugskill.git.repository import File, Reader
from hugskill.git.store import INBOX, Store
from hugskill.git.tree import CASES, NOTES, Tree
from hugskill.grouping import grouped
from hugskill.library.notes import FORGOTTEN, Note, gist_of, parse_note
from hugskill.ontology.signoffs import REVIEWS
from hugskill.private import branches, choosing, objects, state_files
from hugskill.private.elsewhere import Copy, copies_elsewhere, own_objects
from hugskill.private.history import BRANCHES, History
from hugskill.private.matching import Text
from hugskill.private.packing import packing_lock
from hugskill.private.places import UNDATED, name_at
from hugskill.private.sweeping import Unfinished, sweep
from hugskill.private.target import Target
from hugskill.runs import Run
from hugskill.text import one_line


class PurgedItem(NamedTuple):
    """A Case or a Note that a purge removes."""

    id: str
    project: str | None
    time: str | None
    summary: str
    """The start of its task or text. It is empty if that has the text to match, which must not be repeated."""


@dataclass(frozen=True)
class Purged:
    """What a purge removes, and what it has to leave."""

    cases: list[PurgedItem]
    notes: list[PurgedItem]
    others: list[str]
    """The ids of agents' requests and of held calls that have the text."""
    withdrawn: list[str]
    """The Proposals whose branches are deleted."""
    rewritten: list[str]
    """The Proposals that a person has worked on. They lose only the files that hold what is purged."""
    copies: list[Copy] = field(default_factory=list)

    @property
    def purged(self) -> int:
        """How many Cases and Notes it removes."""
        return len(self.cases) + len(self.notes)

    def side_effects(self) -> list[str]:
        """Return what to tell someone who was not asked first: which Proposals changed, and what is still here."""
        return [
            *(f"The Proposal {name} was withdrawn, since it had a purged Case." for name in self.withdrawn),
            *(f"The Proposal {name} has lost its purged Cases." for name in self.rewritten),
            *(f"Something purged is still in {one.where}. {one.advice}" for one in self.copies if not one.is_shared),
        ]

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        places = [(one.is_shared, {"where": one.where, "what": one.what, "advice": one.advice}) for one in self.copies]
        return {
            "purged": self.purged,
            "cases": [item.id for item in self.cases],
            "notes": [item.id for item in self.notes],
            **{name: getattr(self, name) for name in ("others", "withdrawn", "rewritten")},
            "shared": [place for is_shared, place in places if is_shared],
            "still_here": [place for is_shared, place in places if not is_shared],
        }


def purge(
    store: Store, names: Sequence[str], matching: str | None, confirm: Callable[[Purged], bool] | None = None
) -> Purged:
    """Remove the Cases and Notes that are named or have the text. `confirm` is shown first what would go."""
    if not names and matching is None:
        raise BadInput("Nothing was named to purge.", "Give the ids of Cases or Notes, or --matching TEXT.")
    text = None if matching is None else choosing.text_to_match(matching)

    def planned(read: Reader) -> _Purge:
        history = History(store.repo, read)
        return _Purge(store, history, choosing.named(store, history, names) if names else set(), text)

    agreed = None
    if confirm:
        # Nobody is kept waiting for the lock while a person thinks.
        with store.repo.reading() as read:
            shown = planned(read)
            agreed, summary = shown.names, shown.summary()
        if not confirm(summary):
            raise Refused("Not purged. Nothing was changed.")
    with store.lock(), packing_lock(store), store.repo.reading() as read:
        work = planned(read)
        if agreed is not None and not work.names <= agreed:
            raise Refused("More has come in since that list was shown. Nothing was changed.", "Run the purge again.")
        return work.carry_out()


def purge_ids(store: Store, ids: Set[str], idle_since: float = math.inf) -> Purged:
    """Remove the Cases and Notes with these ids, and whatever is left of those that were purged before.

    The logs of sessions that have been active after `idle_since` are kept.
    """
    with store.lock(), packing_lock(store), store.repo.reading() as read:
        return _Purge(store, History(store.repo, read), ids, None).carry_out(idle_since)


class _Purge:
    """One purge: of the things with these `names`, and of all that has the text."""

    def __init__(self, store: Store, history: History, names: Set[str], text: Text | None) -> None:
        self._store, self._history, self._inbox = store, history, store.inbox()
        self._marked = Markers(self._inbox).names
        self._places = {
            (name, path): (sha, new)
            for sha, commit in history.commits.items()
            if sha in history.private
            for path, (_, new) in commit.changes.items()
            if new and (name := name_at(path))
        }
        """For each file that is or was private, its last commit and its last contents."""
        self._target = Target(history.read, names, text)
        self.names = {*names, *(choosing.matched(history, self._target) if text else ())}
        self._files = grouped((key for key in self._places if key[0] in self.names), lambda key: key[0])
        self._notes = list(self._read_notes())
        self._target.names, self._target.wordings = set(self.names), {note.text for note in self._notes}
        self._markers: dict[str, File] = {}
        self._runs = dict(self._read_runs())

    def _read_notes(self) -> Iterator[Note]:
        for key in (keys[0] for keys in self._files.values() if keys[0][1].startswith(NOTES)):
            yield parse_note(key[1], File(self._history.read(self._places[key][1])), shared=False)

    def _read_runs(self) -> Iterator[tuple[str, Run]]:
        """Yield the Run of each Case without its calls, and make its marker."""
        ids = sorted(name for name in self.names if name.startswith("case-"))
        in_inbox = set(map(name_at, self._inbox.paths(CASES)))
        for some in batches(ids):
            found = read_cases(self._store.base(), self._inbox, starts=some)
            for name in (name for name in some if name not in found and name not in self._marked):
                past = (Tree(self._store.repo, self._places[key][0]) for key in self._files.get(name, ()))
                found |= read_cases(self._store.base(), *past, starts=[name])
            for name, case in found.items():
                # What the base has of a Case that was purged before can be less than its marker describes.
                if name not in self._marked or name in in_inbox:
                    self._markers.update([marker_file(name, case.run)])
                yield name, case.run._replace(calls=())

    def summary(self) -> Purged:
        """Say what would go, and what would stay."""
        store, history, target = self._store, self._history, self._target
        shards = sorted({shard_of(case_folder(name)) for name in self._runs})
        shared = store.base().entries_below(shards)
        private = {name for name, keys in self._files.items() for _, path in keys if path not in shared}
        is_whole_on_base = {name_at(path) for path in shared if is_run_file(path)}
        cases = [
            self._item(name, run.project, run.time, run.task)
            for name, run in self._runs.items()
            if name in private or (name in self._files and name not in is_whole_on_base)
        ]
        carrying = branches.carriers(history, target)
        refs = [ref for ref, tip in history.refs.items() if ref.startswith(BRANCHES) and tip in carrying]
        goes = {ref: branches.is_withdrawn(store, history, target, ref) for ref in refs}
        return Purged(
            sorted(cases, key=lambda item: (item.time or "", item.id)),
            [self._item(note.id, note.project, note.time, note.text) for note in self._notes],
            sorted(name for name, keys in self._files.items() if not keys[0][1].startswith((CASES, NOTES))),
            [target.masked(ref.removeprefix(BRANCHES)) for ref in refs if goes[ref]],
            [target.masked(ref.removeprefix(BRANCHES)) for ref in refs if not goes[ref]],
            copies_elsewhere(store, history, target) if self.names or target.text else [],
        )

    def _item(self, name: str, project: str | None, time: str | None, words: str) -> PurgedItem:
        summary = "" if self._target.is_in_words(words) else one_line(words, 60)
        return PurgedItem(name, project and self._target.masked(project), time, summary)

    def carry_out(self, idle_since: float = math.inf) -> Purged:
        """Remove it all, and say what went. The caller holds the hub's lock and that for packing."""
        store, history, target, summary = self._store, self._history, self._target, self.summary()
        unfinished = Unfinished(store.repo)
        unfinished.condemn()
        objects.remove_half_written(store.repo)
        prompts = [prompt_name(text) for text in all_system_prompts(store) if target.is_in_words(text)]
        if prompts:
            store.write_inbox(store.inbox(), dict(map(marker_file, prompts)), "Purge a system prompt\n")
        # The logs go first, since only the Cases say which sessions they are of.
        state_files.clear_logs(store, target, self._runs.values(), idle_since)
        target.names |= self._purged_before()
        carrying = branches.carriers(history, target)
        unfinished.condemn(history.behind(carrying & history.private))
        self._start_anew(REVIEWS, {}, history.refs.get(REVIEWS) in carrying)
        self._start_anew(INBOX, self._marks(), history.refs.get(INBOX) in carrying)
        branches.clear_refs(store, history, target, unfinished.condemn)
        history.update()
        held = sweep(history, target, unfinished)
        state_files.clear_caches(store)
        unfinished.path.unlink()
        return replace(summary, copies=[*summary.copies, *own_objects(held)])

    def _purged_before(self) -> set[str]:
        """Return what earlier purges removed, of which a branch that was checked out may still have a copy."""
        shared = (path for path in self._store.base().paths(CASES) if is_run_file(path))
        here = {*map(name_at, self._inbox.paths("")), *map(name_at, shared)}
        return {name for name in self._marked if name.startswith(("case-", "note-")) and name not in here}

    def _marks(self) -> dict[str, File]:
        """Return the files that keep it from coming back. A Note's gist keeps `learn` from proposing its words."""
        marks = dict(marker_file(name) for name in self._files if name not in self._marked) | self._markers
        marks |= {FORGOTTEN + name: File(b"") for note in self._notes for name in note.supersedes}
        marks |= {FORGOTTEN + note.id: File(gist_of(note.lesson.said).encode()) for note in self._notes}
        forgotten = set(self._inbox.paths(FORGOTTEN))
        return {path: file for path, file in marks.items() if path not in forgotten}

    def _start_anew(self, ref: str, marks: dict[str, File], holds_it: bool) -> None:
        """Add marks to a private ref. If it holds the target, it becomes one commit of its other files."""
        repo = self._store.repo
        tip = repo.resolve(ref)
        if holds_it and tip:
            kept = {path: entry for path, entry in repo.entries(tip).items() if not self._goes(path)}
            repo.move_ref(ref, repo.commit([], {**kept, **marks}, "Start anew after a purge\n"), tip)
        elif marks := _changed(Tree(repo, tip), marks.items()):
            repo.move_ref(ref, repo.commit([tip] if tip else [], marks, "Remember a purge\n"), tip)

    def _goes(self, path: str) -> bool:
        return (path.rpartition("/")[2] if path.startswith(UNDATED) else name_at(path)) in self.names


def _changed(tree: Tree, files: Iterable[tuple[str, File]]) -> dict[str, File]:
    wanted = dict(files)
    there = dict(tree.files("", wanted)) if wanted else {}
    return {path: file for path, file in wanted.items() if there.get(path) != file}
