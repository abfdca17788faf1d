"""A call's result from a hook's input, in the form that the host's transcript will have it."""

import json
import os
import re
from typing import Any

from hugskill.hook.events import HookEvent
from hugskill.runs import SHELL, Call
from hugskill.text import parsed
from hugskill.traces import symptoms
from hugskill.transcripts.fields import dig, text_of

_TAIL = 4_000_000
_HEADER = re.compile(r"(?m)^(?:Exit code:?|Process exited with code) (-?\d+)$")


def finished_call(event: HookEvent) -> Call:
    call, fields = event.call, event.fields
    if event.name == "PostToolUseFailure":
        return call._replace(
            result=event.text("error"), ok=False, blocked="user" if fields.get("is_interrupt") else None
        )
    if fields.get("status") == "blocked":
        return call._replace(ok=False, blocked="host")
    response = fields.get("tool_response", fields.get("result"))
    value, ok = parsed(response), fields.get("status") != "error"
    if call.tool == SHELL and isinstance(value, dict) and (event.host != "codex" or value is response):
        text = "\n".join(str(value[key]) for key in ("stdout", "stderr", "output", "error") if value.get(key))
        is_unfinished = value.get("interrupted") or value.get("backgroundTaskId") or call.args.get("run_in_background")
        return call._replace(result=text, ok=ok and not value.get("exit_code") and not is_unfinished)
    if isinstance(response, dict) and isinstance(response.get("content"), list):
        return call._replace(result=text_of(response["content"]), ok=not response.get("isError"))
    if isinstance(response, list) and all(isinstance(block, dict) and "type" in block for block in response):
        return call._replace(result=text_of(response) if response else response)
    if event.host == "codex" and isinstance(response, str) and not call.tool.startswith("mcp__"):
        ok = _worked_in_codex(event, response)
    return call._replace(result=response, ok=ok)


def _worked_in_codex(event: HookEvent, output: str) -> bool:
    """Its hooks get no exit code, which is in the transcript by then. Failing that, the output has to tell."""
    for item in _completed(event.text("transcript_path"), event.call_id):
        if isinstance(item.get("exit_code"), int):
            return bool(item["exit_code"] == 0)
    if header := _HEADER.search(output[:200]):
        return header[1] == "0"
    return not (symptoms.blames_the_code(output) or symptoms.is_plain_error(symptoms.error_line(output)))


def _completed(transcript: str, call_id: str) -> list[dict[str, Any]]:
    if not call_id or not os.path.isfile(transcript):
        return []
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL))
        lines = [line for line in file if json.dumps(call_id).encode() in line]
    items = (dig(parsed(line.decode(errors="replace")), "payload", "item") for line in reversed(lines))
    return [item for item in items if isinstance(item, dict) and item.get("id") == call_id]
