"""Turn the bytes of a file into text."""

import codecs
import json
from collections.abc import Iterable, Iterator


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


_OR_WINDOWS_1252 = "hugskill.windows-1252"
codecs.register_error(_OR_WINDOWS_1252, _as_windows_1252)


def _encoding_of(data: bytes | bytearray) -> tuple[str, str]:
    """Return the encoding and the error handler for a file that starts like this.

    A file with NUL bytes is UTF-16, UTF-32 or binary, and so has no Windows-1252 text to save.
    """
    return json.detect_encoding(data), "replace" if b"\0" in data[:8000] else _OR_WINDOWS_1252


def decode(data: bytes | bytearray) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte order mark."""
    return data.decode(*_encoding_of(data))


def decode_stream(head: bytes, chunks: Iterable[bytes]) -> Iterator[str]:
    """Decode a file a chunk at a time, as `decode` would the whole. `head` is its first bytes."""
    return codecs.iterdecode(chunks, *_encoding_of(head))
