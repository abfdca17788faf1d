"""Turn the Python objects that a program hands over into JSON values, as Rules and Cases need them."""

import dataclasses
import datetime
import math
import subprocess
from collections import deque
from collections.abc import Callable, Mapping, Set, ValuesView
from decimal import Decimal
from enum import Enum
from typing import Any

from hugskill.limits import JSON_DEPTH
from hugskill.text import as_text

_DEEPEST = JSON_DEPTH - 10
"""A Run puts a few levels of its own around a value."""
_MOST_BITS = 10_000
"""Python refuses to write a much longer number as text."""


def as_json(value: Any, change: Callable[[str], str] = str, within: tuple[int, ...] = ()) -> Any:
    """Return a copy of any value as JSON, with `change` applied to its strings.

    It never raises, and consumes no iterator. `within` has the ids of the objects that hold this one.
    """
    kind = type(value)
    if kind is str:
        return change(value)
    if value is None or kind is bool:
        return value
    if kind is int:
        return value if value.bit_length() <= _MOST_BITS else hex(value)
    if kind is float:
        return value if math.isfinite(value) else str(value)
    if id(value) in within or len(within) >= _DEEPEST:
        return "[holds itself]" if id(value) in within else "[nested too deeply]"
    within = (*within, id(value))
    try:
        if kind is dict:
            return {
                key if type(key) is str else as_text(as_json(key, change, within)): as_json(item, change, within)
                for key, item in value.items()
            }
        if kind is list:
            return [as_json(item, change, within) for item in value]
        return as_json(_simpler(value), change, within)
    except Exception:  # noqa: BLE001 - an object's own methods can raise anything, and the agent must go on.
        return f"[{kind.__name__}]"


def _simpler(value: Any) -> Any:
    """Return a built-in value that stands for an object. One with no declared fields is its text."""
    match value:
        case Enum():
            return value.value
        case str():
            return "".join(value)
        case int():
            return int(value)
        case float() | Decimal():
            return int(value) if isinstance(value, Decimal) and value == value.to_integral() else float(value)
        case bytes() | bytearray():
            return f"[{len(value)} bytes]" if b"\0" in value else value.decode(errors="replace")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case BaseException():
            return _account_of(value)
        case subprocess.CompletedProcess():
            return {"exit_code": value.returncode, "stdout": value.stdout, "stderr": value.stderr}
        case Mapping():
            return dict(value)
        case tuple() if hasattr(value, "_asdict"):
            return value._asdict()
        case list() | tuple() | deque() | ValuesView():
            return list(value)
        case Set():
            return sorted(value, key=str)
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(type(value), "model_dump"):
        # A model knows a field by its alias, which is the name in the tool's schema.
        return value.model_dump(by_alias=True)
    return value.tolist() if hasattr(type(value), "tolist") else str(value)


def _account_of(error: BaseException) -> str:
    """Return an exception as the last line of its traceback, after what its command printed if it ran one."""
    line = f"{type(error).__name__}: {error}".removesuffix(": ")
    printed = (error.stdout, error.stderr) if isinstance(error, subprocess.CalledProcessError) else ()
    return "\n".join([*(as_json(text).rstrip() for text in printed if text), line])
