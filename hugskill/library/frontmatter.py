"""Markdown files that start with YAML between two `---` lines, as people really write them."""

import json
import marshal
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from frontmatter import Post, dumps
from frontmatter.default_handlers import BaseHandler

from hugskill import limits
from hugskill.findings import Finding
from hugskill.library.yamlfile import BrokenFile, YamlDocument, load, require_size
from hugskill.text import printable

_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w ,./()-]*(?<! )")
_KEY = r"""(?:[\w.-]+|"[\w.-]+"|'[\w.-]+')"""
_ENTRY = re.compile(rf"(?m)^( *)({_KEY}) *:(?: +|\t|$)(.*(?:\n+(?!{_KEY} *:(?: |$)|#).*)*)")
_CUT_SHORT = re.compile(r"(?m)^description *: +[^\"'|>\s].* #")
_QUOTES = "Put the value in quotes. `hugskill lint --fix` does that."


class Frontmatter(NamedTuple):
    """A page split into its YAML and its body."""

    document: YamlDocument
    body: str
    body_line: int
    faults: tuple[Finding, ...]
    """What was read leniently, and a strict reader would refuse or misread."""


class _Handler(BaseHandler):
    """Tells python-frontmatter how our pages are fenced and written. Its own YAML handler gives no line numbers."""

    FM_BOUNDARY = re.compile(r"(?:^|(?<=\r))---[ \t]*(?:\r\n?|\n|\Z)", re.MULTILINE)
    START_DELIMITER = END_DELIMITER = "---"

    def read(self, yaml: str, path: str, first: int) -> tuple[YamlDocument, list[Finding]]:
        """Read the YAML, with what had to be read leniently. `first` is the number of its first line."""
        source, faults = _with_line_feeds(yaml), list[Finding]()
        return _strictly(source, path, first) or _leniently(source, path, first, faults), faults

    def load(self, fm: str) -> dict[str, Any]:
        return dict(self.read(fm, "", 1)[0].value)

    def export(self, metadata: dict[str, object], **kwargs: object) -> str:
        """Write YAML that the Agent Skills reference validator can read: block style, and no stray `---`."""
        return "\n".join(_lines(metadata, ""))


_HANDLER = _Handler()


