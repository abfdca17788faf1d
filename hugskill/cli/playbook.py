from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.propose import print_proposed


def command(
    context: typer.Context,
    sessions: Annotated[list[str], typer.Argument(metavar="ID...", help="Sessions or Cases that did the same job.")],
    name: Annotated[str | None, typer.Option(help="What to call the Skill.")] = None,
    json: Json = False,
) -> None:
    """Propose a playbook with the steps that these sessions share. It is your own, so one session is enough."""
    print_proposed(hub_of(context).playbook(sessions, name), json)
