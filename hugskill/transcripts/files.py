"""Find transcript files and read them. Whatever cannot be read is named, and costs only itself."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hugskill.errors import BadInput
from hugskill.runs import Run
from hugskill.transcripts import formats
from hugskill.transcripts.fields import name_of
from hugskill.transcripts.readers import atif, atif_links, stores
from hugskill.transcripts.records import BadDocument, Record, records_in
from hugskill.transcripts.sources import STDIN, blocks_of

_NO_TASK = "holds no task that an agent worked on"
_PASSED_OVER = frozenset({".git", "node_modules", "__pycache__", ".DS_Store"})
_NAMED_LINES = 10


class Skipped(NamedTuple):
    """A file, or a part of one, that was not read, and the reason."""

    path: str
    reason: str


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
    batch = _Batch(unknown)
    for path in paths:
        reasons = _Reasons()
        try:
            yield from ((run, path) for run in batch.read(path, reasons))
        except OSError as error:
            reasons = _Reasons(_unreadable(error))
        except BadInput as error:
            reasons = _Reasons(error.message)
        except RecursionError:
            reasons = _Reasons("nested too deeply")
        except MemoryError:
            reasons = _Reasons("it does not fit in memory; split it into smaller files")
        more = [f"and {reasons.unnamed} more lines"] if reasons.unnamed else []
        skipped.extend(Skipped(str(path), reason) for reason in (*reasons.named, *more))
    yield from atif_links.join(batch.trajectories)
    for path, session in batch.idle:
        if session not in batch.sessions:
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


class _Batch:
    """Files that are read together, since one can continue another or belong to it."""

    def __init__(self, unknown: Counter[str]) -> None:
        self.unknown = unknown
        self.trajectories: list[atif_links.Trajectory] = []
        self.sessions: set[str] = set()
        self.idle: list[tuple[Path, str | None]] = []
        """Files with no Run, each with the session that it is a sub-agent of."""

    def read(self, path: Path, reasons: _Reasons) -> list[Run]:
        """Return the Runs of one file. ATIF trajectories are held back until all files are read."""
        owner, held = None, len(self.trajectories)
        if path != STDIN and (stores.is_store(path) or stores.is_store(path.parent)):
            runs = stores.read(path, reasons.append, self.unknown)
        elif records := _records(path, reasons.append):
            values = formats.objects_in(records)
            if any(map(atif.recognises, values)):
                self.trajectories += [part for value in values for part in atif.read(value, path, self.unknown)]
                runs = []
            else:
                runs = formats.runs_in(records, reasons.append, self.unknown)
            owner = next((name_of(value.get("sessionId")) for value in values if value.get("isSidechain")), None)
        else:
            runs = []
        self.sessions.update(run.session for run in runs if run.session)
        if not runs and not reasons.named and held == len(self.trajectories):
            self.idle.append((path, owner))
        return runs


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
