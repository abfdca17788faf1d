"""The JSON that asks the gate about one call, or about a final output."""

import json
from typing import Any

from hugskill import limits
from hugskill.errors import BadInput
from hugskill.ontology.gate import output_call
from hugskill.ontology.history import History
from hugskill.runs import Call
from hugskill.text import map_strings
from hugskill.transcripts.fields import name_of
from hugskill.transcripts.homes import hide_homes
from hugskill.transcripts.python_values import as_json
from hugskill.transcripts.readers.native import call_from_json, user_messages_from_json

HINT = (
    'Send one JSON object, such as {"project": "shop", "history": [], "call": {"tool": "shell", "args": {"command":'
    ' "ls"}}}.'
)


def read_request(request: Any) -> tuple[History, Call]:
    """Return the history and the call of a request, or raise BadInput."""
    if limits.is_too_deep(request):
        raise BadInput(f"The gate cannot judge this: it is {limits.too_deep()}.", "Flatten it.")
    try:
        return _read(map_strings(_as_sent(request), hide_homes))
    except BadInput as error:
        raise BadInput(f"The gate cannot judge this: {error.message}.", HINT) from None


def _as_sent(request: Any) -> Any:
    """Return a request as JSON would carry it. One that a program has built can hold a date, or any other object."""
    try:
        json.dumps(request)
    except (TypeError, ValueError):
        return as_json(request)
    return request


def _read(request: Any) -> tuple[History, Call]:
    if not isinstance(request, dict):
        raise BadInput("it is not a JSON object")
    has_call = request.get("call") is not None
    if has_call == (request.get("output") is not None):
        raise BadInput("it needs either `call` or `output`")
    earlier = request.get("history") or []
    if not isinstance(earlier, list):
        raise BadInput("`history` must be a list of calls")
    calls = [call_from_json(call, f"call {at} of `history`") for at, call in enumerate(earlier)]
    history = History(name_of(request.get("project")), str(request.get("task") or ""), calls)
    history.locate(name_of(request.get("platform")), name_of(request.get("machine")))
    history.roots = (root,) if (root := name_of(request.get("root"))) else ()
    for said in user_messages_from_json(request, len(calls)):
        history.hear(said.text)
    return history, call_from_json(request["call"], "`call`") if has_call else output_call(request["output"])
