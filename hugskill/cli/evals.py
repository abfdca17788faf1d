from typing import Annotated

import typer

from hugskill.cli.options import Json, Yes, hub_of
from hugskill.cli.output import finish, print_json, say, word
from hugskill.cli.replay import confirming
from hugskill.text import count


def command(
    context: typer.Context,
    agent: Annotated[bool, typer.Option("--agent", help="Also run the configured agent on each eval.")] = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Run every test of the merged library again, to catch drift."""
    done = hub_of(context).evals(agent, confirming(yes))
    if json:
        print_json(done.to_json())
    else:
        for status, outcomes in (("fail", done.outcomes), ("inconclusive", done.errors)):
            for one in (one for one in outcomes if one.fault):
                say(word(status), f" {one.skill}, {one.name}: {one.fault}")
        waiting = f" {count(done.not_run, 'eval')} did not run; add --agent." if done.not_run else ""
        say(f"{sum(not one.fault for one in done.outcomes)} of {count(len(done.outcomes), 'test')} passed.{waiting}")
    finish(done.verdict)
