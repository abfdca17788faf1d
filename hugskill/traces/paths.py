"""The paths that a call names, as seen from the root of the repository. Worktrees and homes make no difference."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hugskill.runs import relative_to
from hugskill.traces import symptoms
from hugskill.traces.steps import Step

_WORKTREE = re.compile(r"^(?:.*/)?[^/]*worktrees/[^/]+(?:/|$)")
_PATH = re.compile(r"[\w.~/@][^\s$`'\"<>|{}()*?\[\]:=]*")
_PATTERN_KEYS = {"Glob": "pattern", "Grep": "glob", "glob": "pattern"}
_NEED_THEIR_OPERANDS = frozenset({"cat", "cd", "head", "ls", "nl", "sed", "stat", "tail", "wc"})
_LISTED = 200


class Place(NamedTuple):
    """A path that a call names."""

    written: str
    """As the call spells it."""
    path: str
    """Relative to the root, with "" for the root itself. One outside the repository starts with `/` or `~`."""


def is_inside(path: str) -> bool:
    """Say whether a located path is in the repository."""
    return not path.startswith(("/", "~", ".."))


def is_scratch(path: str) -> bool:
    """Say whether a path is in a temporary folder, or among what a host keeps of its sessions."""
    return bool(re.match(r"(?:/private)?/(?:tmp|var)/|~/\.\w+/(?:projects|sessions|tmp)/", path))


def is_within(path: str, folder: str) -> bool:
    """Say whether a path is this folder, or is below it."""
    return f"{path}/".startswith(f"{folder}/")


@lru_cache(maxsize=1 << 14)
def locate(root: str | None, *parts: str) -> str:
    """Follow folders and then a path from the root of a checkout."""
    path = ""
    for part in parts:
        path = part if part.startswith(("/", "~")) or re.match(r"\w:\\", part) else posixpath.join(path, part)
        path = relative_to(root or "", path.rstrip("/") or path)
    path = posixpath.normpath(posixpath.join(root or "", path) if path.startswith("..") else path)
    return _WORKTREE.sub("", relative_to(root or "", "" if path == "." else path))


def folders_of(step: Step) -> tuple[str, ...]:
    """Return the moves that lead from the root to where a step ran."""
    workdir = step.call.args.get("workdir")
    return step.call.cwd or "", workdir if isinstance(workdir, str) else "", step.command.cwd if step.command else ""


def places_of(step: Step, root: str | None) -> list[Place]:
    """Return the words of a step that could be paths."""
    if command := step.command:
        words = [*([command.argv[0]] if "/" in command.argv[0] else []), *command.operands]
        words = [
            word
            for word in words
            if _PATH.fullmatch(word) and (word not in step.head[1:] or step.head[0] == "cd" or "." in word)
        ]
    else:
        args = step.call.args.items()
        words = [value for key, value in args if _names_a_path(key) and isinstance(value, str) and value]
    folders = folders_of(step)
    return [Place(word, locate(root, *folders, word)) for word in words]


@lru_cache(maxsize=1024)
def _names_a_path(key: str) -> bool:
    return bool(re.search("(?i)path$|^file$", key))


def pattern_of(step: Step) -> str:
    """Return the pattern of file names that one of the host's search tools was given, if any."""
    pattern = step.call.args.get(_PATTERN_KEYS.get(step.call.tool, ""))
    return pattern if isinstance(pattern, str) else ""


def searched_folder(step: Step, root: str | None) -> str | None:
    """Return the folder in which a search by pattern looked, as far as the pattern spells it out."""
    pattern, start = pattern_of(step), step.call.args.get("path")
    if not pattern:
        return None
    fixed, wildcard, _ = re.sub(r"[?{\[]", "*", pattern.removeprefix("**/")).partition("*")
    spelled = posixpath.dirname(fixed) if wildcard else fixed
    return locate(root, step.call.cwd or "", start if isinstance(start, str) else "", spelled)


def paths_shown(step: Step, root: str | None) -> Iterator[str]:
    """Yield the paths that a working step shows to exist: those that it opened or ran, and those that it listed."""
    result = step.call.result if isinstance(step.call.result, str) else ""
    if step.error or not step.call.worked or symptoms.is_empty_search(result[:80]):
        return
    if not step.command:
        yield from (place.path for place in places_of(step, root))
    elif step.head[:2] == ("git", "mv") or step.stem[0] in ("cp", "mkdir", "mv", "touch"):
        yield from (place.path for place in places_of(step, root)[-1:])
    elif result.strip() and not re.search(r"2>\s*/dev/null|\|\|", step.call.command):
        needs = step.command.program in _NEED_THEIR_OPERANDS
        needed = (
            place for place in places_of(step, root) if needs or place.written in step.command.argv[: len(step.stem)]
        )
        yield from (place.path for place in needed if not symptoms.is_absence(result[:2000]))
    if step.call.tool in _PATTERN_KEYS or step.stem == ("find",):
        lines = (line for line in result.split("\n")[:_LISTED] if "/" in line and _PATH.fullmatch(line))
        folders = folders_of(step)
        yield from (locate(root, *folders, line) for line in lines)
