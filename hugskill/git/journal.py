"""What a writer was doing, so that the next one can clear up if it was killed or the disk filled.

A change is made when its ref moves. Before that, git may have left its lock files, and half of a checkout's files.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from hugskill.disk import write_whole
from hugskill.errors import Refused
from hugskill.git.checkout import Checkout
from hugskill.git.repository import GitError, Repo
from hugskill.text import with_plain_newlines

_WAIT_SECONDS = 10
_BLOCK = 512
_LOCKS = ("*.lock", "objects/*.lock", "packed-refs.new", "worktrees/*/**/*.lock", "refs/**/*.lock", "logs/**/*.lock")
_READERS = frozenset({"blame", "cat-file", "check-attr", "check-ignore", "fsmonitor--daemon", "log", "show"})


class Journal:
    """Records that a write is under way, and clears up after one that was cut short. Only the lock's holder uses it."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._is_clear = repo, True
        self._mark, self._move = (repo.own_dir / name for name in ("writing", "moving"))

    @property
    def is_open(self) -> bool:
        """Whether a writer has begun, and not ended."""
        return self._mark.exists()

    def begin(self, wait: bool) -> None:
        """Clear up after an earlier writer if need be, and mark that a write has begun."""
        self._is_clear = not self.is_open or self._clear_locks(_WAIT_SECONDS if wait else 0)
        if self._is_clear:
            self._mark.touch()
            self.settle()

    def end(self) -> None:
        """Mark that the write has ended, unless something is still to be cleared up."""
        if self._is_clear and not self._move.exists():
            self._mark.unlink(missing_ok=True)

    def _locks(self) -> list[Path]:
        """Return git's lock files that are no older than the writer."""
        folder, found = self._repo.git_dir, []
        for path in (path for pattern in _LOCKS for path in folder.glob(pattern)):
            with suppress(OSError):
                if path.stat().st_mtime_ns >= self._mark.stat().st_mtime_ns:
                    found.append(path)
        return found

    def _clear_locks(self, patience: float) -> bool:
        """Remove the lock files that a killed writer left, but never while any git is at work here."""
        if not self._locks() and not self._move.exists():
            return True
        if not wait_until_idle(self._repo, patience):
            return False
        for path in self._locks():
            path.unlink(missing_ok=True)
        return True

    def note_move(self, checkout: Checkout, old: str | None, new: str, states: dict[str, str]) -> None:
        """Record that a checkout is about to move.

        `states` are git's status letters for the files that the user touched.
        """
        write_whole(self._move, json.dumps([str(checkout.root), old, new, states]).encode())

    def require_settled(self) -> None:
        """Refuse to go on while an earlier write cannot be cleared up."""
        if not self._is_clear or self._move.exists():
            raise Refused(
                "An earlier hugskill command was cut short, and cannot be cleared up after while git is busy here.",
                "Let that git command finish, make sure that the disk has room, and try again.",
            )

    def settle(self) -> None:
        """Take back what a move that did not reach its end has done to the checkout. It can be tried again."""
        with suppress(OSError, GitError):
            root, old, new, states = json.loads(self._move.read_bytes())
            if os.path.isdir(root) and (head := Checkout(Path(root)).resolve("HEAD")) != new:
                _put_back(Checkout(Path(root)), old, new, head, states)
            self._move.unlink()


def wait_until_idle(repo: Repo, seconds: float) -> bool:
    """Wait until no git that may write is at work in a repository, and return False if that takes too long."""
    deadline = time.monotonic() + seconds
    while _is_git_running([repo.git_dir, *repo.worktrees()]):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.05)
    return True


def _is_git_running(folders: list[Path]) -> bool:
    """Say whether a git that may write is running in one of these folders. Editors keep some that only read."""
    import psutil

    every = (process.info for process in psutil.process_iter(["name", "cwd", "cmdline"]))
    gits = (
        one for one in every if one["name"] in ("git", "git.exe") and not _READERS.intersection(one["cmdline"] or ())
    )
    return any(Path(one["cwd"]).is_relative_to(folder) for one in gits if one["cwd"] for folder in folders)


def _put_back(checkout: Checkout, old: str | None, new: str, head: str | None, states: dict[str, str]) -> None:
    """Undo half a move. Whatever has since been committed, staged or written is the user's, and stays."""
    since, staged = checkout.differences(old, head) if head else {}, checkout.staged()
    moved = {
        path: pair
        for path, pair in checkout.differences(old, new).items()
        if path not in since and staged.get(path) in pair
    }
    oids = [entry.oid for pair in moved.values() for entry in pair if entry]
    contents = dict(zip(oids, map(with_plain_newlines, checkout.blobs(oids)), strict=True))
    index, undone = {}, []
    for path, (before, after) in moved.items():
        if staged.get(path) != before and states.get(path, " ")[0] in " ?!":
            index[path] = before
        was, wanted = (contents[entry.oid] if entry else None for entry in (before, after))
        if path not in states and _is_gits_work(checkout.root / path, was, wanted):
            undone.append(path)
    if index or undone:
        checkout.reset_files(index, [path for path in undone if moved[path][0]])
    for file in (checkout.root / path for path in undone if not moved[path][0]):
        with suppress(OSError):
            file.unlink()
            os.removedirs(file.parent)


def _is_gits_work(file: Path, was: bytes | None, wanted: bytes | None) -> bool:
    """Say whether git left a file like this.

    It removes a file and then writes it, in whole blocks if the disk fills.
    """
    data = os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes() if file.is_file() else None
    if data is None:
        return was is not None and not file.exists()
    held = with_plain_newlines(data)
    return (
        held != was and wanted is not None and (held == wanted or (wanted.startswith(held) and not len(data) % _BLOCK))
    )
