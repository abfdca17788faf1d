"""Recognise a credential again without keeping it, for where one process finds it and another meets it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_ANCHOR = 8


class Fingerprint(NamedTuple):
    """A salted hash of a credential, with what says where in a text to try it."""

    size: int
    anchor: int
    """How many letters and digits its last word ends in, up to a limit."""
    trail: int
    """How many other characters follow that word."""
    hash: str


def fingerprints_of(values: Iterable[str], salt: str) -> Iterator[Fingerprint]:
    """Yield the fingerprint of each value that has a letter or a digit."""
    for value in values:
        if end := re.match(rf"([^A-Za-z0-9]*+)([A-Za-z0-9]{{1,{_ANCHOR}}})", value[::-1]):
            yield Fingerprint(len(value), len(end[2]), len(end[1]), _hash(value, salt))


def recognised_in(text: str, fingerprints: Iterable[Fingerprint], salt: str) -> set[str]:
    """Return the credentials in a text that have one of these fingerprints."""
    hashes, places = set(), dict[int, set[tuple[int, int]]]()
    for one in fingerprints:
        hashes.add(one.hash)
        places.setdefault(one.anchor, set()).add((one.size, one.trail))
    tried = {
        text[max(0, word.end() + trail - size) : word.end() + trail]
        for anchor, shapes in places.items()
        for word in re.finditer(rf"[A-Za-z0-9]{{{anchor}}}(?![A-Za-z0-9])", text)
        for size, trail in shapes
    }
    return {value for value in tried if _hash(value, salt) in hashes}


def _hash(value: str, salt: str) -> str:
    from hashlib import blake2s

    return blake2s(f"{salt}\0{value}".encode(errors="replace"), digest_size=8).hexdigest()
