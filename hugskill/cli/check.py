import typer

from hugskill.cli.options import Json, ProposalId, hub_of
from hugskill.cli.output import finish, print_json
from hugskill.cli.views import print_report


def command(context: typer.Context, proposal: ProposalId, json: Json = False) -> None:
    """Run lint, ontology validation, the safety scan and trace replay on a Proposal or any branch."""
    report = hub_of(context).check(proposal)
    if json:
        print_json(report.to_json())
    else:
        print_report(report)
    finish(report.verdict)
