"""Every encoding that the manual lists is read, whole or a chunk at a time."""

import pytest

from hugskill.decoding import decode, decode_stream

TEXT = '{"task": "Crème brûlée – “très” bien"}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_text_comes_back_as_it_was_written(encoding):
    data = TEXT.encode(encoding)
    assert decode(data) == TEXT
    assert "".join(decode_stream(data, (data[at : at + 3] for at in range(0, len(data), 3)))) == TEXT


def test_one_damaged_byte_spoils_no_other_character():
    assert decode("日本語 ".encode() + b"\xff" + " crème".encode()) == "日本語 ÿ crème"
