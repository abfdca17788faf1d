from __future__ import annotations

from typing import TYPE_CHECKING

import typer

from hugskill.cli.options import ByPull, Json, ProposalId, Reason, Yes, hub_for_deciding
from hugskill.cli.output import ask, print_json, warn
from hugskill.cli.views import print_decided, print_diff

if TYPE_CHECKING:
    from hugskill.check.undo import Undo


def command(
    context: typer.Context,
    proposal: ProposalId,
    reason: Reason = "",
    yes: Yes = False,
    pr: ByPull = None,
    json: Json = False,
) -> None:
    """Revert a merged Proposal. Its Cases stay, and its lessons are not proposed again."""

    def confirm(undo: Undo) -> bool:
        print_diff(undo.base, undo.changes, stderr=json)
        return ask(f"Roll back {undo.event.id}?")

    undone = hub_for_deciding(context).rollback(proposal, reason, None if yes else confirm, pr)
    if json:
        warn(undone.warnings)
        print_json(undone.to_json())
    else:
        print_decided("Rolled back" if undone.commit else "Proposed rolling back", undone)
