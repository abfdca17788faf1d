"""Find transcript files, and give each to the reader that recognises its content."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from hugskill.errors import BadInput
from hugskill.runs import Run
from hugskill.transcripts import claude_code, mini_swe, native, openai_chat, tau
from hugskill.transcripts.records import Record, decode, read_records

# Formats in which one JSON value holds whole Runs. The more particular ones come first.
_READERS = (native, tau, mini_swe, openai_chat)
_UNKNOWN = "not a known transcript format (hugskill's own, Claude Code, OpenAI chat, tau-bench, tau2, mini-swe-agent)"
_PASSED_OVER = frozenset({".git", "node_modules", "__pycache__", ".DS_Store"})
_NAMED_LINES = 10


class Skipped(NamedTuple):
    path: str
    reason: str


def find_files(paths: Iterable[Path], skipped: list[Skipped]) -> list[Path]:
    """The given files, and those below the given folders, each once and in a stable order."""

    def note(error: OSError) -> None:
        skipped.append(Skipped(str(error.filename), _unreadable(error)))

    found: dict[str, Path] = {}
    for path in paths:
        below = [] if path.is_dir() else [path]
        for folder, folders, names in os.walk(path, onerror=note) if not below else ():
            folders[:] = sorted(set(folders) - _PASSED_OVER)
            below += [Path(folder, name) for name in sorted(set(names) - _PASSED_OVER)]
        if not below:
            skipped.append(Skipped(str(path), "the folder has no files"))
        for file in below:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def read_file(path: Path, skipped: list[Skipped]) -> list[Run]:
    """The Runs in a file. Whatever cannot be read is added to `skipped`, and costs only itself."""
    reasons: list[str] = []
    runs: list[Run] = []
    try:
        runs = _read(path, reasons.append)
        if not runs and not reasons:
            reasons.append("holds no task that an agent worked on")
    except OSError as error:
        reasons = [_unreadable(error)]
    except BadInput as error:
        reasons = [error.message]
    if len(reasons) > _NAMED_LINES:
        reasons[_NAMED_LINES:] = [f"and {len(reasons) - _NAMED_LINES} more lines"]
    skipped.extend(Skipped(str(path), reason) for reason in reasons)
    return runs


def _unreadable(error: OSError) -> str:
    return f"cannot be read: {error.strerror or error}"


def _read(path: Path, skip: Callable[[str], None]) -> list[Run]:
    if path.exists() and not path.is_file():
        raise BadInput("not a regular file")
    text = decode(path.read_bytes())
    if not text or text.isspace():
        raise BadInput("the file is empty")
    faults: list[str] = []
    records: list[Record] = []
    try:
        records.extend(read_records(text, faults.append))
    except BadInput as error:
        faults.append(error.message)
    looks_like_json = text[:200].lstrip()[:1] in ("{", "[")
    del text
    runs = _read_records(records, faults.append)
    if runs is None and (records or not looks_like_json):
        raise BadInput(_UNKNOWN)
    for fault in faults:
        skip(fault)
    return runs or []


def _read_records(records: list[Record], skip: Callable[[str], None]) -> list[Run] | None:
    """None if no reader knows these records."""
    items = [(f"line {record.line}", record.value) for record in records]
    if len(items) == 1 and isinstance(whole := items[0][1], list) and not openai_chat.recognises(whole):
        items = [(f"item {number}", value) for number, value in enumerate(whole, 1)]
    values = [value for _, value in items if isinstance(value, dict)]
    if any(map(claude_code.recognises, values)):
        return claude_code.read(values)
    if values and all("role" in value for value in values):
        items = [("line 1", values)]
    readers = [next((reader for reader in _READERS if reader.recognises(value)), None) for _, value in items]
    if not any(readers):
        return None
    runs: list[Run] = []
    for (where, value), reader in zip(items, readers, strict=True):
        try:
            runs += _read_value(reader, value)
        except BadInput as error:
            skip(f"{where}: {error.message}. {error.hint}".rstrip(". "))
    return runs


def _read_value(reader: Any, value: Any) -> list[Run]:
    if reader is None:
        raise BadInput("not a Run: it needs `task` and `calls`")
    return list(reader.read(value))
