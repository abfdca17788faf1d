"""The commits that a purge may take away: those that no branch, tag, stash or remote of the user's leads to.

They are read here and not with `git log`, since a dangling commit may have lost its parent or some of its files.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from graphlib import TopologicalSorter
from typing import NamedTuple

from hugskill.cases.case import case_id_in
from hugskill.git.repository import Reader, Repo
from hugskill.git.store import INBOX
from hugskill.ledger.decisions import MERGED, REJECTED
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import in_hub
from hugskill.ontology.signoffs import REVIEWS
from hugskill.private.objects import all_objects
from hugskill.private.places import is_private
from hugskill.proposals.branches import ATTIC

BRANCHES = f"refs/heads/{PREFIX}"
_OURS = (INBOX, REVIEWS, ATTIC, REJECTED, MERGED, BRANCHES)
_HEADS = ("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
_FOLDER, _SUBMODULE = b"40000", b"160000"
_RECENT = 4096


class LocalCommit(NamedTuple):
    """A commit, with what it changes."""

    tree: str
    parents: list[str]
    people: bytes
    """Its lines on the author and the committer."""
    message: str
    changes: dict[str, tuple[str, str]]
    """The object ids of each file before and after, "" for none. A merge has those that differ from every parent."""
    objects: set[str]
    """The trees and blobs that it has in place of those of its first parent."""


class History:
    """hugskill's own `refs`, the user's `kept` ones, and the `commits` that only the former or nothing leads to."""

    def __init__(self, repo: Repo, read: Reader) -> None:
        self.repo, self.read = repo, read
        self._recent = lru_cache(_RECENT)(read)
        """Reads commits and trees, most of which are needed again for the next commit."""
        self._entry = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(repo.blob_id(b"")) // 2), re.DOTALL)
        self.commits: dict[str, LocalCommit] = {}
        """Parents come before their children."""
        self._on_our_refs: set[str] = set()
        """The commits that hugskill's refs lead to, or did before this purge moved them."""
        self.update()

    def update(self) -> None:
        """Look again, after refs have moved."""
        repo, checkouts = self.repo, self.repo.worktrees()
        every = repo.refs()
        self.refs = {ref: tip for ref, tip in every.items() if ref.startswith(_OURS) and ref not in checkouts.values()}
        self.kept = {ref: tip for ref, tip in every.items() if ref not in self.refs}
        if "refs/stash" in every:
            self.kept |= repo.reflog("refs/stash")
        for folder in (folder for folder in checkouts if folder.is_dir()):
            self.kept |= {f"{name} in {folder}": tip for name in _HEADS if (tip := Repo(folder).resolve(name))}
        self.types = all_objects(repo)
        tips = "".join(f"{tip}\n" for tip in self.kept.values()).encode()
        theirs = set(repo.run("rev-list", "--stdin", data=tips, GIT_NO_REPLACE_OBJECTS="1").decode().split())
        # The inbox is ours to rewrite even if the user has a ref to it too.
        roots = [self.refs[ref] for ref in (INBOX, REVIEWS) if ref in self.refs]
        in_order = repo.run("rev-list", *roots).decode().split() if roots else []
        self.private = set(in_order)
        """The commits of the inbox and of the sign-offs, past and present."""
        theirs -= self.private
        local = (sha for sha, kind in self.types.items() if kind == "commit" and sha not in theirs)
        found = {sha: self.commits.get(sha) or self._commit(sha) for sha in dict.fromkeys([*in_order, *local])}
        order = TopologicalSorter({sha: commit.parents for sha, commit in found.items()}).static_order()
        self.commits = {sha: found[sha] for sha in order if sha in found}
        for sha, commit in self.commits.items():
            if self.private.issuperset(commit.parents) and all(map(is_private, commit.changes)):
                self.private.add(sha)
        self._on_our_refs |= self.behind(
            [*self.refs.values(), *(repo.reflog(ATTIC).values() if ATTIC in every else ())]
        )

    def behind(self, tips: Iterable[str]) -> set[str]:
        """Return these commits and their ancestors, as far as they are local."""
        found, pending = set(), list(tips)
        while pending:
            if (sha := pending.pop()) in self.commits and sha not in found:
                found.add(sha)
                pending += self.commits[sha].parents
        return found

    def with_descendants(self, commits: Iterable[str]) -> set[str]:
        """Return these commits and the local ones that rest on them."""
        found = set(commits)
        for sha, commit in self.commits.items():
            if not found.isdisjoint(commit.parents):
                found.add(sha)
        return found

    def is_users(self, sha: str) -> bool:
        """Say whether a commit is a person's own work: it changes files outside the hub, or is no part of a Proposal.

        A stash has what was staged in a further parent.
        """
        own = [sha, *(parent for parent in self.commits[sha].parents[1:] if parent in self.commits)]
        paths = [path for one in own for path in self.commits[one].changes]
        is_evidence = bool(paths) and all(map(case_id_in, paths))
        is_ours = is_evidence or sha in self._on_our_refs or "\nHugskill-" in self.commits[sha].message
        return sha not in self.private and not (is_ours and all(map(in_hub, paths)))

    def _commit(self, sha: str) -> LocalCommit:
        header, _, message = self._recent(sha).partition(b"\n\n")
        lines, tree = header.split(b"\n"), self._tree_of(sha)
        parents = [line[7:].decode() for line in lines if line.startswith(b"parent ")]
        first, *others = [self._tree_of(parent) for parent in parents] or [""]
        objects: set[str] = set()
        changes = dict(self._differences(first, tree, objects))
        for other in others:
            differing = dict(self._differences(other, tree, set()))
            changes = {path: pair for path, pair in changes.items() if path in differing}
        people = b"".join(line + b"\n" for line in lines if line.startswith((b"author ", b"committer ")))
        return LocalCommit(tree, parents, people, message.decode(errors="surrogateescape"), changes, objects)

    def _tree_of(self, commit: str) -> str:
        return self._recent(commit).partition(b"\n")[0][5:].decode()

    def _differences(
        self, old: str, new: str, objects: set[str], folder: str = ""
    ) -> Iterator[tuple[str, tuple[str, str]]]:
        """Yield the files that differ between two trees, and add to `objects` what the new one brings."""
        before, after = (set(self._entry.findall(self._recent(tree))) if tree else set() for tree in (old, new))
        objects.update([new] if new and new != old else [])
        was, now = (
            {(name, mode == _FOLDER): "" if mode == _SUBMODULE else oid.hex() for mode, name, oid in entries}
            for entries in (before - after, after - before)
        )
        for key in was.keys() | now.keys():
            path, pair = folder + key[0].decode(errors="surrogateescape"), (was.get(key, ""), now.get(key, ""))
            if key[1]:
                yield from self._differences(*pair, objects, f"{path}/")
            else:
                objects.update(filter(None, pair[1:]))
                yield path, pair
