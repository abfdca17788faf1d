"""Turn the bytes of a file into text."""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def wide_encoding(data: bytes | bytearray) -> str | None:
    """UTF-16 or UTF-32, if a file that starts like this is in one of them."""
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return encoding
    if len(data) >= 4 and (data[0:4:2] == b"\0\0") != (data[1:4:2] == b"\0\0"):
        return "utf-16-le" if data[0] else "utf-16-be"
    return None


def decode(data: bytes | bytearray) -> str:
    """UTF-8 unless the bytes say otherwise."""
    wide = wide_encoding(data)
    return data.decode(wide, errors="replace") if wide else decode_narrow(data)


def decode_narrow(data: bytes | bytearray) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        mended = data.decode("utf-8-sig", errors="replace")
    # Damaged UTF-8 still has whole characters in it. A file with none is from an older Windows editor.
    is_utf8 = re.search("[^\x00-\x7f\ufffd]", mended)
    return mended if is_utf8 else data.decode("cp1252", errors="replace")
