"""Audit the airline runs with the pack that was written from their policy."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.support import ROOT, Figure, data, share, temporary_hub


def measure() -> Iterator[Figure]:
    with temporary_hub(ROOT / "examples/airline/airline.yaml") as hub:
        audit = hub.audit(data("runs/airline"))
    outcomes = Counter(run.outcome for run in audit.runs)
    flagged = {flag.run for flag in audit.flags if audit.runs[flag.run].outcome == "failure"}
    stops = [flag for flag in audit.flags if audit.runs[flag.run].outcome == "success" and flag.call.worked]
    stopped = {flag.run for flag in stops}
    by_rule = Counter(rule for rule, _ in {(flag.finding.rule, flag.run) for flag in stops})
    yield Figure(
        "failed runs flagged",
        share(len(flagged), outcomes["failure"]),
        "over 22%",
        len(flagged) > 0.22 * outcomes["failure"],
    )
    yield Figure(
        "successful runs with a working call stopped",
        share(len(stopped), outcomes["success"]),
        "under 5%",
        len(stopped) < 0.05 * outcomes["success"],
    )
    yield Figure("those, by rule", ", ".join(f"{rule} in {runs}" for rule, runs in sorted(by_rule.items())) or "none")
