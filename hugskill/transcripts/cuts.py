"""The marks that stand where a Case has dropped a part of a value. The hook loads this, so it imports little."""

from typing import Any

from hugskill.runs import CLIPPED

CUT = " more entries clipped by hugskill]"
"""The end of the mark that closes a list or an object whose later entries were dropped."""


def is_clipped(text: str) -> bool:
    """Say whether a text has lost its middle, or holds JSON that has lost entries."""
    return CLIPPED in text or CUT in text


def is_cut(value: Any) -> bool:
    """Say whether a list or an object has lost entries of its own. The mark is its last item, or its last key."""
    last = next(reversed(value), None) if isinstance(value, list | dict) else None
    return isinstance(last, str) and last.endswith(CUT)


def cut(value: Any, items: int, fields: int) -> Any:
    """Return a JSON value in which each list keeps its first `items`, and each object its first `fields`."""
    if isinstance(value, list):
        rest = [f"[{len(value) - items}{CUT}"] if len(value) > items else []
        return [*(cut(item, items, fields) for item in value[:items]), *rest]
    if isinstance(value, dict):
        kept = {key: cut(value[key], items, fields) for key, _ in zip(value, range(fields), strict=False)}
        return kept | {f"[{len(value) - fields}{CUT}": None} if len(value) > fields else kept
    return value
