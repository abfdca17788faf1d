from typing import Annotated

import typer

from hugskill.cli.options import Json, Yes, hub_of
from hugskill.cli.output import print_json, say, warn, word
from hugskill.cli.views import confirming_push, print_pull
from hugskill.errors import BadInput
from hugskill.text import count, listed


def command(
    context: typer.Context,
    cases: Annotated[list[str] | None, typer.Argument(metavar="[CASE...]", help="With --publish: only these.")] = None,
    publish: Annotated[bool, typer.Option("--publish", help="Propose sharing the Cases of the inbox.")] = False,
    project: Annotated[str | None, typer.Option(metavar="P", help="With --publish: only this project's.")] = None,
    push: Annotated[bool, typer.Option("--push", help="Send the approvals and rollbacks made in this clone.")] = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Bring the hub up to date with its remote. Nothing is sent without --push or --publish."""
    if (cases or project) and not publish:
        raise BadInput("Cases and --project choose what to publish.", "Add --publish.")
    synced = hub_of(context).sync(push, cases or publish, project, confirming_push(yes))
    warn(synced.warnings)
    if json:
        print_json(synced.to_json())
        return
    for event in synced.events:
        say(word(event.action), f" {event.id}, by {event.by}: {event.reason or event.title}")
    if synced.pushed:
        say(f"Pushed the decisions on {listed(synced.pushed)}.")
    if synced.published:
        say(f"{count(len(synced.published), 'Case')} left this machine.")
    if synced.pull_request:
        print_pull(synced.pull_request)
    say(f"Up to date, at {synced.commit:.10}.")
