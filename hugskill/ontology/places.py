"""Where a path that a call names is: inside the checkout, or elsewhere."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from hugskill.shell import parse
from hugskill.shell.command import resolve

Parts = tuple[str, ...]
_WORKTREE_INSIDE = r"^(?!\.git/)(?:\.\w+/)?\.?worktrees/[^/]+/"
_SCRATCH = ("/tmp/", "/var/", "/private/", "/dev/")
_DEEPEST = 64


class Place(NamedTuple):
    """A path, in each form in which a glob may match it."""

    shown: str
    """From the root of the checkout if it is inside, and otherwise in full."""
    inside: tuple[Parts, ...]
    """The way to it from each checkout that holds it."""
    absolute: Parts
    unplaced: Parts = ()
    """Its names, if any folder among them may be the root of the checkout."""


@lru_cache(maxsize=1 << 12)
def place_of(roots: tuple[str, ...], cwd: str, *moves: str) -> Place:
    """Follow folders and then a path, from a working directory that is relative to the first root."""
    roots = tuple(resolve("", root.replace("\\", "/")) for root in roots)
    path = start = resolve(roots[0] if roots else "", cwd.replace("\\", "/"))
    for move in filter(None, moves):
        move = re.sub(r"^\$(?:PWD|\{PWD\}|\(pwd\))(?=/|$)", ".", move) if "$" in move else move
        path = resolve("" if move.startswith("$") else path, move.replace("\\", "/"))
    if path.startswith("$"):
        # `$ROOT/src` may be in the checkout, and `$TMPDIR/src` is not.
        end = path.rfind(")") + 1 if path.startswith("$(") else 0
        variable, _, rest = path[end:].partition("/")
        is_scratch = re.search(r"(?i)tmp|temp(?!l)", path[:end] + variable)
        return Place(path, (), _parts(path), () if is_scratch else _parts(rest or variable or "$")[-_DEEPEST:])
    is_relative = not path.startswith(("/", "~")) and path[1:2] != ":"
    if is_relative and not path.startswith("../"):
        name = _in_checkout(path)
        return Place(name or ".", (_parts(name),), ("", *_parts(path)))
    names = [_in_checkout(path[len(root) :].lstrip("/")) for root in roots if _holds(root, path)]
    if names:
        return Place(names[0] or ".", tuple(map(_parts, names)), _parts(path))
    if any(_holds(path, root) for root in roots):
        return Place(path, ((),), _parts(path))
    # A session can move to another checkout of its project, or edit files there.
    has_moved = _holds(start, path) and not any(_holds(root, start) for root in roots) and not path.startswith(_SCRATCH)
    is_unplaced = not is_relative and (not roots or has_moved or "worktrees/" in path)
    return Place(path, (), _parts(path), _parts(path)[-_DEEPEST:] if is_unplaced else ())


def before_moves(folder: str, line: str) -> str:
    """Return a folder from which the `cd`s of a command line lead to this one, or this one if none do."""
    try:
        last = parse(f"{line}\n:")[-1].cwd
    except (RecursionError, IndexError):
        return folder
    ups, down = _parts(last).count(".."), "/".join(part for part in _parts(last) if part not in (".", ".."))
    if last.startswith(("/", "~")) or (down and not f"/{folder}".endswith(f"/{down}")):
        return folder
    # The names of the folders that it left are lost.
    return posixpath.join(folder.removesuffix(down).rstrip("/"), *"_" * ups)


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _in_checkout(path: str) -> str:
    """Return a relative path as seen from the worktree that it is in, if that is kept inside the checkout."""
    return "" if path == "." else re.sub(_WORKTREE_INSIDE, "", path) if "worktrees/" in path else path


def _parts(path: str) -> Parts:
    return tuple(filter(None, path.split("/")))
