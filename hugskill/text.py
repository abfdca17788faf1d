"""Keep text from a transcript as text: in a terminal, in Markdown, in a name."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from hugskill.limits import nests_too_deeply

# These are compiled at first use, which a hook that lets a call through never reaches.
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_MARKDOWN = r"[\\`*\[\]<>#|~&@]|(?<!\w)_|_(?!\w)"
_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"")
JOINER = "\u2060"


def printable(text: str) -> str:
    """Drop terminal escapes, and replace characters that could move the cursor or reorder a line."""
    if text.isprintable():
        return text
    return re.sub(_CONTROL, "\ufffd", re.sub(_ESCAPE, "", text).replace("\r\n", "\n").replace("\r", "\n"))


def with_plain_newlines(data: bytes) -> bytes:
    """Return text as git stores it under `autocrlf`."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def one_line(text: str, limit: int = 120) -> str:
    """Return a text as one printable line, cut to `limit` characters."""
    line = " ".join(printable(text[: limit * 8]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def as_quoted(text: str) -> str:
    """Return a text in the form in which quotes are looked for: lower case, with plain spaces and quotation marks."""
    return " ".join(printable(text).lower().translate(_PLAIN_MARKS).split())


def prose(text: str, limit: int = 120) -> str:
    """Return one line of Markdown that renders as exactly these characters."""
    return escaped(one_line(text, limit))


def escaped(text: str) -> str:
    """Put a backslash before each character that Markdown would act on."""
    return re.sub(_MARKDOWN, r"\\\g<0>", text)


def code(text: str, limit: int = 120) -> str:
    """Return a Markdown code span that its content cannot end."""
    line = one_line(text, limit)
    ticks = "`" * (_longest_ticks(line) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def fenced(text: str, language: str = "text") -> str:
    """Return a Markdown code block that its content cannot end."""
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return "\n".join([fence + language, printable(text).rstrip().lstrip("\n"), fence])


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("``*", text))) if "`" in text else 0


def unlinked(text: str) -> str:
    """Keep a title or a commit message from mentioning anyone, closing an issue or skipping CI on GitHub."""
    return re.sub(r"(?<!\w)@(?=\w)|#(?=\d)|\[(?=(?i:skip |no ci|ci skip|actions skip))", f"\\g<0>{JOINER}", text)


def slug(text: str, limit: int = 48) -> str:
    """Return lower-case ASCII words joined by hyphens: safe as a folder, a branch and a Skill's name."""
    import unicodedata

    in_ascii = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", in_ascii.lower()))[:limit].strip("-")


def count(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 call" or "1,200 calls"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(items: Iterable[str], last: str = "and") -> str:
    """Join words as a sentence would, as in "a, b and c"."""
    words = list(items)
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def as_text(value: Any) -> str:
    """Return a string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def parsed(value: Any) -> Any:
    """Return the object or array that a string holds as JSON; any other value as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            inner = json.loads(value)
        except (ValueError, RecursionError):
            return value
        return value if nests_too_deeply(value, inner) else inner
    return value


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Return a copy of a JSON value with `change` applied to every string in it but the keys."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return value


def digest(*parts: Any, length: int = 12) -> str:
    """Return a short hash of JSON values that is the same on every machine."""
    import hashlib

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:length]


def without_markup(markdown: str) -> str:
    """Return a line of Markdown without its code marks and escapes."""
    return re.sub(r"\\(.)", r"\1", markdown.replace("`", ""))
