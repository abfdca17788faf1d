"""A whole `hugskill ingest` process on the coding runs, beside `json.load` on the same files."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.support import Figure, data, temporary_hub, timed_command

ROUNDS = 7


def _baseline(files: list[Path]) -> float:
    start = time.perf_counter()
    for path in files:
        with path.open(encoding="utf-8") as file:
            json.load(file)
    return time.perf_counter() - start


def timed_ingest(folder: Path) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the process or of any git that it ran."""
    with temporary_hub() as hub:
        return timed_command(hub, "ingest", folder)[:2]


def measure() -> Iterator[Figure]:
    folder = data("runs/coding")
    files = sorted(folder.rglob("*.json"))
    rounds = [(min(_baseline(files) for _ in range(3)), *timed_ingest(folder)) for _ in range(ROUNDS)]
    baseline, seconds = (median(row[column] for row in rounds) for column in (0, 1))
    peak = max(row[2] for row in rounds)
    yield Figure("json.load", f"{baseline:.3f} s for {len(files)} files")
    yield Figure(
        "ingest", f"{seconds:.2f} s, {seconds / baseline:.0f} times that", "at most 50 times", seconds <= 50 * baseline
    )
    yield Figure("peak memory", f"{peak:.0f} MB", "under 300 MB", peak < 300)
