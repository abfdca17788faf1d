from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.propose import print_proposed


def command(
    context: typer.Context, names: Annotated[list[str], typer.Argument(metavar="NAME...")], json: Json = False
) -> None:
    """Propose taking Skills or Workflows out of the library. A Workflow that needs one must go with it."""
    print_proposed(hub_of(context).retire(names), json)
