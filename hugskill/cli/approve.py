from __future__ import annotations

from typing import TYPE_CHECKING

import typer

from hugskill.cli.options import Json, ProposalId, Yes, hub_of
from hugskill.cli.output import ask, print_json, say, warn
from hugskill.cli.views import print_diff, print_report

if TYPE_CHECKING:
    from hugskill.evolution.check import Report


def command(context: typer.Context, proposal: ProposalId, yes: Yes = False, json: Json = False) -> None:
    """Show a Proposal's diff and evidence, ask, check it again and merge it."""

    def confirm(report: Report) -> bool:
        print_diff(report.base, report.changes, stderr=json)
        print_report(report, stderr=json)
        return yes or ask(f"Merge {report.proposal.id}?")

    merged = hub_of(context).approve(proposal, None if yes and json else confirm)
    warn(merged.warnings)
    if json:
        print_json(merged.to_json())
    else:
        say(f"Merged {merged.id} as {merged.commit:.10}. To undo it: hugskill rollback {merged.id}")
