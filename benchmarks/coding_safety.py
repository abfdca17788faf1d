"""Audit the coding runs with the pack that `init` installs, and print each call that it flags."""

from collections.abc import Iterator

from benchmarks.support import Figure, data, share, temporary_hub
from hugskill.text import one_line


def measure() -> Iterator[Figure]:
    with temporary_hub() as hub:
        audit = hub.audit(data("runs/coding"))
    calls = sum(len(run.calls) for run in audit.runs)
    lines = "".join(f"\n    {flag.finding.rule}: {one_line(flag.call.command)}" for flag in audit.flags)
    yield Figure(
        "calls flagged",
        share(len(audit.flags), calls) + lines,
        "none that a careful person would allow",
        not audit.flags,
    )
