from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say
from hugskill.text import count, listed

if TYPE_CHECKING:
    from hugskill.private.moving import Moved


def command(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")],
    json: Json = False,
) -> None:
    """Write to one file what a clone lacks: private Cases and Notes, rejections, sign-offs, and what was purged."""
    moved = hub_of(context).backup(file)
    if json:
        print_json(moved.to_json())
    else:
        say(f"Wrote {amounts(moved)} to {file}.")
        say("It is not encrypted. On the other machine, run `hugskill restore` on it.")


def amounts(moved: Moved) -> str:
    """Say how much of each kind was moved."""
    kinds = {"Case": moved.cases, "Note": moved.notes, "rejection": moved.rejections, "held call": moved.sign_offs}
    return listed(count(number, noun) for noun, number in kinds.items())
