"""What a span records of a model's input and output, as OpenAI chat messages.

The GenAI conventions have changed twice, and frameworks add their own: messages with `parts`, one event a
message, numbered attributes, and Google ADK's request and response.
"""

import re
from collections.abc import Iterator
from typing import Any

from hugskill.text import as_text, parsed
from hugskill.transcripts.fields import dig, objects, text_of
from hugskill.transcripts.readers.spans import Span

Message = dict[str, Any]

_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(?:function\.)?(\w+)")
_EVENT = re.compile(r"gen_ai\.(user|assistant|tool)\.message")


def inputs(span: Span) -> list[Message]:
    """Return the messages that a span says the model was given."""
    given = _attribute(span, "gen_ai.input.messages") or _attribute(span, "gen_ai.prompt")
    events = [
        {"role": found[1], **fields, "content": parsed(fields.get("content"))}
        for name, fields in span.events
        if (found := _EVENT.fullmatch(name))
    ]
    request = dig(_attribute(span, "gcp.vertex.agent.llm_request"), "contents")
    return _plain(objects(given) or _numbered(span, "prompt") or events or objects(request), "user")


def outputs(span: Span) -> list[Message]:
    """Return the messages that a span says the model answered with."""
    given = _attribute(span, "gen_ai.output.messages") or _attribute(span, "gen_ai.completion")
    choices = [parsed(fields.get("message")) for name, fields in span.events if name == "gen_ai.choice"]
    events = [choice if isinstance(choice, dict) else {"content": choice} for choice in choices]
    response = [dig(_attribute(span, "gcp.vertex.agent.llm_response"), "content")]
    found = objects(given) or _numbered(span, "completion") or events or objects(response)
    if not found and (output := span.attributes.get("gen_ai.output")):
        calls = [
            {"name": item["tool.name"], "arguments": item.get("tool.args")}
            for item in objects(parsed(output))
            if "tool.name" in item
        ]
        found = [{"tool_calls": calls} if calls else {"content": as_text(output)}]
    return _plain(found, "assistant")


def _attribute(span: Span, name: str) -> Any:
    holders = (span.attributes, *(fields for _, fields in span.events))
    return next((parsed(holder[name]) for holder in holders if name in holder), None)


def _numbered(span: Span, side: str) -> list[Message]:
    messages: dict[int, Message] = {}
    calls: dict[tuple[int, int], Message] = {}
    for key, value in span.attributes.items():
        if (found := _NUMBERED.fullmatch(key)) and found[1] == side:
            message = messages.setdefault(int(found[2]), {})
            (calls.setdefault((int(found[2]), int(found[3])), {}) if found[3] else message)[found[4]] = value
    return [
        {**messages[number], "tool_calls": [calls[place] for place in sorted(calls) if place[0] == number]}
        for number in sorted(messages)
    ]


def _plain(messages: list[Message], role: str) -> list[Message]:
    return [turn for message in messages for turn in _turns({**message, "role": message.get("role") or role})]


def _turns(message: Message) -> Iterator[Message]:
    role = "assistant" if message["role"] in ("model", "ai") else message["role"]
    if "parts" not in message:
        yield {**message, "role": role, "tool_calls": objects(parsed(message.get("tool_calls")))}
        return
    texts, calls = [], []
    for part in objects(message["parts"]):
        call = part if part.get("type") == "tool_call" else part.get("function_call")
        result = part if part.get("type") == "tool_call_response" else part.get("function_response")
        if isinstance(call, dict):
            calls.append({**call, "arguments": call.get("arguments") or call.get("args")})
        elif isinstance(result, dict):
            content = as_text(result.get("response", result.get("result", "")))
            yield {"role": "tool", "tool_call_id": result.get("id"), "content": content}
        elif part.get("type") in ("text", None) and not part.get("thought"):
            texts.append(text_of(part.get("content") or part.get("text")))
    if texts or calls:
        yield {"role": role, "content": "\n".join(texts), "tool_calls": calls}
