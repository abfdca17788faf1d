"""The projects that are connected on this machine, to any hub. They share the hooks in the user's own settings."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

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


def remove_empty_folders(folder: Path, top: Path) -> None:
    """Remove a folder and those above it, below `top`, as long as they are empty."""
    for one in (folder, *folder.parents):
        if top in one.parents:
            with suppress(OSError):
                one.rmdir()
