from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say
from hugskill.hub import Hub
from hugskill.text import listed


def command(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    workflow: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add a GitHub workflow: check, learn, drift or replay.")
    ] = None,
    github: Annotated[bool, typer.Option(help="Write the workflow that checks pull requests.")] = True,
    action: Annotated[
        str | None, typer.Option(metavar="OWNER/REPO@REF", help="The action. Else where this hugskill came from.")
    ] = None,
    json: Json = False,
) -> None:
    """Make a hub, in a new repository or at the root of one that you have."""
    started = (Hub(folder) if folder else hub_of(context)).init(workflow or (), github, action)
    if json:
        print_json(started.to_json())
        return
    if started.commit:
        say(f"Made a hub in {started.hub}.\nNext, in a project: hugskill --hub {started.hub} connect")
    elif started.workflows:
        say(f"Wrote {listed(started.workflows)}, for you to commit.")
    else:
        say(f"{started.hub} is a hub already.")
    for line in started.warnings:
        say((line, "dim"), stderr=True)
