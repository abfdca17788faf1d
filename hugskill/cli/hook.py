from typing import Annotated

import typer

from hugskill.cli.options import hub_of


def command(context: typer.Context, host: Annotated[str, typer.Argument(help="claude-code, codex or hermes.")]) -> None:
    """Answer one event of an agent, read from standard input. Hosts run this, once `connect` has set it up."""
    from hugskill.hook.main import run

    run([host], str(hub_of(context).path))
