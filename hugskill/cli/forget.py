from typing import Annotated

import typer

from hugskill.cli.options import ByAgent, Json, hub_of
from hugskill.cli.output import say
from hugskill.cli.remember import print_remembered


def command(
    context: typer.Context,
    note: Annotated[str, typer.Argument(metavar="ID")],
    request: ByAgent = False,
    json: Json = False,
) -> None:
    """Stop recalling a Note. Git history still holds its text."""
    print_remembered(hub_of(context).forget(note, request), json)
    if not request:
        say(
            "It is no longer recalled, but git history still holds its text. `hugskill purge ID` removes that.",
            stderr=json,
        )
