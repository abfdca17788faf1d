from __future__ import annotations

from typing import TYPE_CHECKING

import typer

from hugskill.cli.options import Json, Project, Transcripts, hub_of
from hugskill.cli.output import finish, print_findings, print_json, say, warn
from hugskill.cli.views import warn_skipped
from hugskill.text import as_text, count, one_line

if TYPE_CHECKING:
    from hugskill.ontology.hub_gate import Audit

_CALLS_LISTED = 10


def command(context: typer.Context, paths: Transcripts, project: Project = None, json: Json = False) -> None:
    """Run the gate over transcripts, and store nothing. The exit code is that of the harshest decision."""
    audit = hub_of(context).audit(paths, project)
    warn_skipped(audit.skipped)
    warn(audit.warnings)
    if json:
        print_json(audit.to_json())
    else:
        print_audit(audit)
    finish(audit.decision)


def print_audit(audit: Audit) -> None:
    """Print the flagged calls under each Rule."""
    for rule in dict.fromkeys(flag.finding.rule for flag in audit.flags):
        flags = [flag for flag in audit.flags if flag.finding.rule == rule]
        print_findings([flags[0].finding])
        for flag in flags[:_CALLS_LISTED]:
            where = (
                "final output"
                if flag.number is None
                else f"call {flag.number}, {'worked' if flag.call.ok else 'failed'}"
            )
            call = flag.call.command or (
                as_text(flag.call.result) if flag.number is None else f"{flag.call.tool} {as_text(flag.call.args)}"
            )
            say((f"    {audit.runs[flag.run].id or f'Run {flag.run + 1}'}, {where}: ", "dim"), one_line(call, 90))
        if len(flags) > _CALLS_LISTED:
            say(f"    … and {len(flags) - _CALLS_LISTED} more; --json lists all.")
    flagged = len({flag.run for flag in audit.flags})
    say(f"{count(len(audit.flags), 'finding')}, in {flagged} of {count(len(audit.runs), 'Run')}.")
