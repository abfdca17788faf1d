import json

import pytest

from hugskill.private.matching import Text
from hugskill.text import escaped

TEXTS = ['say "hi" to Zoë', r"C:\new\table", "two\nlines", "naïve 😀", "a/b_c*d", "日本語のメモ"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("layers", range(4))
@pytest.mark.parametrize("in_ascii", [False, True])
def test_a_text_is_found_under_layers_of_json(text, layers, in_ascii):
    stored = f"before {text} after"
    for _ in range(layers):
        stored = json.dumps({"result": stored}, ensure_ascii=in_ascii)
    assert Text(text).is_in(stored.encode())


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("a/b", r'"a\/b"'),
        ("abc", r'"\u0061bc"'),
        ("a_b*c #1", escaped("a_b*c #1")),
        ("Acme Ltd", "ACME\n  ltd"),
        ("café", "cafe\u0301"),
    ],
)
def test_a_text_is_found_in_other_spellings(text, stored):
    assert Text(text).is_in(stored)


@pytest.mark.parametrize(("text", "stored"), [("a.c", b"abc"), ("one two", b"two one"), ("abc", b"\xff\\ud800 ab\\")])
def test_another_text_is_not_found(text, stored):
    assert not Text(text).is_in(stored)
