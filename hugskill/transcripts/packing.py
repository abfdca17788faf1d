"""The kinds of compression that are read: gzip and zstd."""

import gzip
import io
import sys
import zlib
from typing import IO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGE = (OSError, zlib.error, zstd.ZstdError)
"""What reading damaged data raises. Data that is only cut short raises EOFError."""
# A file that was packed on several cores opens with a frame that holds no data.
_MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd"}


def packing_of(head: bytes) -> str | None:
    """Return `gzip` or `zstd` if data that starts so is packed with one of them."""
    return next((name for magic, name in _MAGIC.items() if head.startswith(magic)), None)


def unpacking(file: IO[bytes], packing: str) -> io.BufferedIOBase:
    """Return a file from which to read what a packed one holds. It unpacks no more than is asked for."""
    return gzip.GzipFile(fileobj=file, mode="rb") if packing == "gzip" else zstd.ZstdFile(file)
