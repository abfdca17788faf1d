from typing import Annotated

import typer

from hugskill.cli.options import ByPull, Json, ProposalId, Reason, hub_of
from hugskill.cli.output import print_json
from hugskill.cli.views import print_decided


def command(
    context: typer.Context,
    proposal: ProposalId,
    reason: Reason = "",
    lesson: Annotated[
        str | None,
        typer.Option(metavar="N", help="Drop only this lesson, by its number in the report, and keep the rest open."),
    ] = None,
    pr: ByPull = None,
    json: Json = False,
) -> None:
    """Turn a Proposal down. Its lessons are not proposed again, unless you run `learn --again`."""
    hub = hub_of(context)
    rejected = hub.reject(proposal, reason, pr) if lesson is None else hub.drop_lesson(proposal, lesson, reason)
    if json:
        print_json(rejected.to_json())
    else:
        print_decided("Rejected", rejected)
