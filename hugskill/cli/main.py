"""The `hugskill` program, and its one handler of errors."""

import gc
import io
import os
import sys

from hugskill.cli import output
from hugskill.cli.quick_recall import ran_quickly
from hugskill.errors import BadInput, HugskillError

_BUG = 70
_INTERRUPTED = 130


def main() -> None:
    # Reading transcripts makes millions of objects and almost no cycles.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if not ran_quickly(sys.argv[1:]):
            from hugskill.cli.app import app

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
    import tempfile
    import traceback

    from hugskill.transcripts.redaction import Redactor

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="hugskill-", suffix=".log", delete=False) as log:
        log.write(Redactor().text(traceback.format_exc()))
    return log.name
