"""The command line, as typer builds it from one module a command."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli import output
from hugskill.hub import Hub

_COMMANDS = {
    "Start": ("demo", "init", "import"),
    "Agents": ("connect", "disconnect", "doctor", "export", "hook", "mcp"),
    "Runs and Cases": ("ingest", "cases", "outcome", "show", "attribute", "overrule"),
    "Proposals": ("learn", "propose", "retire", "proposals", "check", "approve", "reject", "rollback", "log"),
    "Team review": ("review", "pr", "sync", "report", "ci"),
    "Evals and tools": ("replay", "evals", "draft-eval", "run"),
    "Rules": ("gate", "audit", "signoff", "lint", "examples"),
    "Recall and memory": ("recall", "remember", "forget", "notes", "health"),
}

app = typer.Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False, rich_markup_mode="markdown"
)
for _panel, _names in _COMMANDS.items():
    for _name in _names:
        app.command(_name, rich_help_panel=_panel)(
            import_module(f"hugskill.cli.{_name.replace('import', 'import_').replace('-', '_')}").command
        )


@app.callback()
def choose_hub(
    context: typer.Context,
    hub: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The hub. Else HUGSKILL_HUB, the current directory, or its project's."),
    ] = None,
) -> None:
    """Turn the runs of AI agents into reviewed, tested skills that a team owns in git.

    New here? Run `hugskill learn --dry-run` in a project, or `hugskill demo` anywhere.
    """
    context.obj = Hub(hub, output.progress)
