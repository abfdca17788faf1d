"""Bloom filters of the words in a call, by which a Rule can pass over most calls without reading them."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from hugskill.runs import SHELL, Call, names_of
from hugskill.shell import parse

_BITS = 2048
ANY_WORD = -1


def bits_of(words: Iterable[str]) -> int:
    """Return the Bloom filter of these words."""
    return sum({1 << zlib.crc32(word.removeprefix("./").encode(errors="replace")) % _BITS for word in words})


def words_of(call: Call) -> int:
    """Return the filter of a call's tool and its commands' words. A line that cannot be read has every word."""
    return _words_of(call.tool, call.command)


@lru_cache(maxsize=1 << 15)
def _words_of(tool: str, line: str) -> int:
    with suppress(RecursionError):
        if line or tool != SHELL:
            commands = parse(line) if line else ()
            return bits_of({*names_of(tool), *(word for one in commands for word in (one.program, *one.args))})
    return ANY_WORD


def has_any(words: int, masks: Iterable[int]) -> bool:
    """Say whether a filter has all the bits of any mask."""
    return any(words & mask == mask for mask in masks)
