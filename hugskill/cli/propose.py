from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import finish, print_json, say
from hugskill.cli.views import print_verdict
from hugskill.errors import BadInput

if TYPE_CHECKING:
    from hugskill.check.report import Report


def command(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Skill folders, packs or hugskill.yaml.")
    ] = None,
    as_own: Annotated[
        str | None, typer.Option(metavar="ID", help="Take on a learned Proposal that is short of evidence.")
    ] = None,
    json: Json = False,
) -> None:
    """Propose a Skill, a pack or the config that you wrote or edited."""
    if bool(paths) == bool(as_own):
        raise BadInput("Give either paths or --as-own.", "For example: hugskill propose my-skill/")
    print_proposed(hub_of(context).propose_as_own(as_own) if as_own else hub_of(context).propose(paths or ()), json)


def print_proposed(report: "Report", json: bool) -> None:
    """Print a new Proposal's verdict, and end with its exit code."""
    if json:
        print_json(report.to_json())
    else:
        print_verdict(report)
        if report.verdict == "pass":
            say(f"Next: hugskill approve {report.proposal.id}")
    finish(report.verdict)
