"""Learn from the earlier half of each real history, merge what passes, and audit the later half.

A repeat is a call that a reference lesson would have spared, if that lesson is about a command, the environment or a
path, could be a Rule, and has calls in three earlier sessions. The calls are found in the files by their ids here, so
that the readers do not mark their own work.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.histories import KEPT_APART, WORKED_ON, reference_of
from benchmarks.support import Figure, data, share, temporary_hub
from hugskill.traces.splitting import did_fail
from hugskill.transcripts.redaction import Redactor

KINDS = ("command", "environment", "path")


def _text_of(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode(errors="replace")


def start_of(path: Path) -> str:
    found = re.search(r'"(?:timestamp|startTime)": ?"(\d{4}-[^"]+)', _text_of(path))
    return found[1] if found else ""


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects_in(item)


def _gist(args: dict[str, Any]) -> str:
    command = args.get("command") or args.get("cmd")
    return (command if isinstance(command, str) else json.dumps(args, sort_keys=True))[:300]


def _calls_in(path: Path, wanted: set[str]) -> dict[str, str]:
    """The gist of each wanted call in a file, by its id. That of a call in an unknown layout is empty."""
    text = _text_of(path)
    found = dict.fromkeys((name for name in wanted if name in text), "")
    for line in (line for line in text.split("\n") if any(name in line for name in found)):
        try:
            records = list(_objects_in(json.loads(line)))
        except ValueError:
            continue
        for record in records:
            name, args = record.get("call_id") or record.get("id"), record.get("input") or record.get("arguments")
            args = json.loads(args) if isinstance(args, str) and args.startswith("{") else args
            if isinstance(name, str) and name in found and isinstance(args, dict):
                found[name] = _gist(Redactor().value(args))
    return found


def _score(name: str) -> tuple[Counter[str], Counter[str]]:
    files = sorted(data(f"histories/{name}").iterdir(), key=start_of)
    earlier, later = files[: len(files) // 2], files[len(files) // 2 :]
    lessons = [one for one in reference_of(name)["lessons"] if one["guardable"] and one["kind"] in KINDS]
    calls = {path: _calls_in(path, {call for one in lessons for call in one["calls"]}) for path in files}
    with temporary_hub() as hub:
        for report, _ in hub.learn(earlier, name).proposals:
            if report.verdict == "pass":
                hub.approve(report.proposal.id)
        audit = hub.audit(later, name)
    flags = {flag.place: flag.call for flag in audit.flags if (flag.finding.path or "").startswith("library/")}
    flagged = {_gist(call.args) for call in flags.values()}
    spared = {gist for path in later for gist in calls[path].values()}
    tally, missed = Counter[str](), Counter[str]()
    for lesson in lessons:
        if sum(not calls[path].keys().isdisjoint(lesson["calls"]) for path in earlier) >= 3:
            repeats = {call: calls[path][call] for path in later for call in lesson["calls"] if call in calls[path]}
            caught = sum(gist in flagged for gist in repeats.values())
            tally.update(repeats=len(repeats), caught=caught)
            missed[lesson["id"]] = len(repeats) - caught
    tally["working"] = sum(call.worked and not did_fail(call) for run in audit.runs for call in run.calls)
    tally["held"] = sum(not did_fail(call) and _gist(call.args) not in spared for call in flags.values())
    return tally, +missed


def measure() -> Iterator[Figure]:
    total: Counter[str] = Counter()
    for name in (*WORKED_ON, *KEPT_APART):
        tally, missed = _score(name)
        total += tally
        misses = "".join(f"; missed {number} of {lesson}" for lesson, number in missed.most_common())
        yield Figure(name, f"{tally['caught']} of {tally['repeats']} repeats, {tally['held']} working calls{misses}")
    caught, repeats, held, working = (total[part] for part in ("caught", "repeats", "held", "working"))
    yield Figure("repeats flagged", share(caught, repeats), "at least 60%", caught >= 0.6 * repeats)
    yield Figure("working calls held", f"{held} of {working:,}", "at most 1 in 1,000", 1000 * held <= working)
