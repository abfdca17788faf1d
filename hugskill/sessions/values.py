"""Turn the Python objects that tools take and return into JSON values, as the gate sees them."""

from typing import Any

from hugskill.errors import BadInput
from hugskill.runs import Call, make_call
from hugskill.text import parsed
from hugskill.transcripts.homes import hide_homes
from hugskill.transcripts.python_values import as_json


def call_of(tool: str, args: Any) -> Call:
    """Return a call as the gate sees it. `args` is any object with named fields, or JSON text as a model writes it."""
    if not isinstance(tool, str) or not tool.strip():
        raise BadInput(f"A tool's name must be text, and this is {type(tool).__name__}, or empty.", "Give its name.")
    given = plain(parsed(args))
    return make_call(tool.strip(), given if type(given) is dict else {} if given in (None, "") else {"input": given})


def plain(value: Any) -> Any:
    """Return a copy of any value as JSON, with `~` for home folders."""
    return as_json(value, hide_homes)
