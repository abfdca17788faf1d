from typing import Annotated

import typer

from hugskill.cli.options import hub_of
from hugskill.connections import connection_around


def command(
    context: typer.Context,
    project: Annotated[str | None, typer.Option(metavar="P", help="Else the connected project's name.")] = None,
) -> None:
    """Serve recall, the gate and Proposals to an agent, over standard input and output."""
    from hugskill.mcp_server import server_for

    server_for(hub_of(context), project or (connection_around(".") or {}).get("project")).run()
