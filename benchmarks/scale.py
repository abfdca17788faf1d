"""Whole processes on hubs of 2,500 and 25,000 Cases, made by repeating the public runs under new ids and times."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.plants import fails, shell
from benchmarks.support import Figure, Timed, data, temporary_hub, timed_command, write_runs
from hugskill import Hub
from hugskill.transcripts.readers.native import run_to_json

SMALL, LARGE = 2_500, 25_000
_A_FILE = 100
_PROMPT = "My phone has no service, and I cannot use mobile data or send a picture"


def _public() -> list[dict[str, Any]]:
    with temporary_hub() as hub:
        hub.ingest(data("runs/coding"), outcomes=data("runs/coding/outcomes.csv"))
        for project in ("airline", "telecom"):
            hub.ingest(data(f"runs/{project}"), project)
        return [run_to_json(case.run) for case in hub.cases()]


def _endless(runs: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each round indents its commands differently, so that no cache of parsed commands knows them."""
    numbers, chance = count(), random.Random(0)
    for turn in count():
        for run in chance.sample(runs, len(runs)):
            number = next(numbers)
            calls = [
                {**call, "args": {"command": " " * turn + call["args"]["command"]}} if call["tool"] == "shell" else call
                for call in run["calls"]
            ]
            time = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=20 * number)).isoformat()
            yield {**run, "id": f"run-{number}", "session": None, "time": time, "calls": calls}


def _live(hub: Hub) -> dict[str, float]:
    """The median seconds of what an agent waits for."""
    (project := hub.path.parent / "project").mkdir()
    hub.connect("claude-code", project, "telecom")
    event = {"cwd": str(project), "tool_name": "Bash", "tool_input": {"command": "make"}, "prompt": _PROMPT}

    def hook(name: str, session: int) -> Timed:
        given = json.dumps({**event, "hook_event_name": name, "session_id": f"s{session}"})
        return timed_command(hub, "hook", "claude-code", stdin=given)

    ways = {
        "the hook before a call": lambda session: hook("PreToolUse", session),
        "the hook on a prompt": lambda session: hook("UserPromptSubmit", session),
        "recall": lambda _: timed_command(hub, "recall", _PROMPT, "--project", "telecom"),
    }
    return {name: median(way(session).seconds for session in range(31)) for name, way in ways.items()}


def _again(hub: Hub, runs: list[dict[str, Any]], whole: float, name: str) -> Figure:
    done = timed_command(hub, "learn", write_runs(hub.path.parent / "more.jsonl", runs), "--json")
    value = f"{done.seconds:.1f} s, {done.seconds / whole:.1%} of learning it all"
    return Figure(name, value, "at most 10%", done.seconds <= whole / 10)


def measure() -> Iterator[Figure]:
    public, took, live = _public(), {}, {}
    for size in (SMALL, LARGE):
        with temporary_hub() as hub:
            runs, folder = _endless(public), Path(hub.path.parent, "runs")
            folder.mkdir()
            for number in range(size // _A_FILE):
                write_runs(folder / f"{number:04}.jsonl", islice(runs, _A_FILE))
            for command in (["ingest", folder], ["learn"]):
                done = took[command[0], size] = timed_command(hub, *command)
                value = f"{done.seconds:.0f} s, {done.megabytes:.0f} MB"
                yield Figure(f"{command[0]}, {size:,} Cases", value, "under 1 GB", done.megabytes < 1024)
            if size == LARGE:
                whole = took["learn", size].seconds
                for turn in range(1, 6):
                    yield _again(hub, list(islice(runs, 10)), whole, f"10 more Runs, time {turn}")
                calls = [fails("docbuild site", "bash: docbuild: command not found"), shell("tools/mkdocs site")]
                new = [{**run, "project": "airline", "calls": calls} for run in islice(runs, 10)]
                yield _again(hub, new, whole, "10 Runs with a new mistake, in the largest project")
                for name in ("first", "again"):
                    done = timed_command(hub, "report", "--html", page := hub.path.parent / "page.html")
                    yield Figure(
                        f"the page, {name}",
                        f"{done.seconds:.0f} s, {done.megabytes:.0f} MB, for {page.stat().st_size:,} bytes",
                    )
            hub.approve(next(name for name in hub.proposal_ids() if name.startswith("telecom")))
            live[size] = _live(hub)
    for name in ("ingest", "learn"):
        ratio = took[name, LARGE].seconds / took[name, SMALL].seconds
        yield Figure(f"{name}, large against small", f"{ratio:.1f} times", "at most 12 times", ratio <= 12)
    for name, seconds in live[LARGE].items():
        ratio = seconds / live[SMALL][name]
        yield Figure(
            f"{name}, large against small", f"{seconds * 1000:.0f} ms, {ratio:.2f} times", "at most 1.25", ratio <= 1.25
        )
