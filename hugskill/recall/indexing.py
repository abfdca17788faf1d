"""Keep the recall index level with the base branch and the inbox. It can always be deleted."""

import json
import sqlite3
import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from hugskill.git.repository import GitError
from hugskill.git.store import Store
from hugskill.git.tree import CASES, LIBRARY, NOTES, SKILLS, SOUL, WORKFLOWS, Tree
from hugskill.progress import Progress, no_progress
from hugskill.ranking.postings import Doc
from hugskill.ranking.search import Index

# Terms are stored with marshal, whose format belongs to one version of Python.
_FILE = f"index-2-{sys.version_info.major}.{sys.version_info.minor}.sqlite"
_WAIT_SECONDS = 900
DAMAGE = (sqlite3.DatabaseError, ValueError, EOFError, TypeError, KeyError)
"""What reading a damaged index can raise."""


def _path(store: Store) -> Path:
    return store.repo.own_dir / _FILE


def open_index(store: Store, progress: Progress = no_progress, anew: bool = False) -> Index:
    """Open the index, and bring it up to date. Where the hub cannot be written to, it is built in memory."""
    try:
        _path(store).parent.mkdir(exist_ok=True)
        if anew:
            _path(store).unlink(missing_ok=True)
        return _level(store, sqlite3.connect(_path(store), timeout=_WAIT_SECONDS, isolation_level=None), progress)
    except (OSError, *DAMAGE):
        if not anew:
            return open_index(store, progress, anew=True)
    return _level(store, sqlite3.connect(":memory:", isolation_level=None), progress)


def keep_up(store: Store) -> bool:
    """Update the index after a change, so that the next recall need not wait. One that nobody has used is not built.

    Return whether a Skill has become stale, or has stopped being so.
    """
    if not _path(store).exists():
        return False
    was = None
    with suppress(*DAMAGE), closing(sqlite3.connect(_path(store))) as db:
        was = state(Index(db), "stale")
    index = open_index(store)
    with closing(index.db):
        return (state(index, "stale") or "{}") != (was or "{}")


def state(index: Index, name: str) -> str:
    """Return a value that is kept beside the index, or ""."""
    return next((value for (value,) in index.db.execute("SELECT value FROM state WHERE name = ?", (name,))), "")


def stale_skills(store: Store) -> dict[str, str]:
    """Return why each stale Skill is so, by its name, as the index last had it. It does not wait for an update."""
    with suppress(*DAMAGE), closing(sqlite3.connect(f"{_path(store).as_uri()}?mode=ro", uri=True, timeout=0.2)) as db:
        return dict(json.loads(state(Index(db), "stale") or "{}"))
    return {}


def _set_state(index: Index, **values: str) -> None:
    index.db.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", values.items())


def _level(store: Store, db: sqlite3.Connection, progress: Progress) -> Index:
    """Index whatever has changed in the base branch and the inbox since last time."""
    index, trees = Index(db), {"base": store.in_force(), "inbox": store.inbox()}

    def is_built() -> bool:
        return bool(db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0])

    if is_built() and all(state(index, name) == (tree.commit or "") for name, tree in trees.items()):
        return index
    with db, closing(db.cursor()) as cursor:
        cursor.execute("PRAGMA synchronous = OFF")
        cursor.execute("BEGIN IMMEDIATE")
        if not is_built():
            index.create()
        changed = {path for name, tree in trees.items() for path in _changed(tree, state(index, name))}
        _update(store, index, trees["base"], trees["inbox"], changed, progress)
        _set_state(index, **{name: tree.commit or "" for name, tree in trees.items()})
    return index


def _changed(tree: Tree, since: str) -> Iterable[str]:
    if not since:
        return [*tree.paths(LIBRARY), *SOUL]
    with suppress(GitError):
        if tree.repo and tree.commit:
            return tree.repo.differences(since, tree.commit)
    raise ValueError("the commit that was indexed is gone")


