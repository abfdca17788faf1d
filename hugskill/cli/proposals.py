import typer

from hugskill.cli.options import Json, hub_for_deciding
from hugskill.cli.output import print_json, print_table, say


def command(context: typer.Context, json: Json = False) -> None:
    """List the open Proposals, each checked on the current base."""
    proposals = [report.brief() for report in hub_for_deciding(context).proposals()]
    if json:
        print_json({"proposals": proposals})
    elif proposals:
        columns = ("id", "kind", "verdict", "title")
        print_table(
            [column.title() for column in columns], [[proposal[column] for column in columns] for proposal in proposals]
        )
    else:
        say("There are no open Proposals.")
