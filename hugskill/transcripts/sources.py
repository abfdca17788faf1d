"""The text of a transcript, a block at a time: from a file or standard input, and unpacked if it is packed."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from hugskill import limits
from hugskill.decoding import decode_stream
from hugskill.errors import BadInput
from hugskill.transcripts.packing import DAMAGE, packing_of, unpacking
from hugskill.transcripts.readers import stores

STDIN = Path("-")
_CHUNK = 1 << 20
_OTHER_PACKING = {b"PK\x03\x04": "zip", b"\xfd7zXZ": "xz", b"BZh9": "bzip2"}
_SPLIT = "split it into smaller files"

Skip = Callable[[str], None]


def blocks_of(path: Path, skip: Skip) -> Iterator[str | None]:
    """Yield whole lines, about a megabyte at a time. None stands for a line that is over the limit."""
    if path == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise BadInput("nothing is piped to standard input")
        yield from _blocks(_as_utf8(_chunks(sys.stdin.buffer, skip)))
        return
    if path.exists() and not path.is_file():
        raise BadInput("not a regular file")
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > limits.TRANSCRIPT:
            raise BadInput(f"it is {limits.over(limits.TRANSCRIPT)}; {_SPLIT}")
        # A first pass keeps nothing, so that a file that is over a limit takes no memory.
        for _ in _chunks(file, lambda _: None):
            pass
        file.seek(0)
        yield from _blocks(_as_utf8(_chunks(file, skip)))


def _chunks(file: BinaryIO, skip: Skip) -> Iterator[bytes]:
    head = file.read(_CHUNK)
    packing = packing_of(head)
    size = parts = 0
    plain = chain([head], iter(lambda: file.read(_CHUNK), b""))
    for chunk in _unpacked(_Rewound(head, file), packing, skip) if packing else plain:
        if not size:
            _require_text(chunk)
        size += len(chunk)
        parts += sum(chunk.count(mark) for mark in b"\n[{" if mark in chunk)
        if size > limits.TRANSCRIPT:
            raise BadInput(f"{'unpacked, ' if packing else ''}it is {limits.over(limits.TRANSCRIPT)}; {_SPLIT}")
        if parts > limits.PARTS:
            raise BadInput(f"it is over the limit of {limits.PARTS:,} lines and opening brackets; {_SPLIT}")
        yield chunk


def _require_text(head: bytes) -> None:
    if head.startswith(stores.MAGIC):
        raise BadInput("a SQLite database can be read only as a plain file; save it, and give its path")
    packing = next((name for magic, name in _OTHER_PACKING.items() if head.startswith(magic)), packing_of(head))
    if packing or head[257:263] in (b"ustar\0", b"ustar "):
        raise BadInput(f"packed with {packing or 'tar'}; unpack it first")


class _Rewound(io.BytesIO):
    """A pipe, with the bytes that were taken from it put back."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        super().__init__(head)
        self._rest = rest

    def read(self, size: int | None = -1, /) -> bytes:
        head = super().read(size)
        return head + self._rest.read(-1 if size is None or size < 0 else size - len(head))


def _unpacked(file: BinaryIO, packing: str, skip: Skip) -> Iterator[bytes]:
    chunk = bytearray()
    try:
        with unpacking(file, packing) as packed:
            while piece := packed.read1(_CHUNK):
                chunk += piece
                if len(chunk) >= _CHUNK:
                    yield bytes(chunk)
                    chunk.clear()
    except EOFError:
        skip(f"the {packing} data is truncated; what came before the cut was read")
    except DAMAGE as error:
        raise BadInput(f"the {packing} data is damaged ({error})") from None
    yield bytes(chunk)


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Convert a file to UTF-8, with line feeds if it has carriage returns in their place."""
    head = next(chunks)
    whole = (text.encode() for text in decode_stream(head, chain([head], chunks)))
    return whole if b"\n" in head or b"\r" not in head[:-3] else (chunk.replace(b"\r", b"\n") for chunk in whole)


def _blocks(chunks: Iterator[bytes]) -> Iterator[str | None]:
    # The first line can be the whole file, as one document.
    line, size, limit = bytearray(), 0, limits.DOCUMENT
    for chunk in chunks:
        first, last = chunk.find(b"\n") + 1, chunk.rfind(b"\n") + 1
        size += first or len(chunk)
        if size > limit:
            line.clear()
        else:
            line += chunk[: last or None]
        if first:
            yield from (None, chunk[first:last].decode()) if size > limit else (_drained(line),)
            line, size, limit = bytearray(chunk[last:]), len(chunk) - last, limits.LINE
    if size:
        yield None if size > limit else _drained(line)


def _drained(data: bytearray) -> str:
    text = data.decode()
    data.clear()
    return text
