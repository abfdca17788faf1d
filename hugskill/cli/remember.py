from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import ByAgent, Json, hub_of
from hugskill.cli.output import ask, print_json, say, word
from hugskill.text import one_line

if TYPE_CHECKING:
    from hugskill.library.notes import Note
    from hugskill.notes.remembering import Remembered


def command(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="One fact or preference.")],
    project: Annotated[str | None, typer.Option(metavar="P", help="Where it holds. Else everywhere.")] = None,
    supersedes: Annotated[str | None, typer.Option(metavar="ID", help="A Note that this one replaces.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Propose it to the team.")] = False,
    pin: Annotated[bool, typer.Option("--pin", help="Never let it fade.")] = False,
    request: ByAgent = False,
    json: Json = False,
) -> None:
    """Keep a Note, for yourself unless you share it. It replaces an older one on the same subject."""

    def replaces(note: Note) -> bool:
        return ask(f"Does it replace “{one_line(note.text)}”?")

    print_remembered(
        hub_of(context).remember(
            text, project, supersedes, share, pin, request, replaces if sys.stdin.isatty() and not json else None
        ),
        json,
    )


def print_remembered(done: Remembered, json: bool) -> None:
    """Print a Note's id, and what it did to other Notes."""
    if json:
        print_json(done.to_json())
        return
    say(f"{done.id} waits for a person: hugskill notes --accept {done.id}" if done.is_waiting else done.id)
    for note in done.superseded:
        say(f"  It replaces {note.id}: {one_line(note.text)}")
    for note in done.doubts:
        say(
            f"  It may be about the same thing as {note.id}: {one_line(note.text)}\n  Both are recalled until you"
            " forget one."
        )
    if done.report:
        say(
            "  For the team it is a Proposal: ",
            word(done.report.verdict),
            f". Next: hugskill approve {done.report.proposal.id}",
        )
