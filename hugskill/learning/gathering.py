"""Take in what connected agents have done: the transcripts that hooks queued, and Runs sent over MCP."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hugskill.cases import casebook, identity, projects
from hugskill.cases.cards import Card
from hugskill.cases.intake import Arrival, Intake, TranscriptSource, take_in
from hugskill.connections import connection_around, git_dir_of, upwards
from hugskill.errors import BadInput
from hugskill.export import connected_projects
from hugskill.git.store import Store
from hugskill.grouping import grouped
from hugskill.hook.queueing import QUEUE
from hugskill.hosts.registry import all_hosts, host_named
from hugskill.learning import learn
from hugskill.learning.offers import with_offers
from hugskill.progress import Progress
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.readers.native import run_from_json
from hugskill.transcripts.redaction import Redactor


class Queue:
    """As it stood when this was made."""

    def __init__(self, store: Store) -> None:
        self._entries: dict[Path, tuple[int, dict[str, str]]] = {}
        for path in sorted((store.repo.own_dir / QUEUE).glob("*.json")):
            with suppress(OSError, ValueError):
                self._entries[path] = path.stat().st_mtime_ns, json.loads(path.read_bytes())

    def add_to(self, intake: Intake, source: TranscriptSource, progress: Progress) -> Intake:
        """A queued session knows its project, so it replaces the same one where that was also found on disk."""
        entries = [entry for _, entry in self._entries.values()]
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
        return intake

    def clear(self) -> None:
        """A session that was queued again meanwhile stays."""
        for path, (changed, _) in self._entries.items():
            with suppress(OSError):
                if path.stat().st_mtime_ns == changed:
                    path.unlink()


def learn_from(
    store: Store | None, source: TranscriptSource, dry_run: bool, again: bool, progress: Progress
) -> learn.Learned:
    here = connection_around(".")
    project = here["project"] if here else projects.project_of(os.getcwd())
    queue = Queue(store) if store and not source.paths else None
    if source.paths:
        intake = take_in(source, progress).require_runs()
    else:
        found = projects.find_transcripts(Path.cwd(), required=store is None)
        intake = take_in(source._replace(paths=found, project=source.project or project), progress)
        intake = queue.add_to(intake, source, progress) if queue else intake
    roots = {other["root"]: other["project"] for other in connected_projects.connections(store)} if store else {}
    top = here["root"] if here else next(filter(git_dir_of, upwards(".")), os.getcwd())
    stated = list(connected_projects.instructions({**roots, top: project}))
    intake = with_offers(store, intake) if store else intake
    if not store or dry_run:
        return learn.preview(store, intake, again, progress, stated)
    learned = learn.learn(store, intake, again, progress, stated)
    if queue:
        queue.clear()
    return learned


def record(store: Store, fields: Mapping[str, Any]) -> Card:
    """One Run in hugskill's own format."""
    redactor = Redactor()
    try:
        run = run_from_json(dict(fields))
    except BadInput as error:
        raise BadInput(f"This is not a Run: {error.message}.", error.hint) from None
    safe = clip_run(redactor.run(projects.placed(run)._replace(project=run.project or "unknown")))
    arrivals = [Arrival(safe._replace(calls=()), lambda: safe.calls, run.project, False)]
    casebook.ingest(store, Intake(arrivals))
    archive = casebook.archive_of(store)
    return archive.cards[identity.cases_of(arrivals, archive)[0]]
