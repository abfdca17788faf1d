"""Proposals as they are read from their branches, and which of them are open."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from hugskill.cases.case import case_id_in
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.git.tree import CASES, CONFIG, LIBRARY, ONTOLOGY, SKILLS, SOUL, WORKFLOWS, Conflict, Tree, carried_over
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX, UNDO, reverted_in, title_of, trailers
from hugskill.ledger.migration import without_migration
from hugskill.ledger.receipts import digest_of
from hugskill.library.schemas import suggestion

ProposalKind = Literal["skill", "workflow", "memory", "ontology", "config", "rollback"]
"""What a Proposal changes."""
Origin = Literal["learned", "upkeep", "imported", "hand-written"]
"""Where a Proposal came from."""
_KINDS: tuple[tuple[str, ProposalKind], ...] = (
    (CONFIG, "config"),
    (ONTOLOGY, "ontology"),
    (WORKFLOWS, "workflow"),
    (SKILLS, "skill"),
)


@dataclass(frozen=True)
class Proposal:
    """A change to a hub that waits on a branch for a decision."""

    id: str
    branch: str
    title: str
    paths: tuple[str, ...]
    """Everything that it changes, Cases included, but not the number of the format if it has to raise that."""
    origin: Origin
    lessons: frozenset[str] = frozenset()
    """The keys of the lessons that it teaches."""
    tip: str = ""
    """Empty in a dry run, where there is no branch."""
    fork: str = ""
    is_edited: bool = False
    """Whether a person has committed on a branch that hugskill made."""
    authors: frozenset[str] = frozenset()
    """The addresses of all who have committed on it."""
    began: str = ""
    """The commit that hugskill made it on. If the base has since dropped that, `fork` is older."""
    undoes: str | None = None
    """The Proposal or commit that it claims to roll back. `check` holds it to that."""
    measured: str = ""
    """What its commit says that its guards flagged in all of the proposer's Cases. No other clone can verify that."""

    @property
    def is_learned(self) -> bool:
        """Whether `learn` drew it from Runs."""
        return self.origin == "learned"

    @property
    def is_local(self) -> bool:
        """Whether its branch is one that hugskill names in this clone, and not a remote's or a person's own."""
        return self.branch.startswith(PREFIX)

    @property
    def kind(self) -> ProposalKind:
        """What it changes."""
        if self.undoes:
            return "rollback"
        return next((kind for prefix, kind in _KINDS if any(path.startswith(prefix) for path in self.paths)), "memory")

    @property
    def files(self) -> list[str]:
        """The paths that it changes, without its Cases."""
        return sorted(path for path in self.paths if not path.startswith(CASES))

    @property
    def cases(self) -> list[str]:
        """The ids of the Cases that it brings as evidence."""
        return sorted({case_id for path in self.paths if (case_id := case_id_in(path))})

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {name: getattr(self, name) for name in ("id", "branch", "kind", "title", "files", "cases")}


def in_hub(path: str) -> bool:
    """Say whether a path belongs to the hub, and not to code that shares its repository."""
    return path in (CONFIG, *SOUL) or path.startswith((LIBRARY, ONTOLOGY))


def _branches(store: Store) -> dict[str, tuple[str, str]]:
    """Return the branch and tip for each id. A local branch hides a remote one."""
    found = {}
    for ref, tip in reversed(store.repo.refs(f"refs/heads/{PREFIX}", f"refs/remotes/*/{PREFIX}*").items()):
        found[ref.partition(f"/{PREFIX}")[2]] = ref.split("/", 2)[2], tip
    return found


def all_proposals(store: Store) -> list[Proposal]:
    """Return every Proposal that has a branch, also those that have been decided."""
    loaded = (load_proposal(store, name, branch, tip) for name, (branch, tip) in sorted(_branches(store).items()))
    return list(filter(None, loaded))


def open_proposals(store: Store) -> list[Proposal]:
    """Return the Proposals that wait for a decision."""
    return [one for one in all_proposals(store) if not _is_rejected(store, one) and not settled_by(store, one)]


