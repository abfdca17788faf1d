"""What a model is shown of Cases, and whether what it wrote keeps to that."""

import re
from collections.abc import Sequence

from hugskill.cases.case import Case
from hugskill.english import STOP_WORDS, content_words
from hugskill.library.teachings import teachings_of
from hugskill.text import as_text, code, one_line

_CASE = re.compile(r"\bcase-\w+")
_PARTICULAR = re.compile(
    r"`([^`\n]+)`"
    r"|(\w+://\S*\w|(?<![\w-])--?[a-zA-Z][\w-]*|[\w.~-]*(?:\w_\w|\w/\w|[a-z]\w\.[a-z]{2}|[a-z][A-Z])[\w./-]*(?<!\.))"
    r"|\b(?i:run|execute|invoke|install) +([a-z][\w-]*)"
)
_PLAIN_PAIRS = frozenset({"and/or", "first", "again", "only", "tests", "each", "every"})
_GROUNDED = 0.5


def shown(cases: Sequence[Case], room: int) -> str:
    """Write Cases for a model to read. Each gets an equal share of `room`, from both ends of its calls."""
    share = room // max(1, len(cases))
    return "\n\n".join(_account(case, share - 2) for case in cases)


def _account(case: Case, room: int) -> str:
    head = f"{case.id} ({case.outcome}): {one_line(case.run.task, max(60, room // 6))}"
    width = min(300, max(50, room // (2 * len(case.run.calls) + 1)))
    said = {message.after_call: f"\nuser: {one_line(message.text, width)}" for message in case.run.user_messages}
    calls = "\n".join(
        f"{number}. {one_line(call.command or f'{call.tool} {as_text(call.args)}', width)}"
        f" → {'' if call.ok else 'FAILED: '}{one_line(as_text(call.result or ''), width)}{said.get(number, '')}"
        for number, call in enumerate(case.run.calls)
    )
    half = max(1, (room - len(head) - 4) // 2)
    return f"{head}\n{calls if len(calls) <= 2 * half else f'{calls[:half]}…{calls[-half:]}'}"


def fault_in(text: str, cited: Sequence[str], cases: Sequence[Case], known: str = "") -> str | None:
    """Return why a model's text does not keep to the evidence, or None. `known` is more text that it may draw on."""
    ids = {case.id for case in cases}
    if strays := sorted({*cited, *_CASE.findall(text)} - ids):
        return f"it cites {code(strays[0], 40)}, which is none of its Cases"
    if not cited:
        return "it cites no Case"
    calls = [call for case in cases for call in case.run.calls]
    done = "\n".join([known, *(f"{call.tool} {call.command} {as_text(call.args)}" for call in calls)])
    told = (
        text
        for case in cases
        for text in (case.project, case.run.task, *(said.text for said in case.run.user_messages))
    )
    evidence = "\n".join([done, *ids, *told, *(as_text(call.result) for call in calls)])
    # Text in a result may have been planted there, so a command must be one that the agent itself gave.
    for step in teachings_of(text).commands:
        if " " in step.text and not _holds(done, step.text) and step.text not in known:
            return f"it brings the command {code(step.text, 60)}, which no Run gave"
    for found in _PARTICULAR.finditer(text):
        item = found[found.lastindex or 0]
        if item not in STOP_WORDS | _PLAIN_PAIRS and not _holds(evidence, item):
            return f"it brings {code(item, 60)}, which is not in the evidence"
    words = content_words(text)
    if len(words) < 4 or len(set(words)) < len(words) / 4:
        return "it says next to nothing"
    is_grounded = len(set(words) & set(content_words(evidence))) >= _GROUNDED * len(set(words))
    return None if is_grounded or len(set(words) & set(content_words(done))) > 5 else "it is not about the evidence"


def _holds(evidence: str, item: str) -> bool:
    """Say whether the evidence has this text. A name in angle brackets stands for any value."""
    parts = [re.escape(part.strip()) for part in re.split(r"<[\w -]+>|…|\.\.\.", item) if part.strip()]
    return bool(re.search(rf"(?<!\w){'.{0,200}?'.join(parts[:4])}(?!\w)", evidence))
