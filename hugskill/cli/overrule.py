from typing import Annotated

import typer

from hugskill.cli.options import Json, Reason, hub_of
from hugskill.cli.output import print_json, say


def command(
    context: typer.Context,
    case: Annotated[str, typer.Argument(help="A Case's id, the start of one, or its Run's id.")],
    owner: Annotated[
        str, typer.Argument(help="memory, skill or orchestration; or environment, model, knowledge, user or unclear.")
    ],
    call: Annotated[
        int | None, typer.Option(metavar="N", help="The deciding call. Else it holds for the whole Run.")
    ] = None,
    reason: Reason = "",
    json: Json = False,
) -> None:
    """Say who answers for a Case. That is kept, and `attribute` and `learn` go by it."""
    ruled = hub_of(context).overrule(case, owner, call, reason)
    if json:
        print_json({"case": ruled.id, **(ruled.ruling or {})})
    else:
        say(f"{ruled.id}: {owner}")
