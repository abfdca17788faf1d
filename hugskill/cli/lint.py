from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import finish, print_findings, print_json, say
from hugskill.findings import errors_in
from hugskill.text import count


def command(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH...]", help="Skill folders or packs. Else the whole hub.")
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="First mend what is safe to mend, in place.")] = False,
    json: Json = False,
) -> None:
    """Find faults in Skills, packs and the config as they are on disk, with file and line."""
    findings = hub_of(context).lint(paths or (), fix)
    errors = len(errors_in(findings))
    if json:
        print_json({"findings": [finding.to_json() for finding in findings]})
    else:
        print_findings(findings)
        say(f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}.")
    finish("fail" if errors else "pass")
