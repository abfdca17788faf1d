"""SOUL.md: the text that opens each context, and the optional traits in its frontmatter."""

import re
from collections.abc import Collection
from typing import NamedTuple

from hugskill.decoding import decode
from hugskill.findings import Finding
from hugskill.library.skills import parse_loosely
from hugskill.text import listed, slug

_KEYS = ("hexaco", "traits")
_WORDS = {"low": "0", "medium": "0.5", "high": "1"}
_LETTERS = "hexaco"


class Soul(NamedTuple):
    """What SOUL.md gives recall, and what is wrong with its traits."""

    text: str
    traits: dict[str, float]
    findings: list[Finding]


def parse_soul(path: str, data: bytes, names: Collection[str]) -> Soul:
    """Read SOUL.md. `names` are the six traits, in the order of HEXACO's letters. One that is wrong is left out."""
    page = parse_loosely(path, data)
    key = next((key for key in _KEYS if key in page.front.value), None)
    if key is None:
        return Soul(decode(data), {}, [])
    given, traits, findings = page.front.value[key], {}, []
    fix = f"Give some of {listed(names)}, each with a number from 0 to 1, or low or high."
    spellings = dict(zip(_LETTERS, names, strict=True)) | {name.partition("-")[0]: name for name in names}
    for written, value in given.items() if isinstance(given, dict) else [(key, None)]:
        name = spellings.get(slug(str(written)).partition("-")[0])
        level = _WORDS.get(str(value).lower(), str(value))
        if name and re.fullmatch(r"0?\.\d+|[01](?:\.0*)?", level):
            traits[name] = float(level)
        else:
            message = f"The trait {written} is not understood, and has no effect."
            findings.append(page.front.finding([key, written], "soul-traits", message, fix, "warning"))
    return Soul(page.body, traits, findings)
