"""A year of small ingests, with and without packing, and then a purge of one Case."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.plants import fails, shell
from benchmarks.support import Figure, temporary_hub, timed_command, write_runs
from hugskill.git.repository import Repo

INGESTS = 2000


def _run(number: int) -> dict[str, Any]:
    calls = [shell(f"cat src/part{number}_{at}.py", f"def step_{number}_{at}(): ...\n" * 20) for at in range(12)]
    calls.append(fails(f"pytest tests/test_{number}.py", f"AssertionError: case {number}"))
    return {"id": f"r{number}", "time": 1_767_225_600 + number * 15_000, "task": f"Fix bug {number}", "calls": calls}


def _year(name: str, packs: bool) -> Iterator[Figure]:
    with temporary_hub() as hub:
        repo, seconds = Repo(hub.path), []
        if not packs:
            repo.set_config("gc.auto", "0")
        for number in range(INGESTS):
            path, start = write_runs(hub.path.with_name("run.jsonl"), [_run(number)]), time.perf_counter()
            hub.ingest(path, "shop")
            seconds.append(time.perf_counter() - start)
        counts = dict(line.split(": ") for line in repo.run("count-objects", "-v").decode().splitlines())
        megabytes = sum(path.stat().st_blocks for path in Path(repo.git_dir, "objects").rglob("*")) / 2048
        yield Figure(f"{name}, objects", f"{int(counts['count']):,} loose, {counts['packs']} packs, {megabytes:.1f} MB")
        yield Figure(f"{name}, one ingest", f"median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")
        shutil.rmtree(repo.own_dir / "memo")
        yield Figure(f"{name}, `cases` with no memo", f"{timed_command(hub, 'cases').seconds:.1f} s")
        purge = timed_command(hub, "purge", "--matching", "part7_3.py", "--yes")
        yield Figure(f"{name}, purge by text", f"{purge.seconds:.1f} s, {purge.megabytes:.0f} MB")


def measure() -> Iterator[Figure]:
    yield from _year("never packed", packs=False)
    yield from _year("packed", packs=True)
