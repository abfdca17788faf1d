"""Remove chosen objects from git's store, and no others. `git gc` would take the user's dangling work too."""

import os
import shutil
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from hugskill.errors import Refused
from hugskill.git.journal import wait_until_idle
from hugskill.git.repository import Repo

_WAIT_SECONDS = 10
_HALF_WRITTEN = ("pack/tmp_*", "pack/.tmp-*", "??/tmp_obj_*", "tmp_obj_*")
_LISTS = ("info/commit-graph", "info/commit-graphs/*", "info/packs", "pack/multi-pack-index*")
"""Caches that name commits or packs. Git works without them, and its next `gc` writes them again."""


def all_objects(repo: Repo) -> dict[str, str]:
    """Return the type of every object, reachable or not, by its id."""
    lines = repo.run("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objecttype)")
    return dict(line.split(" ") for line in lines.decode().splitlines())


def reachable(repo: Repo) -> set[str]:
    """Return the objects that any ref, reflog or index of any worktree leads to."""
    roots = ("--all", "--reflog", "--indexed-objects")
    options = ("--objects", "--no-object-names", "--missing=allow-any")
    return set(repo.run("rev-list", *options, *roots, GIT_NO_REPLACE_OBJECTS="1").decode().split())


def remove_half_written(repo: Repo) -> None:
    """Remove the files that a git which was killed left in the store. They can hold anything that it was writing."""
    folder = repo.git_dir / "objects"

    def left() -> list[Path]:
        unlisted = [pack for pack in folder.glob("pack/*.pack") if not pack.with_suffix(".idx").exists()]
        return [*unlisted, *(path for pattern in _HALF_WRITTEN for path in folder.glob(pattern))]

    if found := left():
        if not wait_until_idle(repo, _WAIT_SECONDS) and set(found) & set(left()):
            raise _busy()
        for path in set(found) & set(left()):
            _unlink(path)


def remove(repo: Repo, oids: Set[str]) -> None:
    """Remove these objects. A pack that has one is written anew without it, before the old pack goes."""
    folder = repo.git_dir / "objects"
    for path in (path for pattern in _LISTS for path in folder.glob(pattern)) if oids else ():
        _unlink(path)
    for oid in oids:
        _unlink(folder / oid[:2] / oid[2:])
    for pack, held in _packs_with(repo, oids):
        if rest := [oid for oid in held if oid not in oids]:
            _pack_like(repo, pack, rest)
        # The pack goes before its index, without which the next purge could not look into it.
        for path in (pack, *pack.parent.glob(f"{pack.stem}.*")):
            _unlink(path)
    if _packs_with(repo, oids) or any((folder / oid[:2] / oid[2:]).exists() for oid in oids):
        raise _busy()


def _packs_with(repo: Repo, oids: Set[str]) -> list[tuple[Path, list[str]]]:
    """Return each pack that has one of these objects, with all its objects in their order."""
    found = []
    for pack in sorted((repo.git_dir / "objects/pack").glob("*.pack")) if oids else ():
        with suppress(FileNotFoundError), pack.with_suffix(".idx").open("rb") as index:
            lines = repo.run("show-index", f"--object-format={repo.object_format}", data=index).decode().splitlines()
            offsets = {oid: int(offset) for offset, oid, *_ in map(str.split, lines)}
            if not oids.isdisjoint(offsets):
                found.append((pack, sorted(offsets, key=offsets.__getitem__)))
    return found


def _pack_like(repo: Repo, old: Path, oids: list[str]) -> None:
    """Write a pack of these objects with the age and the marks of an old one, so that git treats it the same."""
    options = ("--quiet", "--window=0", "--delta-base-offset")
    names = repo.run("pack-objects", *options, str(old.with_name("pack")), data="\n".join([*oids, ""]).encode())
    for new in (old.with_name(f"pack-{name}.pack") for name in names.decode().split()):
        with suppress(FileNotFoundError):
            os.utime(new, (old.stat().st_atime, old.stat().st_mtime))
        for mark in (old.with_suffix(suffix) for suffix in (".keep", ".promisor")):
            if mark.exists():
                shutil.copyfile(mark, new.with_suffix(mark.suffix))


def _unlink(path: Path) -> None:
    """Remove a file if it is there. Git makes its files read-only, and Windows will not remove such a one."""
    with suppress(FileNotFoundError):
        if os.name == "nt":
            path.chmod(0o600)
        path.unlink()


def _busy() -> Refused:
    return Refused(
        "The purge is not finished, because another git command is writing to this repository.",
        "Let that finish, and run the same command again.",
    )
