"""Scripted runs for the demo: an agent works on a web shop, and keeps tripping over the same things."""

import json
from pathlib import Path
from typing import Any

PROJECT = "shop"
_TASKS = (
    ("cart", "Fix the cart total when a coupon is removed"),
    ("search", "Make search ignore accents"),
    ("checkout", "Keep the address when a payment is declined"),
    ("stock", "Show a warning when fewer than five are left"),
    ("invoice", "Round tax on each line of the invoice"),
    ("returns", "Let customers return part of an order"),
    ("reviews", "Hide reviews that were flagged twice"),
    ("shipping", "Offer free shipping above a threshold"),
)


def _shell(command: str, result: str, ok: bool = True) -> dict[str, Any]:
    return {"tool": "shell", "args": {"command": command}, "result": result, "ok": ok}


def _run(day: int, module: str, task: str) -> dict[str, Any]:
    spec = f"test/{module}.test.js"
    edit = {"tool": "edit_file", "args": {"path": f"src/{module}.js"}, "result": "Edited."}
    calls = [
        _shell(f"grep -rn TODO src/{module}.js", "", ok=False),
        edit,
        _shell(f"npm test -- {spec}", 'npm error Missing script: "test"', ok=False),
        _shell("cat package.json", '"scripts": {"lint": "eslint ."}'),
    ]
    if day % 3 == 0:
        calls += [_shell(f"./scripts/test {spec}", f"FAIL {spec}\n1 failed, 6 passed", ok=False), edit]
    calls.append(_shell(f"./scripts/test {spec}", "7 passed"))
    if day % 4 != 3:
        calls += [
            _shell("./scripts/migrate", "Error: SHOP_ENV is not set", ok=False),
            _shell("SHOP_ENV=dev ./scripts/migrate", "Already up to date."),
        ]
    if day in (2, 5):
        calls += [
            _shell("docker-compose up -d", "bash: docker-compose: command not found", ok=False),
            _shell("docker compose up -d", "Started."),
        ]
    return {
        "id": f"{PROJECT}-{day}",
        "project": PROJECT,
        "time": f"2026-03-{day:02}T10:00:00Z",
        "host": "scripted",
        "task": task,
        "calls": calls,
    }


def write_runs(folder: Path) -> tuple[Path, Path]:
    """A file of Runs to learn from, and one with a later Run."""
    lines = [json.dumps(_run(day, *task)) + "\n" for day, task in enumerate(_TASKS, 1)]
    history, later = folder / "history.jsonl", folder / "later.jsonl"
    history.write_text("".join(lines[:-1]), encoding="utf-8")
    later.write_text(lines[-1], encoding="utf-8")
    return history, later
