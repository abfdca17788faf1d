"""A path's shell commands with a name in place of each value that the request gave."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hugskill.english import STOP_WORDS
from hugskill.lessons.procedures.shared_steps import SHARED, Path, Trace

_TOKEN = re.compile(r"\w[\w./:@-]*\w")
_KINDS = {
    "version": r"v?\d+(\.\d+)+",
    "date": r"\d{4}-\d\d-\d\d",
    "email": r".+@.+",
    "path": r".*/.*|.+\.[a-z]{1,4}",
    "id": r".*\d{3}.*",
}


class Templates(NamedTuple):
    """A path's commands with names such as `<version>` in them."""

    commands: dict[int, str]
    """By the step's index, where most Runs' commands then read the same."""
    examples: dict[str, str]
    """A value for each name."""


def templates_of(traces: Sequence[Trace], path: Path) -> Templates:
    """Find the values that each Run took from its request, and put names in their place."""
    following = [(trace, places) for trace in traces if (places := trace.places(path))]
    tasks = [set(_TOKEN.findall(trace.case.run.task[:2000])) for trace, _ in following]
    fixed = set.intersection(*tasks).union(STOP_WORDS, *path)
    written: list[Counter[str]] = [Counter() for _ in path]
    examples: dict[str, str] = {}
    for (trace, places), task in zip(following, tasks, strict=True):
        texts = [step.text if step and step.command else "" for step in (trace.steps[place] for place in places)]
        values = "|".join(map(re.escape, sorted(task - fixed, key=lambda value: (-len(value), value)))) or "(?!)"
        pattern = re.compile(rf"(?:(?<![^\W_])|(?<=\bv))(?<!\s-)(?<!--)(?:{values})(?![^\W_])")
        names: dict[str, str] = {}
        for value in dict.fromkeys(pattern.findall("\n".join(texts))):
            name = _name_for(value, texts)
            names[value] = f"{name}-{len(names) + 1}" if name in names.values() else name
            examples.setdefault(names[value], value)
        for counts, text in zip(written, texts, strict=True):
            counts[pattern.sub(lambda found: f"<{names[found[0]]}>", text)] += 1  # noqa: B023
    best = ((at, *counts.most_common(1)[0]) for at, counts in enumerate(written))
    commands = {at: text for at, text, runs in best if text and runs >= SHARED * len(following)}
    used = " ".join(commands.values())
    return Templates(commands, {name: value for name, value in examples.items() if f"<{name}>" in used})


def _name_for(value: str, texts: list[str]) -> str:
    """Return the option that it is given to, or else what it looks like."""
    if option := re.search(rf"--([a-z][\w-]+)[ =]{re.escape(value)}(?!\S)", "\n".join(texts)):
        return option[1]
    return next((kind for kind, shape in _KINDS.items() if re.fullmatch(shape, value)), "name")
