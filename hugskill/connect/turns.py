"""Let one `connect` or `disconnect` at a time change the files that they all share."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hugskill.connect.this_machine import remove_empty_folders
from hugskill.connections import data_folder


@contextmanager
def own_turn() -> Iterator[None]:
    """Wait until no other `connect` or `disconnect` of this user's is writing, and keep them waiting meanwhile.

    The lock is not the hub's, since two projects with different hubs still share the user's own settings. It leaves
    no file behind. Where it cannot be made, the work goes on without it, so that `disconnect` always works.
    """
    path = Path(data_folder(), "connecting.lock")
    with ExitStack() as held:
        with suppress(OSError):
            held.callback(remove_empty_folders, path.parent, Path.home())
            _acquire(path, held)
        yield


def _acquire(path: Path, held: ExitStack) -> None:
    if sys.platform == "win32":
        from filelock import FileLock

        held.enter_context(FileLock(path))
        return
    import fcntl

    # The last holder removes the file and its empty folder, so a lock counts only on a file that is still there.
    while True:
        with ExitStack() as attempt:
            try:
                os.makedirs(path.parent, exist_ok=True)
                file = attempt.enter_context(path.open("ab"))
            except FileNotFoundError:
                if any(one.is_symlink() and not one.exists() for one in (path, *path.parents)):
                    raise
                continue
            fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_nlink:
                attempt.callback(path.unlink, missing_ok=True)
                held.push(attempt.pop_all())
                return
