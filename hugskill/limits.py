"""How large input may be. Each limit is far above real use, and docs/formats.md lists them."""

from typing import Any

MIB = 1 << 20
_HOLDERS = (dict, list)

TRANSCRIPT = 1024 * MIB
"""Bytes of one transcript, packed or unpacked."""
PARTS = 20_000_000
"""Lines and opening brackets in one transcript. Each takes far more memory than its one byte."""
LINE = 64 * MIB
"""Bytes of one line of JSON Lines."""
DOCUMENT = 256 * MIB
"""Bytes of a transcript that has to be parsed whole: it is pretty-printed, or all on one line."""
JSON_DEPTH = 100
REQUEST = 64 * MIB
"""Bytes of the input of the hook, or of `gate`."""

LIBRARY_FILE = 100 * MIB
"""Bytes of any other file of a Skill. GitHub takes none larger."""
HUB_FILE = 4 * MIB
"""Bytes of a pack, a SKILL.md, the config, or a Skill's evals or tool."""
FRONTMATTER = 64 << 10
FRONTMATTER_LINES = 1000
YAML_DEPTH = 40
YAML_VALUES = 500_000
YAML_ALIASED = 50_000
"""Values that aliases stand for."""
PACK_RULES = 10_000
HUB_RULES = 100_000
BINDINGS = 2000
"""Places at which the concepts of one pack are checked."""


def over(limit: int) -> str:
    """Return the words "over the limit of", with a number of bytes."""
    return f"over the limit of {f'{limit // MIB:,} MiB' if limit >= MIB else f'{limit >> 10} KiB'}"


def too_deep(limit: int = JSON_DEPTH) -> str:
    """Return the words for something that is nested more deeply than the limit."""
    return f"nested too deeply, over the limit of {limit} levels"


def nests_too_deeply(text: str, value: Any) -> bool:
    """Say whether JSON that was parsed from this text is too deep. Most has too few brackets to be worth a look."""
    return text.count("[") + text.count("{") > JSON_DEPTH and is_too_deep(value)


def is_too_deep(value: Any, limit: int = JSON_DEPTH) -> bool:
    """Say whether a JSON value has more levels than the limit."""
    level = [value] if isinstance(value, _HOLDERS) else []
    for _ in range(limit):
        level = [
            item
            for holder in level
            for item in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(item, _HOLDERS)
        ]
        if not level:
            return False
    return True
