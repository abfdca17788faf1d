from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import finish, print_findings, print_json, say, word
from hugskill.cli.views import warn_skipped
from hugskill.text import count


def command(
    context: typer.Context, folders: Annotated[list[Path], typer.Argument(metavar="DIR...")], json: Json = False
) -> None:
    """Propose every Skill below these folders. One that cannot come in is skipped, with the reason."""
    imported = hub_of(context).import_skills(folders)
    report = imported.report
    warn_skipped(imported.skipped)
    if json:
        print_json(imported.to_json())
    else:
        print_findings(finding for finding in report.findings if finding.rule not in ("extra-key", "metadata"))
        say(f"{count(len(imported.names), 'Skill')} in {report.proposal.id}: ", word(report.verdict))
        say(f"Next: hugskill {'approve' if report.verdict == 'pass' else 'check'} {report.proposal.id}")
    finish(report.verdict)
