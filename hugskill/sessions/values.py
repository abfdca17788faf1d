"""Turn the Python objects that tools take and return into JSON values, as Rules and Cases need them."""

import dataclasses
import datetime
import math
import subprocess
from collections import deque
from collections.abc import Mapping, Set, ValuesView
from decimal import Decimal
from enum import Enum
from typing import Any

from hugskill.errors import BadInput
from hugskill.limits import JSON_DEPTH
from hugskill.runs import Call, make_call
from hugskill.text import as_text, parsed
from hugskill.transcripts.homes import hide_homes

_DEEPEST = JSON_DEPTH - 10
"""A Run puts a few levels of its own around a value."""
_MOST_BITS = 10_000
"""Python refuses to write a much longer number as text."""


def call_of(tool: str, args: Any) -> Call:
    """Return a call as the gate sees it. `args` is any object with named fields, or JSON text as a model writes it."""
    if not isinstance(tool, str) or not tool.strip():
        raise BadInput(f"A tool's name must be text, and this is {type(tool).__name__}, or empty.", "Give its name.")
    given = plain(parsed(args))
    return make_call(tool.strip(), given if type(given) is dict else {} if given in (None, "") else {"input": given})


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Return a copy of any value as JSON, with `~` for home folders. It never raises, and consumes no iterator.

    `within` has the ids of the objects that hold this one.
    """
    kind = type(value)
    if kind is str:
        return hide_homes(value)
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
                key if type(key) is str else as_text(plain(key, within)): plain(item, within)
                for key, item in value.items()
            }
        if kind is list:
            return [plain(item, within) for item in value]
        return plain(_simpler(value), within)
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
    return "\n".join([*(plain(text).rstrip() for text in printed if text), line])
