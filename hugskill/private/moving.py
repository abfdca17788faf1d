"""Carry what is private to another machine, in one file. It is a git bundle."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hugskill.cases.purged import Markers
from hugskill.errors import BadInput
from hugskill.git.repository import GitError, Repo
from hugskill.git.store import INBOX, Store
from hugskill.git.tree import CASES, NOTES, Tree
from hugskill.ledger.decisions import REJECTED
from hugskill.ontology.signoffs import REVIEWS
from hugskill.private.branches import emptied
from hugskill.private.merging import InboxMerge, merge_sign_offs
from hugskill.private.places import UNPACKED, name_at
from hugskill.private.purge import Purged, purge_ids
from hugskill.text import one_line

_REFS = (INBOX, REVIEWS, REJECTED)
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
_AGAIN = "Run `hugskill backup FILE` on the other machine, and copy that file as it is."


@dataclass(frozen=True)
class Moved:
    """How much went into a backup, or how much of one was new to the hub."""

    cases: int
    notes: int
    rejections: int
    sign_offs: int
    """Records of calls that wait for sign-offs, or that were let through."""
    purged: int
    """For a backup, how many purged Cases and Notes it remembers. For a restore, how many those removed here."""
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return dict(vars(self))


def back_up(store: Store, file: Path) -> Moved:
    """Write the inbox, the rejections and the sign-offs to a file that only this user can read."""
    repo = store.repo
    if not file.parent.is_dir():
        raise BadInput(f"There is no folder {file.parent}.", "Make it, or choose another place.")
    if file.exists() and not _is_bundle(file):
        raise BadInput(f"{file} is there already, and is no backup.", "Choose another name.")
    with store.lock(), tempfile.TemporaryDirectory(prefix=".hugskill-", dir=file.parent) as folder:
        if not (refs := repo.refs(*_REFS)):
            raise BadInput("This hub has nothing private to back up.", "A clone of it is a whole copy.")
        draft, inbox = Path(folder, "backup"), store.inbox()
        repo.run("bundle", "create", "--quiet", str(draft), "--stdin", data="\n".join([*refs, ""]).encode())
        if repo.is_shallow and repo.refs(REJECTED):
            raise BadInput("This clone is too shallow to back up its rejections.", "Run `git fetch --unshallow`.")
        draft.chmod(0o600)
        os.replace(draft, file)
        cases, notes = ({*map(name_at, inbox.paths(prefix))} - {None} for prefix in (CASES, NOTES))
        purged = [name for name in Markers(inbox).names if name.startswith(("case-", "note-"))]
        reviews = Tree(repo, refs.get(REVIEWS)).paths("")
        return Moved(len(cases), len(notes), len(repo.refs(REJECTED)), len(reviews), len(purged))


def restore(store: Store, source: Path) -> Moved:
    """Add to a hub what a backup or another clone holds. What either side has purged is purged."""
    with store.lock():
        with _opened(store, source) as other:
            theirs = Tree(other, other.resolve(INBOX))
            merge = InboxMerge(store, theirs)
            merge.write()
            sign_offs = merge_sign_offs(store, Tree(other, other.resolve(REVIEWS)))
            rejections = _take_rejections(store.repo, other)
            held = map(name_at, Tree(store.repo, store.repo.resolve(REVIEWS)).paths(""))
            doomed = merge.purged_there() | (Markers(theirs).names & held)
            # A rejection holds its Proposal, and so may hold a Case that was purged here.
            must_sweep = doomed or (other.refs(REJECTED) and Markers(store.inbox()).names)
        done = purge_ids(store, doomed) if must_sweep else Purged([], [], [], [], [])
    return Moved(len(merge.cases), len(merge.notes), rejections, sign_offs, done.purged, done.side_effects())


@contextmanager
def _opened(store: Store, source: Path) -> Iterator[Repo]:
    """Unpack a backup beside the hub and not in it, since it may hold what was purged here."""
    if not source.exists():
        raise BadInput(f"There is no file {source}.", _AGAIN)
    if not source.is_dir() and not _is_bundle(source):
        raise BadInput(f"{source} is no backup of a hub.", _AGAIN)
    with tempfile.TemporaryDirectory(prefix=UNPACKED, dir=store.state_dir) as folder:
        other = Repo(Path(folder))
        other.run("init", "--quiet", "--template=", f"--object-format={store.repo.object_format}")
        try:
            other.run(*_FETCH, "--update-shallow", str(source), *(f"{ref}*:{ref}*" for ref in _REFS))
        except GitError as error:
            hint = f"It may be damaged or cut short, or the disk may be full. {_AGAIN}"
            raise BadInput(f"Cannot read {source}: {one_line(error.said, 200)}", hint) from None
        if not other.refs(*_REFS):
            raise BadInput(f"{source} has no inbox, rejections or sign-offs.", _AGAIN)
        yield other


def _take_rejections(repo: Repo, other: Repo) -> int:
    """Fetch the rejections that this hub lacks, and return how many. One that was emptied replaces its original."""
    ours, theirs = repo.refs(REJECTED), other.refs(REJECTED)

    def successor(ref: str) -> str:
        return REJECTED + emptied(other, ref.removeprefix(REJECTED))

    new = [ref for ref in theirs if ref not in ours and successor(ref) not in ours]
    if new:
        repo.run(*_FETCH, "--stdin", str(other.root), data="".join(f"{ref}:{ref}\n" for ref in new).encode())
    replaced = [ref for ref in ours if ref not in theirs and successor(ref) in theirs]
    for ref in replaced:
        repo.move_ref(ref, None, ours[ref])
    return len(new) - len(replaced)


def _is_bundle(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.readline(20) in (b"# v2 git bundle\n", b"# v3 git bundle\n")
