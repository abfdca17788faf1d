"""Do a slow piece of set-up once in each worker, and give later tests a copy of what it made."""

import shutil
from pathlib import Path

_DONE = {}


def done_once(name, folder, work):
    """Call `work`, which changes `folder`, and return its result.

    If work of this name has been done before, from the same files and the same git config, the files that it left are
    copied in and its result is returned. So a fixture that has changed the folder first gets the work done afresh.
    """
    key = name, _contents_of(folder), (Path.home() / ".gitconfig").read_bytes()
    if key in _DONE:
        shutil.copytree(_DONE[key][0], folder, dirs_exist_ok=True, copy_function=_replace)
    else:
        result = work()
        _DONE[key] = shutil.copytree(folder, folder.parent.parent / f"done-once-{len(_DONE)}"), result
    return _DONE[key][1]


def _contents_of(folder):
    """Return every path below a folder, with the bytes of those that are files."""
    return frozenset((path.relative_to(folder), path.is_file() and path.read_bytes()) for path in folder.rglob("*"))


def _replace(source, target):
    """Copy a file over another that may be read-only, as git's objects are."""
    Path(target).unlink(missing_ok=True)
    shutil.copy2(source, target)
