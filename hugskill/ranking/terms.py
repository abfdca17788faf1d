"""Text as the terms that it is found by."""

import re
from collections import Counter
from functools import lru_cache

from hugskill.english import STOP_WORDS, stem_of

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST = 40


def terms_of(text: str) -> Counter[str]:
    """Count the terms of a text."""
    found: Counter[str] = Counter()
    for word, times in Counter(_WORD.findall(text)).items():
        for term in _forms(word):
            found[term] = found.get(term, 0) + times
    return found


@lru_cache(maxsize=1 << 17)
def _forms(word: str) -> tuple[str, ...]:
    """Return a word's stem, and those of its camelCase parts. Scripts without spaces are cut into overlapping pairs."""
    if _IS_UNSPACED.match(word):
        return tuple(word[at : at + 2] for at in range(max(1, len(word) - 1)))
    if not word.isascii():
        from unicodedata import combining, normalize

        word = "".join(letter for letter in normalize("NFKD", word) if letter.isalnum() and not combining(letter))
    parts = _HUMP.findall(word)
    words = [word.lower(), *(part.lower() for part in parts if len(parts) > 1)]
    return tuple(stem_of(one) for one in words if 1 < len(one) <= _LONGEST and one not in STOP_WORDS)


def query_of(text: str) -> Counter[str]:
    """Return the terms of a request, without those of asking itself, unless nothing else is left."""
    terms = terms_of(text)
    return Counter({term: times for term, times in terms.items() if term not in _ASKING}) or terms


_ASKING = frozenset(
    terms_of(
        "able again anything currently down during each get give going hello help hi know like looking make more most"
        " now off only other out over provide really someone something specific such tell thanks through trying use"
        " very well while within without"
    )
)
