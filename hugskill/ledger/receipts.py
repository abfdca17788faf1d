"""A Receipt authorises exactly one change on exactly one commit."""

import os
from collections import Counter
from hashlib import sha256
from typing import NamedTuple

from hugskill.errors import Refused
from hugskill.git.repository import Changes, Commit, File, Repo
from hugskill.git.store import INBOX, Store
from hugskill.git.tree import CASES, Tree, carried_over
from hugskill.ledger.messages import message, trailers
from hugskill.text import digest

_KEY_SETTING = "hugskill.cloneKey"


def digest_of(changes: Changes) -> str:
    """Return a hash of a set of changes."""
    return digest(
        {path: file and (file.mode, sha256(file.data).hexdigest()) for path, file in changes.items()}, length=32
    )


class Receipt(NamedTuple):
    """Leave for one change on one commit. Making the change moves the ref on from `base`, which spends it for good."""

    base: str
    change: str
    by: str

    @classmethod
    def issue(cls, store: Store, base: str | None, changes: Changes) -> "Receipt":
        """Make the Receipt for these changes, in the current git identity's name."""
        return cls(base or "none", digest_of(changes), store.repo.identity[1])

    def __str__(self) -> str:
        return f"base={self.base} change={self.change} by={self.by}"


def is_as_authorised(repo: Repo, commit: Commit) -> bool:
    """Say whether it holds just what its Receipt allowed. An amended commit keeps the trailer."""
    receipt = trailers(commit).get("receipt")
    if not receipt or not commit.parents:
        return False
    return f" change={digest_of(carried_over(repo, commit.parents[0], commit.sha, commit.parents[0]))} " in receipt


def clone_mark(repo: Repo, receipt: Receipt) -> str:
    """Return a mark by which this clone, and no other, knows a Receipt for its own. It tells others nothing."""
    if not (key := repo.config(_KEY_SETTING)):
        repo.set_config(_KEY_SETTING, key := os.urandom(16).hex())
    return digest(key, str(receipt))


def signer_of(commit: Commit) -> str:
    """Return the address of the person in whose name a commit's Receipt was issued."""
    return trailers(commit).get("receipt", "").rpartition(" by=")[2].lower()


def is_made_here(repo: Repo, commit: Commit) -> bool:
    """Say whether a commit's Receipt was issued in this clone. One from before the marks is known by its address."""
    fields = trailers(commit)
    if "clone" not in fields:
        return signer_of(commit) == repo.identity[1].lower()
    return fields["clone"] == digest(repo.config(_KEY_SETTING), fields.get("receipt"))


def is_within(repo: Repo, commit: str, base: Tree, changes: Changes) -> bool:
    """Say whether changes to `base` add and remove no line, file or Case but those that `commit` did."""
    before = Tree(repo, repo.resolve(f"{commit}^"))
    allowed = carried_over(repo, before.commit or "", commit, before.commit or "")
    return all(
        path in allowed and (path.startswith(CASES) or _edits(base, path, file) <= _edits(before, path, allowed[path]))
        for path, file in changes.items()
    )


def _edits(tree: Tree, path: str, new: File | None) -> Counter[tuple[str, bytes | str]]:
    """Count the lines that a file gains and loses. Its mode counts as a line, so making or deleting it does too."""
    was, now = (
        Counter[bytes | str]([one.mode, *one.data.split(b"\n")] if one else []) for one in (tree.file(path), new)
    )
    return Counter((sign, line) for sign, lines in (("+", now - was), ("-", was - now)) for line in lines.elements())


def change_notes(store: Store, receipt: Receipt, changes: Changes, subject: str) -> None:
    """Change personal Notes, if the Receipt is for these changes and is not spent. Nothing else changes them."""
    if receipt.change != digest_of(changes):
        raise Refused("This Receipt is for another change.")
    with store.lock():
        if (store.repo.resolve(INBOX) or "none") != receipt.base:
            raise Refused("This Receipt has been spent, or the inbox has changed since it was issued.", "Ask again.")
        store.write_inbox(store.inbox(), changes, message(subject, "", receipt=str(receipt)))
