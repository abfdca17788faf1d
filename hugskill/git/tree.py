"""The files of a hub at one commit, with or without changes that are not committed yet."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from hugskill import limits
from hugskill.errors import BadInput, Refused
from hugskill.git.repository import EXECUTABLE, FOLDER, REGULAR, SYMLINK, Changes, File, Repo, TreeEntry
from hugskill.text import listed

CONFIG = "hugskill.yaml"
ONTOLOGY = "ontology/"
LIBRARY = "library/"
CASES = "library/cases/"
SKILLS = "library/skills/"
WORKFLOWS = "library/workflows/"
NOTES = "library/notes/"
SOUL = ("SOUL.md", "library/SOUL.md")

_FEW = 100
CLUTTER = frozenset({".git", "__pycache__", ".DS_Store", "node_modules", ".venv"})


class Tree:
    """One version of a hub's files. With no repository and no changes it is empty, as in a dry run without a hub."""

    def __init__(self, repo: Repo | None = None, commit: str | None = None, changes: Changes | None = None) -> None:
        self.repo, self.commit = repo, commit
        self._changes = dict(changes or {})
        self._listings: dict[str, dict[str, TreeEntry]] = {}

    def changed(self, changes: Changes) -> "Tree":
        """Return this version with more changes laid over it."""
        tree = Tree(self.repo, self.commit, {**self._changes, **changes})
        tree._listings = self._listings
        return tree

    def paths(self, prefix: str) -> list[str]:
        """Return the sorted paths that start with a prefix."""
        paths = {*self._entries(prefix), *(path for path in self._changes if path.startswith(prefix))}
        return sorted(path for path in paths if self._changes.get(path, True))

    def files(self, prefix: str, paths: Iterable[str] | None = None) -> Iterator[tuple[str, File]]:
        """Yield the files below `prefix`, or just those of them that are in `paths`."""
        entries, stored = self._entries(prefix), []
        for path in self.paths(prefix) if paths is None else paths:
            if file := self._changes.get(path):
                yield path, file
            elif path in entries and path not in self._changes:
                stored.append(path)
        if self.repo:
            for path, data in zip(stored, self.repo.blobs([entries[path].oid for path in stored]), strict=True):
                yield path, File(data, entries[path].mode)

    def file(self, path: str) -> File | None:
        """Return one file, or None."""
        listed = (prefix for prefix in self._listings if path.startswith(prefix) and prefix.endswith("/"))
        return next((file for _, file in self.files(next(listed, path), [path])), None)

    def entries_at(self, paths: Sequence[str]) -> dict[str, TreeEntry]:
        """Return the entries of those of these library files that are committed.

        A few are looked up without listing the rest.
        """
        known = (
            self._entries(LIBRARY)
            if len(paths) > _FEW or not (self.repo and self.commit)
            else self.repo.entries(self.commit, *paths)
        )
        return {path: known[path] for path in paths if path in known}

    def entries_below(self, prefixes: Sequence[str]) -> dict[str, TreeEntry]:
        """Return the entries of the committed files below these folders."""
        return self.repo.entries(self.commit, *prefixes) if self.repo and self.commit and prefixes else {}

    def folders(self, prefix: str) -> dict[str, str]:
        """Return the committed folders just below `prefix`, each with an id that changes with anything in it."""
        entries = self.repo.entries(self.commit, prefix, deep=False) if self.repo and self.commit else {}
        return {f"{path}/": entry.oid for path, entry in entries.items() if entry.mode == FOLDER}

    def _entries(self, prefix: str) -> dict[str, TreeEntry]:
        if prefix not in self._listings:
            self._listings[prefix] = self.repo.entries(self.commit, prefix) if self.repo and self.commit else {}
        return self._listings[prefix]


class Conflict(Refused):
    """Raised when a change and the base branch have changed the same lines."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(
            f"Conflict in {listed(paths)}: the base branch has changed the same lines since. Its text is kept.",
            "Make the change again on the current text, and propose that.",
        )
        self.paths = paths


def carried_over(
    repo: Repo, old: str, new: str, onto: str, leave: str | tuple[str, ...] = (), only: Container[str] | None = None
) -> dict[str, File | None]:
    """Merge in memory: return the changes that repeat on `onto` what happened from `old` to `new`.

    With `old` and `new` swapped this is a revert. Paths below `leave` are left alone, and so are those that are not in
    `only`, if that is given. Raises Conflict rather than lose a line of `onto`.
    """
    theirs = {path: pair for path, pair in repo.differences(old, new).items() if not path.startswith(leave)}
    theirs = {path: pair for path, pair in theirs.items() if only is None or path in only}
    ours = {path: entry for path, (_, entry) in repo.differences(old, onto).items() if path in theirs}
    entries = {entry for pair in theirs.values() for entry in pair if entry} | {
        entry for entry in ours.values() if entry
    }
    oids = [entry.oid for entry in entries]
    data = dict(zip(oids, repo.blobs(oids), strict=True))
    changes: dict[str, File | None] = {}
    conflicts = []
    for path, (before, after) in theirs.items():
        current = ours.get(path, before)
        # Two branches can bring one Case, each as its clone had it. The first to be merged stays.
        if current == after or (current and not before and path.startswith(CASES)):
            continue
        if current == before:
            changes[path] = File(data[after.oid], after.mode) if after else None
        elif (
            before
            and after
            and current
            and (merged := repo.merge_text(*(data[entry.oid] for entry in (current, before, after)))) is not None
        ):
            changes[path] = File(merged, current.mode if after.mode == before.mode else after.mode)
        else:
            conflicts.append(path)
    if conflicts:
        raise Conflict(conflicts)
    return changes


def read_folder(folder: Path, prefix: str) -> dict[str, File]:
    """Return the files below a folder on disk, as they would be committed under `prefix`. Links stay links."""
    found = {}
    for parent, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        folders[:] = [name for name in folders if name not in CLUTTER]
        for path in (Path(parent, name) for name in (*names, *links) if name not in CLUTTER):
            file = File(os.fsencode(os.readlink(path)), SYMLINK) if path.is_symlink() else read_file(path)
            found[prefix + path.relative_to(folder).as_posix()] = file
    return found


def read_file(path: Path) -> File:
    """Read a file on disk as it would be committed, or raise BadInput."""
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a regular file.", "Move it away, and try again.")
        if path.stat().st_size > limits.LIBRARY_FILE:
            raise BadInput(f"{path} is {limits.over(limits.LIBRARY_FILE)}.", "Keep it outside the hub, and link to it.")
        return File(path.read_bytes(), EXECUTABLE if path.stat().st_mode & 0o100 else REGULAR)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
