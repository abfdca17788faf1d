"""What rolling back a merged Proposal would change."""

import re
from typing import NamedTuple

from hugskill.check.governance import unknown_concepts
from hugskill.check.lint import dangling_members
from hugskill.errors import BadInput, Refused
from hugskill.findings import Finding, as_lines
from hugskill.git.repository import Changes
from hugskill.git.store import Store
from hugskill.git.tree import CASES, CONFIG, Conflict, Tree, carried_over
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX
from hugskill.library.schemas import suggestion
from hugskill.ontology.packs import Ontology
from hugskill.text import listed


class Undo(NamedTuple):
    """The changes that would roll back one merge."""

    event: decisions.LogEntry
    base: Tree
    changes: Changes

    @property
    def subject(self) -> str:
        """The first line of the revert's commit message."""
        return f'Revert "{self.event.title}"'

    @property
    def body(self) -> str:
        """The rest of that message."""
        return f"This reverts commit {self.event.commit}.\nIts Cases are kept."

    def dangling(self) -> list[Finding]:
        """Return the references that the rollback would leave pointing at nothing."""
        before = _dangling(self.base)
        return [finding for finding in _dangling(self.base.changed(self.changes)) if finding not in before]

    def require_sound(self) -> "Undo":
        """Return this Undo, or raise Refused if it would leave dangling references."""
        if dangling := self.dangling():
            raise Refused(
                f"Rolling back {self.event.id} would leave dangling references.{as_lines(dangling)}",
                "Roll back or change those first.",
                {"findings": [finding.to_json() for finding in dangling]},
            )
        return self


def _dangling(tree: Tree) -> list[Finding]:
    return [*dangling_members(tree), *unknown_concepts(tree, Ontology(tree))]


def _abbreviated(name: str) -> str | None:
    return name[:10] if re.fullmatch("[0-9a-f]{10,}", name) else None


def plan_undo(store: Store, name: str) -> Undo:
    """Work out the rollback of a Proposal, named by its id, its pull request as `#12`, or a commit that changed the
    hub.
    """
    history, short = decisions.merges_and_reverts(store), name.removeprefix(PREFIX)
    named = (
        event.id
        for event in history
        if short in (event.id, f"#{event.pull_request}") or (len(name) > 6 and event.commit.startswith(name))
    )
    wanted = next(named, None)
    event = next((event for event in reversed(history) if event.id == (wanted or _abbreviated(short))), None)
    event = event or decisions.plain_commit(store, name)
    if event is None:
        raise BadInput(
            f"No Proposal {name} was merged.",
            suggestion(short, {event.id for event in history})
            or "`hugskill log` lists the merges, and `hugskill sync` brings in those of others.",
        )
    if event.action != "approved":
        raise Refused(f"{event.id} has been rolled back already.", "`hugskill log` lists the changes.")
    base = store.base()
    try:
        # What was merged elsewhere can share its commit with code, and with other Proposals.
        only = None if event.receipt else event.changes
        # If it raised the hub's format, that stays, as its excerpts do.
        kept = (CASES,) if CONFIG in event.changes else (CASES, CONFIG)
        changes = carried_over(store.repo, event.commit, event.start, base.commit or "", kept, only)
    except Conflict as conflict:
        since = history[history.index(event) + 1 :] if event in history else []
        later = [other.id for other in since if other.action == "approved" and other.changes.keys() & conflict.paths]
        hint = (
            f"Roll back {listed(reversed(later))} first."
            if later
            else "Undo that later edit first, or remove the files in a commit of your own."
        )
        raise Refused(conflict.message, hint) from None
    if not changes:
        raise Refused(f"Nothing of {event.id} is left to roll back. Cases are never rolled back.")
    return Undo(event, base, changes)
