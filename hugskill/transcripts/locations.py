"""Find a project's transcripts among those that the hosts keep on this machine."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from hugskill.errors import BadInput
from hugskill.hosts.host import Host, SessionStart
from hugskill.hosts.registry import all_hosts
from hugskill.transcripts.packing import DAMAGE, packing_of, unpacking
from hugskill.transcripts.readers import stores
from hugskill.transcripts.records import read_records


def transcripts_of(
    roots: list[Path], was_ours: Callable[[str, str | None], bool] = lambda cwd, branch: False
) -> list[Path]:
    """Return the transcripts of the sessions that began in one of these folders, or below it.

    `was_ours` is asked about each session whose folder is gone, with that folder and its git branch.
    """
    starts: dict[Path, SessionStart] = {}
    for host in all_hosts():
        starts.update(host.logs(roots, partial(_start_of, host)))
        for store in sorted(host.transcripts_folder().glob(host.store_pattern)) if host.store_pattern else ():
            starts.update(_sessions_in(store, roots[0]))
    return [
        path
        for path, (cwd, branch) in starts.items()
        if _is_below(cwd, roots) or (cwd and not os.path.isdir(cwd) and was_ours(cwd, branch))
    ]


def _sessions_in(store: Path, root: Path) -> dict[Path, SessionStart]:
    try:
        folders = stores.folders_of_sessions(store) if store.is_file() else {}
    except (BadInput, OSError):
        # Reading a session of it gives the user the reason, and can bring in no other project's Runs.
        return {store / "sessions": SessionStart(str(root))}
    return {path: SessionStart(cwd) for path, cwd in folders.items()}


def _start_of(host: Host, log: Path) -> SessionStart:
    """Read from the first lines of a log where its session began."""
    if not os.path.isfile(log):
        return SessionStart()
    with suppress(*DAMAGE, EOFError, BadInput), log.open("rb") as raw:
        file = unpacking(raw, packing) if (packing := packing_of(raw.peek())) else raw
        lines = islice(iter(lambda: file.readline(1 << 22), b""), host.lines_to_start)
        for line in (line.decode(errors="replace") for line in lines):
            for record in read_records(line, lambda _: None):
                if (start := host.start_in(record.value)).cwd is not None:
                    return start
    return SessionStart()


def _is_below(cwd: str | None, roots: list[Path]) -> bool:
    if not cwd or "\0" in cwd or not os.path.isabs(cwd):
        return False
    return any(Path(path).is_relative_to(root) for path in (cwd, os.path.realpath(cwd)) for root in roots)
