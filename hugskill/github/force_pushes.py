"""Follow a remote whose history was rewritten: say what it has lost, and keep that from coming back."""

from collections.abc import Iterator

from hugskill.git.repository import Repo
from hugskill.git.store import Store
from hugskill.git.withdrawn import commits_between
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX, message, trailers
from hugskill.ledger.open_proposals import load_proposal, open_proposals
from hugskill.proposals.branches import keep_in_attic, remade


def record_removals(store: Store, theirs: str) -> Iterator[str]:
    """Record as rejected the lessons that a force push has removed, and yield what the user should know."""
    repo, place = store.repo, f"{store.repo.remote}/{store.base_name}"
    for event, is_in_force in decisions.removed_from(store, theirs):
        if is_in_force:
            yield (
                f"A force push to {place} has removed the rollback of {event.id}, so {event.id} is in force again."
                " If that was a mistake, roll it back again."
            )
            continue
        reason = event.reason or f"removed from {place} by a force push"
        about = {"proposal": event.id, "title": event.title, "reason": reason, "removed": event.commit}
        by = "someone" if event.action == "approved" else event.by
        ref = decisions.REJECTED + (repo.resolve(f"{event.commit}^2") or event.commit)
        # It has no parent, so that it keeps nothing alive that was meant to be purged.
        record = repo.commit([], {}, message(f"Reject {event.id}", "", **about, lessons=event.lessons, by=by))
        repo.move_ref(ref, record, repo.resolve(ref))
        if event.action == "approved":
            yield f"A force push to {place} has removed the merge of {event.id}. It is gone from this clone too."


def forget_restored(repo: Repo, theirs: str) -> None:
    """Take back the rejection of each removed merge that someone has since put back on the remote."""
    for commit in repo.log("--no-walk", f"--glob={decisions.REJECTED}*") if repo.refs(decisions.REJECTED) else ():
        if (removed := trailers(commit).get("removed")) and repo.is_ancestor(removed, theirs):
            decisions.forget_rejection(repo, commit.sha)


def replant_proposals(store: Store, gone: set[str]) -> Iterator[str]:
    """Move this clone's Proposals off the withdrawn commits, and yield a warning for each that cannot be moved."""
    repo, base = store.repo, store.base().commit or ""
    for ref, tip in repo.refs(f"refs/heads/{PREFIX}").items():
        branch, history = ref.removeprefix("refs/heads/"), commits_between(repo, [base], [tip])
        if not (start := next((sha for sha in history if sha in gone), None)):
            continue
        if start == tip and ref not in repo.worktrees().values():
            keep_in_attic(store, tip)
            repo.move_ref(ref, None, tip)
            continue
        # It may have been made on an approval of this clone's own, which lay between the two.
        beginnings = (trailers(commit).get("base") for commit in repo.log(f"{start}..{tip}"))
        began = next(filter(None, beginnings), start)
        own = load_proposal(Store(repo, began if began in history else start), branch.removeprefix(PREFIX), branch, tip)
        if not own or remade(store, own).tip == tip:
            yield (
                f"{branch} rests on commits that the remote has removed, and cannot be moved off them."
                " Reject it, or propose its change anew."
            )


def keep_rejections(store: Store) -> None:
    """Let a rejection also cover the remote's branch after a rewrite has given the same commit another hash."""
    repo, rejected = store.repo, {event.id: event.commit for event in decisions.rejections(store)}
    for proposal in open_proposals(store) if rejected else ():
        old = None if proposal.is_local or proposal.id not in rejected else repo.resolve(f"{rejected[proposal.id]}^")
        if old and _likeness(repo, old, proposal.files) == _likeness(repo, proposal.tip, proposal.files):
            repo.move_ref(decisions.REJECTED + proposal.tip, rejected[proposal.id], None)


def _likeness(repo: Repo, tip: str, files: list[str]) -> object:
    """Return what a rewrite leaves of a commit. The same change, proposed anew, was written at another time."""
    return repo.log("-1", tip)[0].written, repo.entries(tip, *files)
