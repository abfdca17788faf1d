import typer

from hugskill.cli.options import Json, Outcome, Outcomes, Project, Transcripts, hub_of
from hugskill.cli.output import print_json, say, warn
from hugskill.cli.views import print_ingested, warn_skipped
from hugskill.text import count, listed

_TYPES_LISTED = 5


def command(
    context: typer.Context,
    paths: Transcripts,
    project: Project = None,
    outcome: Outcome = None,
    outcomes: Outcomes = None,
    json: Json = False,
) -> None:
    """Read transcripts into the private inbox, as redacted Cases. `-` reads standard input."""
    ingested = hub_of(context).ingest(paths, project, outcome, outcomes)
    warn_skipped(ingested.skipped)
    warn(ingested.warnings)
    if json:
        print_json(ingested.to_json())
    else:
        print_ingested(ingested)
        _print_unknown(ingested.unknown_records)


def _print_unknown(unknown: dict[str, int]) -> None:
    kinds = [f"{kind} ({number:,})" for kind, number in unknown.items()]
    if len(kinds) > _TYPES_LISTED:
        kinds[_TYPES_LISTED:] = [count(len(kinds) - _TYPES_LISTED, "other type")]
    if kinds:
        say(f"Passed over {count(sum(unknown.values()), 'record')} of unknown type: {listed(kinds)}.")
