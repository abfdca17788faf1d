"""Putting like with like, and asking whether a likeness could be chance."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from math import comb
from typing import TypeVar

Words = tuple[str, ...]

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Return the items by their key, in their first order."""
    groups: dict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def connected(items: list[T], links: Callable[[T], Iterable[Hashable]]) -> list[list[T]]:
    """Group the items that share a link, directly or through others, in their first order."""
    leader = list(range(len(items)))

    def root(at: int) -> int:
        while leader[at] != at:
            leader[at] = at = leader[leader[at]]
        return at

    first: dict[Hashable, int] = {}
    for at, item in enumerate(items):
        for link in links(item):
            leader[root(at)] = root(first.setdefault(link, at))
    return [[items[at] for at in group] for group in grouped(range(len(items)), root).values()]


def common_start(sequences: Iterable[Words]) -> Words:
    """Return the words that all the sequences start with."""
    first, *rest = sequences
    differs = (at for at, word in enumerate(first) if any(other[at : at + 1] != (word,) for other in rest))
    return first[: next(differs, len(first))]


def learning_share(sessions: int, min_sessions: int) -> int:
    """Return how many of the earliest sessions a lesson is drawn from."""
    return max(min_sessions, sessions * 2 // 3)


def chance_of_split(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """Return how often chance gives the first group this many of the hits: Fisher's exact test, one-sided."""
    total = hits + other_hits
    ways = sum(comb(size, taken) * comb(other_size, total - taken) for taken in range(hits, min(size, total) + 1))
    return ways / comb(size + other_size, total)
