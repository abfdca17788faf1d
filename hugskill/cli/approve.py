from __future__ import annotations

from typing import TYPE_CHECKING

import typer

from hugskill.cli.options import ByPull, Json, ProposalId, Yes, hub_for_deciding
from hugskill.cli.output import ask, print_json, warn
from hugskill.cli.views import print_decided, print_report

if TYPE_CHECKING:
    from hugskill.check.report import Report


def command(
    context: typer.Context, proposal: ProposalId, yes: Yes = False, pr: ByPull = None, json: Json = False
) -> None:
    """Show a Proposal's diff and evidence, ask, check it again and merge it."""

    def confirm(report: Report) -> bool:
        print_report(report, stderr=json)
        return yes or ask(f"Merge {report.proposal.id}?")

    merged = hub_for_deciding(context).approve(proposal, None if yes and json else confirm, pr)
    if json:
        warn(merged.warnings)
        print_json(merged.to_json())
    else:
        print_decided("Merged", merged)
