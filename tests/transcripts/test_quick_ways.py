"""Each quick way of reading gives just what the general one does."""

import gzip
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.credentials import settings, tokens
from hugskill.transcripts import files, homes
from hugskill.transcripts.fields import optional_time
from hugskill.transcripts.plain_lines import plain_records
from hugskill.transcripts.secrets import find_secrets
from hugskill.transcripts.secrets.screen import Screen

_RUN = b'{"task": "Do it", "calls": [{"tool": "a", "result": %s}]}\n'


@pytest.mark.parametrize("seed", range(5))
def test_the_screen_hides_no_secret(seed):
    screen = Screen()
    for credential in (*tokens(seed), *settings(seed)):
        for text in (credential.text, f"é\x1b[1m{credential.text}\x1b[0m", credential.text[:-5]):
            assert find_secrets(text, screen=screen) == find_secrets(text)


def test_a_screen_that_gives_up_rules_nothing_out(monkeypatch):
    screen, text = Screen(), tokens()[0].text
    monkeypatch.setattr(type(screen._set), "Match", lambda *_: None)
    assert find_secrets(text, screen=screen) == find_secrets(text) != []


@pytest.mark.parametrize(
    ("data", "is_plain"),
    [
        (_RUN % b'"caf\xc3\xa9"' + b" \r\n" + _RUN % b"[123456789012345678901234567890, -0.0, 1e2]", True),
        (gzip.compress(_RUN % b"1") + gzip.compress(_RUN % b"2"), True),
        (_RUN % (b"[" * 97 + b"]" * 97), True),
        (_RUN % (b"[" * 98 + b"]" * 98), False),
        *((_RUN % value, False) for value in (b"NaN", b"1e999", b'"\\ud800"', b'"caf\xe9"', b'"a\tb"', b"9" * 5000)),
        (b"\xef\xbb\xbf" + _RUN % b"1", False),
        (_RUN % b"1" + b"3\n", False),
        (gzip.compress(_RUN % b"1")[:-4], False),
        (gzip.compress(_RUN % b"1")[:-8] + b"\0" * 8, False),
        (gzip.compress(_RUN % b"1") + b"stray", False),
        (b"\n", False),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_plain_lines_are_read_as_any_others(data, is_plain, monkeypatch):
    (path := Path("runs")).write_bytes(data)
    quickly = files.contents_of(path)
    assert bool(plain_records(path)) == is_plain
    monkeypatch.setattr(files, "plain_records", lambda _: None)
    assert repr(quickly) == repr(files.contents_of(path))


def test_a_time_in_stored_form_must_still_exist():
    for year, month, day in ((y, m, d) for y in (2027, 2028) for m in range(14) for d in range(33)):
        text = f"{year}-{month:02}-{day:02}T23:59:59.000Z"
        try:
            date(year, month, day)
        except ValueError:
            assert optional_time(text) is None
        else:
            assert optional_time(text) == text


_PIECES = "/home/ /Users/ Users /root /export /mnt/c /var C: \\ \\\\\\\\\\ \\n -I file:// /srv/ann ann / .".split()


@given(st.lists(st.sampled_from([*_PIECES, " ", "\n"]), max_size=14).map("".join), st.sampled_from(["", "/srv/ann"]))
def test_homes_are_found_as_by_a_search_of_the_whole_text(text, own):
    assert homes._without_homes(text, own) == homes._pattern(own).sub("~", text)
