from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say
from hugskill.text import as_text, count, one_line


def command(
    context: typer.Context,
    review: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The held call. With none, they are listed.")
    ] = None,
    json: Json = False,
) -> None:
    """Sign off a call that the gate holds for review, as your git identity. It covers that call, once."""
    hub = hub_of(context)
    reviews = [hub.sign_off(review)] if review else hub.reviews()
    if json:
        print_json({"reviews": [held.to_json() for held in reviews]})
        return
    for held in reviews:
        state = f"needs {count(held.missing, 'more sign-off')}" if held.missing else "may run, once"
        say((held.id, "bold"), f" {state}" + (f"; signed by {', '.join(held.signed)}" if held.signed else ""))
        say(f"  {', '.join(held.rules)}: {held.message}\n  {held.tool} {one_line(as_text(held.args), 4000)}")
    if not reviews:
        say("No call waits for review.")
