"""What the sandbox adds to a run of a small script."""

import subprocess
import time
from collections.abc import Callable, Iterator
from statistics import median

from benchmarks.support import Figure
from hugskill.git.repository import File
from hugskill.replay.sandbox.jobs import PATH, Job
from hugskill.replay.sandbox.runner import Sandbox


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure() -> Iterator[Figure]:
    command, sandbox = ["python3", "-c", "print(1)"], Sandbox({})
    job = Job(command, {"work/data.txt": File(b"x" * 10_000)})
    pairs = [
        (
            _seconds(lambda: subprocess.run(command, env={"PATH": PATH}, capture_output=True)),
            _seconds(lambda: sandbox.run(job)),
        )
        for _ in range(50)
    ]
    bare, boxed = (1000 * median(times) for times in zip(*pairs, strict=True))
    value = f"{boxed - bare:.0f} ms: {boxed:.0f} ms, {boxed / bare:.1f} times the script alone"
    yield Figure("added by the sandbox", value, "at most 50 ms", boxed - bare <= 50)
