"""Bring a clone's base and its Proposals level with what has been fetched. The caller holds the lock."""

from collections.abc import Iterator

from hugskill.check.undo import plan_undo
from hugskill.errors import HugskillError, Refused
from hugskill.git.repository import Commit
from hugskill.git.store import Store
from hugskill.git.tree import CASES, Conflict, carried_over
from hugskill.git.withdrawn import commits_between, newest_of, note_taken_in, taken_in
from hugskill.github.force_pushes import forget_restored, keep_rejections, record_removals, replant_proposals
from hugskill.github.remote import Remote
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX, trailers
from hugskill.ledger.open_proposals import all_proposals, load_proposal, open_proposals, settled_by
from hugskill.ledger.receipts import is_as_authorised, is_made_here, signer_of
from hugskill.proposals import decide
from hugskill.proposals.branches import close_branch, keep_in_attic, remade
from hugskill.proposals.stand_in import leave_the_stand_in, reopen_left_behind
from hugskill.text import count


def unpushed(store: Store, theirs: str) -> list[decisions.LogEntry]:
    """Return the decisions that were made in this clone, and that the remote has never had.

    Any other commit that the remote has never had is for the person to deal with, and raises Refused.
    """
    repo, base, gone = store.repo, store.base_name, _removed_here(store, theirs)
    commits = [one for one in repo.log("--first-parent", f"{theirs}..{store.own_tip()}") if one.sha not in gone]
    if own := [commit for commit in commits if not is_as_authorised(repo, commit)]:
        raise Refused(
            f"{base} has {count(len(own), 'commit')} of your own that the remote lacks, such as {own[0].sha[:10]}.",
            f"Do not push {base}: that would bring back what a force push has removed. {_setting_aside(store, own)}"
            if gone or _replays_a_removed_merge(store, theirs, own)
            else "Run `git pull --no-rebase` and `git push`, or move them to a branch.",
        )
    if foreign := [commit for commit in commits if not is_made_here(repo, commit)]:
        raise Refused(
            f"{base} has a decision that the remote lacks, and that was not made in this clone: {foreign[0].subject}.",
            f"If the team wants it, push it with git. If it was removed on purpose: {_setting_aside(store, foreign)}",
        )
    shas = {commit.sha for commit in commits}
    return [event for event in decisions.merges_and_reverts(store) if event.commit in shas]


def _replays_a_removed_merge(store: Store, theirs: str, commits: list[Commit]) -> bool:
    """Say whether a rebase has made the user's own commits out of a Proposal that the remote has removed."""
    removed = {event.id for event, _ in decisions.removed_from(store, theirs)}
    return any(trailers(commit).get("proposal") in removed for commit in commits)


def _setting_aside(store: Store, commits: list[Commit]) -> str:
    return (
        f"On {store.base_name}, run `git branch set-aside && git reset --keep {commits[-1].sha[:10]}^`, and then"
        " `hugskill sync`. Cherry-pick from that branch what is yours."
    )


def _removed_here(store: Store, theirs: str) -> set[str]:
    """Return the commits of this clone's base that the remote has had and lost, or that are rebased copies of such."""
    repo, ours = store.repo, store.own_tip() or theirs
    if repo.is_ancestor(ours, theirs) or not (gone := store.withdrawn()):
        return set()
    commits = repo.log(f"{theirs}..{ours}")
    spent = {
        trailers(one).get("receipt") for tip in newest_of(repo, gone, theirs) for one in repo.log(f"{theirs}..{tip}")
    }
    return {one.sha for one in commits if one.sha in gone or trailers(one).get("receipt", "") in spent}


