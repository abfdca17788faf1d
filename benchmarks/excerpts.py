"""Learn from each real history and the airline runs, weigh the evidence on each branch, and check it in a clone."""

import subprocess
from collections.abc import Iterator
from statistics import median

from benchmarks.histories import KEPT_APART, WORKED_ON
from benchmarks.support import Figure, data, temporary_hub
from hugskill import Hub
from hugskill.git.tree import CASES

SOURCES = {
    **{name: f"histories/{name}" for name in (*WORKED_ON, *KEPT_APART)},
    **{name: f"runs/{name}" for name in ("airline", "telecom")},
}


def weighed(name: str) -> list[tuple[float, str, str]]:
    """For each Proposal: the bytes of evidence for each of its lessons, its verdict, and that in a fresh clone."""
    with temporary_hub() as hub:
        reports = [report for report, _ in hub.learn(data(SOURCES[name]), name).proposals]
        clone = hub.path.with_name("clone")
        subprocess.run(["git", "clone", "--quiet", hub.path, clone], check=True)
        return [
            (
                sum(len(file.data) for path, file in report.changes.items() if file and path.startswith(CASES))
                / len(report.replay.benefits),
                report.verdict,
                Hub(clone).check(report.proposal.id).verdict,
            )
            for report in reports
        ]


def measure() -> Iterator[Figure]:
    found = []
    for name in SOURCES:
        found += (own := weighed(name))
        sizes = [size for size, _, _ in own]
        yield Figure(name, f"{len(own)} Proposals, {median(sizes):,.0f} bytes a lesson, at most {max(sizes):,.0f}")
    middle = median(size for size, _, _ in found)
    yield Figure("evidence for a lesson, at the median", f"{middle:,.0f} bytes", "at most 5,000", middle <= 5000)
    there = [there for _, here, there in found if here == "pass"]
    passing = there.count("pass")
    yield Figure(
        "passing Proposals that pass in a fresh clone", f"{passing} of {len(there)}", "all", passing == len(there)
    )
