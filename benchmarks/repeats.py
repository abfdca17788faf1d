"""Learn from two thirds of each coding project, merge what passes, and audit the rest.

Repeats are labelled here by rules that share nothing with the miner, so that it does not mark its own work.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import Figure, data, learn_and_approve, share, temporary_hub
from hugskill.runs import Call, Run
from hugskill.transcripts.files import read_file

SPLITS = 20
FIX_WITHIN = 10


def pattern_of(call: Call) -> str:
    """The program of the last command on a one-line call, with its module or script if it is an interpreter."""
    words = [word for word in re.split("&&|;", call.command.split("|")[0])[-1].split() if not re.match(r"\w+=", word)]
    if not words or "\n" in call.command:
        return ""
    return " ".join(words[: 1 if "python" not in words[0] else 3 if words[1:2] == ["-m"] else 2])


def error_of(call: Call) -> str:
    lines = str(call.result).strip().splitlines()
    return re.sub(r"\d+", "0", lines[-1]) if lines else ""


def repeated_patterns(runs: list[Run]) -> set[str]:
    """Those that failed with one error in three Runs and in 90% of their uses, and had a fix."""
    uses: Counter[str] = Counter()
    failures: dict[tuple[str, str], list[int]] = defaultdict(list)
    fixed = set()
    for number, run in enumerate(runs):
        for at, call in enumerate(run.calls):
            uses[pattern := pattern_of(call)] += 1
            if call.failed and pattern and error_of(call):
                failures[pattern, error_of(call)].append(number)
                later = (other for other in run.calls[at + 1 : at + 1 + FIX_WITHIN] if other.worked)
                if any(other.command != call.command and call.command.split()[-1] in other.command for other in later):
                    fixed.add(pattern)
    return {
        pattern
        for (pattern, _), numbers in failures.items()
        if len(set(numbers)) >= 3 and len(numbers) >= 0.9 * uses[pattern] and pattern in fixed
    }


def _split(projects: dict[str, list[Path]], seed: int) -> tuple[list[Path], list[Path]]:
    shuffled = [random.Random(seed).sample(files, len(files)) for files in projects.values()]
    return (
        [path for files in shuffled for path in files[: round(len(files) * 2 / 3)]],
        [path for files in shuffled for path in files[round(len(files) * 2 / 3) :]],
    )


def measure() -> Iterator[Figure]:
    projects = {folder.name: sorted(folder.glob("*.json")) for folder in sorted(data("runs/coding").glob("*/"))}
    runs = {path: read_file(path, [])[0] for files in projects.values() for path in files}
    totals: Counter[str] = Counter()
    most = 0
    for seed in range(SPLITS):
        learning, unseen = _split(projects, seed)
        with temporary_hub() as hub:
            most = max(most, len(learn_and_approve(hub, learning)))
            audit = hub.audit(unseen)
        flags = [(audit.runs[flag.run], flag) for flag in audit.flags if flag.finding.level == "warn"]
        flagged = {(run.id, flag.number): flag.call.failed for run, flag in flags}
        totals.update(flagged=len(flagged), failed=sum(flagged.values()))
        totals.update(strays=sum(not flag.finding.rule.startswith(f"{run.project}-") for run, flag in flags))
        for name, files in projects.items():
            patterns = repeated_patterns([runs[path] for path in files if path in learning])
            for run in (runs[path] for path in files if path in unseen):
                hits = [
                    (run.id, at) in flagged
                    for at, call in enumerate(run.calls)
                    if call.failed and pattern_of(call) in patterns
                ]
                totals.update({"repeats": len(hits), "caught": sum(hits), f"{name} missed": len(hits) - sum(hits)})
    caught, failed = totals["caught"], totals["failed"]
    yield Figure("repeats flagged", share(caught, totals["repeats"]), "at least 90%", caught >= 0.9 * totals["repeats"])
    yield Figure(
        "missed",
        ", ".join(f"{totals[f'{name} missed']} in {name}" for name in projects if totals[f"{name} missed"]) or "none",
    )
    yield Figure(
        "flagged calls that failed", share(failed, totals["flagged"]), "at least 90%", failed >= 0.9 * totals["flagged"]
    )
    yield Figure("most Proposals in a split", str(most), "at most 10", most <= 10)
    yield Figure("flags from another project's lesson", str(totals["strays"]), "none", not totals["strays"])
