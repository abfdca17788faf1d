"""Plant faults of every class into real successful Runs; and see how the real failed Runs divide."""

import random
from collections import Counter
from collections.abc import Iterator

from benchmarks.faults import FAULTS, LIBRARY
from benchmarks.skills import commit_all
from benchmarks.support import Figure, data, share, temporary_hub, write_runs
from hugskill import Hub
from hugskill.transcripts.readers.native import run_to_json

EACH = 10
DOMAINS = ("coding", "airline", "telecom")


def stock(hub: Hub) -> None:
    for name, text in LIBRARY.items():
        (hub.path / name).parent.mkdir(parents=True, exist_ok=True)
        (hub.path / name).write_text(text, encoding="utf-8")
    commit_all(hub)


def measure() -> Iterator[Figure]:
    planted, divisions = [], []
    for domain in DOMAINS:
        with temporary_hub() as hub:
            outcomes = data("runs/coding/outcomes.csv") if domain == "coding" else None
            hub.ingest(data(f"runs/{domain}"), project=None if outcomes else domain, outcomes=outcomes)
            real = [one.verdict for one in hub.attribute().verdicts if one.case.outcome == "failure"]
            tally = Counter(verdict.cause if verdict.owner == "none" else verdict.owner for verdict in real)
            divisions.append(
                Figure(
                    f"the {len(real)} real failures of {domain}",
                    ", ".join(f"{name} {runs}" for name, runs in tally.most_common()),
                )
            )
            stock(hub)
            chance = random.Random(domain)
            hosts = [
                run_to_json(case.run) for case in hub.cases() if case.outcome == "success" and len(case.run.calls) > 2
            ]
            kinds = [kind for kind in FAULTS for _ in range(EACH)]
            runs = [
                {
                    **FAULTS[kind].planted_in(host, chance.randint(2, len(host["calls"]))),
                    "id": f"p{at}",
                    "time": f"2026-06-01T00:{at // 60:02}:{at % 60:02}Z",
                }
                for at, (kind, host) in enumerate(zip(kinds, chance.choices(hosts, k=len(kinds)), strict=True))
            ]
            verdicts = hub.attribute(write_runs(hub.path.parent / "planted.jsonl", runs)).verdicts
            planted += [(kind, one.verdict) for kind, one in zip(kinds, verdicts, strict=True)]
    wrong = Counter(kind for kind, verdict in planted if verdict.owner != FAULTS[kind].owner)
    outside = [(kind, verdict) for kind, verdict in planted if FAULTS[kind].cause not in ("", "unclear")]
    owned = sum(verdict.owner != "none" for _, verdict in outside)
    right = len(planted) - wrong.total()
    yield Figure(
        f"right owner, {len(FAULTS)} kinds", share(right, len(planted)), "at least 90%", right >= 0.9 * len(planted)
    )
    yield Figure("wrong owner, by kind", ", ".join(f"{kind} {runs}" for kind, runs in wrong.most_common()) or "none")
    yield Figure("outside causes given an owner", share(owned, len(outside)), "under 2%", owned < 0.02 * len(outside))
    yield Figure(
        "outside causes named right",
        share(sum(verdict.cause == FAULTS[kind].cause for kind, verdict in outside), len(outside)),
    )
    yield from divisions