def _with_line_feeds(text: str) -> str:
    """Return a text with LF for each line end. A page can have CRLF, or CR alone."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _lines_in(text: str) -> int:
    return _with_line_feeds(text).count("\n")


def _yaml_and_body(text: str) -> tuple[str, str] | None:
    page = text.removeprefix("\ufeff").lstrip()
    try:
        return _HANDLER.split(page) if _HANDLER.detect(page) else None
    except ValueError:
        return None


def split(text: str, path: str) -> Frontmatter:
    """Read a page's frontmatter, and keep its body as written. Raise `BrokenFile` if it has none.

    A page whose lines all end in CR is read as if they ended in LF.
    """
    require_size(len(text), path)
    text = text if "\n" in text.rstrip() else _with_line_feeds(text)
    source, body = _yaml_and_body(text) or ("", text)
    if len(source) > limits.FRONTMATTER or _lines_in(source) > limits.FRONTMATTER_LINES:
        message = f"The frontmatter is {limits.over(limits.FRONTMATTER)} or {limits.FRONTMATTER_LINES:,} lines."
        raise BrokenFile([Finding("limit", message, "Move the detail into the body.", path=path, line=1)])
    document, faults = _HANDLER.read(source, path, first=_lines_in(text.partition("---")[0]) + 2)
    if not document.value:
        fix = "Start the file with `---`, a name and a description, and another `---`."
        raise BrokenFile([Finding("frontmatter", "The file has no frontmatter.", fix, path=path, line=1)])
    return Frontmatter(document, body, _lines_in(text.removesuffix(body)) + 1, tuple(faults))


def _strictly(source: str, path: str, first: int) -> YamlDocument | None:
    packed = _packed(source, first)
    return YamlDocument(path, *marshal.loads(packed)) if packed else None


@lru_cache(maxsize=1 << 13)
def _packed(source: str, first: int) -> bytes | None:
    """Return the value and lines of valid frontmatter, as bytes from which each caller makes its own copy.

    They are cached, since a check reads each page several times.
    """
    try:
        _, value, lines = load(source, "", first, numbers=False)
    except BrokenFile:
        return None
    return marshal.dumps((value, lines)) if isinstance(value, dict) and not _CUT_SHORT.search(source) else None


def _leniently(source: str, path: str, first: int, faults: list[Finding]) -> YamlDocument:
    """Read each key by itself. A value that YAML refuses, or cuts short, is taken as the text that was typed."""
    document = YamlDocument(path, {}, {})
    for entry in _ENTRY.finditer(source):
        key, line = entry[2].strip("'\""), first + source.count("\n", 0, entry.start())
        alone = _strictly(entry[0].rstrip("\n") + "\n", path, line)
        if key in document.value:
            faults.append(Finding("yaml", f"The key {key} appears twice.", "Keep one of them.", path=path, line=line))
        elif alone and key in alone.value:
            document.value[key] = alone.value[key]
            document.lines.update(alone.lines)
        else:
            typed = " ".join(entry[3].split())
            nested = re.sub(r"(?m)^[ \t]+", "", entry[3]) if re.match(r"\s*\n\s+[\w.-]+:", entry[3]) else ""
            is_quoted = len(typed) > 1 and typed[0] == typed[-1] in "'\""
            document.value[key] = (
                _leniently(nested, path, line, []).value if nested else typed[1:-1] if is_quoted else typed
            )
            document.lines[key,] = line
            faults.append(
                Finding("yaml", f"YAML refuses the value of {key}, or cuts it short.", _QUOTES, path=path, line=line)
            )
    if not faults:
        faults.append(
            Finding("yaml", "The frontmatter is not valid YAML.", "Run `hugskill lint --fix`.", path=path, line=first)
        )
    return document


def cut(text: str) -> tuple[str, str]:
    """Return the frontmatter with its fences, and the body, both as written."""
    _, body = _yaml_and_body(text) or ("", text)
    return text.removesuffix(body), body


def with_key(text: str, key: str, value: Any) -> str:
    """Write one key of the frontmatter anew. Every other line stays as it is."""
    head, body = cut(text)
    newline = next((end for end in ("\r\n", "\n", "\r") if end in head), "\n")
    lines = "".join(f"{line}\n" for line in _lines({key: value}, ""))
    opening, _, rest = _with_line_feeds(head).lstrip("\ufeff \n").partition("\n")
    inner = rest[: rest.rindex("---")]
    entry = next((entry for entry in _ENTRY.finditer(inner) if entry[2].strip("'\"") == key and not entry[1]), None)
    inner = (
        inner[: entry.start()] + lines + inner[entry.start() + len(entry[0].rstrip()) + 1 :] if entry else inner + lines
    )
    return f"{opening}\n{inner}---\n".replace("\n", newline) + body


def with_metadata(text: str, **values: str) -> str:
    """Set keys under `metadata`, and leave the rest of the page as it is."""
    old = split(text, "").document.value.get("metadata")
    return with_key(text, "metadata", {**(old if isinstance(old, dict) else {}), **values})


def extend_description(head: str, addition: str) -> str:
    """Add a sentence to the description in a page's frontmatter."""
    old = str(split(head, "").document.value.get("description") or "").strip()
    return with_key(head, "description", f"{old}{'' if old.endswith(('.', '!', '?')) or not old else '.'} {addition}")


def block(fields: Mapping[str, Any]) -> str:
    """Write frontmatter alone, with its fences."""
    return _joined(fields, "")


def _joined(fields: Mapping[str, Any], body: str) -> str:
    post = Post(body)
    post.metadata.update(fields)
    return dumps(post, _HANDLER) + "\n"


def render(name: str, description: str, metadata: Mapping[str, Any], body: str) -> str:
    """Write a whole SKILL.md."""
    flat = {key: " ".join(printable(str(value)).split())[:1024] for key, value in metadata.items() if value}
    fields = {"name": name, "description": " ".join(printable(description).split())[:1024], "metadata": flat}
    return _joined(fields, body.strip())


def _lines(value: Any, indent: str) -> Iterator[str]:
    pairs = (
        ((f"{_scalar(key)}:", item) for key, item in value.items())
        if isinstance(value, Mapping)
        else (("-", item) for item in value)
    )
    for label, item in pairs:
        if isinstance(item, Mapping | list) and item:
            yield f"{indent}{label}"
            yield from _lines(item, f"{indent}  ")
        else:
            yield f"{indent}{label} {_scalar(item)}".rstrip()


def _scalar(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value) if isinstance(value, bool | int | float) else ""
    if _PLAIN.fullmatch(value) and "---" not in value:
        return value
    # The reference validator ends the frontmatter at the first `---`, wherever it stands.
    quoted = json.dumps(value, ensure_ascii=False).replace("---", "-\\x2d\\x2d")
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)
