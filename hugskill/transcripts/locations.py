"""Where each host keeps its transcripts, and which of them are a project's."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hugskill.errors import BadInput
from hugskill.transcripts import stores
from hugskill.transcripts.fields import dig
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


def transcripts_of(roots: list[Path]) -> list[Path]:
    """Those of the sessions that began in one of these folders, or below it."""
    hosts = host_folders()
    logs = [*hosts.codex.rglob("rollout-*.jsonl*"), *hosts.openclaw.glob("*/sessions/*.jsonl*")]
    folders = {log: _cwd_in(log, 1) for log in sorted(logs)}
    for store in (hosts.hermes / "state.db", *sorted(hosts.openclaw.glob("*/agent/openclaw-agent.sqlite"))):
        try:
            folders |= stores.folders_of_sessions(store) if store.is_file() else {}
        except (BadInput, OSError):
            # Reading a session of it gives the user the reason, and can bring in no other project's Runs.
            folders[store / "sessions"] = str(roots[0])
    return [*_claude_code(hosts.claude_code, roots), *(path for path, cwd in folders.items() if _is_below(cwd, roots))]


def _claude_code(home: Path, roots: list[Path]) -> Iterator[Path]:
    names = [re.sub("[^A-Za-z0-9]", "-", str(root)) for root in roots]
    for folder in sorted(home.glob("*")):
        # The folder of `shop/api` has the same name as that of `shop-api`. Only its records tell them apart.
        cwds = filter(None, (_cwd_in(transcript, _LINES_WITH_CWD) for transcript in folder.glob("*.jsonl")))
        is_near = folder.name.startswith(tuple(name[:200] for name in names))
        if folder.name in names or (is_near and _is_below(next(cwds, None), roots)):
            yield from sorted(folder.rglob("*.jsonl"))


def _cwd_in(transcript: Path, lines: int) -> str | None:
    if not os.path.isfile(transcript):
        return None
    try:
        with (gzip.open if transcript.suffix == ".gz" else open)(transcript, "rb") as file:
            head = [line.decode(errors="replace") for line in islice(iter(lambda: file.readline(1 << 22), b""), lines)]
        records = [record.value for line in head if '"cwd"' in line for record in read_records(line, lambda _: None)]
    except (OSError, EOFError, zlib.error, BadInput):
        return None
    cwds = (dig(record, "cwd") or dig(record, "payload", "cwd") for record in records)
    return next((cwd for cwd in cwds if isinstance(cwd, str)), None)


def _is_below(cwd: str | None, roots: list[Path]) -> bool:
    if not cwd or "\0" in cwd or not os.path.isabs(cwd):
        return False
    return any(Path(path).is_relative_to(root) for path in (cwd, os.path.realpath(cwd)) for root in roots)
