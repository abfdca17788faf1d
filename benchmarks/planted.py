"""Plant each kind of mistake, and of noise, into real coding Runs, and see what is learned."""

import random
from collections.abc import Iterator

from benchmarks.plants import MISTAKES, NOISE, Call, Plant, planted_runs
from benchmarks.support import Figure, data, learn_and_approve, share, temporary_hub, write_runs
from hugskill.transcripts.files import read_file
from hugskill.transcripts.readers.native import run_to_json

SEEDS = 5


def _is_found(plant: Plant, seed: int, hosts: list[list[Call]]) -> bool:
    """The merged Skill gives the advice, and on fresh Runs its guard flags each mistake and nothing else."""
    with temporary_hub() as hub:
        verdicts = learn_and_approve(hub, write_runs(hub.path.parent / "runs.jsonl", planted_runs(plant, seed, hosts)))
        pages = "".join(page.read_text(encoding="utf-8") for page in hub.path.glob("library/skills/*/SKILL.md"))
        audit = hub.audit(write_runs(hub.path.parent / "fresh.jsonl", planted_runs(plant, seed + SEEDS)))
    flagged = sorted(flag.run for flag in audit.flags)
    expected = [number for number in range(len(audit.runs)) if number % 3 != 1 and plant.guarded]
    return verdicts == ["pass"] and plant.advice in pages and flagged == expected


def _is_passed_over(plant: Plant, seed: int, hosts: list[list[Call]]) -> bool:
    with temporary_hub() as hub:
        return not hub.learn(write_runs(hub.path.parent / "runs.jsonl", planted_runs(plant, seed, hosts))).proposals


def measure() -> Iterator[Figure]:
    # The largest project, which teaches no lesson of its own.
    folder = max(data("runs/coding").glob("*/"), key=lambda folder: len(list(folder.iterdir())))
    real = [run_to_json(read_file(path, [])[0])["calls"] for path in sorted(folder.glob("*.json"))]
    for name, plants, test in (("mistakes found", MISTAKES, _is_found), ("noise passed over", NOISE, _is_passed_over)):
        trials = [(kind, seed) for kind in plants for seed in range(SEEDS)]
        missed = [
            f"{kind} (seed {seed})"
            for kind, seed in trials
            if not test(plants[kind], seed, random.Random(seed).sample(real, 12))
        ]
        value = share(len(trials) - len(missed), len(trials)) + "".join(f"\n    not: {trial}" for trial in missed)
        yield Figure(f"{name}, {len(plants)} kinds", value, "all", not missed)
