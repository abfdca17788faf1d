"""The Cases of a hub: those on the base, and those still private in the inbox."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from typing import Any

from hugskill.cases import analysis, identity
from hugskill.cases.archive import Archive, batches
from hugskill.cases.cards import Card
from hugskill.cases.case import (
    Case,
    amendment_file,
    as_stored,
    read_records,
    run_file,
)
from hugskill.cases.case_page import page_file
from hugskill.cases.endings import judged
from hugskill.cases.intake import Intake
from hugskill.cases.purged import Bar
from hugskill.cases.stock import Stock
from hugskill.cases.system_prompts import keep_system_prompts
from hugskill.cores import on_all_cores
from hugskill.git.memo import Memo
from hugskill.git.repository import File, Repo
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.library.config import Config, read_config
from hugskill.progress import Progress, no_progress
from hugskill.text import count
from hugskill.transcripts.fields import outcome_of
from hugskill.transcripts.files import Skipped

_WRITTEN_AT_ONCE = 1500


@dataclass(frozen=True)
class Ingested:
    """What reading transcripts added to a hub, and what was skipped."""

    added: int
    duplicates: int
    """Runs that were Cases already."""
    updated: int
    """How many of those Cases were brought up to date."""
    redactions: int
    skipped: list[Skipped]
    warnings: list[str]
    unknown_records: dict[str, int]
    left_out: int = 0
    """Runs that were purged before, or are older than the hub keeps Cases."""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {**vars(self), "skipped": [item._asdict() for item in self.skipped]}


def changed_cases(
    intake: Intake, base: Tree, inbox: Tree, tally: Counter[str], progress: Progress = no_progress
) -> Iterator[Case]:
    """Yield the Cases that these Runs add or update. Only stored ones that open alike are read, a few at a time.

    Runs that were purged or have expired are first taken out of the intake.
    """
    bar = Bar(base, inbox)
    tally["left out"] += bar.leave_out(intake)
    stock = Stock(intake.arrivals, base, inbox, memo_of(base.repo))
    for some in progress(list(batches(stock.new_groups(), 100)), "Writing"):
        arrivals = [arrival for group in some for arrival in group]
        stored = stock.files_for(arrivals)
        gone = (case for case in bar.markers.stand_ins(arrivals) if case.id not in stored)
        for case in identity.reconcile(arrivals, chain(read_records(base.repo, stored), gone)).values():
            tally["updated" if case.id in stored else "added"] += 1
            yield case


def ingested_of(intake: Intake, tally: Counter[str]) -> Ingested:
    """Sum up an intake, with the `tally` that `changed_cases` has kept."""
    return Ingested(
        tally["added"],
        len(intake.arrivals) - tally["added"],
        tally["updated"],
        intake.redactions,
        intake.skipped,
        intake.warnings,
        dict(intake.unknown_records.most_common()),
        tally["left out"],
    )


def ingest(store: Store, intake: Intake, progress: Progress = no_progress) -> Ingested:
    """Keep Runs as Cases, in one commit on the inbox, so that either all are kept or none."""
    with store.lock():
        base, inbox, tally = store.base(), store.inbox(), Counter[str]()
        config = read_config(base)
        cases = changed_cases(intake, base, inbox, tally, progress)
        files = (file for some in batches(cases, _WRITTEN_AT_ONCE) for file in _files_of(some, store, config))
        if first := next(files, None):
            store.write_inbox(inbox, chain([first], files), f"Ingest {count(len(intake.arrivals), 'Run')}\n")
        Stock(intake.arrivals, base, store.inbox(), memo_of(store.repo)).note_as_taken_in()
        keep_system_prompts(store, intake.system_prompts)
    return ingested_of(intake, tally)


def _files_of(cases: list[Case], store: Store, config: Config) -> Iterator[tuple[str, File]]:
    """Yield the files of Cases. A page needs half of a Case's analysis, so the rest is done with it and kept."""
    memo = memo_of(store.repo)

    def work(case: Case) -> tuple[tuple[str, File], ...]:
        path, file = run_file(case)
        stored = judged(analysis.analysed(as_stored(case, file)), config)
        analysis.keep(memo, stored, store.repo.blob_id(file.data))
        return (path, file), page_file(stored)

    return chain.from_iterable(on_all_cores(work, cases, analysis.seconds_for(cases)))


def memo_of(repo: Repo | None, may_write: bool = True) -> Memo:
    """Return a hub's store of results that are slow to work out."""
    return Memo(repo.own_dir / "memo" if repo else None, may_write)


def transcript_memo(store: Store, may_write: bool) -> Memo:
    """Return the memo for reading transcripts. It keeps no copy of one with a Run that was purged or has expired."""
    bar = cache(lambda: Bar(store.base(), store.inbox()))
    return Memo(store.repo.own_dir / "memo", may_write, lambda kept: bar().admits_copy(kept))


def archive_of(store: Store, progress: Progress = no_progress) -> Archive:
    """Return the Cases of a hub's base branch and inbox."""
    base = store.base()
    return Archive(base, store.inbox(), read_config(base), memo_of(store.repo, not store.pinned), progress)


def amend(store: Store, name: str, kind: str, change: Callable[[Case], tuple[Case, dict[str, Any]]]) -> Case:
    """Add what a person says of a Case as a new file. `change` gives the Case as it then is, and the record."""
    with store.lock():
        inbox = store.inbox()
        found = archive_of(store).require(name)
        case, record = change(replace(found, amendments=found.amendments + 1))
        record |= {"by": store.repo.identity[0], "time": datetime.now(UTC).isoformat(timespec="seconds")}
        store.write_inbox(
            inbox, dict([amendment_file(case, kind, record), page_file(case)]), f"Give {case.id} a new {kind}\n"
        )
    return case


def set_outcome(store: Store, name: str, outcome: str) -> Card:
    """Record the outcome that a person gives a Case."""
    given = outcome_of(outcome)
    marked = amend(store, name, "outcome", lambda case: (replace(case, given_outcome=given), {"outcome": given}))
    return archive_of(store).cards[marked.id]
