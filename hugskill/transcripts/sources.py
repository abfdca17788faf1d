"""The bytes of a transcript: from a file or standard input, and unpacked if they are gzip."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

from hugskill.errors import BadInput
from hugskill.transcripts import stores

STDIN = Path("-")
MAX_UNPACKED = 512 << 20
_GZIP = b"\x1f\x8b"
_OTHER_PACKING = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ": "xz", b"BZh9": "bzip2"}


def bytes_of(path: Path, skip: Callable[[str], None]) -> bytes:
    if path == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise BadInput("nothing is piped to standard input")
        data = sys.stdin.buffer.read()
    elif path.exists() and not path.is_file():
        raise BadInput("not a regular file")
    else:
        data = path.read_bytes()
    if data.startswith(_GZIP):
        data = _unpacked(data, skip)
    if data.startswith(stores.MAGIC):
        raise BadInput("a SQLite database can be read only as a plain file; save it, and give its path")
    packing = next((name for magic, name in _OTHER_PACKING.items() if data.startswith(magic)), None)
    if packing or data[257:263] in (b"ustar\0", b"ustar "):
        raise BadInput(f"packed with {packing or 'tar'}; unpack it first")
    return data


def _unpacked(data: bytes, skip: Callable[[str], None]) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as packed:
            while chunk := packed.read1(1 << 20):
                if unpacked.tell() + unpacked.write(chunk) > MAX_UNPACKED:
                    raise BadInput(f"unpacks to more than {MAX_UNPACKED >> 20} MiB; if that is right, unpack it first")
    except EOFError:
        skip("the gzip data is truncated; what came before the cut was read")
    except (OSError, zlib.error) as error:
        raise BadInput(f"the gzip data is damaged ({error})") from None
    return unpacked.getvalue()
