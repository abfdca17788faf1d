"""Read transcripts into redacted Runs that know their project and outcome."""

import hashlib
import os
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hugskill.cases.preparing import Prepared, Preparer
from hugskill.cases.shared_secrets import Secrets, without_each_others
from hugskill.errors import BadInput
from hugskill.git.memo import Memo, packed, unpacked
from hugskill.progress import Progress, no_progress
from hugskill.runs import Call, Run, Usage
from hugskill.text import count, one_line
from hugskill.transcripts.fields import outcome_of
from hugskill.transcripts.files import Skipped, find_files, joined
from hugskill.transcripts.outcomes import read_outcomes
from hugskill.transcripts.redaction import Redactor

_IN_MEMORY = 32 << 20


class TranscriptSource(NamedTuple):
    """The transcripts to read, with the project and the outcomes that the user gives their Runs."""

    paths: Sequence[Path]
    project: str | None = None
    outcome: str | None = None
    """For each Run that the `outcomes` table does not name."""
    outcomes: Path | None = None
    memo: Memo | None = None
    """Where to keep what came of each file, so that one which has not changed is not read again."""


class Spool:
    """Holds the calls of Runs on disk once they are many. They have been redacted by then."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def keep(self, calls: bytes) -> Callable[[], tuple[Call, ...]]:
        """Store the calls of a prepared Run, and return a function that reads them back."""
        start = self._file.seek(0, os.SEEK_END)
        self._file.write(calls)
        return partial(self._read, start, len(calls))

    def _read(self, start: int, size: int) -> tuple[Call, ...]:
        self._file.seek(start)
        calls: tuple[Call, ...] = unpacked(self._file.read(size))
        return calls


class Arrival(NamedTuple):
    """A Run that was just read. Its calls are loaded when they are needed."""

    head: Run
    """The Run without its calls."""
    calls: Callable[[], tuple[Call, ...]]
    own_project: str | None
    """The project that the transcript itself names. Unlike the Run's, it is the same on every machine."""
    is_placed: bool
    """Whether the user named the project."""
    stamp: str = ""
    """A hash of its calls, if one is known. Equal calls need not have the same."""
    opening: str = ""
    """The first part of its Case's id, if that Case was stored with its task redacted differently."""

    @property
    def run(self) -> Run:
        """The whole Run."""
        return self.head._replace(calls=self.calls())


@dataclass
class Intake:
    """All that came of reading transcripts: the Runs, and what was skipped."""

    arrivals: list[Arrival] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    redactions: int = 0
    warnings: list[str] = field(default_factory=list)
    unknown_records: Counter[str] = field(default_factory=Counter)
    """How many records of each type that no reader knows were passed over."""
    system_prompts: dict[str, str] = field(default_factory=dict)
    """The last one that was read for each project."""
    usage: dict[str, Usage] = field(default_factory=dict)
    """What each model message cost, by its id. A message that several transcripts hold is here once."""

    def add_usage(self, more: Mapping[str, Usage]) -> None:
        """Add what these messages cost. Of two records of one message, the one that was written later is kept."""
        self.usage.update({name: max(usage, self.usage.get(name, usage)) for name, usage in more.items()})

    def require_runs(self) -> "Intake":
        """Return this intake, or raise BadInput if it has no Run."""
        if not self.arrivals:
            reasons = "".join(f"\n  {item.path}: {item.reason}" for item in self.skipped[:20])
            details = {
                "added": 0,
                "duplicates": 0,
                "redactions": 0,
                "skipped": [item._asdict() for item in self.skipped],
            }
            raise BadInput(
                f"No Run could be read.{reasons}",
                "Give a transcript, or a folder of them; docs/formats.md lists the formats.",
                details,
            )
        return self


def take_in(source: TranscriptSource, progress: Progress = no_progress, whole: bool = False) -> Intake:
    """Read transcripts into redacted Runs. With `whole`, long strings are not clipped."""
    try:
        outcome = outcome_of(source.outcome) if source.outcome else None
    except BadInput as error:
        raise BadInput(f"{error.message}.", error.hint) from None
    table = read_outcomes(source.outcomes) if source.outcomes else {}
    intake, redactor = Intake(), Redactor()
    files = [path for path in find_files(source.paths, intake.skipped) if not _is_same_file(path, source.outcomes)]
    preparer = Preparer(source.project, outcome, table, whole, source.memo or Memo())
    unlisted, unknown, spool = 0, Counter[str](), Spool()
    secrets: list[Secrets] = []
    contents = zip(progress(files, "Reading"), preparer.read(files), strict=True)
    for item, path in joined(contents, intake.skipped, unknown):
        ready = item if isinstance(item, Prepared) else preparer.prepare([item])[0]
        unlisted += not ready.is_listed
        intake.add_usage(ready.usage)
        intake.redactions += ready.redactions
        if ready.calls is None:
            intake.skipped.append(Skipped(str(path), f"the Run {ready.head.id or ''} is nested too deeply"))
            continue
        if ready.system_prompt:
            intake.system_prompts[ready.head.project or ""] = ready.system_prompt
        calls, stamp = spool.keep(ready.calls), hashlib.sha256(ready.calls).hexdigest()
        intake.arrivals.append(Arrival(ready.head, calls, ready.own_project, bool(source.project), stamp))
        secrets.append(Secrets(ready.head, str(path), calls, ready.fingerprints))
    for at, run in without_each_others(secrets, redactor):
        data = packed(run.calls)
        calls, stamp = spool.keep(data), hashlib.sha256(data).hexdigest()
        intake.arrivals[at] = intake.arrivals[at]._replace(head=run._replace(calls=()), calls=calls, stamp=stamp)
    if table and unlisted and not outcome:
        intake.warnings.append(
            f"{source.outcomes} has no row for {count(unlisted, 'Run')}. Its first column must hold each Run's own id,"
            " which `hugskill cases --json` gives as `run`."
        )
    for kind, number in unknown.items():
        intake.unknown_records[one_line(redactor.text(kind), 40)] += number
    intake.redactions += redactor.count
    intake.skipped = [Skipped(*map(redactor.message, item)) for item in intake.skipped]
    intake.warnings = list(map(redactor.message, intake.warnings))
    intake.arrivals = _with_parents_projects(intake.arrivals)
    return intake


def _with_parents_projects(arrivals: list[Arrival]) -> list[Arrival]:
    """Give each sub-agent its parent's project, in whatever folder it was started."""
    projects = {arrival.head.id: arrival.head.project for arrival in arrivals if arrival.head.id}
    return [
        arrival._replace(head=arrival.head._replace(project=projects[arrival.head.parent]))
        if arrival.head.parent and arrival.head.parent in projects and not arrival.own_project
        else arrival
        for arrival in arrivals
    ]


def _is_same_file(path: Path, other: Path | None) -> bool:
    return other is not None and path.name == other.name and path.resolve() == other.resolve()
