"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from hugskill.hosts.registry import NAMES, choices
from hugskill.hub import Hub


def _proposal_ids(context: typer.Context, incomplete: str) -> list[str]:
    from hugskill.errors import HugskillError

    try:
        hub = Hub(context.find_root().params.get("hub"))
        merged = context.info_name == "rollback"
        names = {event.id for event in hub.log() if event.action == "approved"} if merged else hub.proposal_ids()
    except HugskillError:
        return []
    return sorted(name for name in names if name.startswith(incomplete))


Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. The checks still run.")]
ByAgent = Annotated[bool, typer.Option("--request", help="For an agent: only ask, and wait for a person.")]
ByPull = Annotated[
    bool | None, typer.Option("--pr/--local", help="On GitHub, or in this clone. Else as `review.pull_requests` says.")
]
Reason = Annotated[str, typer.Option(help="Why, for the log.")]
ProposalId = Annotated[
    str, typer.Argument(metavar="ID", help="A Proposal's id, or its branch.", autocompletion=_proposal_ids)
]
Transcripts = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...", help="Transcript files, folders of them, or - for standard input.", readable=False
    ),
]
Project = Annotated[str | None, typer.Option(metavar="P", help="The project of these Runs. Else each Run's own.")]
Outcome = Annotated[str | None, typer.Option(metavar="O", help="Their outcome: success, failure or unknown.")]
Outcomes = Annotated[
    Path | None, typer.Option(metavar="CSV", help="A table of outcomes, with the columns run and outcome.")
]


Host = Annotated[str, typer.Argument(help=choices(NAMES))]
ProjectFolder = Annotated[Path, typer.Argument(metavar="[DIR]", help="The project's folder.")]


def hub_of(context: typer.Context) -> Hub:
    """Return the Hub that `--hub` chose."""
    hub: Hub = context.obj
    return hub


def hub_for_deciding(context: typer.Context) -> Hub:
    """Return that Hub, and warn first if the team has decided things that its base branch does not show."""
    from hugskill.cli.output import warn
    from hugskill.text import listed

    if events := hub_of(context).unsynced():
        newest = listed(f"{event.action} {event.id}" for event in events[-3:])
        warn([f"The team has {newest}, and this clone's base does not show that yet. Run `hugskill sync` first."])
    return hub_of(context)
