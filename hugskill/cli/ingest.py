import typer

from hugskill.cli.options import Json, Outcome, Outcomes, Project, Transcripts, hub_of
from hugskill.cli.output import print_json, warn
from hugskill.cli.views import print_ingested, warn_skipped


def command(
    context: typer.Context,
    paths: Transcripts,
    project: Project = None,
    outcome: Outcome = None,
    outcomes: Outcomes = None,
    json: Json = False,
) -> None:
    """Read transcripts into the private inbox, as redacted Cases."""
    ingested = hub_of(context).ingest(paths, project, outcome, outcomes)
    warn_skipped(ingested.skipped)
    warn(ingested.warnings)
    if json:
        print_json(ingested.to_json())
    else:
        print_ingested(ingested)
