from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import finish, print_findings, print_json, say
from hugskill.text import count


def command(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PACK...]", help="Packs. Else the hub's.")] = None,
    json: Json = False,
) -> None:
    """Run the examples of allowed and refused calls that packs carry."""
    packs = hub_of(context).examples(paths or ())
    findings = [result.finding for results in packs.values() for result in results if result.finding]
    if json:
        print_json({"examples": sum(map(len, packs.values())), "findings": [finding.to_json() for finding in findings]})
    else:
        print_findings(findings)
        for path, results in packs.items():
            held = sum(not result.finding for result in results)
            say(f"{path}: {held} of {count(len(results), 'example')} {'holds' if len(results) == 1 else 'hold'}.")
    finish("fail" if findings else "pass")
