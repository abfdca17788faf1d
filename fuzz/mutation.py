"""Change the values of JSON and YAML, since most changes to their bytes only break the syntax."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from random import Random
from typing import Any

import yaml

from hugskill.text import parsed

_ODD: list[Any] = [
    *(None, True, False, 0, -1, 1.0, 0.5, 2**63, 10**400, 1e308, float("inf"), float("nan")),
    *([], {}, [[]], [None], [{}], [""], {"": ""}, {"a": {"b": []}}),
    *("", " ", "\n", "\0", "\ud800", "²", "٣", "İ", "\x85", "\u2028", "\ufeff", "9" * 5000, "0001-01-01T00:00+23:59"),
    *(
        "{",
        "[]",
        "{}",
        "*",
        "[",
        "---",
        " #",
        ": ",
        "'",
        '"',
        "\\",
        "`",
        "$(",
        "${x}",
        "{a,b}",
        "|",
        "&&",
        "<<E\n",
        "..",
    ),
]
_TOKEN = re.compile(r"</?[\w-]+>|\w+|\s|.")
_PUMPED = 100_000


def mutated(data: bytes, syntax: str, random: Random) -> bytes | None:
    """None leaves this turn to a mutator of bytes."""
    with suppress(ValueError, RecursionError, yaml.YAMLError):
        text, turn = data.decode(), random.random()
        if turn < 0.15:
            return None
        if turn < (0.2 if syntax == "json" else 0.4):
            return _edited(text, random).encode(errors="replace")
        if syntax == "json":
            records = _changed([json.loads(line) for line in text.splitlines()], random)
            return "\n".join(map(json.dumps, records)).encode()
        head, fence, body = text.removeprefix("---\n").partition("\n---\n")
        [value, *_] = _changed([yaml.load(head, yaml.CSafeLoader)], random) or [None]
        dumped = yaml.safe_dump(value, sort_keys=False, default_flow_style=random.choice([False, None]))
        return (f"---\n{dumped}---\n{body}" if fence else dumped).encode()
    return None


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _changed(root: Any, random: Random) -> Any:
    if not (places := list(_places(root))):
        return root
    (holder, key), (other, other_key) = random.choice(places), random.choice(places)
    value, turn = holder[key], random.random()
    if turn < 0.08:
        del holder[key]
    elif turn < 0.2 and isinstance(holder, list):
        holder[key:key] = json.loads(json.dumps([value] * (1000 if turn < 0.085 else 1), default=str))
    elif turn < 0.2:
        holder[str(other_key)] = deepcopy(other[other_key])
    elif turn < 0.3:
        holder[key] = deepcopy(other[other_key])
    elif turn < 0.35:
        for _ in range(random.choice([1, 1, 1, 1, 35, 90, 300])):
            holder[key] = [holder[key]] if turn < 0.33 else {str(key): holder[key]}
    elif turn < 0.37:
        holder[key] = json.dumps(value, default=str)
    elif turn < 0.7 and isinstance(value, str):
        inner = parsed(value)
        holder[key] = _edited(value, random) if inner is value else json.dumps(_changed(inner, random))
    else:
        holder[key] = deepcopy(random.choice(_ODD))
    return root


def _edited(text: str, random: Random) -> str:
    """Cut, insert or repeat a few tokens. A long repetition shows a pattern that backtracks."""
    tokens = _TOKEN.findall(text[:5000]) or [" "]
    start = random.randrange(len(tokens))
    end, turn = start + random.randint(1, 4), random.random()
    piece = "".join(tokens[start:end])
    if turn < 0.05:
        return "".join(tokens[:start]) + piece * (_PUMPED // len(piece)) + random.choice(["", "".join(tokens[end:])])
    odd = random.choice([item for item in _ODD if isinstance(item, str)])
    tokens[start:end] = random.choice(
        [[], [odd], [odd, piece], [piece * random.choice([2, 40])], [*tokens[-4:], piece]]
    )
    return "".join(tokens)
