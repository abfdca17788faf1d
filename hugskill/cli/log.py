import typer

from hugskill.cli.options import Json, hub_for_deciding
from hugskill.cli.output import print_json, print_table, say


def command(context: typer.Context, json: Json = False) -> None:
    """List approvals, rejections and rollbacks, newest first."""
    events = hub_for_deciding(context).log()
    if json:
        print_json({"log": [event.to_json() for event in events]})
    elif events:
        rows = [
            (event.time[:10], event.action, event.id, event.by, event.commit[:10], event.reason or event.title)
            for event in events
        ]
        print_table(("Date", "Action", "Proposal", "By", "Commit", "Title or reason"), rows)
    else:
        say("No Proposal has been decided yet.")
