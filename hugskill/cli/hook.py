from typing import Annotated

import typer

from hugskill.cli.options import hub_of
from hugskill.hosts.host import USER_WIDE
from hugskill.hosts.registry import choices, hosts_with_hooks


def command(
    context: typer.Context,
    host: Annotated[str, typer.Argument(help=choices(hosts_with_hooks()))],
    plugin: Annotated[bool, typer.Option("--plugin", help="Do nothing where the project has its own hooks.")] = False,
    user_wide: Annotated[bool, typer.Option(USER_WIDE, help="The same, and act only where HOST is connected.")] = False,
) -> None:
    """Answer one event of an agent, read from standard input. Hosts run this, once `connect` has set it up."""
    from hugskill.hook.main import run

    run([host, *(["--plugin"] if plugin else [USER_WIDE] if user_wide else [])], str(hub_of(context).path))
