"""What users said in a Run, and whether a value was their choice."""

import re
from typing import Any

from hugskill.english import content_words
from hugskill.lessons.procedures.shared_steps import Trace
from hugskill.text import as_text
from hugskill.traces.steps import Step

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_ANSWERS = frozenset("0 false n no none null off on true y yes".split())


def heard(trace: Trace, before: Step | None = None) -> str:
    """Return the task and what the user said after it, up to a step or else to the end of the Run."""
    run = trace.case.run
    later = (said.text for said in run.user_messages if before is None or said.after_call < before.number)
    return "\n".join([run.task, *later])


def holds(text: str, value: str) -> bool:
    """Say whether a text has a value as whole words."""
    return value in text and bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text))


def spells(text: str, value: Any) -> bool:
    """Say whether a text has a value in any spelling, as "Next-day" spells `NEXT_DAY` and "two" spells `2.0`."""
    written = as_text(value).removesuffix(".0")
    if written.isdecimal() and len(written) < 3 and int(written) < len(_NUMBERS):
        return any(holds(text.lower(), form) for form in (written, _NUMBERS[int(written)]))
    letters = re.sub(r"[\W_]", "", written)
    if not letters or len(letters) > 60:
        return holds(text, written)
    loosely = r"[\W_]{0,2}".join(map(re.escape, letters))
    if re.search(rf"(?i)(?<![^\W_]){loosely}(?![^\W_])", text):
        return True
    return _has_words_of(text, written)


def speaks_of(text: str, name: str) -> bool:
    """Say whether a text has the words of an argument's name, as "wrap it as a gift" has those of `giftWrap`."""
    return _has_words_of(text, name)


def is_an_answer(value: Any) -> bool:
    """Say whether a value only answers yes or no. A user chooses it by speaking of the argument, not by spelling it."""
    return as_text(value).lower() in _ANSWERS


def _has_words_of(text: str, name: str) -> bool:
    wanted = set(content_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    return bool(wanted) and any(wanted <= set(content_words(sentence)) for sentence in re.split(r"[.!?]\s|\n", text))