def catch_up(remote: Remote, theirs: str) -> list[str]:
    """Move the base to the remote's, and return what the user should know.

    A decision of the user's that the remote has overtaken is checked and made again. What the remote has lost to a
    force push goes from this clone too.
    """
    store, repo, notes = remote.store, remote.repo, list[str]()
    ours, removed = store.own_tip() or theirs, _removed_here(store, theirs)
    if repo.is_ancestor(ours, theirs):
        _move_base(store, theirs)
    elif removed or not repo.is_ancestor(theirs, ours):
        _decide_again(store, theirs, notes)
    elif _replays_a_removed_merge(store, theirs, repo.log(f"{theirs}..{ours}")):
        # This refuses, with the advice that fits.
        unpushed(store, theirs)
    if removed:
        notes.append(
            f"{remote.name}/{store.base_name} was rewritten, and no longer has {count(len(removed), 'commit')} that"
            f" your {store.base_name} had. Yours has followed it, from {ours[:10]}."
        )
    forget_restored(repo, theirs)
    if gone := store.withdrawn():
        notes += record_removals(store, theirs)
        stuck = list(replant_proposals(store, gone))
        notes += stuck if gone - taken_in(repo, store.tracking) else []
    keep_rejections(store)
    notes += [
        f"{name} is open again. It was approved on the branch that brought the hub, and {store.base_name} never got it."
        for name in reopen_left_behind(store)
    ]
    leave_the_stand_in(store)
    note_taken_in(repo, store.tracking, theirs, gone)
    _tidy(remote)
    return notes


def _decide_again(store: Store, theirs: str, notes: list[str]) -> None:
    unmade = f"Your decision was not made again on the new {store.base_name}."
    for name, commit in reopen(store, theirs, notes):
        if (signer := signer_of(store.repo.log("-1", commit)[0])) != store.repo.identity[1].lower():
            notes.append(f"{name} is open again. {signer} decided it, so it was not decided again in your name.")
            continue
        try:
            decide.approve_again(store, name, commit)
        except HugskillError as error:
            notes.append(f"{unmade} {error.message}")


def reopen(store: Store, theirs: str, notes: list[str]) -> Iterator[tuple[str, str]]:
    """Put the base back to the remote's, with each decision that only this clone had as an open Proposal.

    Yield each Proposal's id with the commit that had decided it. Each is put on the base as it is by then, so the
    caller can approve one before it asks for the next.
    """
    repo, approved = store.repo, []
    events = unpushed(store, theirs)
    last = {event.id: event for event in events}
    for event in (event for event in events if event.action == "approved"):
        tip = repo.resolve(f"{event.commit}^2")
        proposal = load_proposal(Store(repo, event.start), event.id, PREFIX + event.id, tip) if tip else None
        if proposal and last[event.id] == event:
            keep_in_attic(store, old := repo.resolve(f"refs/heads/{proposal.branch}"))
            repo.move_ref(f"refs/heads/{proposal.branch}", tip, old)
            approved.append((proposal, event.commit))
        elif proposal:
            decide.record_rejection(store, proposal, last[event.id].reason)
        else:
            notes.append(
                f"Your approval of {event.id} has lost its branch, and was not made again: {event.commit:.10}."
            )
    keep_in_attic(store, store.own_tip())
    _move_base(store, theirs)
    standing = {event.id: event.action for event in decisions.merges_and_reverts(store)}
    undone_here = {event.id for event in events if event.action == "approved"}
    for event in (one for one in last.values() if one.action != "approved"):
        is_unknown = event.id not in standing and event.id not in undone_here
        try:
            if standing.get(event.id) == "approved" or (is_unknown and _has_work_left(store, event, theirs)):
                yield decide.propose_rollback(store, plan_undo(store, event.id), event.reason).id, event.commit
        except HugskillError as error:
            notes.append(f"{event.id} is in force again: your rollback no longer applies. {error.message} {error.hint}")
    gone = store.withdrawn() if approved else set()
    for proposal, commit in approved:
        if gone.intersection(commits_between(repo, [proposal.fork], [proposal.tip])):
            notes.append(f"Your approval of {proposal.id} was not made again: the remote has removed that very branch.")
            continue
        if not repo.is_ancestor(proposal.fork, theirs):
            remade(store, proposal)
        if event_before := settled_by(store, proposal):
            notes.append(
                f"Your approval of {proposal.id} was not needed: {event_before.by} has {event_before.action} the same."
            )
        else:
            yield proposal.id, commit


def _has_work_left(store: Store, rollback: decisions.LogEntry, theirs: str) -> bool:
    """Say whether the remote still has what a rollback took out, where a squash has left no record of the merge."""
    try:
        return bool(carried_over(store.repo, rollback.start, rollback.commit, theirs, leave=CASES))
    except Conflict:
        return True


def _move_base(store: Store, theirs: str) -> None:
    if (ours := store.own_tip()) and ours != theirs:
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
