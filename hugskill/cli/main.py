"""The `hugskill` program, and its one handler of errors."""

import gc
import io
import os
import sys

from hugskill.errors import BadInput, HugskillError

_BUG = 70
_INTERRUPTED = 130


def main() -> None:
    """Run the command that the program was started with."""
    words = sys.argv[1:]
    hub = words[0].partition("=")[2] if words and words[0].startswith("--hub=") else None
    hub, rest = (words[1], words[2:]) if words[:1] == ["--hub"] and words[1:] else (hub, words[1:] if hub else words)
    # A mistyped option before `hook` must not end in the exit code 2 either.
    if "hook" in rest[:3] and not {"--help", "-h"} & set(rest) and (rest[0] == "hook" or rest[0].startswith("-")):
        _hook([word for word in rest if word != "hook"], hub)
    if words in ([], ["--help"], ["-h"], ["help"]) and "_HUGSKILL_COMPLETE" not in os.environ:
        from hugskill.cli.overview import help_text

        print(help_text())
    else:
        _command(rest[:1])


def _hook(words: list[str], hub: str | None) -> None:
    """Run the hook, and leave without tearing the interpreter down, which takes longer than judging a call."""
    gc.disable()
    # Where protobuf is installed, CEL imports it for message types that no Rule has, at five times the cost of Python.
    sys.modules["google.protobuf"] = None  # type: ignore[assignment]
    from hugskill.hook.main import run

    run(words, hub)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def _command(name: list[str]) -> None:
    from hugskill.cli.quick_recall import ran_quickly

    # Reading transcripts makes millions of objects and almost no cycles.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if not ran_quickly(sys.argv[1:]):
            from hugskill.cli.app import app_for

            app_for(name)(prog_name="hugskill")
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
    from hugskill.cli import output
    from hugskill.transcripts.redaction import Redactor

    error.message, error.hint = map(Redactor().message, (error.message, error.hint))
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
