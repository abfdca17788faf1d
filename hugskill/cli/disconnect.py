from pathlib import Path

import typer

from hugskill.cli.connect import print_wired
from hugskill.cli.options import Host, Json, ProjectFolder, hub_of


def command(context: typer.Context, host: Host, folder: ProjectFolder = Path(), json: Json = False) -> None:
    """Take out what `connect` put in, and nothing else."""
    done = hub_of(context).disconnect(host, folder)
    print_wired(done, f"Disconnected {host} in {done.root}.", json)
