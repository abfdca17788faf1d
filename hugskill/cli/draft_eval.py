from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say


def command(
    context: typer.Context,
    case: Annotated[str, typer.Argument(help="A Case's id, or its Run's.")],
    into: Annotated[Path | None, typer.Option(metavar="DIR", help="A Skill's folder, to add it to.")] = None,
    json: Json = False,
) -> None:
    """Start an eval from a Case."""
    draft = hub_of(context).draft_eval(case, into)
    print_json(draft)
    if not json:
        todo = "the `files` that the task starts from" + (
            ", and a `check` that decides success" if not draft["check"] else ""
        )
        say(f"Give it {todo}." + (f" Then: hugskill propose {into}" if into else ""), stderr=True)
