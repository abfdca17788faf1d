from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say
from hugskill.disk import write_whole


def command(
    context: typer.Context,
    html: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write it.")],
    shared: Annotated[bool, typer.Option("--shared", help="Leave out the private Cases of the inbox.")] = False,
    json: Json = False,
) -> None:
    """Write one page about the hub, which needs no network: Proposals, library, lineage, failures and Rules."""
    write_whole(html, hub_of(context).report(shared).encode(errors="replace"))
    if json:
        print_json({"path": str(html.absolute())})
    else:
        say(f"Wrote {html.absolute().as_uri()}")
