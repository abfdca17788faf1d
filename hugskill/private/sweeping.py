"""Remove from reflogs and from the object store what a purge has left without a ref. The user's own work stays."""

import re
from collections.abc import Iterable, Set

from hugskill.cases.archive import batches
from hugskill.connections import text_at
from hugskill.disk import write_whole
from hugskill.git.repository import Repo
from hugskill.git.store import INBOX
from hugskill.ontology.signoffs import REVIEWS
from hugskill.private import objects
from hugskill.private.branches import carriers
from hugskill.private.history import BRANCHES, History
from hugskill.private.target import Target

UNFINISHED = "purging"
_FRONT = rb"---\n(?:[^\n]*\n){0,20}? +kind: ['\"]?%s\b"
_CASE_FILE = re.compile(rb'(?s)\{\n "\w+": .*\n "calls": \[|' + _FRONT % b"case")
_OTHER_FILE = re.compile(rb'(?s)\{"action": "|\{\n "id": "\w{16}",|\{"(?:outcome|owner)": |' + _FRONT % b"note")
"""How the files of a request, a held call, a person's word on a Case, and a Note begin."""


class Unfinished:
    """The mark of a purge that has begun. It lists the objects that are to go, since half of them explain nothing."""

    def __init__(self, repo: Repo) -> None:
        self.path = repo.own_dir / UNFINISHED
        self.condemned = set(text_at(str(self.path)).split())

    def condemn(self, oids: Iterable[str] = ()) -> None:
        """Write the mark, with these objects added to its list."""
        self.condemned.update(oids)
        write_whole(self.path, "\n".join(self.condemned).encode())


def sweep(history: History, target: Target, unfinished: Unfinished) -> list[str]:
    """Remove the commits that carry the target, with their files. Return the user's objects that still hold it."""
    repo, commits, carrying = history.repo, history.commits, carriers(history, target)
    ours = {sha for sha in carrying if not history.is_users(sha)} | history.behind(carrying & history.private)
    ours = (ours | unfinished.condemned.intersection(commits)) - history.behind(history.refs.values())
    spared = history.behind(commits.keys() - ours)
    doomed = ours - spared
    _drop_from_reflogs(repo, doomed)

    needed = objects.reachable(repo).union(spared, *(commits[sha].objects for sha in spared))
    going = unfinished.condemned.union(doomed, *(commits[sha].objects for sha in doomed)) - needed
    held = sorted(sha for sha in carrying & spared if history.is_users(sha))
    # A writer that was killed can leave files that no commit has.
    for oid in [
        oid for oid, kind in history.types.items() if kind == "blob" and oid not in needed and oid not in going
    ]:
        data = history.read(oid)
        if _CASE_FILE.match(data) or (_OTHER_FILE.match(data) and _is_in_stray(target, data)):
            going.add(oid)
        elif target.is_in_words(data):
            held.append(oid)
    going -= {repo.blob_id(b""), repo.run("hash-object", "-t", "tree", "--stdin").decode().strip()}
    unfinished.condemn(going)
    objects.remove(repo, going)
    return [*held, *sorted(doomed & needed & carrying)]


def _is_in_stray(target: Target, data: bytes) -> bool:
    return target.is_in_words(data) or any(wording.encode() in data for wording in target.wordings)


def _drop_from_reflogs(repo: Repo, doomed: Set[str]) -> None:
    """Drop the entries for these commits, as HEAD has after a look at a Proposal's branch, and no other entry."""
    for ref in repo.refs(INBOX, REVIEWS):
        if not doomed.isdisjoint(repo.reflog(ref).values()):
            repo.run("reflog", "expire", "--expire=all", ref)
    heads = [(Repo(folder), ["HEAD"]) for folder in repo.worktrees() if folder.is_dir()]
    for checkout, names in [*heads, (repo, ["--branches", "--remotes", "--glob=refs/hugskill"])]:
        entries = checkout.reflog(*names) if names != ["HEAD"] or checkout.resolve("HEAD") else {}
        # Entries are numbered from the newest, so the oldest goes first.
        for entry in reversed([entry for entry, sha in entries.items() if sha in doomed]):
            checkout.run("reflog", "delete", "--rewrite", entry)
    # A reflog's first entry also names where the ref was before, if it was fetched or its older entries have expired.
    logged = {entry.rpartition("@{")[0] for entry in repo.reflog(f"--glob={BRANCHES}", "--glob=refs/hugskill")}
    for refs in batches(sorted(logged)) if doomed else ():
        repo.run("reflog", "expire", "--rewrite", "--expire=never", "--expire-unreachable=never", *refs)
