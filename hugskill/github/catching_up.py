"""Bring a clone's base and its Proposals level with what has been fetched. The caller holds the lock."""

from collections.abc import Iterator

from hugskill.check.undo import plan_undo
from hugskill.errors import HugskillError, Refused
from hugskill.git.store import Store
from hugskill.git.tree import CASES, carried_over
from hugskill.github.remote import Remote
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import all_proposals, load_proposal, open_proposals, settled_by
from hugskill.ledger.receipts import is_as_authorised
from hugskill.proposals import decide
from hugskill.proposals.branches import close_branch, keep_in_attic, remade
from hugskill.text import count


def unpushed(store: Store, theirs: str) -> list[decisions.LogEntry]:
    """Return the decisions that only this clone's base has. A person's own commits there are for them to push."""
    commits = store.repo.log("--first-parent", f"{theirs}..{store.base().commit}")
    if own := [commit for commit in commits if not is_as_authorised(store.repo, commit)]:
        raise Refused(
            f"{store.base_name} has {count(len(own), 'commit')} of your own that the remote lacks, such as"
            f" {own[0].sha[:10]}.",
            "Run `git pull --no-rebase` and `git push`, or move them to a branch.",
        )
    shas = {commit.sha for commit in commits}
    return [event for event in decisions.merges_and_reverts(store) if event.commit in shas]


def catch_up(remote: Remote, theirs: str) -> list[str]:
    """Move the base to the remote's, and return what the user should know.

    A decision that the remote has overtaken is checked and made again.
    """
    store, notes = remote.store, list[str]()
    ours = store.base().commit or theirs
    if store.repo.is_ancestor(ours, theirs):
        _move_base(store, theirs)
    elif not store.repo.is_ancestor(theirs, ours):
        for name in reopen(store, theirs, notes):
            try:
                decide.approve(store, name)
            except HugskillError as error:
                notes.append(f"Your decision was not made again on the new {store.base_name}. {error.message}")
    _tidy(remote)
    return notes


def reopen(store: Store, theirs: str, notes: list[str]) -> Iterator[str]:
    """Put the base back to the remote's, with each decision that only this clone had as an open Proposal.

    Each is put on the base as it is by then, so the caller can approve one before it asks for the next.
    """
    repo, approved = store.repo, []
    events = unpushed(store, theirs)
    last = {event.id: event for event in events}
    for event in (event for event in events if event.action == "approved"):
        tip = repo.resolve(f"{event.commit}^2")
        proposal = load_proposal(Store(repo, event.start), event.id, PREFIX + event.id, tip) if tip else None
        if proposal and last[event.id] == event:
            repo.move_ref(f"refs/heads/{proposal.branch}", tip, repo.resolve(f"refs/heads/{proposal.branch}"))
            approved.append(proposal)
        elif proposal:
            decide.record_rejection(store, proposal, last[event.id].reason)
    keep_in_attic(store, store.base().commit)
    _move_base(store, theirs)
    standing = {event.id: event.action for event in decisions.merges_and_reverts(store)}
    for event in (one for one in last.values() if one.action != "approved" and standing.get(one.id) == "approved"):
        try:
            yield decide.propose_rollback(store, plan_undo(store, event.id), event.reason).id
        except HugskillError as error:
            notes.append(f"{event.id} is in force again: your rollback no longer applies. {error.message} {error.hint}")
    for proposal in approved:
        if not repo.is_ancestor(proposal.fork, theirs):
            remade(store, proposal)
        if event_before := settled_by(store, proposal):
            notes.append(
                f"Your approval of {proposal.id} was not needed: {event_before.by} has {event_before.action} the same."
            )
        else:
            yield proposal.id


def _move_base(store: Store, theirs: str) -> None:
    if (ours := store.base().commit) and ours != theirs:
        store.advance(ours, theirs, carried_over(store.repo, ours, theirs, ours, leave=CASES))


def _tidy(remote: Remote) -> None:
    """Follow what others have added to a Proposal, and close those that have been decided."""
    store, repo = remote.store, remote.repo
    checked_out = repo.worktrees().values()
    for ref, ours in repo.refs(f"refs/heads/{PREFIX}").items():
        theirs = remote.tip(ref.removeprefix("refs/heads/"))
        if ref not in checked_out and repo.is_ancestor(ours, store.base().commit or ours):
            repo.move_ref(ref, None, ours)
        elif ref not in checked_out and theirs and repo.is_ancestor(ours, theirs):
            repo.move_ref(ref, theirs, ours)
    still_open = {proposal.id for proposal in open_proposals(store)}
    for proposal in all_proposals(store):
        if proposal.id not in still_open and proposal.is_local:
            repo.move_ref(decisions.MERGED + proposal.tip, proposal.tip, repo.resolve(decisions.MERGED + proposal.tip))
            close_branch(store, proposal)
