from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say, warn
from hugskill.text import count


def command(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A skills folder, or a project.")],
    project: Annotated[str | None, typer.Option(metavar="P", help="Leave out other projects' Skills.")] = None,
    index: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to list them. Else the host's CLAUDE.md or AGENTS.md.")
    ] = None,
    no_index: Annotated[bool, typer.Option("--no-index", help="List them nowhere.")] = False,
    budget: Annotated[
        int | None, typer.Option(metavar="CHARACTERS", min=1, help="For all descriptions; 8,000 by default.")
    ] = None,
    json: Json = False,
) -> None:
    """Write the Skills and Workflows as files that a host reads."""
    done = hub_of(context).export(folder, project, False if no_index else index or True, budget)
    warn(done.warnings)
    if json:
        print_json(done.to_json())
        return
    listed = f" {done.index} lists them." if done.index else ""
    changes = f"{len(done.written)} written, {len(done.removed)} removed"
    say(f"{done.folder} has {count(len(done.skills), 'Skill')} from the hub: {changes}.{listed}")
