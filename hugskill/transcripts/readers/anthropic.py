"""Anthropic messages: a request body or a bare list, with calls and results as content blocks."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from hugskill.runs import Run
from hugskill.text import as_text
from hugskill.transcripts.fields import dig, objects, text_of
from hugskill.transcripts.readers import openai_chat


def recognises(value: Any) -> bool:
    """Say whether a value holds messages with `tool_use` blocks."""
    messages = openai_chat.messages_in(value)
    return any(_is(block, "tool_use") for message in messages for block in objects(message.get("content")))


def read(value: Any, unknown: Counter[str]) -> list[Run]:
    """Return the Runs of one conversation."""
    messages = [turn for message in openai_chat.messages_in(value) for turn in _turns(message)]
    fields = value if isinstance(value, dict) else {}
    return openai_chat.runs_of(fields, openai_chat.converse(messages, True, unknown, late_results=True))


def _is(block: Any, kind: str) -> bool:
    """Say whether a block is of this kind. The provider's own tools have longer types, such as `server_tool_use`."""
    return str(dig(block, "type")).endswith(kind)


def _turns(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    role, content = message.get("role"), message.get("content")
    blocks: list[Any] = content if isinstance(content, list) else [content or ""]
    said: list[Any] = []
    for block in blocks:
        if _is(block, "tool_use"):
            server = f"mcp__{block['server_name']}__" if block.get("server_name") else ""
            call = {"id": block.get("id"), "name": f"{server}{block.get('name')}", "arguments": block.get("input")}
            yield {"role": "assistant", "tool_calls": [call]}
            said.clear()
        elif _is(block, "tool_result"):
            result = block.get("content")
            failed = block.get("is_error") or _is(result, "_error") or dig(result, "return_code")
            text = text_of(result) or (as_text(result) if result else "")
            yield {"role": "tool", "tool_call_id": block.get("tool_use_id"), "content": text, "is_error": failed}
        else:
            said.append(block)
    yield {"role": role, "content": said}
