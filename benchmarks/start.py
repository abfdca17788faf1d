"""How long the program takes to start, beside `python -c pass`."""

from collections.abc import Iterator
from statistics import median

from benchmarks.support import Figure, timed


def measure() -> Iterator[Figure]:
    rounds = [(timed("-c", "pass").seconds, timed("-m", "hugskill", "--help").seconds) for _ in range(40)]
    bare, whole = map(median, zip(*rounds, strict=True))
    value = f"{whole * 1000:.0f} ms, {whole / bare:.1f} times python -c pass"
    yield Figure("hugskill --help", value, "at most 12 times", whole <= 12 * bare)
