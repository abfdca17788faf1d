"""A Receipt authorises exactly one change on exactly one commit."""

from hashlib import sha256
from typing import NamedTuple

from hugskill.errors import Refused
from hugskill.git.repository import Changes, Commit, Repo
from hugskill.git.store import INBOX, Store
from hugskill.git.tree import carried_over
from hugskill.ledger.messages import message, trailers
from hugskill.text import digest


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


def change_notes(store: Store, receipt: Receipt, changes: Changes, subject: str) -> None:
    """Change personal Notes, if the Receipt is for these changes and is not spent. Nothing else changes them."""
    if receipt.change != digest_of(changes):
        raise Refused("This Receipt is for another change.")
    with store.lock():
        if (store.repo.resolve(INBOX) or "none") != receipt.base:
            raise Refused("This Receipt has been spent, or the inbox has changed since it was issued.", "Ask again.")
        store.write_inbox(store.inbox(), changes, message(subject, "", receipt=str(receipt)))
