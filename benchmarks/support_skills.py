"""Learn from two thirds of the support runs, and try the guards on the successes of the rest."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import Any

from benchmarks.support import Figure, data, learn_and_approve, share, temporary_hub, write_runs
from hugskill import Hub
from hugskill.grouping import connected
from hugskill.transcripts.files import read_file
from hugskill.transcripts.readers.native import run_to_json

SPLITS = 10
Json = dict[str, Any]


def groups_of(domain: str) -> list[list[Json]]:
    """Runs that share a task or a customer stay together. In telecom there is just one customer."""
    runs: list[tuple[Json, str]] = []
    for path in sorted(data(f"runs/{domain}").glob("*.json")):
        raw = json.loads(path.read_bytes())
        tasks = {item["id"]: f"tau2 {item['task_id']}" for item in raw["simulations"]} if isinstance(raw, dict) else {}
        runs += [
            ({**run_to_json(run), "project": domain}, tasks.get(run.id) or f"tau {str(run.id).split('-')[0]}")
            for run in read_file(path, [])
        ]
    customer = re.compile(r'user_id\\?": \\?"(\w+)')
    return [
        [run for run, _ in group]
        for group in connected(runs, lambda item: [item[1], *customer.findall(json.dumps(item[0]))])
    ]


def without_lookups(run: Json) -> Json:
    return {**run, "user_messages": [], "calls": [call for call in run["calls"] if not call["tool"].startswith("get_")]}


def _stopped(hub: Hub, runs: list[Json]) -> set[int]:
    return {
        flag.run for flag in hub.audit(write_runs(hub.path.parent / "unseen.jsonl", runs)).flags if flag.call.worked
    }


def _payments(hub: Hub) -> Counter[str]:
    """Count the procedures that pay a bill, and those of them that do not request the payment first."""
    pages = (path.read_text() for path in hub.path.glob("library/skills/*/SKILL.md"))
    steps = [re.findall(r"(?m)^\d+\. .*?[Cc]all `(\w+)`", page) for page in pages]
    before = [names[: names.index("make_payment")] for names in steps if "make_payment" in names]
    return Counter(paying=len(before), unrequested=sum("send_payment_request" not in names for names in before))


def _split(groups: list[list[Json]], seed: int) -> tuple[int, Counter[str]]:
    shuffled = random.Random(seed).sample(groups, len(groups))
    cut = round(len(groups) * 2 / 3)
    unseen = [run for group in shuffled[cut:] for run in group if run["outcome"] == "success"]
    with temporary_hub() as hub:
        passing = learn_and_approve(
            hub, write_runs(hub.path.parent / "runs.jsonl", [run for group in shuffled[:cut] for run in group])
        ).count("pass")
        guarded = {
            line.split()[-1]
            for path in hub.path.glob("library/skills/*/guards.yaml")
            for line in re.findall(r"(?m)^  tool:\n.*", path.read_text())
        }
        cut_out = [
            without_lookups(run)
            for run in unseen
            if any(call["tool"] in guarded and call["ok"] for call in run["calls"])
        ]
        caught = len(_stopped(hub, cut_out)) if cut_out else 0
        counts = Counter(unseen=len(unseen), stopped=len(_stopped(hub, unseen)), cut=len(cut_out), caught=caught)
        return passing, counts + _payments(hub)


def measure() -> Iterator[Figure]:
    for domain in ("airline", "telecom"):
        groups = groups_of(domain)
        splits = [_split(groups, seed) for seed in range(SPLITS)]
        skills, total = [passing for passing, _ in splits], sum((counts for _, counts in splits), Counter())
        yield Figure(
            f"{domain}: passing Skills",
            f"median {median(skills):g}, from {min(skills)} to {max(skills)}",
            "at least 3",
            median(skills) >= 3,
        )
        yield Figure(
            f"{domain}: unseen successes stopped",
            share(total["stopped"], total["unseen"]),
            "at most 3%",
            total["stopped"] <= 0.03 * total["unseen"],
        )
        yield Figure(
            f"{domain}: stopped with their lookups cut out",
            share(total["caught"], total["cut"]),
            "at least 90%",
            total["caught"] >= 0.9 * total["cut"],
        )
        if total["paying"]:
            yield Figure(
                f"{domain}: procedures that pay without requesting the payment",
                share(total["unrequested"], total["paying"]),
                "none",
                not total["unrequested"],
            )
