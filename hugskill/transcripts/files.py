"""Find transcript files and read them. Whatever cannot be read is named, and costs only itself."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from hugskill.errors import BadInput
from hugskill.runs import Run
from hugskill.transcripts import formats
from hugskill.transcripts.fields import name_of
from hugskill.transcripts.plain_lines import plain_records
from hugskill.transcripts.readers import atif, atif_links, gemini, stores
from hugskill.transcripts.records import BadDocument, Record, records_in
from hugskill.transcripts.sources import STDIN, blocks_of

T = TypeVar("T")
_NO_TASK = "holds no task that an agent worked on"
_PASSED_OVER = frozenset({".git", "node_modules", "__pycache__", ".DS_Store"})
_NAMED_LINES = 10


class Skipped(NamedTuple):
    """A file, or a part of one, that was not read, and the reason."""

    path: str
    reason: str


class Contents(NamedTuple, Generic[T]):
    """What one file holds."""

    runs: Sequence[T]
    """Its Runs, or what has been made of each."""
    reasons: Sequence[str]
    """Why it, or parts of it, were skipped."""
    unknown: Counter[str]
    trajectories: Sequence[atif_links.Trajectory] = ()
    """Parts of ATIF Runs, which are held back until all files are read."""
    sessions: frozenset[str] = frozenset()
    owner: str | None = None
    """The session that it is a sub-agent of."""


def find_files(paths: Iterable[Path], skipped: list[Skipped]) -> list[Path]:
    """Return the given files, and those below the given folders, each once and in a stable order."""

    def note(error: OSError) -> None:
        skipped.append(Skipped(str(error.filename), _unreadable(error)))

    found: dict[str, Path] = {}
    for path in paths:
        below = [] if path != STDIN and os.path.isdir(path) else [path]
        for folder, folders, names in os.walk(path, onerror=note) if not below else ():
            folders[:] = sorted(set(folders) - _PASSED_OVER)
            below += [Path(folder, name) for name in sorted(set(names) - _PASSED_OVER)]
        if not below:
            skipped.append(Skipped(str(path), "the folder has no files"))
        for file in below:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def read_file(path: Path, skipped: list[Skipped]) -> list[Run]:
    """Return the Runs of one file, and add to `skipped` what could not be read."""
    return [run for run, _ in read_files([path], skipped, Counter())]


def read_files(paths: Iterable[Path], skipped: list[Skipped], unknown: Counter[str]) -> Iterator[tuple[Run, Path]]:
    """Yield each Run with its file. `unknown` counts the records that were passed over, by their type."""
    return joined(((path, contents_of(path)) for path in paths), skipped, unknown)


def contents_of(path: Path) -> Contents[Run]:
    """Read one file, apart from any other."""
    reasons, unknown = _Reasons(), Counter[str]()
    try:
        return _contents(path, reasons, unknown)
    except OSError as error:
        reason = _unreadable(error)
    except BadInput as error:
        reason = error.message
    except RecursionError:
        reason = "nested too deeply"
    except MemoryError:
        reason = "it does not fit in memory; split it into smaller files"
    return Contents([], [reason], unknown)


def joined(
    files: Iterable[tuple[Path, Contents[T]]], skipped: list[Skipped], unknown: Counter[str]
) -> Iterator[tuple[T | Run, Path]]:
    """Yield the Runs of files that are read together, since one can continue another or belong to it."""
    trajectories: list[atif_links.Trajectory] = []
    sessions: set[str] = set()
    idle: list[tuple[Path, str | None]] = []
    for path, contents in files:
        yield from ((run, path) for run in contents.runs)
        skipped.extend(Skipped(str(path), reason) for reason in contents.reasons)
        unknown.update(contents.unknown)
        trajectories += contents.trajectories
        sessions |= contents.sessions
        if not contents.runs and not contents.reasons and not contents.trajectories:
            idle.append((path, contents.owner))
    yield from atif_links.join(trajectories)
    for path, session in idle:
        if session not in sessions:
            skipped.append(
                Skipped(str(path), _NO_TASK + (": it is a sub-agent that never began one" if session else ""))
            )


class _Reasons:
    """Why parts of one file were skipped: the first few, and the number of the others."""

    def __init__(self, *named: str) -> None:
        self.named, self.unnamed = list(named), 0

    def append(self, reason: str) -> None:
        if len(self.named) < _NAMED_LINES:
            self.named.append(reason)
        else:
            self.unnamed += 1


def _contents(path: Path, reasons: _Reasons, unknown: Counter[str]) -> Contents[Run]:
    runs: list[Run] = []
    trajectories: list[atif_links.Trajectory] = []
    owner = None
    if path != STDIN and (stores.is_store(path) or stores.is_store(path.parent)):
        runs = stores.read(path, reasons.append, unknown)
    elif records := plain_records(path) or _records(path, reasons.append):
        values = formats.objects_in(records)
        if any(map(atif.recognises, values)):
            trajectories = [part for value in values for part in atif.read(value, path, unknown)]
        else:
            runs = formats.runs_in(records, reasons.append, unknown)
            runs = [gemini.with_surroundings(run, path) if run.host == "gemini" else run for run in runs]
        owner = next((name_of(value.get("sessionId")) for value in values if value.get("isSidechain")), None)
    more = [f"and {reasons.unnamed} more lines"] if reasons.unnamed else []
    sessions = frozenset(run.session for run in runs if run.session)
    return Contents(runs, [*reasons.named, *more], unknown, trajectories, sessions, owner)


def _unreadable(error: OSError) -> str:
    return f"cannot be read: {error.strerror or error}"


def _records(path: Path, skip: Callable[[str], None]) -> list[Record]:
    opening = ""

    def blocks() -> Iterator[str | None]:
        nonlocal opening
        for block in blocks_of(path, skip):
            opening = opening or ("{" if block is None else block.lstrip()[:1])
            yield block

    records: list[Record] = []
    try:
        records.extend(map(formats.lean, records_in(blocks(), skip)))
    except BadDocument as error:
        skip(error.message)
    if not opening:
        raise BadInput("standard input is empty" if path == STDIN else "the file is empty")
    if not records and opening not in ("{", "["):
        raise BadInput(formats.UNKNOWN)
    return records
