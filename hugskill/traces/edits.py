"""The lines that an edit put into a file."""

import re
from collections import Counter
from collections.abc import Sequence

from hugskill.traces.steps import Step, leaves

WORD = re.compile(r"[A-Za-z_%][\w.]*\w")
_OLD, _NEW = ("old_string", "old_str", "oldString"), ("new_string", "new_str", "newString")


def added_lines(step: Step) -> list[str]:
    """Return the lines that a replacement or a patch added, without indentation. Writing a whole file gives none."""
    if not step.edits or step.error or step.command:
        return []
    texts = [(path.rpartition(".")[2], value) for path, value in leaves(step.call.args) if isinstance(value, str)]
    if step.call.tool == "apply_patch":
        return [line[1:].strip() for _, text in texts for line in text.split("\n") if line.startswith("+")]
    old, new = (
        [line.strip() for key, text in texts if key in keys for line in text.split("\n")] for keys in (_OLD, _NEW)
    )
    kept = {"", *old}
    return [line for line in new if line not in kept]


def words_added(steps: Sequence[Step]) -> tuple[int, Counter[str]]:
    """Return how many of these steps added lines, and how many of them added each word that `is_a_name`."""
    edits = [set(WORD.findall(" ".join(lines))) for step in steps if step.edits and (lines := added_lines(step))]
    return len(edits), Counter(filter(is_a_name, (word for words in edits for word in words)))


def is_a_name(word: str) -> bool:
    """Say whether a word is plainly code, as `t.Helper` and `%w` are."""
    return "." in word or "_" in word or "%" in word
