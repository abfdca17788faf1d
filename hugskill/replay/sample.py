"""Which Cases of a large project lessons are drawn from and tested on. The same Cases give the same choice."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from hugskill.cases.cards import Card

_SIGHTINGS = 24
"""Enough sessions with one sign to learn from and to test on."""


def sample_of(cards: Sequence[Card], sessions: Mapping[str, str], most: int, min_sessions: int) -> list[Card]:
    """Choose the newest Cases, which are half of `most`, and sessions for all that recurs, however many that takes.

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
        for sign in (*((sign, max(2, min_sessions - 1)) for sign in card.signs), *((sign, 2) for sign in card.remarks)):
            seen[sign].setdefault(sessions[card.id], at)
    for (_, least), places in seen.items():
        early, late = [at for at in places.values() if at < end], [at for at in places.values() if at >= end]
        if len(places) >= least:
            chosen.update([*early[-_SIGHTINGS:], *late][:_SIGHTINGS])
    return [cards[at] for at in sorted(chosen)]
