"""What the benchmarks share: the data, temporary hubs, and how a figure is reported."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hugskill import Hub

ROOT = Path(__file__).parent.parent


class NoData(Exception):
    pass


class Figure(NamedTuple):
    name: str
    value: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = f"  [{'met' if self.met else 'MISSED'}: {self.target}]" if self.target else ""
        return f"{self.name}: {self.value}{verdict}"


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.1%})"


def data(path: str) -> Path:
    found = Path(os.environ.get("HUGSKILL_DATA", "")) / path
    if not os.environ.get("HUGSKILL_DATA") or not found.exists():
        raise NoData(f"HUGSKILL_DATA does not name a folder with {path}")
    return found


@contextmanager
def temporary_hub(*packs: Path) -> Iterator[Hub]:
    with tempfile.TemporaryDirectory() as folder:
        hub = Hub(Path(folder, "hub"))
        hub.init()
        for pack in packs:
            hub.approve(hub.propose(pack).proposal.id)
        yield hub


def learn_and_approve(hub: Hub, paths: Any) -> list[str]:
    """The verdict of each Proposal. Those that pass are merged."""
    reports = [report for report, _ in hub.learn(paths).proposals]
    for report in reports:
        if report.verdict == "pass":
            hub.approve(report.proposal.id)
    return [report.verdict for report in reports]


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the process, or of any git that it ran."""
    output: str


def timed(*args: object, stdin: str = "") -> Timed:
    """One whole Python process."""
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
        given.write(stdin)
        given.seek(0)
        start, command = time.perf_counter(), [sys.executable, *map(str, args)]
        process = subprocess.Popen(command, stdin=given, stdout=output, stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Timed(seconds, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)), output.read())


def timed_command(hub: Hub, *args: object, stdin: str = "") -> Timed:
    return timed("-m", "hugskill", "--hub", hub.path, *args, stdin=stdin)


def write_runs(path: Path, runs: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(run, ensure_ascii=False) + "\n" for run in runs), encoding="utf-8")
    return path
