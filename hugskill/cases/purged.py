"""What a hub remembers of the Cases and Notes that were purged or have expired, so that they do not come back.

Each has a *marker*: a file in the inbox that holds only hashes. So it moves with the inbox, and has none of the text.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from hugskill.cases import identity
from hugskill.cases.case import Case
from hugskill.cases.intake import Arrival, Intake
from hugskill.cases.preparing import Prepared
from hugskill.cases.readings import hides_something
from hugskill.git.memo import unpacked
from hugskill.git.repository import File
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.library.config import read_config
from hugskill.library.yamlfile import BrokenFile
from hugskill.runs import Run
from hugskill.text import as_text, digest
from hugskill.transcripts.cuts import is_clipped
from hugskill.transcripts.tool_results import is_still_running

PURGED = "purged/"
_SHORT = 4
"""The length of the hash of a call. It is enough to tell apart two Runs that open alike."""


def marker_file(name: str, run: Run | None = None) -> tuple[str, File]:
    """Return the path and contents of a marker. That of a Case describes its Run."""
    return f"{PURGED}{name[-2:]}/{name}", File(json.dumps(_outline(run)).encode() if run else b"")


def prompt_name(text: str) -> str:
    """Return the name that a system prompt has among the markers."""
    return f"prompt-{digest(text.encode(errors='replace').decode())}"


def _outline(run: Run) -> dict[str, Any]:
    return {
        "start": digest(run.task, run.time, length=8),
        "id": run.id and digest(run.id),
        "birth": _birth(run),
        "outcome": run.outcome,
        "content": digest(run.calls, run.user_messages, run.output, length=8),
        "calls": [_hash_of(call[:2]) for call in run.calls],
        "results": [
            "" if call.result is None or is_still_running(call) else _hash_of(call.result) for call in run.calls
        ],
    }


def _birth(run: Run) -> str | None:
    """Return a hash of a Run's id and start time, which no redaction and no growth changes."""
    return digest(run.id, run.time) if run.id and run.time else None


def _hash_of(value: Any) -> str:
    """Return a hash, or "" if the value has a part hidden that another reading of the transcript may show."""
    text = as_text(value)
    return "" if hides_something(text) or is_clipped(text) else digest(value, length=_SHORT)


def _agree(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Say whether one list of hashes is the start of the other. An empty hash stands for any."""
    return all(one == other or not (one and other) for one, other in zip(ours, theirs, strict=False))


def _is_same(purged: dict[str, Any], run: dict[str, Any], has_time: bool) -> bool:
    """Say whether two outlines are of one Run, which may have grown or been copied. `identity.py` decides alike."""
    if purged["start"] != run["start"] or not _agree(purged["calls"], run["calls"]):
        return False
    if purged["id"] == run["id"]:
        return _agree(purged["results"], run["results"])
    if len({purged["outcome"], run["outcome"]} - {"unknown"}) > 1:
        return False
    return _agree(purged["results"], run["results"]) if has_time else purged["content"] == run["content"]


def first_day_kept(base: Tree) -> str:
    """Return the date before which private Cases have expired, or "" if the hub keeps them for good."""
    with suppress(BrokenFile):
        if days := read_config(base).keep_cases_days:
            return day_before(days)
    return ""


def day_before(days: int) -> str:
    """Return the date of so many days ago."""
    return (datetime.now(UTC) - timedelta(days=days)).date().isoformat()


class Markers:
    """The markers in an inbox."""

    def __init__(self, inbox: Tree) -> None:
        self._inbox = inbox
        self.names = dict.fromkeys(path.rpartition("/")[2] for path in inbox.paths(PURGED)).keys()
        self._families = grouped((name for name in self.names if name.startswith("case-")), identity.opening_in)
        self._outlines: dict[str, dict[str, Any]] = {}

    def _outline_of(self, name: str) -> dict[str, Any]:
        if not self._outlines:
            files = self._inbox.files(PURGED)
            self._outlines = {path.rpartition("/")[2]: json.loads(file.data or b"{}") for path, file in files}
        return self._outlines[name]

    def has_family(self, opening: str) -> bool:
        """Say whether the id of any purged Case starts like this."""
        return opening in self._families

    def of_run(self, opening: str, run: Run) -> list[str]:
        """Return the ids of the purged Cases that this Run is. `opening` is the first part of its Case's id."""
        outline, names = _outline(run), self._families.get(opening, ())
        return [name for name in names if (old := self._outline_of(name)) and _is_same(old, outline, bool(run.time))]

    @cached_property
    def _births(self) -> set[str]:
        return {birth for name in self.names if (birth := self._outline_of(name).get("birth"))}

    def has_id_and_start(self, run: Run) -> bool:
        """Say whether a purged Run had this one's id and start time. It is then the same, however it was read."""
        return _birth(run) in self._births

    def covers(self, case: Case) -> bool:
        """Say whether a stored Case was purged, also under another id. A copy that was kept apart was not."""
        opening, own = identity.opening_in(case.id), case.run.id and digest(case.run.id)
        names = self.of_run(opening, case.run) if self.has_family(opening) else []
        is_named = any(name == case.id or (own and self._outline_of(name)["id"] == own) for name in names)
        return is_named or self.has_id_and_start(case.run)

    def with_run_id(self, run_id: str) -> list[str]:
        """Return the ids of the purged Cases whose Run had this id."""
        wanted = digest(run_id)
        return [name for name in self.names if self._outline_of(name).get("id") == wanted]

    def stand_ins(self, arrivals: list[Arrival]) -> list[Case]:
        """Return an empty Case for each purged one that opened as these Runs do, so that none is given its id."""
        openings = dict.fromkeys(map(identity.opening_of, arrivals))
        return [Case(name, Run(name, ())) for opening in openings for name in self._families.get(opening, ())]


class Bar:
    """Keeps out of a hub the Runs that were purged, and those that are older than it keeps Cases."""

    def __init__(self, base: Tree, inbox: Tree) -> None:
        self.markers, self._first_day = Markers(inbox), first_day_kept(base)
        self.is_set = bool(self.markers.names or self._first_day)
        """Whether it could stop anything."""

    def stops(self, arrival: Arrival) -> bool:
        """Say whether a Run may not be kept."""
        if (last := arrival.head.ended or arrival.head.time) and last < self._first_day:
            return True
        if self.markers.has_id_and_start(arrival.head):
            return True
        opening = identity.opening_of(arrival)
        return self.markers.has_family(opening) and bool(self.markers.of_run(opening, arrival.run))

    def leave_out(self, intake: Intake) -> int:
        """Take out of an intake the Runs that may not be kept, with their system prompts. Return how many Runs."""
        judged = [(arrival, self.stops(arrival)) for arrival in intake.arrivals]
        is_last_stopped = {arrival.head.project or "": is_stopped for arrival, is_stopped in judged}
        intake.arrivals = [arrival for arrival, is_stopped in judged if not is_stopped]
        intake.system_prompts = {
            project: text
            for project, text in intake.system_prompts.items()
            if not is_last_stopped.get(project) and prompt_name(text) not in self.markers.names
        }
        return len(judged) - len(intake.arrivals)

    def admits_copy(self, kept: Any) -> bool:
        """Say whether the memo may keep what `Preparer` made of a transcript: only if all of it may be kept."""
        return not self.is_set or all(map(self._admits, kept[-1].runs))

    def _admits(self, run: Prepared) -> bool:
        if run.system_prompt and prompt_name(run.system_prompt) in self.markers.names:
            return False
        return not self.stops(Arrival(run.head, lambda: unpacked(run.calls or b""), run.own_project, False))
