"""Which Cases of a large project lessons are drawn from and tested on. The same Cases give the same choice."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from hugskill.library.cards import Card

_SIGHTINGS = 12
"""Enough sessions with one sign to learn from and to test on."""


def sample_of(cards: Sequence[Card], sessions: Mapping[str, str], most: int, min_sessions: int) -> list[Card]:
    """Half are the newest, and up to half show what recurs and the newest have too little of.

    The newest end at a Case that is picked by its id, so that a few more Runs seldom change the choice, unless they
    show something new. What was learned from it can then be used again.
    """
    if len(cards) <= most:
        return list(cards)
    half = most // 2
    marks = (
        at for at in range(len(cards), len(cards) - half, -1) if not zlib.crc32(cards[at - 1].id.encode()) % (half // 6)
    )
    end = next(marks, len(cards))
    chosen = set(range(end - half, end))
    seen: dict[tuple[int, int], dict[str, int]] = defaultdict(dict)
    for at, card in enumerate(cards):
        for sign in (*((sign, min_sessions) for sign in card.signs), *((sign, 2) for sign in card.remarks)):
            seen[sign].setdefault(sessions[card.id], at)
    groups = []
    for (_, least), places in seen.items():
        early, late = [at for at in places.values() if at < end], [at for at in places.values() if at >= end]
        if len(places) >= least:
            groups.append((len(early), [*early[-_SIGHTINGS:], *late][:_SIGHTINGS]))
    commonest = sorted(groups, key=lambda group: -group[0])
    latest = sorted(groups, key=lambda group: -group[1][-1])
    for _, group in chain.from_iterable(zip(latest, commonest, strict=True)):
        if len(chosen) + sum(at not in chosen for at in group) <= most:
            chosen.update(group)
    return [cards[at] for at in sorted(chosen)]
