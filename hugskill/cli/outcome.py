from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say, word


def command(
    context: typer.Context,
    case: Annotated[str, typer.Argument(help="A Case's id, the start of one, or its Run's id.")],
    outcome: Annotated[str, typer.Argument(help="success, failure or unknown.")],
    json: Json = False,
) -> None:
    """Say how a Case turned out."""
    marked = hub_of(context).outcome(case, outcome)
    if json:
        print_json(marked.to_json())
    else:
        say(f"{marked.id}: ", word(marked.outcome))
