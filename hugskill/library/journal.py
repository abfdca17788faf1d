"""What a writer was doing, so that the next one can clear up if it was killed or the disk filled.

A change is made when its ref moves. Before that, git may have left its lock files, and half of a checkout's files.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from hugskill.disk import write_whole
from hugskill.library.checkout import Checkout
from hugskill.library.git import Entry, GitError, Repo
from hugskill.text import with_plain_newlines

_WAIT_SECONDS = 10


class Journal:
    """Its methods are for whoever holds the hub's lock."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._is_clear = repo, True
        self._mark, self._move = (repo.git_dir / "hugskill" / name for name in ("writing", "moving"))

    @property
    def is_open(self) -> bool:
        return self._mark.exists()

    def begin(self, wait: bool) -> None:
        self._is_clear = not self.is_open or self._clear_locks(_WAIT_SECONDS * wait)
        if self._is_clear:
            self._mark.touch()
            self.settle()

    def end(self) -> None:
        if self._is_clear and not self._move.exists():
            self._mark.unlink(missing_ok=True)

    def _locks(self) -> list[Path]:
        """Those of git's that are no older than the writer."""
        folder, found = self._repo.git_dir, []
        for path in (*folder.glob("*.lock"), *folder.glob("worktrees/*/*.lock"), *folder.glob("refs/**/*.lock")):
            with suppress(OSError):
                found += [path] * (path.stat().st_mtime_ns >= self._mark.stat().st_mtime_ns)
        return found

    def _clear_locks(self, patience: float) -> bool:
        """Never while any git is at work here, since they could be its own."""
        if not self._locks() and not self._move.exists():
            return True
        deadline = time.monotonic() + patience
        while _is_git_running([self._repo.git_dir, *self._repo.worktrees()]):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)
        for path in self._locks():
            path.unlink(missing_ok=True)
        return True

    def note_move(self, checkout: Checkout, old: str | None, new: str, states: dict[str, str]) -> None:
        """`states` are git's status letters for the files that the user had touched."""
        write_whole(self._move, json.dumps([str(checkout.root), old, new, states]).encode())

    def settle(self) -> None:
        """Take back what a move that did not reach its end has done to the checkout. It can be tried again."""
        with suppress(OSError, GitError):
            root, old, new, states = json.loads(self._move.read_bytes())
            if os.path.isdir(root) and Checkout(Path(root)).resolve("HEAD") == old:
                _put_back(Checkout(Path(root)), old, new, states)
            self._move.unlink()


def _is_git_running(folders: list[Path]) -> bool:
    import psutil

    places = (
        process.info["cwd"]
        for process in psutil.process_iter(["name", "cwd"])
        if process.info["name"] in ("git", "git.exe")
    )
    return any(Path(place).is_relative_to(folder) for place in places if place for folder in folders)


def _put_back(checkout: Checkout, old: str | None, new: str, states: dict[str, str]) -> None:
    """Only files that are as git would have left them: gone, or holding the start of the new text."""
    moved = checkout.differences(old, new)
    oids = [after.oid for _, after in moved.values() if after]
    contents = dict(zip(oids, checkout.blobs(oids), strict=True))
    index: dict[str, Entry | None] = {
        path: moved[path][0] for path in states if states[path][0] in " ?!" and path in moved
    }
    restored = []
    for path, (before, after) in moved.items():
        file, wanted = checkout.root / path, with_plain_newlines(contents[after.oid]) if after else None
        held = os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes() if file.is_file() else None
        if path not in states and (
            held is None or (wanted is not None and wanted.startswith(with_plain_newlines(held)))
        ):
            index[path] = before
            restored += [path] * bool(before)
            with suppress(OSError):
                file.unlink(missing_ok=True)
                os.removedirs(file.parent)
    checkout.reset_files(index, restored)
