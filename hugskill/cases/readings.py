"""Match two readings of one transcript, of which one hides more: it has redacted a secret, or has cut a long list."""

import re
from typing import Any

from hugskill.runs import CLIPPED, Call, Run
from hugskill.text import parsed
from hugskill.transcripts.cuts import is_cut

_REDACTED = "[redacted-"
_MARK = re.compile(r"\[redacted-[a-z-]+\]")
_GAP = re.compile(rf"{_MARK.pattern}|\n\[\w+{re.escape(CLIPPED)}\n")
_EDGE = 40
"""So much of a clipped text is passed over on each side of the cut, where a mark can have been cut in two."""


class _Differ(Exception):
    """Raised when two values cannot be readings of one."""


def levelled(old: Run, new: Run) -> tuple[Run, Run]:
    """Return both Runs, each with whatever the other hides hidden too. A part that really differs stays as it is."""
    calls = [_both_calls(one, other) for one, other in zip(old.calls, new.calls, strict=False)]
    said = [_both(one.text, other.text) for one, other in zip(old.user_messages, new.user_messages, strict=False)]
    task, output = _both(old.task, new.task), _both(old.output, new.output)

    def side(run: Run, at: int) -> Run:
        messages = (one._replace(text=texts[at]) for one, texts in zip(run.user_messages, said, strict=False))
        return run._replace(
            task=task[at],
            output=output[at],
            calls=(*(pair[at] for pair in calls), *run.calls[len(calls) :]),
            user_messages=(*messages, *run.user_messages[len(said) :]),
        )

    return side(old, 0), side(new, 1)


def hides_something(text: str) -> bool:
    """Say whether a text has the mark of a secret, which another reading of it may lack."""
    return _REDACTED in text


def _both_calls(old: Call, new: Call) -> tuple[Call, Call]:
    if old == new or old.tool != new.tool:
        return old, new
    args, results = _both(old.args, new.args), _both(old.result, new.result)
    return old._replace(args=args[0], result=results[0]), new._replace(args=args[1], result=results[1])


def _both(old: Any, new: Any) -> tuple[Any, Any]:
    try:
        safer = _safer(old, new)
    except _Differ:
        return old, new
    return safer, safer


def _safer(old: Any, new: Any) -> Any:
    """Return the reading that hides more, part by part."""
    if old == new:
        return new
    if type(old) is type(new) and isinstance(new, list | dict):
        return _safer_entries(old, new)
    if isinstance(old, str) and isinstance(new, str):
        return _safer_text(old, new)
    for mark, other in ((old, new), (new, old)):
        if isinstance(mark, str) and type(other) is int and _MARK.fullmatch(mark):
            return mark
    raise _Differ


def _safer_entries(old: Any, new: Any) -> Any:
    (_, was, was_cut), (size, now, now_cut) = sides = _entries_of(old), _entries_of(new)
    if sides[0][0] != size:
        raise _Differ
    rest = min(now_cut, was_cut, key=lambda mark: (not mark, len(now if mark is now_cut else was)))
    if isinstance(new, list):
        return [*map(_safer, was, now), *rest]
    pairs = [(_safer(one[0], other[0]), _safer(one[1], other[1])) for one, other in zip(was, now, strict=False)]
    return dict([*pairs, *rest])


def _entries_of(value: Any) -> tuple[int, list[Any], list[Any]]:
    """Return how many entries a list or an object had, those that it still has, and its mark if it was cut."""
    entries = list(value.items() if isinstance(value, dict) else value)
    if not is_cut(value) or not (dropped := re.match(r"\[(\d{1,12}) ", next(reversed(value)))):
        return len(entries), entries, []
    return len(entries) - 1 + int(dropped[1]), entries[:-1], entries[-1:]


def _safer_text(old: str, new: str) -> str:
    was, now = parsed(old), parsed(new)
    if was is not old and now is not new:
        if (safer := _safer(was, now)) == was == now:
            raise _Differ
        return old if safer == was else new
    if _covers(new, old):
        return new
    if _covers(old, new):
        return old
    is_clipped = CLIPPED in old or CLIPPED in new
    if (is_clipped or (_REDACTED in old and _REDACTED in new)) and _ends_agree(old, new):
        return old if old.count(_REDACTED) > new.count(_REDACTED) else new
    raise _Differ


def _covers(marked: str, other: str) -> bool:
    """Say whether a text is the other one, with marks in place of some parts."""
    first, *rest = _MARK.split(marked)
    if not rest or not other.startswith(first) or not other.endswith(rest[-1]):
        return False
    if marked.count(_REDACTED) < other.count(_REDACTED) and _MARK.sub("", marked) == _MARK.sub("", other):
        return False
    at = len(first)
    for part in rest[:-1]:
        if (found := other.find(part, at + 1)) < 0:
            return False
        at = found + len(part)
    return at < len(other) - len(rest[-1])


def _ends_agree(old: str, new: str) -> bool:
    """Say whether two texts begin and end alike, as far as neither has a gap. A mark moves where a text is clipped."""
    (old_head, old_tail), (new_head, new_tail) = _ends_of(old), _ends_of(new)
    heads_agree = old_head.startswith(new_head) or new_head.startswith(old_head)
    return heads_agree and (old_tail.endswith(new_tail) or new_tail.endswith(old_tail))


def _ends_of(text: str) -> tuple[str, str]:
    parts = _GAP.split(text)
    return (parts[0][:-_EDGE], parts[-1][_EDGE:]) if CLIPPED in text else (parts[0], parts[-1])
