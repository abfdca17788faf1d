"""Keep the Proposals that were made while a hub waited on a branch, once that branch has been squashed or rebased."""

from hugskill.git.store import Store
from hugskill.git.tree import CONFIG
from hugskill.ledger.decisions import events, ever_written, merges_and_reverts
from hugskill.ledger.messages import PREFIX, trailers
from hugskill.ledger.open_proposals import load_proposal
from hugskill.proposals.branches import remade


def reopen_left_behind(store: Store) -> list[str]:
    """Open again each Proposal that was approved on the stand-in, and that the base never got. Return their ids."""
    repo, base = store.repo, store.base().commit
    if not base or not (tip := store.former_stand_in()):
        return []
    written = ever_written(repo, base)
    decided, reopened = {event.id for event in events(store)}, []
    for event in {one.id: one for one in merges_and_reverts(Store(repo, tip))}.values():
        is_missing = not any((path, new) in written for path, (_, new) in event.changes.items())
        ref, merged = f"refs/heads/{PREFIX}{event.id}", repo.resolve(f"{event.commit}^2")
        if event.action == "approved" and is_missing and merged and event.id not in decided and not repo.resolve(ref):
            with store.lock():
                repo.move_ref(ref, merged, None)
            reopened.append(event.id)
    return reopened


def leave_the_stand_in(store: Store) -> None:
    """Move onto the base each Proposal of this clone that seems to bring the whole hub, since it forks before that."""
    repo, base = store.repo, store.base().commit
    for ref, tip in repo.refs(f"refs/heads/{PREFIX}").items() if base and store.began_on_a_branch else ():
        branch, fork = ref.removeprefix("refs/heads/"), repo.merge_base(base or "", tip)
        if not fork or repo.entries(fork, CONFIG):
            continue
        began = next(filter(None, (trailers(commit).get("base") for commit in repo.log(f"{base}..{tip}"))), None)
        if began and repo.is_ancestor(began, tip):
            with store.lock():
                own = load_proposal(Store(repo, began), branch.removeprefix(PREFIX), branch, tip)
                if own and repo.resolve(ref) == tip:
                    remade(store, own)
