"""Proposals: a branch each, made without touching the checkout."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count as counter
from typing import Any

from hugskill.errors import BadInput
from hugskill.evolution import ledger
from hugskill.evolution.receipts import digest_of
from hugskill.library.cases import case_id_in
from hugskill.library.git import Changes
from hugskill.library.schemas import suggestion
from hugskill.library.store import Store
from hugskill.library.tree import CASES, CONFIG, LIBRARY, ONTOLOGY, SKILLS, SOUL, WORKFLOWS, carried_over
from hugskill.text import count

PREFIX = "hugskill/"
_ATTIC = "refs/hugskill/attic"
_KINDS = ((CONFIG, "config"), (ONTOLOGY, "ontology"), (WORKFLOWS, "workflow"), (SKILLS, "skill"))


@dataclass(frozen=True)
class Proposal:
    id: str
    branch: str
    title: str
    paths: tuple[str, ...]
    """Everything that it changes, Cases included."""
    origin: str
    """`learned`, `upkeep`, `imported` or `hand-written`."""
    lessons: frozenset[str] = frozenset()
    """The keys of the lessons that it teaches."""
    tip: str = ""
    """Empty in a dry run, where there is no branch."""
    fork: str = ""
    is_edited: bool = False
    """Whether a person has committed on a branch that hugskill made."""

    @property
    def is_learned(self) -> bool:
        return self.origin == "learned"

    @property
    def kind(self) -> str:
        return next((kind for prefix, kind in _KINDS if any(path.startswith(prefix) for path in self.paths)), "memory")

    @property
    def files(self) -> list[str]:
        return sorted(path for path in self.paths if not path.startswith(CASES))

    @property
    def cases(self) -> list[str]:
        return sorted({case_id for path in self.paths if (case_id := case_id_in(path))})

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("id", "branch", "kind", "title", "files", "cases")}


def in_hub(path: str) -> bool:
    return path in (CONFIG, *SOUL) or path.startswith((LIBRARY, ONTOLOGY))


def _branches(store: Store) -> dict[str, tuple[str, str]]:
    """The branch and tip for each id. A local branch hides a remote one."""
    found = {}
    for ref, tip in reversed(store.repo.refs(f"refs/heads/{PREFIX}", f"refs/remotes/*/{PREFIX}*").items()):
        found[ref.partition(f"/{PREFIX}")[2]] = ref.split("/", 2)[2], tip
    return found


def open_proposals(store: Store) -> list[Proposal]:
    loaded = (_load(store, name, branch, tip) for name, (branch, tip) in sorted(_branches(store).items()))
    return [proposal for proposal in loaded if proposal and not _is_rejected(store, proposal)]


def _is_rejected(store: Store, proposal: Proposal) -> bool:
    """A remote branch, or a person's own, outlives its rejection. One of ours that is here again was asked for."""
    return not proposal.branch.startswith(PREFIX) and bool(store.repo.resolve(ledger.REJECTED + proposal.tip))


def find_proposal(store: Store, name: str) -> Proposal:
    """By its id, or as any branch that changes the hub."""
    branches = _branches(store)
    short = name.removeprefix(PREFIX)
    branch, tip = branches.get(short) or (
        name,
        store.repo.resolve(name) or store.repo.resolve(f"refs/remotes/origin/{name}"),
    )
    proposal = (
        _load(store, short if short in branches else name.rpartition(f"/{PREFIX}")[2], branch, tip) if tip else None
    )
    if proposal and not _is_rejected(store, proposal):
        return proposal
    if past := next(
        (event for event in ledger.events(store) if event.id == (proposal.id if proposal else short)), None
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


def _load(store: Store, name: str, branch: str, tip: str) -> Proposal | None:
    repo, base = store.repo, store.base().commit
    fork = repo.merge_base(base, tip) if base else None
    if not fork and (repo.git_dir / "shallow").exists():
        raise BadInput(f"This clone is too shallow to see where {branch} began.", "Run `git fetch --unshallow`.")
    paths = tuple(repo.differences(fork, tip)) if fork else ()
    if not fork or not any(map(in_hub, paths)):
        return None
    commits = repo.log(f"{fork}..{tip}")
    own = next((commit for commit in commits if "proposal" in ledger.trailers(commit)), commits[0])
    fields = ledger.trailers(own)
    is_edited = own is not commits[0] or fields.get("content") != digest_of(
        carried_over(repo, fork, tip, fork, leave=CASES)
    )
    lessons = frozenset(fields.get("lessons", "").split())
    return Proposal(
        name, branch, ledger.subject(own), paths, fields.get("origin", "hand-written"), lessons, tip, fork, is_edited
    )


def unused_id(store: Store, wanted: str, taken: Iterable[str] = ()) -> str:
    """An id never names two merges, so that a rollback is never in doubt."""
    used = {event.id for event in ledger.merges_and_reverts(store)} | set(taken)
    return next(name for number in counter(1) if (name := wanted if number == 1 else f"{wanted}-{number}") not in used)


def write_proposal(store: Store, proposal: Proposal, changes: Changes, body: str) -> Proposal:
    """Make the branch on the current base, or make it anew if its content would differ. The caller holds the lock."""
    repo, base, ref = store.repo, store.base(), f"refs/heads/{proposal.branch}"
    old = repo.resolve(ref)
    current = _load(store, proposal.id, proposal.branch, old) if old else None
    if current and (current.is_edited or ref in repo.worktrees().values()):
        return current
    if (
        current
        and current.fork == base.commit
        and carried_over(repo, current.fork, current.tip, current.fork) == changes
    ):
        return current
    parents = [base.commit] if base.commit else []
    if cases := {path: file for path, file in changes.items() if path.startswith(CASES)}:
        parents = [repo.commit(parents, cases, f"Add {count(len(proposal.cases), 'Case')} as evidence\n", sign=True)]
    own = {path: file for path, file in changes.items() if path not in cases}
    text = ledger.message(
        proposal.title,
        body,
        proposal=proposal.id,
        origin=proposal.origin,
        lessons=proposal.lessons,
        content=digest_of(own),
    )
    tip = repo.commit(parents, own, text, sign=True)
    _retire(store, old)
    repo.move_ref(ref, tip, old)
    return find_proposal(store, proposal.id)


def _retire(store: Store, tip: str | None) -> None:
    """Keep a replaced commit in a reflog, from where git expires it in its own time."""
    if tip:
        store.repo.move_ref(_ATTIC, tip, store.repo.resolve(_ATTIC))


def close_branch(store: Store, proposal: Proposal) -> None:
    """Delete a branch that hugskill names, unless it is checked out. A person's own branch is theirs."""
    ref = f"refs/heads/{proposal.branch}"
    if proposal.branch.startswith(PREFIX) and ref not in store.repo.worktrees().values():
        store.repo.move_ref(ref, None, proposal.tip)
