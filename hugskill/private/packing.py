"""Pack the loose objects that many small commits leave. Nothing is ever dropped, not even a dangling object."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from hugskill.errors import HubIsBusy
from hugskill.git.repository import GitError, Repo
from hugskill.git.store import Store

_MOST_LOOSE, _MOST_PACKS = 1000, 20
_WAIT_SECONDS = 600
_REPACK = ("repack", "-d", "-l", "-n", "-q", "--no-write-bitmap-index")


@contextmanager
def packing_lock(store: Store, wait: bool = True) -> Iterator[None]:
    """Keep packing and purging apart. Other writers do not take this lock, so they never wait for a pack."""
    try:
        held = FileLock(store.state_dir / "packing", timeout=_WAIT_SECONDS).acquire(blocking=wait)
    except Timeout:
        raise HubIsBusy("Another hugskill command is still packing this hub.", "Let it finish, or stop it.") from None
    with held:
        yield


def pack_if_due(store: Store) -> None:
    """Pack once there are many loose objects or packs. A failure loses nothing, and the next command tries again."""
    repo = store.repo
    with suppress(HubIsBusy, GitError, OSError):
        if _is_due(repo) and repo.config("gc.auto") != "0":
            with packing_lock(store, wait=False):
                _pack(repo)


def _pack(repo: Repo) -> None:
    """Roll loose objects and small packs into one, and leave large packs as they are."""
    try:
        repo.run(*_REPACK, "--geometric=2")
    except GitError as error:
        # Git 2.31 lacks that option, and some later ones refuse it in a partial clone.
        if "geometric" not in error.said and "stdin-packs" not in error.said:
            raise
        repo.run(*_REPACK)


def _is_due(repo: Repo) -> bool:
    folder = repo.git_dir / "objects"
    loose = sum(len(os.listdir(shard)) for shard in folder.glob("[0-9a-f][0-9a-f]"))
    packs, *fixed = ({path.stem for path in folder.glob(f"pack/*.{kind}")} for kind in ("pack", "keep", "promisor"))
    return loose > _MOST_LOOSE or len(packs.difference(*fixed)) > _MOST_PACKS
