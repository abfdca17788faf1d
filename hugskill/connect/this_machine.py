"""What all connected projects share: the list of them, and the user's own settings as they were before the first."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hugskill.connect.wiring import Originals, encoded
from hugskill.connections import connection_at, data_folder
from hugskill.disk import write_whole
from hugskill.text import digest


def _entry(root: Path) -> Path:
    return Path(data_folder(), "connected", digest(str(root)))


def note_connected(root: Path) -> None:
    """Add a project to the list."""
    write_whole(_entry(root), os.fsencode(root))


def note_disconnected(root: Path) -> None:
    """Take a project off the list."""
    _entry(root).unlink(missing_ok=True)
    remove_empty_folders(_entry(root).parent, Path.home())


def connected_here() -> list[dict[str, Any]]:
    """Return the connection of each project on the list that still has one."""
    roots = (os.fsdecode(entry.read_bytes()) for entry in Path(data_folder(), "connected").glob("*"))
    return list(filter(None, map(connection_at, roots)))


def _original(path: Path) -> Path:
    return Path(data_folder(), "settings-before", digest(str(path)))


def keep_original(path: Path) -> None:
    """Keep a file of the user's own settings as it is, unless that was done before. It may hold their keys."""
    if not _original(path).exists():
        write_whole(_original(path), json.dumps(encoded(path)).encode(), 0o600)


def originals_of(paths: Iterable[Path]) -> Originals:
    """Return those of these files that were kept."""
    return {str(path): json.loads(_original(path).read_bytes()) for path in paths if _original(path).exists()}


def drop_original(path: Path) -> None:
    """Forget a file that has nothing of hugskill's in it any more."""
    _original(path).unlink(missing_ok=True)
    remove_empty_folders(_original(path).parent, Path.home())


def remove_empty_folders(folder: Path, top: Path) -> None:
    """Remove a folder and those above it, below `top`, as long as they are empty."""
    for one in (folder, *folder.parents):
        if top in one.parents:
            with suppress(OSError):
                one.rmdir()
