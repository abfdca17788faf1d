"""Decode a file into JSON records, whether it is JSON Lines, one document, or several in a row."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from hugskill.errors import BadInput
from hugskill.text import parsed

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTENT = re.compile(r"[^\s\ufeff\x00\x1a]")
_ASIDES = ("```", "//", "#")
"""How a comment starts, or the fence round text that was copied from a chat."""
_DECODER = json.JSONDecoder(strict=False)


class Record(NamedTuple):
    line: int
    value: Any


def decode(data: bytes) -> str:
    """UTF-8 unless the bytes say otherwise."""
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if len(data) >= 4 and (data[0:4:2] == b"\0\0") != (data[1:4:2] == b"\0\0"):
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        mended = data.decode("utf-8-sig", errors="replace")
    # Damaged UTF-8 still has whole characters in it. A file with none is from an older Windows editor.
    is_utf8 = any(character > "\x7f" and character != "\ufffd" for character in set(mended))
    return mended if is_utf8 else data.decode("cp1252", errors="replace")


def read_records(text: str, skip: Callable[[str], None]) -> Iterator[Record]:
    """Each JSON value with its line. A bad line goes to `skip`; a bad document raises BadInput."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    at = counted = 0
    line = 1
    while found := _CONTENT.search(text, at):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        end = text.find("\n", start) % (len(text) + 1)
        if text.startswith(_ASIDES, start):
            at = end
            continue
        try:
            value, length = _DECODER.raw_decode(text[start:end])
            at = start + length
        except (ValueError, RecursionError) as error:
            if not _opens_document(text, start, end):
                skip(f"line {line}: {_fault(error, end == len(text))}")
                at = end
                yield from _after_stray_text(text[start:end], line)
                continue
            value, at = _document(text, start)
        if isinstance(value, dict | list):
            yield Record(line, value)
        else:
            skip(f"line {line}: not a JSON object")
            at = end


def _after_stray_text(text: str, line: int) -> Iterator[Record]:
    """A whole object that something was typed or logged in front of."""
    stray, brace, rest = text.partition('{"')
    if brace and stray[:1] not in ("", "{", "[", '"') and isinstance(value := parsed(brace + rest), dict):
        yield Record(line, value)


def _opens_document(text: str, start: int, end: int) -> bool:
    """Whether a line that is not JSON by itself begins a pretty-printed value."""
    opening = text[start : min(end, start + 8)].strip()
    return opening in ("{", "[", "[{") or (opening[0] in "{[" and text[end + 1 : end + 2] in (" ", "\t", '"'))


def _document(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"line {getattr(error, 'lineno', 1)}: {_fault(error, True)}") from None


def _fault(error: Exception, at_end: bool) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
    before, after = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos : error.pos + 1]
    if "trailing comma" in error.msg or (before == "," and after in ("}", "]")):
        return "not valid JSON (a comma before a closing bracket)"
    ran_out = error.msg.startswith("Unterminated") or not re.search(r"[\]},]", error.doc[error.pos :])
    if ran_out and at_end and error.pos:
        return "the JSON is truncated; if the agent is still running, read it again later"
    return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
