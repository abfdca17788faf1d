"""Whole `hugskill recall` processes at 10,000 and 100,000 Skills, made by repeating the public ones."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.skills import add_copies, rows
from benchmarks.support import Figure, temporary_hub
from hugskill import Hub

BASELINE = """
import re, sys
from pathlib import Path
from rank_bm25 import BM25Okapi
words = lambda text: re.findall(r"\\w+", text.lower())
pages = Path(sys.argv[1]).glob("*/SKILL.md")
BM25Okapi([words(page.read_text(encoding="utf-8")) for page in pages]).get_scores(words(sys.argv[2]))
"""


def _seconds(*args: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *args], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _recall(hub: Hub, query: str) -> float:
    return _seconds("-m", "hugskill", "--hub", str(hub.path), "recall", f" {query}", "--json")


def _batch(hub: Hub, queries: list[str]) -> tuple[float, float]:
    """The median seconds of a query within one process, and that process's peak megabytes."""
    command = [sys.executable, "-m", "hugskill", "--hub", str(hub.path), "recall", "--batch"]
    times = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for query in queries:
            start = time.perf_counter()
            print(json.dumps(query), file=process.stdin, flush=True)
            process.stdout.readline()
            times.append(time.perf_counter() - start)
        status = Path(f"/proc/{process.pid}/status").read_text()
    return median(times), int(status.partition("VmHWM:")[2].split()[0]) / 1024


def measure() -> Iterator[Figure]:
    queries = [row["query"] for row in rows("queries.jsonl")][::4]
    with temporary_hub() as hub:
        add_copies(hub, 0, 10_000)
        subprocess.run(["git", "-C", str(hub.path), "reset", "-q", "--hard"], check=True)
        yield Figure("building the index for 10,000", f"{_recall(hub, queries[0]):.0f} s")
        pairs = [(_seconds("-c", "pass"), _recall(hub, query)) for query in queries[::4]]
        bare, usual = map(median, zip(*pairs, strict=True))
        baseline = _seconds("-c", BASELINE, str(hub.path / "library/skills"), queries[0])
        yield Figure(
            "a whole recall at 10,000",
            f"{usual * 1000:.0f} ms, {usual / bare:.1f} times python -c pass",
            "at most 15 times",
            usual <= 15 * bare,
        )
        yield Figure(
            "rank-bm25 on the files",
            f"{baseline:.1f} s, {baseline / usual:.0f} times that",
            "at least 50 times",
            baseline >= 50 * usual,
        )
        after = []
        for number in range(10_000, 10_007):
            add_copies(hub, number, number + 1)
            after.append(_recall(hub, queries[0]) / _recall(hub, queries[0]))
        yield Figure(
            "just after one change", f"{median(after):.2f} times the usual", "at most 2 times", median(after) <= 2
        )
        small, _ = _batch(hub, queries)
        add_copies(hub, 10_007, 100_000)
        yield Figure("adding 90,000 to the index", f"{_recall(hub, queries[0]):.0f} s")
        large, peak = _batch(hub, queries)
        yield Figure(
            "the median query at 100,000",
            f"{large * 1000:.0f} ms, {large / small:.1f} times that at 10,000",
            "at most 4 times",
            large <= 4 * small,
        )
        yield Figure("peak memory of those queries", f"{peak:.0f} MB", "under 200 MB", peak < 200)
