from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, print_table, say
from hugskill.text import listed, one_line


def command(
    context: typer.Context,
    project: Annotated[str | None, typer.Option(metavar="P", help="Only this project's.")] = None,
    json: Json = False,
) -> None:
    """List the Cases, oldest first."""
    cases = [case.to_json() for case in hub_of(context).cards(project)]
    if json:
        print_json({"cases": cases})
    elif cases:
        columns = ("id", "project", "outcome", "calls", "failed_calls", "task")
        named = ({**case, "task": f"(excerpt) {case['task']}"} if case["excerpt"] else case for case in cases)
        rows = [[one_line(str(case[column]), 60) for column in columns] for case in named]
        print_table(("Case", "Project", "Outcome", "Calls", "Failed", "Task"), rows)
    elif project and (known := sorted({card.project for card in hub_of(context).cards()})):
        say(f"There are no Cases of {project}. The projects are {listed(known)}.")
    else:
        say("There are no Cases. `hugskill ingest PATH` reads transcripts.")
