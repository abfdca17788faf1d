from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say, warn
from hugskill.cli.views import print_report
from hugskill.text import listed


def command(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="A Skill's name, or the id of a Case, a Run or a Proposal.")],
    level: Annotated[str, typer.Option(help="For a Skill: stub, signature or full.")] = "full",
    json: Json = False,
    excerpts: Annotated[
        bool, typer.Option("--excerpts", help="For a Proposal: all the evidence that it brings.")
    ] = False,
) -> None:
    """Show a Skill, a Case, or a Proposal with its diff."""
    from hugskill.check.report import Report

    shown = hub_of(context).show(name, level)
    if json:
        print_json(shown.to_json())
    elif isinstance(shown, Report) and excerpts:
        texts = [f"{excerpt.case}\n{excerpt.text}" for excerpt in shown.excerpts]
        say("\n".join(texts).rstrip() or f"{shown.proposal.id} brings no excerpts.")
        if whole := sorted(set(shown.proposal.cases) - {excerpt.case for excerpt in shown.excerpts}):
            warn(
                [f"It also brings {listed(whole)}, with nothing cut or masked. `hugskill show CASE --json` prints one."]
            )
    elif isinstance(shown, Report):
        print_report(shown)
    else:
        say(shown.text.rstrip())
