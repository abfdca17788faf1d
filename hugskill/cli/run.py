import sys
from json import loads
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json
from hugskill.errors import BadInput


def command(
    context: typer.Context,
    skill: str,
    tool: Annotated[str | None, typer.Argument(help="Leave it out to list the Skill's tools.")] = None,
    given: Annotated[str, typer.Option("--input", metavar="JSON", help="Or - for standard input.")] = "{}",
    json: Json = False,
) -> None:
    """Call a Skill's tool, in the sandbox."""
    hub = hub_of(context)
    if tool is None:
        keys = ("name", "description", "input_schema", "output_schema")
        print_json({"tools": [{key: getattr(one, key) for key in keys} for one in hub.tools(skill)]})
        return
    try:
        value = loads(sys.stdin.buffer.read() if given == "-" else given)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The input is not JSON: {error}.", "Put it in single quotes, as in '{\"n\": 1}'.") from None
    output = hub.run(skill, tool, value)
    print_json({"output": output} if json else output)
