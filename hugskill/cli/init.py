from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say, warn
from hugskill.connections import connection_at, data_folder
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
    moved = _leave_the_personal_hub(Path(started.hub))
    if json:
        print_json(started.to_json())
        return
    if started.commit:
        next_step = "This project now works with it." if moved else _how_to_connect(Path(started.hub))
        say(f"Made a hub in {started.hub}, with a commit on {started.branch}.\n{next_step}")
    elif started.workflows:
        say(f"Wrote {listed(started.workflows)}, for you to commit.")
    else:
        say(f"{started.hub} is a hub already.")
    if started.awaited:
        say(
            f"{started.awaited} has no hub yet. Push {started.branch}, and open a pull request."
            f" Until that is merged, what you approve goes onto {started.branch}."
        )
    for line in started.warnings:
        say((line, "dim"), stderr=True)


def _how_to_connect(root: Path) -> str:
    elsewhere = f"hugskill --hub {root} connect"
    if root.resolve() == Path.cwd():
        return f"Next, run `hugskill connect` here. In another project, run `{elsewhere}`."
    return f"Next, in a project: {elsewhere}"


def _leave_the_personal_hub(root: Path) -> bool:
    """Connect a project to the hub that it has just become, so that commands and hooks do not each use another."""
    connection = connection_at(str(root))
    if not connection or Path(connection["hub"]).resolve() == root.resolve():
        return False
    if Path(connection["hub"]).resolve() != Path(data_folder(), "hub").resolve():
        warn([f"The agent here still works with {connection['hub']}. To change that, run `hugskill connect`."])
        return False
    for host in connection["hosts"]:
        warn(Hub(root).set_up(root, host).hosts[0].warnings)
    return True
