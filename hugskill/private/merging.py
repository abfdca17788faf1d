"""Join another machine's inbox and sign-offs with this one's.

Only their present files are compared, and not their histories, which a purge on either side has cut off.
"""

import json
from collections.abc import Iterator
from dataclasses import replace

from hugskill.cases import identity
from hugskill.cases.archive import batches
from hugskill.cases.case import Case, case_folder, case_id_in, is_run_file, read_cases, run_file
from hugskill.cases.case_page import page_file
from hugskill.cases.purged import Markers
from hugskill.cases.readings import levelled
from hugskill.git.repository import File
from hugskill.git.store import INBOX, Store
from hugskill.git.tree import CASES, NOTES, Tree
from hugskill.grouping import grouped
from hugskill.library.notes import FORGOTTEN, parse_note
from hugskill.ontology.signoffs import REVIEWS
from hugskill.private.places import name_at
from hugskill.text import digest

_MESSAGE = "Take in what another machine kept\n"


class InboxMerge:
    """Adds to a hub's inbox what another has. The caller holds the lock."""

    def __init__(self, store: Store, theirs: Tree) -> None:
        self._store, self._base, self._ours, self._theirs = store, store.base(), store.inbox(), theirs
        self._markers, self._their_markers = Markers(self._ours), Markers(theirs)
        self._joined: set[str] = set()
        """The Cases that were put together from both sides, and so need a new page."""
        self.cases: set[str] = set()
        """The Cases that are new here, or have gained something."""
        self.notes: set[str] = set()

    def write(self) -> None:
        """Make the change, in one step."""
        repo, files = self._store.repo, (*self._other_files(),)
        parents = [self._ours.commit] if self._ours.commit else []
        tip = repo.commit(parents, self._case_files(), _MESSAGE)
        joined = read_cases(self._base, Tree(repo, tip), starts=self._joined).values() if self._joined else ()
        if files or self.cases:
            tip = repo.commit([tip], dict([*files, *map(page_file, joined)]), _MESSAGE)
            repo.move_ref(INBOX, tip, self._ours.commit)

    def purged_there(self) -> set[str]:
        """Return what this inbox has, and the other machine has purged."""
        names, markers = set(filter(None, map(name_at, self._ours.paths("")))), self._their_markers
        alike = sorted(name for name in names if markers.has_family(identity.opening_in(name)))
        cases = (case for some in batches(alike) for case in read_cases(self._base, self._ours, starts=some).values())
        others = {name for name in names & markers.names if not name.startswith("case-")}
        return others | {case.id for case in cases if markers.covers(case)}

    def _other_files(self) -> Iterator[tuple[str, File | None]]:
        """Yield the changes to Notes, requests and markers. What either side has forgotten stays forgotten."""
        ours, theirs, here = self._ours, self._theirs, set(self._ours.paths(""))
        forgotten = {path.removeprefix(FORGOTTEN) for tree in (ours, theirs) for path in tree.paths(FORGOTTEN)}
        gone = forgotten - self._their_markers.names
        yield from ((path, None) for path in here if path.startswith(NOTES) and name_at(path) in gone)
        for path, file in theirs.files("", [path for path in theirs.paths("") if not path.startswith(CASES)]):
            name = name_at(path)
            if name in forgotten or name in self._markers.names:
                continue
            if name and path.startswith(NOTES):
                own = ours.file(path) if path in here else None
                if (merged := _later_note(path, own, file) if own else file) != own:
                    self.notes.add(name)
                    yield path, merged
            elif path not in here:
                yield path, file

    def _case_files(self) -> Iterator[tuple[str, File]]:
        here = self._base.entries_below([CASES]) | self._ours.entries_below([CASES])
        there = self._theirs.entries_below([CASES])
        folders = grouped(there, lambda path: case_id_in(path) or "")
        differing = sorted({case_id_in(path) or "" for path, entry in there.items() if here.get(path) != entry})
        taken = {case_id_in(path) for path in here if is_run_file(path)}
        for some in batches(differing):
            files = dict(self._theirs.files(CASES, [path for name in some for path in folders[name]]))
            cases = read_cases(self._theirs, starts=some)
            ours = read_cases(self._base, self._ours, starts=set(map(identity.opening_in, some)))
            families = grouped(
                (one for one in ours.values() if not one.excerpts), lambda one: identity.opening_in(one.id)
            )
            for name in some:
                own, case = {path: files[path] for path in folders[name]}, cases.get(name)
                if case and self._markers.covers(case):
                    continue
                twin = _twin_of(case, families.get(identity.opening_in(name), [])) if case else None
                if case and (twin or name in taken or name in self._markers.names):
                    own = self._join(case, twin, own)
                elif not case:
                    # They have only what a person said of a shared Case.
                    own = {path: file for path, file in own.items() if name not in self._markers.names}
                for path, file in own.items():
                    if path not in here:
                        self.cases.add(case_id_in(path) or name)
                        yield path, file

    def _join(self, case: Case, twin: Case | None, files: dict[str, File]) -> dict[str, File]:
        """Return the files that add their Case to its twin here. Another Run under the same id gets a new id."""
        name = twin.id if twin else identity.opening_in(case.id) + digest(case.id, case.run, length=6)
        said = {
            case_folder(name) + path.rpartition("/")[2]: file
            for path, file in files.items()
            if path.endswith(".json") and not is_run_file(path)
        }
        run = case.run
        if twin:
            ours, theirs = levelled(twin.run, run)
            run = ours if identity.extends(ours, theirs) else theirs
            outcome = next((one for one in (twin.run.outcome, case.run.outcome) if one != "unknown"), run.outcome)
            run = run._replace(outcome=outcome, offered=tuple(dict.fromkeys([*twin.run.offered, *case.run.offered])))
        if not twin or run != twin.run:
            said.update([run_file(replace(case, id=name, run=run, revision=twin.revision + 1 if twin else 1))])
        self._joined.update([name] if said else [])
        return said


