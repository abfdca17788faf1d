from typing import Annotated

import typer

from hugskill.cli.options import Json, ProposalId, hub_of
from hugskill.cli.output import finish, print_json
from hugskill.cli.views import print_report


def command(
    context: typer.Context,
    proposal: ProposalId,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the report as Markdown.")] = False,
    html: Annotated[bool, typer.Option("--html", help="Print the report as an HTML page.")] = False,
    json: Json = False,
) -> None:
    """Run lint, ontology validation, the safety scan and replay on a Proposal or any branch, and report."""
    hub = hub_of(context)
    report = hub.check(proposal)
    if json:
        print_json(report.to_json())
    elif markdown or html:
        print(hub.render(report, "html" if html else "markdown"), end="")
    else:
        print_report(report)
    finish(report.verdict)
