"""Take what is purged out of local Proposals, and out of the records of those that were rejected or replaced."""

import re
from collections.abc import Callable, Iterable, Set

from hugskill.git.repository import File, Repo
from hugskill.git.store import Store
from hugskill.git.tree import CASES
from hugskill.ledger.decisions import MERGED, REJECTED
from hugskill.ledger.messages import message
from hugskill.ledger.open_proposals import load_proposal
from hugskill.private.history import BRANCHES, History, LocalCommit
from hugskill.private.target import Target
from hugskill.proposals.branches import ATTIC

_NOBODY = b"author hugskill <hugskill@localhost> 0 +0000\ncommitter hugskill <hugskill@localhost> 0 +0000\n"


def carriers(history: History, target: Target) -> set[str]:
    """Return the local commits that bring the target, and those that rest on them.

    A lesson can quote a Case of which it brings no excerpt, so one that was learned from it counts, unless a person
    has since committed on its branch.
    """
    commits = history.commits
    on_branches = history.behind(tip for ref, tip in history.refs.items() if ref.startswith(BRANCHES))
    edited = history.behind(
        parent for sha in on_branches if not _is_learned(commits[sha]) for parent in commits[sha].parents
    )
    return history.with_descendants(
        sha
        for sha, commit in commits.items()
        if target.brought_by(commit.changes)
        or target.is_in_message(commit.message)
        or (_is_learned(commit) and sha not in edited and target.is_cited_by(commit.changes))
    )


def _is_learned(commit: LocalCommit) -> bool:
    return "\nHugskill-Origin: learned\n" in commit.message


def is_withdrawn(store: Store, history: History, target: Target, ref: str) -> bool:
    """Say whether a Proposal's branch goes as a whole. One that a person has committed on only loses files.

    What was learned from a Case can quote it anywhere, so that is not kept.
    """
    tip = history.refs[ref]
    proposal = load_proposal(store, ref.removeprefix(BRANCHES), ref.removeprefix("refs/heads/"), tip)
    if not proposal or proposal.is_edited:
        return False
    brought = (path for sha in history.behind([tip]) for path in target.brought_by(history.commits[sha].changes))
    return proposal.is_learned or not proposal.files or not all(path.startswith(CASES) for path in brought)


def clear_refs(store: Store, history: History, target: Target, condemn: Callable[[Set[str]], None]) -> None:
    """Move hugskill's refs off the commits that carry the target. `condemn` is told first of those that are copied."""
    repo, carrying = store.repo, carriers(history, target)
    for ref, tip in ((ref, tip) for ref, tip in history.refs.items() if tip in carrying):
        if ref.startswith(REJECTED):
            _clear_rejection(history, target, ref, carrying)
        elif ref == ATTIC:
            repo.move_ref(ref, store.base().commit, tip)
        elif ref.startswith(BRANCHES) and is_withdrawn(store, history, target, ref):
            repo.move_ref(ref, None, tip)
        elif ref.startswith((BRANCHES, MERGED)):
            condemn(commits := history.behind([tip]) & carrying)
            repo.move_ref(ref, _copied_without(history, target, commits)[tip], tip)


def emptied(repo: Repo, tip: str) -> str:
    """Write the empty commit that stands for a rejected Proposal once that is purged. It is the same in every clone."""
    tree = repo.run("mktree").decode().strip()
    return _write(repo, tree, [], _NOBODY, f"Stand in for {tip}, which was purged\n")


def _clear_rejection(history: History, target: Target, ref: str, carrying: Set[str]) -> None:
    """Replace a rejection by one without the target. Its lessons are still not proposed again."""
    repo, tip = history.repo, history.refs[ref]
    rejection, parent = history.commits[tip], ref.removeprefix(REJECTED)
    parent = emptied(repo, parent) if parent in carrying else parent
    new = _write(repo, _tree_of(repo, parent), [parent], rejection.people, _without(target, rejection.message))
    repo.move_ref(REJECTED + parent, new, repo.resolve(REJECTED + parent))
    if ref != REJECTED + parent:
        repo.move_ref(ref, None, tip)


def _copied_without(history: History, target: Target, commits: Set[str]) -> dict[str, str]:
    """Copy commits, with each file that holds the target left as it was before. Return each one's copy."""
    repo, copies = history.repo, dict[str, str]()
    earlier: dict[str, dict[str, File | None]] = {}
    for sha, commit in ((sha, commit) for sha, commit in history.commits.items() if sha in commits):
        inherited = {path: file for parent in commit.parents for path, file in earlier.get(parent, {}).items()}
        earlier[sha] = files = {
            path: file
            for path, file in inherited.items()
            if path not in commit.changes or target.is_in_file(path, commit.changes[path][1])
        }
        for path in target.brought_by(commit.changes):
            entry = repo.entries(commit.parents[0], path).get(path) if commit.changes[path][0] else None
            files[path] = File(history.read(entry.oid), entry.mode) if entry else None
        tree = _tree_of(repo, repo.commit([sha], files, message("Purge", "", edit="purge")))
        parents = [copies.get(parent, parent) for parent in commit.parents]
        copies[sha] = _write(repo, tree, parents, commit.people, _without(target, commit.message))
    return copies


def _without(target: Target, text: str) -> str:
    """Return a commit message without the lines that have the text. A trailer keeps its name."""
    lines = [
        re.sub(r"^(Hugskill-\w+: )?.*", r"\1purged", line) if target.is_in_words(line) else line
        for line in text.split("\n")
    ]
    if target.is_in_words("\n".join(lines)):
        lines = ["purged", "", *(line for line in lines if line.startswith("Hugskill-")), ""]
    return "\n".join(lines)


def _tree_of(repo: Repo, commit: str) -> str:
    return repo.run("rev-parse", f"{commit}^{{tree}}").decode().strip()


def _write(repo: Repo, tree: str, parents: Iterable[str], people: bytes, text: str) -> str:
    """Write a commit in the name of the people who made the one that it replaces."""
    links = "".join([f"tree {tree}\n", *(f"parent {parent}\n" for parent in parents)])
    data = links.encode() + people + b"\n" + text.encode(errors="surrogateescape")
    return repo.run("hash-object", "-w", "-t", "commit", "--stdin", data=data).decode().strip()
