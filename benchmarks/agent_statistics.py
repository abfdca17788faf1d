"""The stopping rule of agent replay, on simulated runs, beside "the candidate scored higher"."""

import random
from collections.abc import Iterator
from statistics import mean

from benchmarks.support import Figure
from hugskill.replay.agent.statistics import Judgement, Pair, judge, tally

PAIRS = 40
_EVALS = ("a", "b", "c", "d")


def simulate(before: float, after: float, seeds: int) -> list[tuple[Judgement, list[Pair]]]:
    """Each replay's judgement, and all the pairs that it could have used."""
    replays = []
    for seed in range(seeds):
        chance = random.Random(seed)
        pairs = [Pair(_EVALS[at % 4], chance.random() < before, chance.random() < after) for at in range(PAIRS)]
        replays.append((judge(pairs, PAIRS, _EVALS, _EVALS), pairs))
    return replays


def share_with(verdict: str, replays: list[tuple[Judgement, list[Pair]]]) -> float:
    return mean(judgement.verdict == verdict for judgement, _ in replays)


def measure() -> Iterator[Figure]:
    for rate in (0.2, 0.4, 0.5, 0.8):
        replays = simulate(rate, rate, 5000)
        passed, naive = share_with("pass", replays), mean(int.__gt__(*tally(pairs)) for _, pairs in replays)
        value = f"{passed:.1%} pass, {share_with('fail', replays):.1%} fail; by the higher score {naive:.0%} pass"
        yield Figure(f"a useless edit, at {rate:.0%} success", value, "at most 5% pass", passed <= 0.05)
    replays = simulate(0.4, 0.8, 5000)
    passed, used = share_with("pass", replays), mean(len(judgement.pairs) for judgement, _ in replays)
    yield Figure(
        "from 40% to 80%", f"{passed:.1%} pass, after {used:.0f} pairs on average", "at least 90%", passed >= 0.9
    )
    yield Figure("from 80% to 40%", f"{share_with('fail', simulate(0.8, 0.4, 5000)):.1%} fail")