def _twin_of(case: Case, family: list[Case]) -> Case | None:
    """Return the Case here that is the same Run, perhaps at an earlier or a later state."""
    run = case.run
    alike = (one for one in family if one.run.time == run.time and (one.id == case.id or one.run.id == run.id))
    ordered = sorted(alike, key=lambda one: one.id != case.id)
    readings = ((one, *levelled(one.run, run)) for one in ordered)
    return next((one for one, a, b in readings if identity.extends(a, b) or identity.extends(b, a)), None)


def _later_note(path: str, ours: File, theirs: File) -> File:
    """Return one Note as it was renewed last, and pinned if either side has pinned it."""
    first, second = (parse_note(path, file, shared=False) for file in (ours, theirs))
    later = max(first, second, key=lambda note: note.time or "")
    merged = later._replace(pinned=first.pinned or second.pinned, renewals=max(first.renewals, second.renewals))
    return ours if merged == first else merged.file()


def merge_sign_offs(store: Store, theirs: Tree) -> int:
    """Add another machine's held calls and sign-offs, and return how many records changed.

    Sign-offs cover a call once, so those that either side has spent do not come back.
    """
    repo, purged = store.repo, Markers(store.inbox()).names
    tip = repo.resolve(REVIEWS)
    here, there = dict(Tree(repo, tip).files("")), dict(theirs.files(""))
    spent_here, spent_there = (
        {name_at(path) for path in one.keys() - other.keys() if path.startswith("spent/")}
        for one, other in ((here, there), (there, here))
    )
    merged = {
        path: file for path, file in here.items() if path.startswith("spent/") or name_at(path) not in spent_there
    }
    for path, file in there.items():
        if name_at(path) in purged or (not path.startswith("spent/") and name_at(path) in spent_here):
            continue
        merged[path] = _signed_by_both(merged[path], file) if path in merged else file
    changes = {path: merged.get(path) for path in here.keys() | merged.keys() if here.get(path) != merged.get(path)}
    if changes:
        repo.move_ref(REVIEWS, repo.commit([tip] if tip else [], changes, _MESSAGE), tip)
    return len(changes)


def _signed_by_both(ours: File, theirs: File) -> File:
    review, other = json.loads(ours.data), json.loads(theirs.data)
    more = [who for who in other["signed"] if who not in review["signed"]]
    signed = {**review, "signed": [*review["signed"], *more]}
    return File(json.dumps(signed, ensure_ascii=False, indent=1).encode()) if more else ours
