"""Write, rewrite and close the branches of Proposals, without touching the checkout."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count as counter

from hugskill.cases.case import excerpts_in, is_excerpt
from hugskill.cases.excerpts import EXCERPT
from hugskill.errors import Refused
from hugskill.git.repository import Changes
from hugskill.git.store import Store
from hugskill.git.tree import CASES, Conflict, carried_over
from hugskill.ledger import decisions
from hugskill.ledger.messages import message, trailers
from hugskill.ledger.migration import with_migration
from hugskill.ledger.open_proposals import Proposal, find_proposal, load_proposal
from hugskill.ledger.receipts import digest_of
from hugskill.library.lessons import Lesson, title_for
from hugskill.text import count

ATTIC = "refs/hugskill/attic"


def unused_id(store: Store, wanted: str, taken: Iterable[str] = ()) -> str:
    """Return an id that no earlier merge has, so that a rollback is never in doubt."""
    used = {event.id for event in decisions.merges_and_reverts(store)} | set(taken)
    return next(name for number in counter(1) if (name := wanted if number == 1 else f"{wanted}-{number}") not in used)


def write_proposal(store: Store, proposal: Proposal, changes: Changes, body: str, reason: str = "") -> Proposal:
    """Make the branch on the current base, or make it anew if its content would differ. The caller holds the lock."""
    repo, base, ref = store.repo, store.base(), f"refs/heads/{proposal.branch}"
    old = repo.resolve(ref)
    current = load_proposal(store, proposal.id, proposal.branch, old) if old else None
    if current and (current.is_edited or ref in repo.worktrees().values()):
        return current
    if (
        current
        and current.fork == base.commit
        and carried_over(repo, current.fork, current.tip, current.fork) == with_migration(base, changes)
    ):
        return current
    return _write_branch(store, proposal, changes, body, reason)


def _write_branch(store: Store, proposal: Proposal, changes: Changes, body: str, reason: str) -> Proposal:
    repo, base, ref = store.repo, store.base(), f"refs/heads/{proposal.branch}"
    old = repo.resolve(ref)
    parents, changes = [base.commit] if base.commit else [], with_migration(base, changes)
    cases = {path: file for path, file in changes.items() if path.startswith(CASES)}
    own = {path: file for path, file in changes.items() if path not in cases}
    if cases and own:
        what = ("excerpts of " if any(map(is_excerpt, cases)) else "") + count(len(proposal.cases), "Case")
        parents = [repo.commit(parents, cases, f"Add {what} as evidence\n", sign=True)]
    text = message(
        proposal.title,
        body,
        proposal=proposal.id,
        origin=proposal.origin,
        lessons=proposal.lessons,
        content=digest_of(own),
        base=base.commit or "",
        reason=reason,
        measured=proposal.measured,
    )
    tip = repo.commit(parents, own or cases, text, sign=True)
    keep_in_attic(store, old)
    repo.move_ref(ref, tip, old)
    return find_proposal(store, proposal.id)


def keep_in_attic(store: Store, tip: str | None) -> None:
    """Keep a replaced commit in a reflog, from where git expires it in its own time."""
    if tip:
        store.repo.move_ref(ATTIC, tip, store.repo.resolve(ATTIC))


def close_branch(store: Store, proposal: Proposal) -> None:
    """Delete a branch that hugskill names, unless it is checked out. A person's own branch is theirs."""
    ref = f"refs/heads/{proposal.branch}"
    if proposal.is_local and ref not in store.repo.worktrees().values():
        store.repo.move_ref(ref, None, proposal.tip)


def refreshed(store: Store, proposal: Proposal) -> Proposal:
    """Move the user's own Proposal onto the current base, if nobody has edited it. The caller holds the lock.

    Commits that it was made on, and that the base has dropped, are left behind in any case.
    """
    is_astray = proposal.began != proposal.fork and store.repo.is_ancestor(proposal.fork, proposal.began)
    if proposal.is_local and is_astray and store.repo.is_ancestor(proposal.began, proposal.tip):
        own = load_proposal(Store(store.repo, proposal.began), proposal.id, proposal.branch, proposal.tip)
        if not own or (moved := remade(store, own)).tip == proposal.tip:
            raise Refused(
                f"{proposal.id} rests on commits that {store.base_name} lacks.",
                "Merge those first, or propose it anew.",
            )
        return moved
    is_own = proposal.is_local and not proposal.is_edited and proposal.authors == {store.repo.identity[1].lower()}
    return remade(store, proposal) if is_own and proposal.fork != store.base().commit else proposal


def remade(store: Store, proposal: Proposal) -> Proposal:
    """Make a Proposal anew on the current base, with just its own change. One that conflicts stays as it is."""
    try:
        changes = carried_over(store.repo, proposal.fork, proposal.tip, store.base().commit or proposal.fork)
    except Conflict:
        return proposal
    if not changes or f"refs/heads/{proposal.branch}" in store.repo.worktrees().values():
        return proposal
    [commit] = store.repo.log("-1", proposal.tip)
    body = "\n\n".join(commit.message.split("\n\n")[1:-1])
    # `learn` must still not write over a person's edit.
    moved = replace(proposal, paths=tuple(changes), origin="hand-written" if proposal.is_edited else proposal.origin)
    return _write_branch(store, moved, changes, body, trailers(commit).get("reason", ""))


def rewritten(store: Store, proposal: Proposal, more: Changes, lessons: Sequence[Lesson]) -> Proposal:
    """Make a Proposal anew with further changes to its files, and these lessons left in it.

    The caller holds the lock.
    """
    base = store.base()
    edited = store.repo.commit([proposal.tip], more, message("Edit", "", edit=proposal.id))
    try:
        own = carried_over(store.repo, proposal.fork, edited, base.commit or "")
    except Conflict as conflict:
        raise Refused(f"{proposal.id} conflicts with {store.base_name}.", conflict.hint) from None
    # The evidence of a lesson that is gone must not be pushed with the others.
    wanted = {lesson.id for lesson in lessons}
    gone = tuple(path.removesuffix(EXCERPT) for path, one in excerpts_in(own).items() if wanted.isdisjoint(one.names))
    own = {path: file for path, file in own.items() if not path.startswith(gone)}
    title = title_for(proposal.title.partition(": ")[0], lessons)
    origin = "hand-written" if proposal.is_edited else proposal.origin
    body = "\n".join(f"- {lesson.summary}." for lesson in lessons)
    left = replace(proposal, title=title, paths=tuple(own), origin=origin, measured="")
    return _write_branch(store, left, own, body, "")
