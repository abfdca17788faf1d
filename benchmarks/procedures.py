"""The procedure miner on scripted Runs: a noisy five-step task, a clean one, and no task at all."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.plants import WORDS, tool
from benchmarks.support import Figure, write_runs
from hugskill import Hub
from hugskill.library.lessons import Lesson

SEEDS = 100
TOOLS = (
    "open_case",
    "pull_ledger",
    "match_entries",
    "post_balance",
    "notify_owner",
    "ping",
    "weather",
    "translate",
    "roll_dice",
    "tag",
)


def five_steps(seed: int, runs: int = 10, stray: float = 0.5) -> tuple[list[str], list[dict[str, Any]]]:
    """The steps, and Runs of them. Which five of the tools are the steps differs from seed to seed."""
    chance = random.Random(seed)
    tools = chance.sample(TOOLS, len(TOOLS))
    steps, strays = tools[:5], tools[5:]
    paths = [
        [name for step in steps for name in [chance.choice(strays)] * (chance.random() < stray) + [step]]
        for _ in range(runs)
    ]
    return steps, [_run(number, path) for number, path in enumerate(paths)]


def random_runs(seed: int) -> list[dict[str, Any]]:
    chance = random.Random(seed)
    return [_run(number, chance.choices(TOOLS, k=chance.randint(5, 10))) for number in range(10)]


def _run(number: int, path: list[str]) -> dict[str, Any]:
    calls = [tool(name, account=WORDS[number]) for name in path]
    return {
        "id": f"r{number}",
        "project": "books",
        "task": f"Reconcile the {WORDS[number]} account",
        "outcome": "success",
        "calls": calls,
    }


def passing_lessons(runs: list[dict[str, Any]]) -> list[Lesson]:
    with tempfile.TemporaryDirectory() as folder:
        learned = Hub(folder).learn(write_runs(Path(folder, "runs.jsonl"), runs), dry_run=True)
    return [lesson for report, draft in learned.proposals if report.verdict == "pass" for lesson in draft.lessons]


def is_exact(steps: list[str], lessons: list[Lesson]) -> bool:
    return [[name for (name,) in lesson.steps] for lesson in lessons if lesson.kind == "procedure"] == [steps]


def measure() -> Iterator[Figure]:
    exact = false_rules = clean = 0
    for seed in range(SEEDS):
        steps, runs = five_steps(seed)
        lessons = passing_lessons(runs)
        exact += is_exact(steps, lessons)
        orders = [(lesson.steps[0][0], lesson.goal[0]) for lesson in lessons if lesson.kind == "checkpoint"]
        false_rules += sum(
            not ({first, then} <= set(steps) and steps.index(first) < steps.index(then)) for first, then in orders
        )
        steps, runs = five_steps(seed, runs=5, stray=0)
        clean += is_exact(steps, passing_lessons(runs))
    quiet = sum(not passing_lessons(random_runs(seed)) for seed in range(SEEDS))
    yield Figure("exactly the five steps, from ten noisy Runs", f"{exact} of {SEEDS} seeds", "at least 95", exact >= 95)
    yield Figure("false ordering rules", f"{false_rules / SEEDS:.2f} a seed", "under 0.1", false_rules < 0.1 * SEEDS)
    yield Figure("exactly the five steps, from five clean Runs", f"{clean} of {SEEDS} seeds", "all", clean == SEEDS)
    yield Figure("no passing Proposal from random Runs", f"{quiet} of {SEEDS} seeds", "at least 95", quiet >= 95)
