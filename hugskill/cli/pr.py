from typing import Annotated

import typer

from hugskill.cli.options import Json, Yes, hub_of
from hugskill.cli.output import print_json, say
from hugskill.cli.views import confirming_push, print_pull
from hugskill.errors import BadInput


def command(
    context: typer.Context,
    proposals: Annotated[list[str] | None, typer.Argument(metavar="ID...", help="Proposals, or branches.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every Proposal of this clone that passes.")] = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Push a Proposal, and open or update its pull request, with the report as the body."""
    if bool(proposals) == every:
        raise BadInput("Give either ids or --all.", "`hugskill proposals` lists them.")
    hub, pulls = hub_of(context), []
    passing = (report.proposal for report in (hub.proposals() if every else ()) if report.verdict == "pass")
    for name in proposals or [proposal.id for proposal in passing if proposal.is_local]:
        pulls.append(hub.pr(name, confirming_push(yes)))
        if not json:
            print_pull(pulls[-1])
    if json:
        print_json({"pull_requests": [pull.to_json() for pull in pulls]})
    elif not pulls:
        say("No Proposal of this clone passes.")
