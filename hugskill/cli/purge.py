from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import ask, print_json, say, say_lines, table_lines, warn
from hugskill.text import count, listed

if TYPE_CHECKING:
    from hugskill.private.purge import Purged

_LISTED = 5


def command(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The ids of Cases or Notes.")] = None,
    matching: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Purge all that has this text. `-` reads one line from standard input."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    json: Json = False,
) -> None:
    """Remove private Cases and Notes from git's objects, the caches and the logs. They are not ingested again."""

    def confirm(plan: Purged) -> bool:
        _print(plan, is_done=False, stderr=json)
        return ask("This cannot be undone. Purge?")

    done = hub_of(context).purge(names or (), _hidden_line() if matching == "-" else matching, None if yes else confirm)
    if json:
        _warn_of_copies(done)
        print_json(done.to_json())
    elif yes:
        _print(done, is_done=True, stderr=False)
    else:
        say(f"Purged {_amount(done)}.")
        _warn_of_copies(done)


def _hidden_line() -> str:
    """Read the text so that neither the screen nor the shell's history has it."""
    from getpass import getpass

    return getpass("The text to purge: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def _amount(purged: Purged) -> str:
    return f"{count(len(purged.cases), 'Case')} and {count(len(purged.notes), 'Note')}"


def _print(purged: Purged, is_done: bool, stderr: bool) -> None:
    if purged.purged:
        say(f"{'Purged' if is_done else 'This purges'} {_amount(purged)}:", stderr=stderr)
    else:
        say("There is no private Case or Note to purge.", stderr=stderr)
    rows = [(one.id, one.project or "", (one.time or "")[:10], one.summary) for one in (*purged.cases, *purged.notes)]
    say_lines(([line] for line in table_lines((), rows)), stderr=stderr)
    was, were = ("was", "were") if is_done else ("will be", "will be")
    lines = [f"The request or held call {name} {was} removed." for name in purged.others]
    lines += [f"The Proposal {name} {was} withdrawn." for name in purged.withdrawn]
    lines += [
        f"The Proposal {name} {was} rewritten without the files that hold it. Its lessons can still quote a call, so"
        f" read `hugskill show {name}`."
        for name in purged.rewritten
    ]
    for line in [*lines, f"The caches and logs {were} cleared of it. Your agent's own transcripts are not touched."]:
        say(line, stderr=stderr)
    _warn_of_copies(purged)


def _warn_of_copies(purged: Purged) -> None:
    for copy in purged.copies:
        what = copy.what[:_LISTED] + ([f"{len(copy.what) - _LISTED:,} more"] if copy.what[_LISTED:] else [])
        warn([f"{'Already shared on' if copy.is_shared else 'Still in'} {copy.where}: {listed(what)}."])
        say(f"  → {copy.advice}", stderr=True)
