"""Decide from pairs of runs whether a change helps, at a chance of 5% at most that a useless one passes.

Only pairs in which the two sides differ say anything, and under no effect each is a coin toss. After each pair the
exact sign test is held against one level. That level is the highest for which the chance of ever reaching it, within
the cap on pairs, is 5% or less, so looking after every pair costs nothing.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from math import comb, sqrt
from typing import NamedTuple

from hugskill.findings import Verdict

ALPHA = 0.05
_TO_CONVICT = 5
"""How often an eval of the base must have been lost, and never passed with the change, to be a regression."""


class Pair(NamedTuple):
    """Whether the agent passed one eval without the change, and with it."""

    eval: str
    before: bool
    after: bool


class Judgement(NamedTuple):
    """A verdict on a change, and whether more runs could alter it."""

    verdict: Verdict
    reason: str
    is_final: bool
    pairs: Sequence[Pair]
    """Those that it rests on. Later ones, which ran in parallel, do not count."""


@cache
def sign_test(wins: int, losses: int) -> float:
    """Return the chance of at least this many wins if each were a coin toss."""
    return float(sum(comb(wins + losses, more) for more in range(wins, wins + losses + 1)) / 2 ** (wins + losses))


@cache
def level_for(most: int) -> float:
    """Return the level of the sign test at which to stop, with at most this many pairs."""

    def chance_of_reaching(level: float) -> float:
        alive, reached = {0: 1.0}, 0.0
        for tosses in range(1, most + 1):
            spread = {wins: (alive.get(wins, 0) + alive.get(wins - 1, 0)) / 2 for wins in range(tosses + 1)}
            alive = {wins: share for wins, share in spread.items() if sign_test(wins, tosses - wins) > level}
            reached += sum(spread.values()) - sum(alive.values())
        return reached

    low, high = 0.0, ALPHA
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if chance_of_reaching(middle) <= ALPHA else (low, middle)
    return low


def tally(pairs: Sequence[Pair]) -> tuple[int, int]:
    """Count the wins and the losses."""
    return sum(pair.after > pair.before for pair in pairs), sum(pair.after < pair.before for pair in pairs)


def interval(pairs: Sequence[Pair]) -> tuple[float, float]:
    """Return Agresti and Min's 95% interval for the change in success, with no allowance for having stopped early."""
    wins, losses = (number + 0.5 for number in tally(pairs))
    size = len(pairs) + 2
    spread = 1.96 * sqrt(wins + losses - (wins - losses) ** 2 / size) / size
    return max(-1, (wins - losses) / size - spread), min(1, (wins - losses) / size + spread)


def judge(pairs: Sequence[Pair | None], most: int, evals: Collection[str], kept: Collection[str]) -> Judgement:
    """Decide on a change from its pairs.

    `pairs` are in their planned order, with None for one that had an error. `kept` are the base's own evals.
    """
    level, has_helped = level_for(most), False
    seen: list[Pair] = []
    for number, pair in enumerate(pairs, 1):
        seen += [pair] if pair else []
        wins, losses = tally(seen)
        passed = {one.eval for one in seen if one.after}
        lost = Counter(one.eval for one in seen if one.eval in kept and one.eval not in passed and one.before)
        if sign_test(losses, wins) <= level:
            return Judgement("fail", "the agent does worse with it", True, seen)
        if broken := [name for name, times in lost.items() if times >= _TO_CONVICT]:
            return Judgement("fail", f"the eval {broken[0]} passed on the base, and never does with it", True, seen)
        has_helped = has_helped or sign_test(wins, losses) <= level
        if has_helped and not lost and {one.eval for one in seen} >= set(evals):
            return Judgement("pass", "the agent does better with it", True, seen)
        left = most - number
        is_open = has_helped or lost or min(sign_test(wins + left, losses), sign_test(losses + left, wins)) <= level
        if (not is_open or not left) and number == len(seen):
            why = "it may help, but an eval of the base may have broken" if has_helped else "no difference was shown"
            return Judgement("inconclusive", why, True, seen)
    return Judgement("inconclusive", "more runs are needed", False, seen)