def settled_by(store: Store, proposal: Proposal) -> decisions.LogEntry | None:
    """Return the merge since it began that has brought it in, or else the same lesson from another clone.

    A squash leaves the branch behind. A person's work on it that the merge lacks keeps it open.
    """
    for event in reversed(decisions.merges_and_reverts(store)):
        is_twin = proposal.lessons & event.lessons and not proposal.is_edited and proposal.origin != "hand-written"
        is_own = proposal.id == (UNDO if event.action != "approved" else "") + event.id
        if (is_twin or is_own) and not store.repo.is_ancestor(event.commit, proposal.fork):
            return None if proposal.is_edited and _adds_to(store, proposal, event.commit) else event
    return None


def _adds_to(store: Store, proposal: Proposal, commit: str) -> bool:
    try:
        return bool(carried_over(store.repo, proposal.fork, proposal.tip, commit, leave=CASES))
    except Conflict:
        return True


def _is_rejected(store: Store, proposal: Proposal) -> bool:
    """Say whether a branch has outlived its rejection. One of ours that is here again was asked for."""
    return not proposal.is_local and bool(store.repo.resolve(decisions.REJECTED + proposal.tip))


def find_proposal(store: Store, name: str) -> Proposal:
    """Return an open Proposal by its id, or any branch that changes the hub. Raises BadInput."""
    branches = _branches(store)
    short = name.removeprefix(PREFIX)
    branch, tip = branches.get(short) or (
        name,
        store.repo.resolve(name) or store.repo.resolve(f"refs/remotes/{store.repo.remote}/{name}"),
    )
    own_name = short if short in branches else name.rpartition(f"/{PREFIX}")[2]
    proposal = load_proposal(store, own_name, branch, tip) if tip else None
    if proposal and (event := settled_by(store, proposal)) and event.id != proposal.id.removeprefix(UNDO):
        raise BadInput(f"{short} is no longer open: {event.id} has brought the same lesson.", "Run `hugskill learn`.")
    if proposal and not event and not _is_rejected(store, proposal):
        return proposal
    if past := next(
        (event for event in decisions.events(store) if event.id == (proposal.id if proposal else short)), None
    ):
        raise BadInput(f"{short} is no longer open: it was {past.action}.", "`hugskill proposals` lists the open ones.")
    if tip:
        raise BadInput(
            f"{name} has no change to the library, the ontology or the config that {store.base_name} lacks.",
            "Name another branch.",
        )
    raise BadInput(
        f"There is no Proposal or branch {name}.", suggestion(short, branches) or "`hugskill learn` makes Proposals."
    )


def load_proposal(store: Store, name: str, branch: str, tip: str) -> Proposal | None:
    """Read a Proposal from its branch, or return None if that changes nothing in the hub."""
    repo, base = store.repo, store.base().commit
    fork = repo.merge_base(base, tip) if base else None
    if not fork and repo.is_shallow:
        raise BadInput(f"This clone is too shallow to see where {branch} began.", "Run `git fetch --unshallow`.")
    paths = tuple(repo.differences(fork, tip)) if fork else ()
    if not fork or not any(map(in_hub, paths)):
        return None
    commits = repo.log(f"{fork}..{tip}")
    own = next((commit for commit in commits if "proposal" in trailers(commit)), commits[0])
    fields = trailers(own)
    changes = carried_over(repo, fork, tip, fork, leave=CASES)
    is_edited = own is not commits[0] or fields.get("content") != digest_of(changes)
    if CONFIG in changes and CONFIG not in without_migration(Tree(repo, fork), changes):
        paths = tuple(path for path in paths if path != CONFIG)
    return Proposal(
        name,
        branch,
        title_of(own),
        paths,
        next((origin for origin in get_args(Origin) if origin == fields.get("origin")), "hand-written"),
        frozenset(fields.get("lessons", "").split()),
        tip,
        fork,
        is_edited,
        frozenset(commit.email.lower() for commit in commits if len(commit.parents) == 1),
        fields.get("base", fork),
        name.removeprefix(UNDO) if name.startswith(UNDO) else reverted_in(own),
        "" if is_edited else fields.get("measured", ""),
    )
