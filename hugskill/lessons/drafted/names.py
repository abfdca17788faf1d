"""The commands, paths and other exact names in a drafted text, and whether another text has them."""

import re
from functools import lru_cache

SPAN = re.compile(r"(`+)(.+?)\1(?!`)")
_BARE_NAME = re.compile(
    r"\w+://[^\s`<>\"')]*[\w/]|[\w.+-]+@[\w-]+\.[\w.]*\w|(?<![\w-])--[a-z][\w-]*"
    r"|(?<![\w./~-])(?:[~.]{0,2}/)?[\w.-]*\w(?:/[\w.-]*\w)*\.[a-z]{2,4}\b|(?<![\w./~-])[~.]{0,2}/\w[\w./-]*\w"
)
_PLACEHOLDER = re.compile(r"<[^<>]{1,40}>|\{[^{}]{0,40}\}|…|\.\.\.|\*+|\b(?:[NX]{1,3}|ID)\b")


@lru_cache(maxsize=1 << 10)
def names_in(text: str) -> tuple[str, ...]:
    """Return a text's code spans, and the addresses, paths and options that stand outside them."""
    spans = (span[2].strip() for span in SPAN.finditer(text))
    return tuple(dict.fromkeys([*spans, *_BARE_NAME.findall(outside_spans(text))]))


def words_in(name: str) -> list[str]:
    """Split a command into its words, without quotation marks and without those that are only a placeholder."""
    words = (word.strip("\"'(),;") for word in _PLACEHOLDER.sub("…", name).split())
    return [word for word in words if re.search(r"\w", word)]


def outside_spans(text: str) -> str:
    """Return a text without its code spans."""
    return SPAN.sub(" ", text)


def is_named_in(text: str, name: str) -> bool:
    """Say whether a text has a name as whole words. A placeholder such as `<file>` stands for any value."""
    pattern = _pattern_for(name)
    return bool(pattern and pattern.search(text))


@lru_cache(maxsize=1 << 12)
def _pattern_for(name: str) -> re.Pattern[str] | None:
    parts = [part.strip() for part in _PLACEHOLDER.split(name.removeprefix("./")) if re.search(r"\w", part)]
    if not parts:
        return None
    start, end = (r"(?<!\w)" if re.match(r"\w", parts[0]) else ""), (r"(?!\w)" if re.search(r"\w$", parts[-1]) else "")
    return re.compile(start + ".{0,120}?".join(map(re.escape, parts[:4])) + (end if len(parts) < 5 else ""))
