"""Match paths with globs as `.gitignore` does, where a path may itself be a shell's glob or a whole folder."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from hugskill.ontology.places import Parts, Place

_MOST_CHOICES = 256
_TELLING = 3
"""A shell's glob with this many plain characters says which files it is after."""


class Reach(NamedTuple):
    """How much a call may touch besides the very path that it names."""

    expands: bool = False
    """The path may hold wildcards."""
    is_deep: bool = False
    """All below the path is touched."""
    from_the_root: bool = False
    """That counts even if the path is the whole checkout."""
    surely: bool = False
    """What is only perhaps touched does not count."""


class _Glob(NamedTuple):
    parts: Parts
    is_exception: bool
    only_folders: bool
    inside: bool
    """Whether it is matched from the root of the checkout."""
    outside: bool
    """Whether it is matched from the top of the file system."""


class Globs:
    """A list of globs, of which the last that matches decides."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._globs = [_compiled(choice) for pattern in patterns for choice in choices_in(pattern.strip())][::-1]
        firsts = {next(part for part in glob.parts if part != "**") for glob in self._globs if not glob.is_exception}
        self._names = frozenset(first for first in firsts if not _is_wild(first))
        ends = {first: _plain_ends(first) for first in firsts - self._names}
        self._starts = tuple(start for start, end in ends.values() if len(start) > len(end))
        self._ends = tuple(end for start, end in ends.values() if len(start) <= len(end))

    def cover(self, place: Place, reach: Reach) -> bool:
        """Say whether a place is selected, under any of its names."""
        # Most paths have no name with which any of the globs could begin.
        if () not in place.inside and not any(
            word in self._names or word.endswith(self._ends) or word.startswith(self._starts) or _is_wild(word)
            for word in (*place.absolute, *place.unplaced[-1:])
        ):
            return False
        return any(self._cover(name, place, reach) for name in place.inside or [None])

    def _cover(self, name: Parts | None, place: Place, reach: Reach) -> bool:
        for glob in self._globs:
            how = reach._replace(surely=True) if glob.is_exception else reach
            is_outside = glob.outside and _matches(glob, place.absolute, how, True)
            if is_outside or (glob.inside and _matches_inside(glob, name, place, how)):
                return not glob.is_exception
        return False


def choices_in(pattern: str) -> list[str]:
    """Return the patterns that one with braces stands for: `*.{js,ts}` gives two."""
    done: list[str] = []
    left = [pattern]
    while left:
        text = left.pop()
        found = re.search(r"\{([^{},]*+,[^{}]*+)\}", text) if "{" in text else None
        if found and len(done) + len(left) < _MOST_CHOICES:
            left += [text[: found.start()] + choice + text[found.end() :] for choice in reversed(found[1].split(","))]
        else:
            done.append(text)
    return done


def _compiled(pattern: str) -> _Glob:
    text = re.sub(r"\\([*?\[])|\\([!# ])", lambda found: found[2] or f"[{found[1]}]", pattern.removeprefix("!"))
    parts = [part.replace("[^", "[!") for part in text.split("/") if part not in ("", ".")] or ["*"]
    is_anywhere = text.startswith("/**/")
    if "/" not in text.rstrip("/") and text not in ("~", "~/"):
        parts.insert(0, "**")
    if parts[-1] == "**":
        parts[-1] = "*"
    inside = not is_anywhere and parts[0] != "~" and not parts[0].endswith(":")
    outside = not inside or (text.startswith("/") and len(parts) > 1 and not _is_wild(parts[0]))
    return _Glob(tuple(parts), pattern.startswith("!"), text.endswith("/"), inside, outside)


def _matches_inside(glob: _Glob, name: Parts | None, place: Place, reach: Reach) -> bool:
    if name is not None:
        return _matches(glob, name, reach, False)
    return any(_matches(glob, place.unplaced[start:], reach, False) for start in range(len(place.unplaced)))


def _matches(glob: _Glob, path: Parts, reach: Reach, is_strict: bool) -> bool:
    """Say whether a glob matches a path, a folder above it or, where the call reaches there, something below it."""
    parts, end = glob.parts, len(glob.parts)
    if not path:
        return reach.is_deep and reach.from_the_root and not reach.surely
    # Most globs are one name in any folder, and most paths have no wildcard.
    if end == 2 and parts[0] == "**" and not any(_fits(word, parts[1]) or _is_wild(word) for word in path):
        return False
    places, depth = {0}, 0
    for number, word in enumerate(path, 1):
        if end in places:
            return True
        for at in range(end):
            places |= {at + 1} if at in places and parts[at] == "**" else set()
        if word == "**" and reach.expands:
            # It leads into a folder that the glob spells out, and to any file that the words after it may name.
            is_a_folder = "**" not in parts and (glob.only_folders or not re.search(r"[.*]", parts[-1]))
            places |= set() if reach.surely else set(range(min(places), end + is_a_folder))
            continue
        following = set()
        for at in places:
            if parts[at] == "**":
                following.add(at)
            elif _fits(word, parts[at]):
                following.add(at + 1)
            elif reach.expands and not reach.surely and _is_wild(word):
                floats = parts[:at].count("**")
                is_here = number == len(path) and depth <= at - floats
                following |= {at + 1} if _may_fit(word, parts[at], bool(floats), is_here, is_strict) else set()
        if not (places := following):
            return False
        depth += 1
    if end in places:
        return reach.is_deep or not glob.only_folders
    # Only a glob that spells out the way to a folder shows that the folder holds what it is after.
    leads_below = reach.is_deep and depth in places and "**" not in parts[:depth]
    holds_all = reach.is_deep and end - 1 in places and parts[-1] == "*"
    return holds_all or (leads_below and not reach.surely)


def _is_wild(word: str) -> bool:
    return "*" in word or "?" in word or "[" in word


def _plain_ends(pattern: str) -> tuple[str, str]:
    """Return what stands before the first wildcard, and after the last."""
    return re.split(r"[*?\[]", pattern)[0], re.split(r"[*?\]]", pattern)[-1]


def _fits(word: str, pattern: str) -> bool:
    """Match one name. Most patterns have at most one star, and need no regular expression."""
    start, star, end = pattern.partition("*")
    if _is_wild(start + end):
        return fnmatchcase(word, pattern)
    return len(word) >= len(start + end) and word.startswith(start) and word.endswith(end) if star else word == pattern


def _may_fit(word: str, pattern: str, floats: bool, is_here: bool, is_strict: bool) -> bool:
    """Say whether a shell's glob is likely to take in a name that fits the pattern.

    Where the pattern `floats` to any folder, `build/*` could hold anything, so the shell's glob must show more. That
    is not asked in the folder from which the pattern starts, which `is_here` says.
    """
    if pattern.startswith(".") and not word.startswith("."):
        return False
    if not floats:
        (start, end), (first, last) = _plain_ends(word), _plain_ends(pattern)
        starts_agree = start.startswith(first) or first.startswith(start)
        ends_agree = end.endswith(last) or last.endswith(end)
        return starts_agree and ends_agree if _is_wild(pattern) else _fits(pattern, word)
    is_telling = word[-1].isalnum() if is_strict else len(word.replace("*", "")) >= _TELLING or word[-1].isalnum()
    return ((is_here and not is_strict) or is_telling) and _fits(pattern, word)
