from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.quick_recall import run
from hugskill.errors import BadInput


def command(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(help="A task, a question or an error message.")] = None,
    k: Annotated[int | None, typer.Option("-k", metavar="N", help="How many to give; 5 by default.")] = None,
    project: Annotated[str | None, typer.Option(metavar="P", help="Leave out what belongs to other projects.")] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="TOKENS", help="The most that `context` may take; 2,000 by default.")
    ] = None,
    tool: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A tool that the agent has. Skills that need others are left out."),
    ] = None,
    version: Annotated[
        list[str] | None, typer.Option(metavar="NAME=1.2", help="A version in use. Skills for others are left out.")
    ] = None,
    embeddings: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A model's name or folder. Else HUGSKILL_EMBEDDINGS.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show what each result's score is made of.")] = False,
    batch: Annotated[
        bool, typer.Option("--batch", help="Read one JSON string a line, and print one JSON object a line.")
    ] = False,
    json: Json = False,
) -> None:
    """Find the Workflows, Skills and Notes that fit a text."""
    if not all("=" in item for item in version or ()):
        raise BadInput("A version needs a name.", "For example: --version node=20.1")
    versions = dict(item.partition("=")[::2] for item in version or ())
    run(
        hub_of(context),
        text,
        json,
        batch,
        explain,
        k=k,
        project=project,
        budget=budget,
        tools=tool or (),
        versions=versions,
        embeddings=embeddings,
    )
