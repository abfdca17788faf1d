"""Find the credentials that pass through tools other than the shell: a secret store's, a file's, a browser's."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from hugskill.runs import Call, names_of
from hugskill.text import as_text, parsed
from hugskill.transcripts.origins.outputs import could_be_secret, values_alone, values_stored
from hugskill.transcripts.origins.wording import (
    READS,
    STORES,
    WRITES,
    is_secret_file,
    is_secret_label,
    mentions_a_secret,
    words_in,
)

_PATHS = ("file_path", "filePath", "path", "absolute_path")
_NAMES = ("name", "key", "variable", "field", "Name", "reference")
_KINDS = ("kind", "resourceType", "resource_type")
_TYPED = ("text", "value", "chars", "keys", "input")
_LABELS = ("element", "selector", "name", "label", "placeholder", "field", "locator", "target", "id", "description")
_HANDLES = ("ref", "uid", "index")
_TYPES = frozenset("type fill input keys stdin computer browser act".split())
_RUNS_CODE = frozenset("evaluate code script javascript".split())
_TYPED_IN_CODE = re.compile(
    r"""(?:\.(?:fill|type|send_?[kK]eys|pressSequentially|setValue)\(|\.value ?= ?)"""
    r"""(?:(["'`])(?P<label>[^\n]{1,200}?)\1, ?)?(?P<quote>["'`])(?P<text>[^\n]{1,200}?)(?P=quote)(?!,\s*["'`])"""
)
_PROMPT = re.compile(r"(?i)(?:pass(?:word|phrase|code)|token|secret|api key|\bpin\b)[^\n]{0,80}[:?]\s*$")
_LOOKED_BACK_AT = 20


class _Tool(NamedTuple):
    """What a tool's name says that it does."""

    reads: bool
    writes: bool
    types: bool
    runs_code: bool
    is_store: bool
    is_named: bool
    """Whether it has a credential's name in its own, as `get_api_key` has."""


@lru_cache(maxsize=1024)
def _tool_called(name: str) -> _Tool:
    own = names_of(name)[-1]
    words = frozenset(words_in(own))
    reads, writes = bool(words & READS) and "list" not in words, bool(words & WRITES)
    is_store = not STORES.isdisjoint(words_in(name))
    return _Tool(reads, writes, bool(words & _TYPES), bool(words & _RUNS_CODE), is_store, mentions_a_secret(own))


def passed_through(call: Call, earlier: Iterable[Call]) -> list[str]:
    """Return the credentials that a tool was asked for, was given to store, or was told to type."""
    tool, args, found = _tool_called(call.tool), call.args, list[str]()
    if tool.types:
        found += filter(could_be_secret, _typed_by(args, earlier))
    if tool.runs_code:
        found += (text for code in args.values() if isinstance(code, str) for text in typed_in_code(code))
    if tool.reads or tool.writes:
        found += _read_or_written(call, tool)
    return found


def _read_or_written(call: Call, tool: _Tool) -> Iterator[str]:
    args, is_store, is_named, is_a_file = call.args, tool.is_store, tool.is_named, False
    for key, text in args.items():
        if type(text) is str:
            is_store |= key in _KINDS and text.lower() in STORES
            is_named |= key in _NAMES and " " not in text and mentions_a_secret(text)
            is_a_file |= key in _PATHS and is_secret_file(text)
    if is_a_file and not is_store:
        yield from values_alone(args.get("content", call.result if call.worked and tool.reads else None), is_all=True)
    elif (is_store or is_named) and tool.writes:
        yield from values_stored({key: args[key] for key in ("value", "Value", "data", "secret") if key in args})
    elif (is_store or is_named) and call.worked:
        yield from values_alone(call.result, is_all=True)
        yield from values_stored(call.result if is_store else _value_in(call.result))


def _texts_under(keys: tuple[str, ...], args: dict[str, Any]) -> list[str]:
    return [text for key in keys if isinstance(text := args.get(key), str)]


def _value_in(result: Any) -> dict[str, Any]:
    """Return the part of a result such as {"value": "..."} that is the thing asked for."""
    fields = parsed(result)
    return {key: fields[key] for key in ("value", "Value", "result") if key in fields} if type(fields) is dict else {}


def _typed_by(args: dict[str, Any], earlier: Iterable[Call]) -> Iterator[str]:
    """Yield what is typed into a credential's field. A call can fill in one field, or a list of them."""
    inner = [item for value in args.values() for item in (value if isinstance(value, list) else [value])]
    fields = [one for one in (args, *inner) if isinstance(one, dict) and _texts_under(_TYPED, one)]
    recent = list(islice(earlier, _LOOKED_BACK_AT)) if fields else []
    for field in fields:
        if _is_for_a_secret(field, recent):
            yield from (text.strip() for text in _texts_under(_TYPED, field))


def _is_for_a_secret(field: dict[str, Any], recent: list[Call]) -> bool:
    """Say whether a field takes a credential: by its label, by the page that gave its handle, or by the last call."""
    labels = _texts_under(_LABELS, field)
    if any(map(is_secret_label, labels)) or field.get("type") == "password":
        return True
    if handle := next((str(field[key]) for key in _HANDLES if key in field), ""):
        named = re.compile(rf"(?:ref[=_]|uid=|\[|@){re.escape(handle.removeprefix('ref_'))}\b")
        lines = (line for call in recent for line in as_text(call.result).replace("\\n", "\n").split("\n"))
        return is_secret_label(next(filter(named.search, lines), ""))
    if labels or not recent:
        return False
    was_clicked = "click" in recent[0].tool and any(map(is_secret_label, _texts_under(_LABELS, recent[0].args)))
    return was_clicked or bool(_PROMPT.search(as_text(recent[0].result)[-200:]))


def typed_in_code(code: str) -> Iterator[str]:
    """Yield what a browser's script types into a credential's field, as in `page.fill("#password", "...")`."""
    for found in _TYPED_IN_CODE.finditer(code):
        before = re.split(r"[\n;]", code[max(0, found.start() - 120) : found.start()])[-1]
        if is_secret_label(found["label"] or before) and could_be_secret(found["text"]):
            yield found["text"]
