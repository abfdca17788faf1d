"""Read the usual transcript quickly: a small file of JSON Lines in UTF-8, packed or not, with nothing wrong in it."""

import io
from collections.abc import Iterator
from pathlib import Path

from hugskill import limits
from hugskill.transcripts import formats
from hugskill.transcripts.packing import DAMAGE, packing_of, unpacking
from hugskill.transcripts.records import Record
from hugskill.transcripts.sources import STDIN

_LARGEST = 16 * limits.MIB
_ALL_BUT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[{")


def plain_records(path: Path) -> list[Record] | None:
    """Return the lean records of such a file, or None for any other, which `records_in` reads and finds fault with."""
    try:
        return list(map(formats.lean, _records(_contents(path)))) or None
    except (*DAMAGE, EOFError, ValueError, RecursionError):
        return None


def _contents(path: Path) -> bytes:
    """Return what a file holds if it is too small to be over any limit, and else nothing."""
    most = min(_LARGEST, limits.TRANSCRIPT, limits.PARTS, limits.LINE, limits.DOCUMENT)
    if path == STDIN or not path.is_file() or path.stat().st_size > most:
        return b""
    data = path.read_bytes()
    if packing := packing_of(data):
        data = _gunzipped(data, most + 1) if packing == "gzip" else unpacking(io.BytesIO(data), packing).read(most + 1)
    return data if len(data) <= most else b""


def _gunzipped(data: bytes, most: int) -> bytes:
    from isal import igzip, isal_zlib

    try:
        with igzip.open(io.BytesIO(data)) as packed:  # type: ignore[no-untyped-call]
            return bytes(packed.read(most))
    except isal_zlib.error:  # type: ignore[misc]
        return b""


def _records(data: bytes) -> Iterator[Record]:
    """Yield the object on each line. What msgspec accepts, it reads as the standard library does."""
    from msgspec.json import decode

    for number, line in enumerate(io.BytesIO(data), 1):
        if line.isspace():
            continue
        value = decode(line)
        if type(value) is not dict or (_has_many_brackets(line) and limits.is_too_deep(value)):
            raise ValueError("not a plain record")
        yield Record(number, value)


def _has_many_brackets(line: bytes) -> bool:
    return len(line.translate(None, _ALL_BUT_BRACKETS)) > limits.JSON_DEPTH
