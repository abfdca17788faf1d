"""Replace home folders with `~`, in recorded calls and live ones alike, so that Rules see the same text."""

import os
import re
import sys
import zlib
from collections.abc import Iterator
from functools import cache

_USER = r"[\w][\w.@-]*"
_HOMES = (
    rf"(?:/mnt/[a-z]|/[a-z]|/var|/usr|/export|[A-Za-z]:)?/(?:home|Users)/{_USER}",
    rf"[A-Za-z]:\\+Users\\+(?:{_USER}(?: {_USER})+(?=\\)|{_USER})",
    r"(?:/var)?/root",
)
_WORDS = ("/home/", "Users", "/root")
_LONGEST_LEAD = len("/export/")
"""The most that stands before one of those words in a home folder, backslashes aside."""
# Hosts name a project's folder after its path, with hyphens for slashes.
_FLATTENED = re.compile(r"(?<=[/\\])-(?:home|Users)-[^-/\\\s]+")


def hide_homes(text: str) -> str:
    """Replace each home folder in a text with `~`."""
    own = os.environ.get("HOME", "").rstrip("/\\")
    if "/home/" in text or "Users" in text or "/root" in text or (own and own in text):
        text = _without_homes(text, own)
    return _FLATTENED.sub("-~", text) if "-home-" in text or "-Users-" in text else text


def _without_homes(text: str, own: str) -> str:
    """Replace what `_pattern` matches. It is slow, so it is tried only in lines with a word that it needs."""
    parts, kept, at = [], 0, 0
    found = sorted((place, word) for word in (*_WORDS, own) if word for place in _places(word, text))
    for place, word in found:
        if place >= at:
            start = max(at, at + len(text[at:place].rstrip("\\")) - _LONGEST_LEAD)
            at = text.find("\n", place + len(word)) % (len(text) + 1)
            for home in _pattern(own).finditer(text, start, at):
                parts.append(text[kept : home.start()])
                kept = home.end()
    return "~".join([*parts, text[kept:]])


def _places(word: str, text: str) -> Iterator[int]:
    """Yield where a word first stands in each line that has it."""
    at = 0
    while at >= 0 and (at := text.find(word, at)) >= 0:
        yield at
        at = text.find("\n", at + 1)


@cache
def _pattern(own: str) -> re.Pattern[str]:
    # A HOME such as /tmp or /app is a container's work folder, and names nobody.
    homes = (re.escape(own), *_HOMES) if own.count("/") > 1 else _HOMES
    return re.compile(rf"(?:(?<![\w.~}})/-])|(?<=file://)|(?<=\\n)|(?<=\s-[IL]))(?:{'|'.join(homes)})(?![\w-])")


def machine_of(folder: str) -> tuple[str | None, str | None]:
    """Return the platform and the machine that a folder is on, as far as the home folder in its path shows them."""
    found = re.match("|".join(_HOMES), folder)
    if not found:
        return "windows" if re.match(r"[A-Za-z]:\\", folder) else None, None
    home = found[0]
    is_windows = "Users" in home and not home.startswith(("/Users", "/mnt"))
    return "windows" if is_windows else "macos" if home.startswith("/Users") else "linux", _name_of(home)


def this_machine() -> tuple[str, str]:
    """Return the platform that this runs on, and the name that Runs made here give their machine."""
    platform = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    return platform, _name_of(os.path.expanduser("~"))


def _name_of(home: str) -> str:
    return f"{zlib.crc32(home.encode(errors='replace')):08x}"[:6]
