"""Which hub a folder works with, found without running git.

A project's connection names paths of one machine, so it is kept where nothing is committed.
"""

import json
import os
from collections.abc import Iterator
from typing import Any

CONNECTION = "connection.json"
TEAM_FILE = ".hugskill-team.yaml"
"""In a project, and committed: the address of its team's hub."""


def data_folder() -> str:
    """Return the folder for a person's own hub, and for their clones of teams' hubs."""
    return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "hugskill")


def git_dir_of(root: str) -> str | None:
    """Return the git directory that all worktrees share, if this folder is the top of one."""
    path = os.path.join(root, ".git")
    if os.path.isfile(path):
        path = os.path.join(root, text_at(path).removeprefix("gitdir:").strip())
        path = os.path.normpath(os.path.join(path, text_at(os.path.join(path, "commondir")).strip()))
    return path if os.path.isdir(path) else None


def text_at(path: str) -> str:
    """Return a file's text, or "" if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="surrogateescape")
    except OSError:
        return ""


def private_folder(root: str) -> str:
    """Return the folder in which a project keeps its connection, where git commits nothing."""
    git_dir = git_dir_of(root)
    return os.path.join(git_dir, "hugskill") if git_dir else os.path.join(root, ".hugskill")


def upwards(folder: str) -> Iterator[str]:
    """Yield a folder, and then each one above it."""
    folder = os.path.abspath(folder)
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def connection_at(root: str) -> dict[str, Any] | None:
    """Return the connection of the project at this folder: `hub`, `project`, `hosts`, and the folder as `root`."""
    try:
        found = json.loads(text_at(os.path.join(private_folder(root), CONNECTION)) or "null")
    except ValueError:
        return None
    return {**found, "root": root} if isinstance(found, dict) and {"hub", "project", "hosts"} <= found.keys() else None


def connection_around(folder: str) -> dict[str, Any] | None:
    """Return the connection of the nearest connected project at or above this folder."""
    return next(filter(None, map(connection_at, upwards(folder))), None)


def hub_around(folder: str) -> str | None:
    """Return the nearest folder above that is a hub, or the hub that the nearest connected project works with."""
    for root in upwards(folder):
        if os.path.isfile(os.path.join(root, "hugskill.yaml")) and git_dir_of(root):
            return root
        if connection := connection_at(root):
            return str(connection["hub"])
    return None
