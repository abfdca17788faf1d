import typer

from hugskill.cli.options import ByPull, Json, ProposalId, Reason, hub_of
from hugskill.cli.output import print_json
from hugskill.cli.views import print_decided


def command(
    context: typer.Context, proposal: ProposalId, reason: Reason = "", pr: ByPull = None, json: Json = False
) -> None:
    """Turn a Proposal down. Its lessons are not proposed again, unless you run `learn --again`."""
    rejected = hub_of(context).reject(proposal, reason, pr)
    if json:
        print_json(rejected.to_json())
    else:
        print_decided("Rejected", rejected)
