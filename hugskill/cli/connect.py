from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Host, Json, ProjectFolder, hub_of
from hugskill.cli.output import ask, print_json, say, warn
from hugskill.text import listed

if TYPE_CHECKING:
    from hugskill.connect.connecting import Wired


def command(
    context: typer.Context,
    host: Host,
    folder: ProjectFolder = Path(),
    project: Annotated[str | None, typer.Option(metavar="P", help="Its name. Else its repository's.")] = None,
    adopt: Annotated[
        bool | None, typer.Option("--adopt/--no-adopt", help="Propose the project's own Skills for the hub.")
    ] = None,
    json: Json = False,
) -> None:
    """Put hooks, the MCP server and the hub's Skills into a project's agent."""

    def adopts(names: list[str]) -> bool:
        question = (
            f"Adopt {listed(names[:10])}{' and more' if len(names) > 10 else ''}, so that merged patches reach them?"
        )
        return adopt if adopt is not None else sys.stdin.isatty() and not json and ask(question)

    done = hub_of(context).connect(host, folder, project, adopts)
    print_wired(done, f"{host} is connected in {done.root}, as the project {done.project}.", json)
    if not json:
        say("Then `hugskill doctor` checks each piece.")


def print_wired(done: Wired, headline: str, json: bool) -> None:
    """Print which files changed, and what is left to do."""
    warn(done.warnings)
    if json:
        print_json(done.to_json())
        return
    say(headline if done.changes else f"{headline} No file had to change.")
    for path, change in done.changes:
        say(f"  {path.relative_to(done.root) if path.is_relative_to(done.root) else path}: ", (change, "dim"))
    for line in done.todo:
        say(("To do: ", "yellow"), line)
