"""Learn from real teams' histories, and compare the passing lessons with the reference ones.

The references are model-labelled. A lesson is found if all its patterns match the start of one passing lesson's text.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.support import Figure, data, share
from hugskill import Hub

WORKED_ON = ("entire-cli", "skill-forge", "agentv", "context-evaluator", "cc-backend")
KEPT_APART = ("code-insights", "agent-swarm")
"""These were first read when the learner was finished. docs/benchmarks.md has what it found then."""
READ = 600


def reference_of(name: str) -> dict[str, Any]:
    return json.loads(data(f"histories/reference/{name}.json").read_text(encoding="utf-8"))


def passing_lessons(paths: Path | list[Path], project: str) -> list[dict[str, Any]]:
    learned = Hub(data("histories") / "no hub").learn(paths, project, dry_run=True).to_json()
    return [lesson for one in learned["proposals"] if one["verdict"] == "pass" for lesson in one["lessons"]]


def fits(patterns: list[str], text: str) -> bool:
    return all(re.search(pattern, text[:READ], re.IGNORECASE) for pattern in patterns)


def _score(name: str) -> tuple[Counter[str], str]:
    reference = reference_of(name)
    texts = [lesson["text"] for lesson in passing_lessons(data(f"histories/{name}"), name)]
    plain = [one for one in reference["lessons"] if not one["needs_model"] and one["sessions"] >= 3]
    missed = [one["id"] for one in plain if not any(fits(one["must"], text) for text in texts)]
    trapped = [text for text in texts if any(fits(trap["must"], text) for trap in reference["traps"])]
    tally = Counter(plain=len(plain), found=len(plain) - len(missed), passing=len(texts), trapped=len(trapped))
    account = f"{tally['found']} of {len(plain)} plain lessons, among {len(texts)} that pass"
    notes = [f"missed: {', '.join(missed)}"] if missed else []
    return tally, "\n    ".join([account, *notes, *(f"in a trap: {text}" for text in trapped)])


def measure() -> Iterator[Figure]:
    total: Counter[str] = Counter()
    for title, names in (("worked on", WORKED_ON), ("kept apart", KEPT_APART)):
        part: Counter[str] = Counter()
        for name in names:
            tally, account = _score(name)
            part += tally
            yield Figure(name, account)
        total += part
        yield Figure(f"plain lessons found, in the histories {title}", share(part["found"], part["plain"]))
    found, plain, trapped = total["found"], total["plain"], total["trapped"]
    yield Figure("plain lessons found", share(found, plain), "at least 70%", found >= 0.7 * plain)
    yield Figure("passing lessons in a trap", f"{trapped} of {total['passing']}", "at most 2", trapped <= 2)
