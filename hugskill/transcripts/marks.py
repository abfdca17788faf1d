"""What hugskill's own hooks leave in a host's transcript."""

import re

from hugskill.runs import REFUSAL_MARK

_OPEN, _CLOSE = "<hugskill>", "</hugskill>"
_DENIAL_WITHIN = 200
_REFUSAL = re.compile(r"(?i)hook|block|denied|reject|^\W*(?:error|tool_use_error)?\W*$")
_STOP_FEEDBACK = re.compile(r"(?is)\W*(?:\w*stop hook (?:feedback|blocking|error).{0,400}?|system:\s*)?\[hugskill\]")


def without_context(text: str) -> str:
    """Remove from a text what a hook added to it."""
    if _OPEN not in text:
        return text
    kept = []
    *closed, rest = text.split(_CLOSE)
    for part in closed:
        kept.append(part.partition(_OPEN)[0] if _OPEN in part else part + _CLOSE)
    return "".join([*kept, rest]).strip() if closed else text


def users_words(text: str) -> str:
    """Return what the user wrote of a message in their role, which can be nothing."""
    words = without_context(text)
    return "" if _STOP_FEEDBACK.match(words) else words


def is_denial(text: str) -> bool:
    """Say whether a result is the hook's refusal. Ask only of a call that shows no sign of having run."""
    prefix, mark, _ = text[: _DENIAL_WITHIN + len(REFUSAL_MARK)].partition(REFUSAL_MARK)
    return bool(mark and _REFUSAL.search(prefix))
