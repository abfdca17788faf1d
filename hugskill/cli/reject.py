import typer

from hugskill.cli.options import Json, ProposalId, Reason, hub_of
from hugskill.cli.output import print_json, say


def command(context: typer.Context, proposal: ProposalId, reason: Reason = "", json: Json = False) -> None:
    """Turn a Proposal down. Its lessons are not proposed again, unless you run `learn --again`."""
    rejected = hub_of(context).reject(proposal, reason)
    if json:
        print_json(rejected.to_json())
    else:
        say(f"Rejected {rejected.id}.")
