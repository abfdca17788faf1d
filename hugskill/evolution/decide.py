"""The one door: approve, reject and roll back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from hugskill.errors import BadInput, Inconclusive, Refused
from hugskill.evolution import ledger
from hugskill.evolution.check import Report, check
from hugskill.evolution.governance import unknown_concepts
from hugskill.evolution.lint import dangling_members
from hugskill.evolution.proposals import PREFIX, close_branch, find_proposal
from hugskill.evolution.receipts import Receipt
from hugskill.findings import Finding
from hugskill.library.git import Changes
from hugskill.library.schemas import suggestion
from hugskill.library.store import Store
from hugskill.library.tree import CASES, Conflict, Tree, carried_over
from hugskill.ontology.packs import Ontology
from hugskill.text import listed
from hugskill.transcripts.redaction import Redactor


@dataclass(frozen=True)
class Decided:
    id: str
    title: str
    commit: str | None
    files: list[str]
    warnings: tuple[str, ...] = ()
    """About the exported copies in connected projects."""

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


class Undo(NamedTuple):
    """What a rollback is about to do."""

    event: ledger.Event
    base: Tree
    changes: Changes


def _land(store: Store, parents: list[str], changes: Changes, subject: str, body: str, **trailers: Any) -> str:
    """The only place where hugskill changes the base branch of a hub. The caller holds the lock."""
    store.refuse_if_edited(changes)
    receipt = Receipt.issue(store, parents[0], changes)
    commit = store.repo.commit(
        parents, changes, ledger.message(subject, body, **trailers, receipt=str(receipt)), sign=True
    )
    store.advance(receipt.base, commit, changes)
    return commit


def approve(store: Store, name: str, confirm: Callable[[Report], bool] | None = None) -> Decided:
    """`confirm` is shown the report first. What it agreed to is then checked again, on the base as it is by then."""
    shown = None
    if confirm:
        shown = _passing(store, name)
        store.refuse_if_edited(shown.changes)
        if not confirm(shown):
            raise Refused("Not approved. Nothing was changed.")
    with store.lock():
        report = _passing(store, name)
        proposal, base = report.proposal, report.base.commit
        if not base or (shown and shown.proposal.tip != proposal.tip):
            raise Refused(
                f"{proposal.id} has changed since it was shown.", f"Run `hugskill approve {proposal.id}` again."
            )
        evidence = "" if report.replay.is_proven or proposal.kind in ("ontology", "config") else " Unproven."
        commit = _land(
            store,
            [base, proposal.tip],
            report.changes,
            f"Approve {proposal.id}",
            f"{proposal.title}\n\nVerdict: pass. {report.replay.summary}{evidence}",
            proposal=proposal.id,
            title=proposal.title,
            lessons=proposal.lessons,
        )
        close_branch(store, proposal)
    return Decided(proposal.id, proposal.title, commit, proposal.files)


def _passing(store: Store, name: str) -> Report:
    report = check(store, name)
    if report.verdict == "pass":
        return report
    blocking = [finding for finding in report.findings if finding.level in ("error", "pending")]
    kind = Refused if report.verdict == "fail" else Inconclusive
    raise kind(
        f"{report.proposal.id} cannot be approved: its verdict is {report.verdict}.{_lines(blocking)}",
        blocking[0].fix,
        report.to_json(),
    )


def _lines(findings: list[Finding]) -> str:
    return "".join(
        f"\n  {' '.join(filter(None, [finding.place, f'[{finding.rule}]', finding.message]))}" for finding in findings
    )


def reject(store: Store, name: str, reason: str = "") -> Decided:
    """The branch lives on under a private ref, with the reason, so that its lessons are not proposed again."""
    with store.lock():
        proposal = find_proposal(store, name)
        ref = f"{ledger.REJECTED}{proposal.tip}"
        if f"refs/heads/{proposal.branch}" in store.repo.worktrees().values() and proposal.branch.startswith(PREFIX):
            raise Refused(f"{proposal.branch} is checked out.", "Switch to another branch, and reject it then.")
        text = ledger.message(
            f"Reject {proposal.id}",
            "",
            proposal=proposal.id,
            title=proposal.title,
            lessons=proposal.lessons,
            reason=Redactor().text(reason),
        )
        store.repo.move_ref(ref, store.repo.commit([proposal.tip], {}, text), store.repo.resolve(ref))
        close_branch(store, proposal)
    return Decided(proposal.id, proposal.title, None, proposal.files)


def rollback(store: Store, name: str, reason: str = "", confirm: Callable[[Undo], bool] | None = None) -> Decided:
    if confirm and not confirm(_plan_undo(store, name)):
        raise Refused("Not rolled back. Nothing was changed.")
    with store.lock():
        event, base, changes = _plan_undo(store, name)
        body = f"This reverts commit {event.commit}.\nIts Cases are kept."
        commit = _land(
            store,
            [base.commit or ""],
            changes,
            f'Revert "{event.title}"',
            body,
            proposal=event.id,
            reason=Redactor().text(reason),
        )
    return Decided(event.id, event.title, commit, sorted(changes))


def _plan_undo(store: Store, name: str) -> Undo:
    history = ledger.merges_and_reverts(store)
    short = name.removeprefix(PREFIX)
    named = next(
        (event.id for event in history if event.id == short or (len(name) > 6 and event.commit.startswith(name))), None
    )
    event = next((event for event in reversed(history) if event.id == named), None)
    if event is None:
        raise BadInput(
            f"No Proposal {name} was merged.",
            suggestion(short, {event.id for event in history}) or "`hugskill log` lists the merges.",
        )
    if event.action != "approved":
        raise Refused(f"{event.id} has been rolled back already.", "`hugskill log` lists the changes.")
    base = store.base()
    try:
        changes = carried_over(store.repo, event.commit, f"{event.commit}^", base.commit or "", leave=CASES)
    except Conflict as conflict:
        later = [
            other.id
            for other in history[history.index(event) + 1 :]
            if other.action == "approved"
            and store.repo.differences(f"{other.commit}^", other.commit).keys() & conflict.paths
        ]
        hint = (
            f"Roll back {listed(reversed(later))} first."
            if later
            else "Undo that later edit first, or remove the files in a commit of your own."
        )
        raise Refused(conflict.message, hint) from None
    if not changes:
        raise Refused(f"Nothing of {event.id} is left to roll back. Cases are never rolled back.")
    if dangling := [finding for finding in _dangling(base.changed(changes)) if finding not in _dangling(base)]:
        details = {"findings": [finding.to_json() for finding in dangling]}
        raise Refused(
            f"Rolling back {event.id} would leave dangling references.{_lines(dangling)}",
            "Roll back or change those first.",
            details,
        )
    store.refuse_if_edited(changes)
    return Undo(event, base, changes)


def _dangling(tree: Tree) -> list[Finding]:
    return [*dangling_members(tree), *unknown_concepts(tree, Ontology(tree))]