def _update(store: Store, index: Index, base: Tree, inbox: Tree, changed: set[str], progress: Progress) -> None:
    from hugskill.library.skills import skill_name_in

    if pages := sorted(path for path in changed if path.startswith((SKILLS, WORKFLOWS)) and path.count("/") == 3):
        _update_pages(index, base, pages, progress)
    if any(path.startswith(NOTES) for path in changed):
        _update_notes(index, base, inbox)
    if cases := {path.split("/")[3] for path in changed if path.startswith(CASES) and path.count("/") > 3}:
        _update_cases(index, base, inbox, cases, progress)
    if changed.intersection(SOUL):
        from hugskill.library.soul import parse_soul
        from hugskill.ranking.traits import FAVOURS

        soul = next((parse_soul(path, file.data, FAVOURS) for path in SOUL if (file := base.file(path))), None)
        _set_state(
            index, soul=soul.text if soul else "", traits=json.dumps(soul.traits) if soul and soul.traits else ""
        )
    for postings in (index.pages, index.notes, index.cases):
        postings.flush()
    touched = {skill_name_in(path) for path in pages}
    if (
        cases
        or any(path.endswith("/guards.yaml") for path in pages)
        or touched & json.loads(state(index, "stale") or "{}").keys()
    ):
        from hugskill.upkeep.health import health

        _set_state(index, stale=json.dumps({item.name: item.stale for item in health(store) if item.stale}))


def _update_pages(index: Index, base: Tree, paths: list[str], progress: Progress) -> None:
    from hugskill.library.skills import PAGE, parse_loosely
    from hugskill.ranking.links import links_in
    from hugskill.ranking.traits import traits_of

    entries = base.entries_at(paths)
    files = base.repo.blobs([entry.oid for entry in entries.values()]) if base.repo else iter(())
    for path in (path for path in paths if path.endswith(f"/{PAGE}")):
        index.pages.remove(path)
        index.db.execute("DELETE FROM vectors WHERE key = ?", (path,))
    for (path, entry), data in zip(progress(list(entries.items()), "Indexing"), files, strict=True):
        page = f"{path.rpartition('/')[0]}/{PAGE}"
        if path == page and (skill := parse_loosely(path, data)).front.value:
            index.add_page(skill, oid=entry.oid, traits=traits_of(skill), links=links_in(path, skill.body))
        elif path.endswith("/lessons.yaml"):
            from hugskill.library.lessons import cited_in

            index.db.executemany(
                "INSERT OR IGNORE INTO cites VALUES (?, ?)", ((page, case_id) for case_id in cited_in(path, data))
            )


def _update_notes(index: Index, base: Tree, inbox: Tree) -> None:
    """Index the Notes. Whether one holds depends on the others, so all are compared."""
    from datetime import datetime

    from hugskill.library.notes import current_notes
    from hugskill.ranking.links import links_in
    from hugskill.traces.preferences import in_doubt

    notes = current_notes(base, inbox)
    doubts = in_doubt({note.id: (note.project, note.text) for note in notes})
    docs = {
        note.path: (
            note,
            Doc(
                note.path,
                "note",
                note.id,
                note.text,
                {
                    "user": note.user,
                    "fades": note.fades,
                    "kept": datetime.fromisoformat(note.time).timestamp() if note.time else 0,
                    "doubts": doubts.get(note.id, []),
                    "project": note.project,
                    "pinned": note.pinned,
                    "traits": ["agreeableness"],
                    "links": links_in(note.path, note.text),
                },
            ),
        )
        for note in notes
        if not note.is_faded
    }
    for key in dict.fromkeys([*docs, *index.notes.keys()]):
        if key not in docs or index.notes.get(key) != docs[key][1]:
            index.notes.remove(key)
            if key in docs:
                index.notes.add(docs[key][1], filter(None, [docs[key][0].project]), "", "")


def _update_cases(index: Index, base: Tree, inbox: Tree, ids: set[str], progress: Progress) -> None:
    from hugskill.cases.archive import batches
    from hugskill.cases.case import case_folder, read_cases
    from hugskill.cases.case_page import gist
    from hugskill.library.notes import fading_time

    for case_id in ids:
        index.cases.remove(case_folder(case_id))
    read = (
        read_cases(base, inbox, starts=set(some)) for some in progress(list(batches(sorted(ids))), "Indexing Cases")
    )
    for case in (case for cases in read for case in sorted(cases.values(), key=lambda case: case.order)):
        run = case.run
        served = (
            [f"{folder}{name}/SKILL.md" for name in run.skills for folder in (SKILLS, WORKFLOWS)]
            if case.outcome != "failure"
            else []
        )
        extra = {"outcome": case.outcome, "gist": gist(case), "served": served, "fades": fading_time(run.time)}
        if not run.is_replay and not case.excerpts:
            index.cases.add(Doc(case_folder(case.id), "case", case.id, run.task[:600], extra), [case.project], "", "")
