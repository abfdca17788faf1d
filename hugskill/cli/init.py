from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say
from hugskill.hub import Hub


def command(
    context: typer.Context, folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None, json: Json = False
) -> None:
    """Make a hub, in a new repository or at the root of one that you have."""
    hub = Hub(folder) if folder else hub_of(context)
    commit = hub.init()
    if json:
        print_json({"hub": str(hub.path), "commit": commit})
    elif commit:
        say(f"Made a hub in {hub.path}.\nNext, in a project: hugskill --hub {hub.path} learn")
    else:
        say(f"{hub.path} is a hub already.")
