"""The Cases of a hub: those on the base, and those still private in the inbox."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from hugskill.errors import BadInput
from hugskill.evolution import identity
from hugskill.evolution.intake import Intake
from hugskill.library.case_page import page_file
from hugskill.library.cases import Case, amendment_file, read_cases, run_file
from hugskill.library.config import Config, read_config
from hugskill.library.store import Store
from hugskill.library.tree import Tree
from hugskill.progress import Progress, no_progress
from hugskill.runs import Call, Run
from hugskill.text import count, listed
from hugskill.traces import activity
from hugskill.transcripts.fields import outcome_of
from hugskill.transcripts.files import Skipped
from hugskill.transcripts.results import is_still_running


@dataclass(frozen=True)
class Ingested:
    added: int
    duplicates: int
    """Runs that were Cases already."""
    updated: int
    """How many of those Cases were brought up to date."""
    redactions: int
    skipped: list[Skipped]
    warnings: list[str]
    unknown_records: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "skipped": [item._asdict() for item in self.skipped]}


def changed_cases(intake: Intake, base: Tree, inbox: Tree) -> tuple[dict[str, Case], Ingested]:
    """What these Runs add to a hub. Only the stored Cases that open like one of them are read."""
    openings = set(map(identity.opening_of, intake.arrivals))
    stored = read_cases(base, inbox, wanted=lambda case_id: identity.opening_in(case_id) in openings)
    changed = identity.reconcile(intake.arrivals, stored.values())
    added = len(changed.keys() - stored.keys())
    return changed, Ingested(
        added,
        len(intake.arrivals) - added,
        len(changed) - added,
        intake.redactions,
        intake.skipped,
        intake.warnings,
        dict(intake.unknown_records.most_common()),
    )


def ingest(store: Store, intake: Intake, progress: Progress = no_progress) -> Ingested:
    """One commit on the inbox, so that either every Run is kept or none."""
    with store.lock():
        base, inbox = store.base(), store.inbox()
        config = read_config(base)
        changed, report = changed_cases(intake, base, inbox)
        files = dict(
            file
            for case in progress(list(changed.values()), "Writing")
            for file in (run_file(case), page_file(judged(case, config)))
        )
        if files:
            store.write_inbox(inbox, files, f"Ingest {count(len(changed), 'Case')}\n")
    return report


def all_cases(store: Store) -> dict[str, Case]:
    base = store.base()
    config = read_config(base)
    return {case.id: judged(case, config) for case in read_cases(base, store.inbox()).values()}


def find_case(cases: Iterable[Case], name: str) -> Case | None:
    """By its id, the start of its id, or its Run's id."""
    start = name if name.startswith("case-") else f"case-{name}"
    every = list(cases)
    found = [case for case in every if name in (case.id, case.run.id)] or [
        case for case in every if len(start) > 8 and case.id.startswith(start)
    ]
    if len(found) > 1:
        raise BadInput(f"{name} could be {listed((case.id for case in found[:5]), 'or')}.", "Give the Case's whole id.")
    return found[0] if found else None


def amend(store: Store, name: str, kind: str, change: Callable[[Case], tuple[Case, dict[str, Any]]]) -> Case:
    """Add what a person says of a Case as a new file. `change` gives the Case as it then is, and the record."""
    with store.lock():
        inbox = store.inbox()
        found = find_case(all_cases(store).values(), name)
        if found is None:
            raise BadInput(f"There is no Case {name}.", "`hugskill cases` lists them.")
        case, record = change(replace(found, amendments=found.amendments + 1))
        record |= {"by": store.repo.identity[0], "time": datetime.now(UTC).isoformat(timespec="seconds")}
        store.write_inbox(
            inbox, dict([amendment_file(case, kind, record), page_file(case)]), f"Give {case.id} a new {kind}\n"
        )
    return case


def set_outcome(store: Store, name: str, outcome: str) -> Case:
    given = outcome_of(outcome)
    return amend(store, name, "outcome", lambda case: (replace(case, given_outcome=given), {"outcome": given}))


def judged(case: Case, config: Config) -> Case:
    """A Case with no outcome is a success if its project's check passed after its last edit."""
    check = config.checks.get(case.project)
    if check and not case.given_outcome and case.outcome == "unknown" and _ends_checked(case.run, check):
        return replace(case, given_outcome="success")
    return case


def _ends_checked(run: Run, check: str) -> bool:
    wanted = [(command.path, *command.args) for command in activity.commands(Call("shell", {"command": check}))]
    passed: set[tuple[str, ...]] = set()
    for call in (call for call in run.calls if not call.blocked):
        if not call.command and call.ok and activity.edits(call):
            passed.clear()
        for command in activity.commands(call):
            words = (command.path, *command.args)
            if activity.command_edits(command):
                passed.clear()
            elif words in wanted:
                # Behind a pipe, `;` or `||`, the call's exit status is not the check's.
                rest = call.command.rpartition(command.text)[2]
                is_seen = not command.piped and not any(mark in rest.strip() for mark in ("||", ";", "\n"))
                (passed.add if call.ok and is_seen and not is_still_running(call) else passed.discard)(words)
    return bool(wanted) and passed.issuperset(wanted)
