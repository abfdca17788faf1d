from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say
from hugskill.text import one_line


def command(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="A task, a question or an error message.")],
    k: Annotated[int | None, typer.Option("-k", min=1, metavar="N", help="How many to give; 5 by default.")] = None,
    project: Annotated[str | None, typer.Option(metavar="P", help="Leave out Skills of other projects.")] = None,
    budget: Annotated[
        int | None, typer.Option(min=0, metavar="TOKENS", help="The most that `context` may take; 2,000 by default.")
    ] = None,
    json: Json = False,
) -> None:
    """Find the merged Skills that fit a text."""
    recalled = hub_of(context).recall(text, k, project, budget)
    if json:
        print_json(recalled.to_json())
        return
    for hit in recalled.hits:
        say(
            (hit.skill.name, "bold"),
            (f"  {hit.score:.2f}  {hit.skill.path}", "dim"),
            f"\n  {one_line(hit.skill.description, 300)}",
        )
    if not recalled.hits:
        say("No merged Skill fits that.")
