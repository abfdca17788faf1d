from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.backup import amounts
from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say, warn


def command(
    context: typer.Context,
    source: Annotated[Path, typer.Argument(metavar="FILE", help="What `backup` wrote, or another clone's folder.")],
    json: Json = False,
) -> None:
    """Add a backup to this hub's own inbox. What was purged on either machine stays purged."""
    moved = hub_of(context).restore(source)
    warn(moved.warnings)
    if json:
        print_json(moved.to_json())
        return
    say(f"Added or updated {amounts(moved)}.")
    if moved.purged:
        say(f"Purged {moved.purged:,} here that the other machine had purged.")
