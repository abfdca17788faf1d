"""Decode a file into JSON records, whether it is JSON Lines, one document, or several in a row."""

import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from hugskill import limits
from hugskill.errors import BadInput
from hugskill.text import parsed

_CONTENT = re.compile(r"[^\s\ufeff\x00\x1a]")
_ASIDES = ("```", "//", "#")
"""How a comment starts, or the fence round text that was copied from a chat."""
_FIRST_BAD_LINES = 1000
"""A file that opens with more is some other kind of text."""
_TOO_DEEP = f"{limits.too_deep()}; flatten it"
_DECODER = json.JSONDecoder(strict=False)


class BadDocument(BadInput):
    """A fault past which nothing in a file can be read. The records before it stand."""


class Record(NamedTuple):
    """One JSON value, and the line of its file on which it begins."""

    line: int
    value: Any


def split_before(
    records: list[dict[str, Any]], is_header: Callable[[dict[str, Any]], bool]
) -> list[list[dict[str, Any]]]:
    """Split the records of files that were joined end to end, each of which opens with a header."""
    starts = sorted({0, *(at for at, record in enumerate(records) if is_header(record)), len(records)})
    return [records[start:end] for start, end in pairwise(starts)]


def read_records(text: str, skip: Callable[[str], None]) -> Iterator[Record]:
    """Yield the JSON values in a text, as `records_in` does."""
    return records_in([text if "\n" in text else text.replace("\r", "\n")], skip)


def records_in(blocks: Iterable[str | None], skip: Callable[[str], None]) -> Iterator[Record]:
    """Yield each JSON value with its line. A bad line goes to `skip`; a bad document raises BadDocument.

    A block is whole lines, or None for one line that was too long to keep.
    """
    rest, line, bad_lines, has_records = iter(blocks), 1, 0, False

    def note(reason: str) -> None:
        nonlocal bad_lines
        skip(reason)
        bad_lines += 1
        if bad_lines >= _FIRST_BAD_LINES and not has_records:
            raise BadDocument(f"none of its first {_FIRST_BAD_LINES:,} lines is a JSON object")

    for block in rest:
        if block is None:
            limit = limits.LINE if line > 1 else limits.DOCUMENT
            skip(f"line {line}: {limits.over(limit)}; shorten it, or write one record a line")
            line += 1
            continue
        reader = _Reader(block, line, rest, note)
        del block
        for record in reader.records():
            has_records = True
            yield record
        line = reader.line_at(len(reader.text))


class _Reader:
    """Reads one block. If a pretty-printed value does not end in it, it takes all the `rest` too."""

    def __init__(self, text: str, line: int, rest: Iterator[str | None], skip: Callable[[str], None]) -> None:
        self.text, self._rest, self._skip = text, rest, skip
        self._line, self._counted = line, 0

    def line_at(self, position: int) -> int:
        self._line += self.text.count("\n", self._counted, position)
        self._counted = position
        return self._line

    def records(self) -> Iterator[Record]:
        at = 0
        while found := _CONTENT.search(self.text, at):
            start = found.start()
            at = yield from self._values(start, self.text.find("\n", start) % (len(self.text) + 1))

    def _values(self, start: int, end: int) -> Generator[Record, None, int]:
        """Yield the values that begin on one line, and return the place to go on from."""
        line, text, at = self.line_at(start), self.text[start:end], 0
        while (found := _CONTENT.search(text, at)) and not text.startswith(_ASIDES, found.start()):
            try:
                value, at = _DECODER.raw_decode(text, found.start())
            except (ValueError, RecursionError) as error:
                if _opens_document(self.text, start + found.start(), end):
                    value, end = self._document(start + found.start())
                    yield from self._checked(Record(line, value), True)
                else:
                    self._skip(f"line {line}: {json_fault(error, end == len(self.text))}")
                    for record in _after_stray_text(text[found.start() :], line):
                        yield from self._checked(record, True)
                break
            if not isinstance(value, dict | list):
                self._skip(f"line {line}: not a JSON object")
                break
            brackets = text.count("{", found.start(), at) + text.count("[", found.start(), at)
            yield from self._checked(Record(line, value), brackets > limits.JSON_DEPTH)
        return end

    def _checked(self, record: Record, may_be_deep: bool) -> Iterator[Record]:
        if may_be_deep and limits.is_too_deep(record.value):
            self._skip(f"line {record.line}: {_TOO_DEEP}")
        else:
            yield record

    def _document(self, start: int) -> tuple[Any, int]:
        while True:
            try:
                return _DECODER.raw_decode(self.text, start)
            except (ValueError, RecursionError) as error:
                if not _ran_out(error) or not self._take_rest():
                    lines = self.text.count("\n", start, getattr(error, "pos", start))
                    raise BadDocument(f"line {self._line + lines}: {json_fault(error, True)}") from None

    def _take_rest(self) -> bool:
        # As UTF-8, since one emoji makes a block of text four times as large.
        data = bytearray()
        for block in self._rest:
            if block is None or len(data) + len(block) > limits.DOCUMENT:
                advice = "write it as JSON Lines, or split it"
                raise BadDocument(f"line {self._line}: pretty-printed JSON is {limits.over(limits.DOCUMENT)}; {advice}")
            data += block.encode()
        if not data:
            return False
        data[:0] = self.text.encode()
        self.text = data.decode()
        return True


def _after_stray_text(text: str, line: int) -> Iterator[Record]:
    """Yield a whole object that something was typed or logged in front of."""
    stray, brace, rest = text.partition('{"')
    if brace and stray[:1] not in ("", "{", "[", '"') and isinstance(value := parsed(brace + rest), dict):
        yield Record(line, value)


def _opens_document(text: str, start: int, end: int) -> bool:
    """Say whether a line that is not JSON by itself begins a pretty-printed value."""
    opening = text[start : min(end, start + 8)].strip()
    following = text[end + 1 : end + 2]
    if opening in ("{", "[{") and following == "{":
        return False
    return opening in ("{", "[", "[{") or (opening[0] in "{[" and following in (" ", "\t", '"'))


def _ran_out(error: Exception) -> bool:
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or not _CONTENT.search(error.doc, error.pos)


def json_fault(error: Exception, at_end: bool) -> str:
    """Say in plain words why a text is not JSON."""
    if not isinstance(error, json.JSONDecodeError):
        return _TOO_DEEP if isinstance(error, RecursionError) else "a number is too long"
    before, after = error.doc[max(0, error.pos - 1000) : error.pos].rstrip()[-1:], error.doc[error.pos : error.pos + 1]
    if "trailing comma" in error.msg or (before == "," and after in ("}", "]")):
        return "not valid JSON (a comma before a closing bracket)"
    ran_out = error.msg.startswith("Unterminated") or not re.compile(r"[\]},]").search(error.doc, error.pos)
    if ran_out and at_end and error.pos:
        return "the JSON is truncated; if the agent is still running, read it again later"
    return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
