"""Approve, reject and roll back. Nothing else changes a hub's base branch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hugskill.check.judge import check
from hugskill.check.report import Report
from hugskill.check.undo import Undo, plan_undo
from hugskill.errors import Inconclusive, Refused
from hugskill.findings import as_lines
from hugskill.git.repository import Changes
from hugskill.git.store import Store
from hugskill.git.withdrawn import commits_between
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX, UNDO, message, trailers
from hugskill.ledger.open_proposals import Proposal, find_proposal
from hugskill.ledger.receipts import Receipt, clone_mark, is_within
from hugskill.library.config import read_config
from hugskill.library.yamlfile import BrokenFile
from hugskill.proposals.branches import close_branch, write_proposal
from hugskill.proposals.stand_in import leave_the_stand_in
from hugskill.transcripts.redaction import Redactor


@dataclass(frozen=True)
class Decided:
    """A Proposal that was merged, rejected or rolled back, with the commit if that made one."""

    id: str
    title: str
    commit: str | None
    files: list[str]
    warnings: tuple[str, ...] = ()
    """About the base branch, and the exported copies in connected projects."""
    pull_request: str | None = None
    """Its address, where the decision was made on GitHub or waits there."""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return dict(vars(self))


def _land(store: Store, parents: list[str], changes: Changes, subject: str, body: str, **about: Any) -> str:
    """Commit changes to the base branch, with a Receipt.

    This is the only place that does. The caller holds the lock.
    """
    store.refuse_if_edited(changes)
    receipt = Receipt.issue(store, parents[0], changes)
    text = message(subject, body, **about, receipt=str(receipt), clone=clone_mark(store.repo, receipt))
    commit = store.repo.commit(parents, changes, text, sign=True)
    store.note_remote()
    store.advance(receipt.base, commit, changes)
    return commit


def approve(store: Store, name: str, confirm: Callable[[Report], bool] | None = None) -> Decided:
    """Merge a Proposal that passes.

    `confirm` is shown the report first. What it agreed to is then checked again, on the base as it is by then.
    """
    leave_the_stand_in(store)
    shown = None
    if confirm:
        shown = approvable(store, name)
        store.refuse_if_edited(shown.changes)
        if not confirm(shown):
            raise Refused("Not approved. Nothing was changed.")
    with store.lock():
        report = approvable(store, name)
        if shown and shown.proposal.tip != report.proposal.tip:
            raise Refused(
                f"{shown.proposal.id} has changed since it was shown.",
                f"Run `hugskill approve {shown.proposal.id}` again.",
            )
        return _merge(store, report)


def approve_again(store: Store, name: str, earlier: str) -> Decided:
    """Merge a Proposal unasked, if it passes and does no more than the user's decision in the commit `earlier` did."""
    with store.lock():
        report = approvable(store, name)
        if not is_within(store.repo, earlier, report.base, report.changes):
            raise Refused(f"{name} would now change more than you agreed to. It waits for your review.")
        return _merge(store, report)


def _merge(store: Store, report: Report) -> Decided:
    proposal, base = report.proposal, report.base.commit or ""
    evidence = "" if report.replay.is_proven or proposal.kind in ("ontology", "config", "rollback") else " Unproven."
    warnings = _if_behind(store, base)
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
    return Decided(proposal.id, proposal.title, commit, proposal.files, warnings)


def _if_behind(store: Store, base: str) -> tuple[str, ...]:
    """Return a warning if a decision on `base` also brings the local branch up to the remote's."""
    if store.own_tip() == base:
        return ()
    return (f"Your {store.base_name} was behind {store.repo.remote}/{store.base_name}, and has caught up.",)


def review_setting(store: Store, name: str) -> bool:
    """Say whether a setting under `review` is on. A broken config asks for nothing, so that it can be repaired."""
    try:
        return bool(read_config(store.base()).review.get(name))
    except BrokenFile:
        return False


