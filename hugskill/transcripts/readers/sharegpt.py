"""ShareGPT conversations as Hermes saves them, with calls and results in tags."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from hugskill.runs import Run
from hugskill.text import digest
from hugskill.transcripts.fields import keyword_of, name_of, objects, outcome_of, text_of, time_of
from hugskill.transcripts.readers import hermes
from hugskill.transcripts.tags import without_elements

_ROLES = {"human": "user", "gpt": "assistant", "observation": "tool", "function_call": "assistant"}
_THINKING = "think|REASONING_SCRATCHPAD"
_DECODER = json.JSONDecoder(strict=False)


def recognises(value: Any) -> bool:
    """Say whether a value is a ShareGPT conversation."""
    return isinstance(value, dict) and any("from" in turn for turn in objects(value.get("conversations")))


def read(value: Any, unknown: Counter[str]) -> list[Run]:
    """Return the Runs of one conversation."""
    rows = [row for turn in objects(value["conversations"]) for row in _rows(turn)]
    name = name_of(value.get("id") or value.get("session_id"))
    template = Run(
        "",
        (),
        id=name,
        project=name_of(value.get("project")),
        time=time_of(value.get("timestamp")),
        outcome=outcome_of(value.get("outcome")),
        host="hermes",
        model=name_of(value.get("model")),
    )
    # Hermes saves the whole conversation again after each turn, so only the first exchange tells the session.
    requests = [at for at, row in enumerate(rows) if row["role"] == "user"]
    opening = [row for row in rows[: [*requests[1:], len(rows)][0]] if row["role"] != "system"]
    return hermes.converse(rows, unknown).runs(template._replace(session=name or digest(opening)))


def _rows(turn: dict[str, Any]) -> Iterator[hermes.Row]:
    speaker, text = keyword_of(turn.get("from")), text_of(turn.get("value"))
    role = _ROLES.get(speaker, speaker)
    if role == "assistant":
        text = f"<tool_call>{text}</tool_call>" if speaker == "function_call" else without_elements(text, _THINKING)
        calls = [call if isinstance(call, dict) else {"arguments": call} for call in _tagged(text, "tool_call")]
        yield {
            "role": role,
            "content": text.partition("<tool_call>")[0] if calls else text,
            "tool_calls": calls,
            "raw": turn,
        }
    elif role == "tool" or (role == "user" and text.lstrip().startswith("<tool_response>")):
        for result in list(_tagged(text, "tool_response")) or [text]:
            is_wrapped = isinstance(result, dict) and "content" in result
            content = result["content"] if is_wrapped else result
            yield {"role": "tool", "content": json.dumps(content) if isinstance(content, list) else content}
    else:
        yield {"role": role, "content": text}


def _tagged(text: str, tag: str) -> Iterator[Any]:
    """Yield the JSON in each such element, which can itself hold the closing tag, or else the element's text."""
    opening, at = re.compile(rf"<{tag}>\s*"), 0
    while found := opening.search(text, at):
        try:
            value, at = _DECODER.raw_decode(text, found.end())
        except (ValueError, RecursionError):
            at = text.find(f"</{tag}>", found.end())
            if at < 0:
                return
            value = text[found.end() : at].strip()
        yield value
