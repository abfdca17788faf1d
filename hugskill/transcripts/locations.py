"""Where each host keeps its transcripts, and which of them are a project's."""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hugskill.errors import BadInput
from hugskill.transcripts.fields import dig, name_of
from hugskill.transcripts.readers import stores
from hugskill.transcripts.records import read_records

_LINES_WITH_CWD = 50


class HostFolders(NamedTuple):
    claude_code: Path
    codex: Path
    hermes: Path
    openclaw: Path


def host_folders() -> HostFolders:
    return HostFolders(
        _folder("CLAUDE_CONFIG_DIR", ".claude") / "projects",
        _folder("CODEX_HOME", ".codex") / "sessions",
        _folder("HERMES_HOME", ".hermes"),
        _folder("OPENCLAW_STATE_DIR", ".openclaw") / "agents",
    )


def _folder(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or Path.home() / default))


class _Start(NamedTuple):
    """Where a session began."""

    cwd: str | None = None
    branch: str | None = None


def transcripts_of(
    roots: list[Path], was_ours: Callable[[str, str | None], bool] = lambda cwd, branch: False
) -> list[Path]:
    """Those of the sessions that began in one of these folders, or below it.

    `was_ours` is asked about each session whose folder is gone, with that folder and its git branch.
    """
    hosts = host_folders()
    logs = [*hosts.codex.rglob("rollout-*.jsonl*"), *hosts.openclaw.glob("*/sessions/*.jsonl*")]
    starts = dict(_claude_code(hosts.claude_code, roots)) | {log: _start_of(log, 1) for log in sorted(logs)}
    for store in (hosts.hermes / "state.db", *sorted(hosts.openclaw.glob("*/agent/openclaw-agent.sqlite"))):
        try:
            folders = stores.folders_of_sessions(store) if store.is_file() else {}
            starts |= {path: _Start(cwd) for path, cwd in folders.items()}
        except (BadInput, OSError):
            # Reading a session of it gives the user the reason, and can bring in no other project's Runs.
            starts[store / "sessions"] = _Start(str(roots[0]))
    return [
        path
        for path, (cwd, branch) in starts.items()
        if _is_below(cwd, roots) or (cwd and not os.path.isdir(cwd) and was_ours(cwd, branch))
    ]


def _claude_code(home: Path, roots: list[Path]) -> Iterator[tuple[Path, _Start]]:
    """The sessions that could be this project's. Several paths give one folder's name, so the records decide."""
    names = {re.sub("[^A-Za-z0-9]", "-", str(root)): str(root) for root in roots}
    for folder in sorted(home.glob("*")):
        cwds = (_start_of(transcript, _LINES_WITH_CWD).cwd for transcript in folder.glob("*.jsonl"))
        is_near = folder.name.startswith(tuple(name[:200] for name in names))
        if is_near or not os.path.isdir(next(filter(None, cwds), home)):
            for transcript in sorted(folder.rglob("*.jsonl")):
                # A sub-agent's file lies in a folder that is named after its session, and goes with that.
                session = folder / f"{transcript.relative_to(folder).parts[0].removesuffix('.jsonl')}.jsonl"
                start = _start_of(session if session.exists() else transcript, _LINES_WITH_CWD)
                yield transcript, start if start.cwd else _Start(names.get(folder.name))


def _start_of(transcript: Path, lines: int) -> _Start:
    if not os.path.isfile(transcript):
        return _Start()
    with (
        suppress(OSError, EOFError, zlib.error, BadInput),
        (gzip.open if transcript.suffix == ".gz" else open)(transcript, "rb") as file,
    ):
        head = (line.decode(errors="replace") for line in islice(iter(lambda: file.readline(1 << 22), b""), lines))
        for record in (one.value for line in head if '"cwd"' in line for one in read_records(line, lambda _: None)):
            if isinstance(cwd := dig(record, "cwd") or dig(record, "payload", "cwd"), str):
                return _Start(cwd, name_of(dig(record, "gitBranch") or dig(record, "payload", "git", "branch")))
    return _Start()


def _is_below(cwd: str | None, roots: list[Path]) -> bool:
    if not cwd or "\0" in cwd or not os.path.isabs(cwd):
        return False
    return any(Path(path).is_relative_to(root) for path in (cwd, os.path.realpath(cwd)) for root in roots)