def approvable(store: Store, name: str) -> Report:
    """Return a Proposal's report if this user may merge it, and otherwise raise Refused or Inconclusive."""
    report = check(store, name)
    _refuse_if_withdrawn(store, report.proposal)
    if report.verdict == "pass":
        if review_setting(store, "separate_approver") and store.repo.identity[1].lower() in report.proposal.authors:
            raise Refused(
                f"You have committed on {report.proposal.id}, and this hub wants someone else to approve it.",
                f"Ask a teammate. `hugskill pr {report.proposal.id}` opens a pull request.",
            )
        return report
    blocking = [finding for finding in report.findings if finding.level in ("error", "pending")]
    kind = Refused if report.verdict == "fail" else Inconclusive
    raise kind(
        f"{report.proposal.id} cannot be approved: its verdict is {report.verdict}.{as_lines(blocking)}",
        blocking[0].fix,
        report.to_json(),
    )


def _refuse_if_withdrawn(store: Store, proposal: Proposal) -> None:
    """Refuse a branch whose merge would bring back what a force push has removed from the base.

    A clone that never saw that happen knows it by a Receipt below the Proposal that neither base has.
    """
    repo, bases = store.repo, list(filter(None, (store.base().commit, store.their_tip())))
    brought = commits_between(repo, bases[:1], [proposal.tip])
    below = repo.log(proposal.began, "--not", *bases) if proposal.began in brought else []
    if any("receipt" in trailers(commit) for commit in below) or store.withdrawn().intersection(brought):
        raise Refused(
            f"{proposal.id} rests on commits that were removed from {store.base_name}, and would bring them back.",
            "Its author's `hugskill sync` moves it off them. If that cannot be done, propose its change anew.",
        )


def reject(store: Store, name: str, reason: str = "", **more: str) -> Decided:
    """Record that a Proposal is turned down, and close its branch."""
    with store.lock():
        proposal = find_proposal(store, name)
        if f"refs/heads/{proposal.branch}" in store.repo.worktrees().values() and proposal.is_local:
            raise Refused(f"{proposal.branch} is checked out.", "Switch to another branch, and reject it then.")
        record_rejection(store, proposal, reason, **more)
        close_branch(store, proposal)
    return Decided(proposal.id, proposal.title, None, proposal.files)


def record_rejection(store: Store, proposal: Proposal, reason: str, **more: str) -> None:
    """Keep a Proposal's branch under a private ref, with the reason, so that its lessons are not proposed again."""
    ref = f"{decisions.REJECTED}{proposal.tip}"
    about: dict[str, Any] = {"proposal": proposal.id, "title": proposal.title, "lessons": proposal.lessons}
    text = message(f"Reject {proposal.id}", "", **about, reason=Redactor().text(reason), **more)
    store.repo.move_ref(ref, store.repo.commit([proposal.tip], {}, text), store.repo.resolve(ref))


def rollback(store: Store, name: str, reason: str = "", confirm: Callable[[Undo], bool] | None = None) -> Decided:
    """Revert a merged Proposal on the base branch. `confirm` is shown the changes first."""
    if confirm:
        shown = plan_undo(store, name).require_sound()
        store.refuse_if_edited(shown.changes)
        if not confirm(shown):
            raise Refused("Not rolled back. Nothing was changed.")
    with store.lock():
        undo = plan_undo(store, name).require_sound()
        about = {"proposal": undo.event.id, "reason": Redactor().text(reason)}
        warnings = _if_behind(store, undo.base.commit or "")
        commit = _land(store, [undo.base.commit or ""], undo.changes, undo.subject, undo.body, **about)
    return Decided(undo.event.id, undo.event.title, commit, sorted(undo.changes), warnings)


def propose_rollback(store: Store, undo: Undo, reason: str) -> Proposal:
    """Write a rollback as a Proposal, for a hub whose decisions go through pull requests."""
    name = UNDO + undo.event.id
    proposal = Proposal(name, PREFIX + name, undo.subject, tuple(undo.changes), "hand-written")
    with store.lock():
        return write_proposal(store, proposal, undo.changes, undo.body, Redactor().text(reason))
