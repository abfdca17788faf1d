"""The command line, as typer builds it from one module a command."""

from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli import output
from hugskill.cli.overview import COMMANDS, HUB, PURPOSE
from hugskill.hub import Hub


def app_for(words: Collection[str] = ()) -> typer.Typer:
    """Build the command line with only the commands that these words name, or with all if they name none."""
    app = typer.Typer(
        help=PURPOSE,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
        rich_markup_mode="markdown",
    )
    app.callback()(_choose_hub)
    every = [(name, summary, panel) for panel, commands in COMMANDS.items() for name, summary in commands.items()]
    for name, summary, panel in [command for command in every if command[0] in words] or every:
        module = import_module(f"hugskill.cli.{name.replace('import', 'import_').replace('-', '_')}")
        app.command(name, short_help=summary, rich_help_panel=panel)(module.command)
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"hugskill {version('hugskill')}")
        raise typer.Exit


def _choose_hub(
    context: typer.Context,
    hub: Annotated[Path | None, typer.Option(metavar="DIR", help=HUB)] = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    context.obj = Hub(hub, output.progress)
