"""The `hugskill` program, and its one handler of errors."""

import gc
import io
import os
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli import output
from hugskill.errors import BadInput, HugskillError
from hugskill.hub import Hub

_COMMANDS = {
    "Start": ("demo", "init"),
    "Runs and Cases": ("ingest", "cases", "outcome", "show", "attribute", "overrule"),
    "Proposals": ("learn", "propose", "retire", "proposals", "check", "approve", "reject", "rollback", "log"),
    "Rules and recall": ("gate", "audit", "signoff", "lint", "examples", "recall"),
}
_BUG = 70
_INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False, rich_markup_mode="markdown"
)
for _panel, _names in _COMMANDS.items():
    for _name in _names:
        app.command(_name, rich_help_panel=_panel)(import_module(f"hugskill.cli.{_name}").command)


@app.callback()
def choose_hub(
    context: typer.Context,
    hub: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The hub. Else HUGSKILL_HUB, else the current directory.")
    ] = None,
) -> None:
    """Turn the runs of AI agents into reviewed, tested skills that a team owns in git.

    New here? Run `hugskill learn --dry-run` in a project, or `hugskill demo` anywhere.
    """
    context.obj = Hub(hub, output.progress)


def main() -> None:
    # Reading transcripts makes millions of objects and almost no cycles.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="hugskill")
    except HugskillError as error:
        _leave(error, error.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _leave(
            BadInput(f"The system refused: {error}.", "Check the path, its permissions and the disk."),
            BadInput.exit_code,
        )
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:  # noqa: BLE001
        _leave(
            HugskillError(
                f"hugskill has a bug: {type(error).__name__}.", f"Please report it, with {_log_traceback()}."
            ),
            _BUG,
        )


def _leave(error: HugskillError, code: int) -> None:
    output.complain(error)
    if "--json" in sys.argv:
        output.print_json({"error": error.message, "hint": error.hint, **error.details})
    sys.exit(code)


def _log_traceback() -> str:
    from hugskill.transcripts.redaction import Redactor

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="hugskill-", suffix=".log", delete=False) as log:
        log.write(Redactor().text(traceback.format_exc()))
    return log.name
