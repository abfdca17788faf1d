"""The projects that are connected to a hub, and keeping their exported Skills level with it."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hugskill.connections import connection_at, git_dir_of, text_at, upwards
from hugskill.disk import write_whole
from hugskill.errors import HubIsBusy, HugskillError
from hugskill.export.copies import Copies
from hugskill.git.store import Store
from hugskill.hosts.registry import all_hosts, host_named, index_files
from hugskill.library.marked import COMMENTS, MARKDOWN, put_block, text_in, with_block
from hugskill.library.skills import EXPORT_MANIFEST

if TYPE_CHECKING:
    from hugskill.export.skills_folder import Exported


def _registry(store: Store) -> Path:
    return store.repo.own_dir / "projects.json"


def connections(store: Store) -> list[dict[str, Any]]:
    """Return the connection of each project on this machine that still uses this hub."""
    roots: list[str] = []
    with suppress(ValueError):
        roots = json.loads(text_at(str(_registry(store))) or "[]")
    found = filter(None, map(connection_at, roots))
    return [connection for connection in found if Path(connection["hub"]).resolve() == store.repo.root.resolve()]


def register(store: Store, root: str) -> None:
    """Add a project to the hub's list of connected ones."""
    roots = [connection["root"] for connection in connections(store)]
    if root not in roots:
        write_whole(_registry(store), json.dumps([*roots, root]).encode())


def folders_of(connection: dict[str, Any]) -> list[Path]:
    """Return the folders from which a project's hosts read Skills."""
    folders = {host_named(name).skills_folder for name in connection["hosts"]}
    return [Path(connection["root"], folder) for folder in sorted(folders)]


def export_to(store: Store, connection: dict[str, Any], shared_too: bool = True) -> "list[Exported]":
    """Export the Skills into a connected project. Without `shared_too`, only copies that git ignores are touched."""
    from hugskill.export.skills_folder import export

    done = []
    for folder in folders_of(connection):
        index = folder.parents[1] / index_files()[f"{folder.parent.name}/skills"]
        has_index = shared_too and MARKDOWN[0] in text_at(str(index))
        listed_in = index if has_index else None
        done.append(export(store, folder, connection["project"], listed_in, adopted_too=shared_too, reflect_too=True))
    hide_copies(Path(connection["root"]))
    return done


def hide_copies(root: Path) -> None:
    """Tell git to ignore the exported Skills, since each clone makes its own. One that was edited is not hidden."""
    top = next((folder for folder in upwards(str(root)) if git_dir_of(folder)), None)
    if top is None:
        return
    place = Path(os.path.relpath(root, top))
    names = [
        f"/{(place / folder / name).as_posix()}"
        for folder in index_files()
        if (copies := Copies(root / folder)).skills
        for name in (EXPORT_MANIFEST, *sorted(copies.skills.keys() - copies.adopted().values()))
        if not copies.edited(name, {})
    ]
    marks = (f"{COMMENTS[0]} ({place.as_posix()})", COMMENTS[1])
    put_block(Path(git_dir_of(top) or "", "info", "exclude"), marks, "\n".join(names))


def follow_quietly(store: Store, root: str, commit: str) -> None:
    """Bring a project's copies level with the hub at a session's start, without changing `git status`."""
    connection = connection_at(root)
    is_main = connection is not None and not Path(root, ".git").is_file()
    if connection and is_main and any(Copies(folder).commit != commit for folder in folders_of(connection)):
        marker = store.state_dir / f"followed-{connection['project'].encode().hex()[:100]}"
        if text_at(str(marker)) != f"{root}\n{commit}":
            # A session must not wait for a learner. The next one tries again.
            with suppress(HubIsBusy), store.lock(wait=False):
                register(store, root)
                export_to(store, connection, shared_too=False)
                write_whole(marker, os.fsencode(f"{root}\n{commit}"))


def instructions(roots: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Yield each project's own CLAUDE.md and AGENTS.md: the project, the file, and its text without our index."""
    names = dict.fromkeys(name for host in all_hosts() for name in host.instruction_files)
    for root, project in roots.items():
        for name in names:
            with suppress(OSError, HugskillError):
                if text := with_block(text_in(Path(root, name)), MARKDOWN, ""):
                    yield project, name, text
