"""Gather what `learn` reads: transcripts, the hooks' queue, and the projects' own instructions."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from hugskill.cases import projects
from hugskill.cases.intake import Intake, TranscriptSource, take_in
from hugskill.connections import connection_around, git_dir_of, upwards
from hugskill.export import connected_projects
from hugskill.git.store import Store
from hugskill.grouping import grouped
from hugskill.hook.queueing import QUEUE
from hugskill.hosts.registry import all_hosts, host_named
from hugskill.learning.offers import with_offers
from hugskill.lessons.project import InstructionsFile
from hugskill.progress import Progress

_PATIENCE_SECONDS = 7 * 86400
"""How long a transcript that is missing stays queued. It may be on a disk that is not mounted, or not written yet."""


class Queue:
    """The transcripts that hooks have queued for `learn`, as they stood when this object was made."""

    def __init__(self, store: Store) -> None:
        self._entries: dict[Path, tuple[int, dict[str, str]]] = {}
        self._missing: set[Path] = set()
        for path in sorted((store.repo.own_dir / QUEUE).glob("*.json")):
            with suppress(OSError, ValueError):
                self._entries[path] = path.stat().st_mtime_ns, json.loads(path.read_bytes())

    def add_to(self, intake: Intake, source: TranscriptSource, progress: Progress) -> Intake:
        """Add the queued sessions to an intake.

        A queued session knows its project, so it replaces the same one where that was also found on disk.
        """
        entries = [entry for _, entry in self._entries.values()]
        self._missing = {path for path, (_, one) in self._entries.items() if not os.access(one["transcript"], os.R_OK)}
        sharing = {host.name for host in all_hosts() if host.shares_one_transcript}
        for project, group in grouped(entries, lambda entry: entry["project"]).items():
            files = [file for entry in group for file in host_named(entry["host"]).files_of(Path(entry["transcript"]))]
            more = take_in(source._replace(paths=files, project=source.project or project), progress)
            own = {entry["session"] for entry in group}
            runs = [
                arrival
                for arrival in more.arrivals
                if arrival.head.host not in sharing or own & {arrival.head.session, arrival.head.parent}
            ]
            known = {(arrival.head.id, arrival.head.time) for arrival in runs}
            intake.arrivals = [*(old for old in intake.arrivals if (old.head.id, old.head.time) not in known), *runs]
            intake.skipped += [item for item in more.skipped if item not in intake.skipped]
            intake.redactions += more.redactions
            intake.add_usage(more.usage)
        return intake

    def clear(self) -> None:
        """Remove the entries that were read.

        A session that was queued again meanwhile stays, and so for a week does one whose transcript was missing.
        """
        for path, (changed, _) in self._entries.items():
            is_awaited = path in self._missing and time.time() - changed / 1e9 < _PATIENCE_SECONDS
            with suppress(OSError):
                if not is_awaited and path.stat().st_mtime_ns == changed:
                    path.unlink()


def read_runs(
    store: Store | None, source: TranscriptSource, queue: Queue | None, progress: Progress, only_queued: bool = False
) -> Intake:
    """Read the transcripts that were named, or else the current project's and those that the hooks have queued."""
    if source.paths:
        intake = take_in(source, progress).require_runs()
    elif queue and only_queued:
        intake = queue.add_to(Intake(), source, progress)
    else:
        found = projects.find_transcripts(Path.cwd(), required=store is None)
        intake = take_in(source._replace(paths=found, project=source.project or _current_project()[1]), progress)
        intake = queue.add_to(intake, source, progress) if queue else intake
    return with_offers(store, intake) if store else intake


def read_instructions(store: Store | None) -> list[InstructionsFile]:
    """Read the CLAUDE.md and AGENTS.md of the current project, and of each that is connected to the hub."""
    roots = {other["root"]: other["project"] for other in connected_projects.connections(store)} if store else {}
    root, project = _current_project()
    return list(connected_projects.instructions({**roots, root: project}))


def _current_project() -> tuple[str, str]:
    """Return the top folder and the name of the project that the current folder is in."""
    if here := connection_around("."):
        return here["root"], here["project"]
    return next(filter(git_dir_of, upwards(".")), os.getcwd()), projects.project_of(os.getcwd())
