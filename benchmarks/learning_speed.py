"""Whole `learn` and `insights` processes on a real history, beside a process that only unpacks and parses its files."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.support import Figure, data, temporary_hub, timed, timed_command

HISTORY, PROJECT = "histories/entire-cli", "cli"
ROUNDS = 3
_BASELINE = """
import gzip, json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in gzip.decompress(path.read_bytes()).splitlines():
        try:
            json.loads(line)
        except ValueError:
            pass
"""


def baseline(folder: Path) -> float:
    """The seconds of a process that unpacks each file in a folder, and calls `json.loads` on each line."""
    return timed("-c", _BASELINE, folder).seconds


def peak_megabytes(*args: object) -> float:
    """The most memory that a Python process and all that it starts have together, looked at 20 times a second.

    A page that several of them share counts once, where the system can tell. Looking takes time, so time it apart.
    """
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process, peak = psutil.Popen([sys.executable, *map(str, args)], **quiet), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = [one.memory_full_info() for one in (process, *process.children(recursive=True))]
            peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak / (1 << 20)


def _one_more(history: Path) -> tuple[float, float, float]:
    """The seconds of learning all but the last file, and of learning that in each of two ways."""
    *earlier, last = sorted(history.iterdir())
    with temporary_hub() as hub, temporary_hub() as twin:
        (folder := hub.path.parent / "history").mkdir()
        for path in earlier:
            shutil.copy2(path, folder)
        first = timed_command(hub, "learn", folder, "--project", PROJECT).seconds
        shutil.rmtree(twin.path)
        shutil.copytree(hub.path, twin.path)
        added = shutil.copy2(last, folder)
        again = timed_command(hub, "learn", folder, "--project", PROJECT).seconds
        return first, again, timed_command(twin, "learn", added, "--project", PROJECT).seconds


def _whole(history: Path) -> tuple[float, float]:
    """The seconds of the baseline, and of learning the whole history in a new hub."""
    with temporary_hub() as hub:
        return baseline(history), timed_command(hub, "learn", history, "--project", PROJECT).seconds


def measure() -> Iterator[Figure]:
    history = data(HISTORY)
    rounds = [_whole(history) for _ in range(ROUNDS)]
    plain, whole = map(median, zip(*rounds, strict=True))
    yield Figure("unpacking and json.loads", f"{plain:.2f} s for {len(list(history.iterdir()))} files")
    yield Figure("learn", f"{whole:.1f} s, {whole / plain:.1f} times that", "at most 3 times", whole <= 3 * plain)
    with temporary_hub() as hub:
        peak = peak_megabytes("-m", "hugskill", "--hub", hub.path, "learn", history, "--project", PROJECT)
    yield Figure("peak memory, with workers", f"{peak:.0f} MB", "under 400 MB", peak < 400)
    insights = ("-m", "hugskill", "--hub", history / "no hub", "insights", history, "--project", PROJECT)
    pairs = [(baseline(history), timed(*insights).seconds) for _ in range(ROUNDS)]
    plain, whole = map(median, zip(*pairs, strict=True))
    yield Figure(
        "insights", f"{whole:.1f} s, {whole / plain:.1f} times the baseline", "at most 4 times", whole <= 4 * plain
    )
    peak = peak_megabytes(*insights)
    yield Figure("its peak memory, with workers", f"{peak:.0f} MB", "under 400 MB", peak < 400)
    first, *later = map(median, zip(*(_one_more(history) for _ in range(ROUNDS)), strict=True))
    for name, seconds in zip(("the folder again", "its file alone"), later, strict=True):
        value = f"{seconds:.1f} s, {seconds / first:.0%} of the first learn"
        yield Figure(f"one more session, {name}", value, "at most 10%", seconds <= first / 10)
