"""LangChain's messages, as `messages_to_dict`, `dumpd` or `model_dump` write them: bare, or in a LangGraph state."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from hugskill.runs import Run, Usage
from hugskill.text import digest
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, keyword_of, name_of, objects, text_of, usage_of, without_cached
from hugskill.transcripts.marks import is_denial
from hugskill.transcripts.readers import openai_chat
from hugskill.transcripts.tool_results import reads_as_error

_KINDS = ("human", "ai", "tool", "function", "system", "remove")
_ROLES = {"user": "human", "assistant": "ai", "developer": "system"}


@dataclass
class _Message:
    kind: str
    fields: dict[str, Any]

    @property
    def text(self) -> str:
        return text_of(self.fields.get("content"))

    @property
    def calls(self) -> list[dict[str, Any]]:
        """Its calls. Before `tool_calls`, a message had only the provider's own form of them."""
        if self.kind != "ai":
            return []
        extra = self.fields.get("additional_kwargs")
        own = [*objects(self.fields.get("tool_calls")), *objects(self.fields.get("invalid_tool_calls"))]
        return (
            [{**call, "arguments": call.get("args")} for call in own]
            or objects(dig(extra, "tool_calls"))
            or objects([dig(extra, "function_call")])
        )


def recognises(value: Any) -> bool:
    """Say whether a value holds LangChain's messages."""
    return any(map(is_message, _items_in(value)[:5]))


def is_message(value: Any) -> bool:
    """Say whether a value is one message. Other formats have these types too, but none with LangChain's own fields."""
    if not isinstance(value, dict) or not isinstance(kind := value.get("type"), str):
        return False
    message = _message(value)
    is_marked = kind in ("constructor", "human", "ai") or "additional_kwargs" in message.fields
    return is_marked and message.kind in _KINDS and "content" in message.fields


def read(value: Any, unknown: Counter[str]) -> list[Run]:
    """Return the Runs of one conversation."""
    messages, conversation = list(map(_message, _items_in(value))), Conversation(split=True)
    # In a chat, an exchange with no calls is more of the same conversation rather than a task.
    last_call = max((at for at, message in enumerate(messages) if message.calls), default=-1)
    has_task, before = False, ""
    for at, message in enumerate(messages):
        before = digest(before, message.text, message.calls)
        if message.kind == "human" and message.text.strip():
            is_a_summary = dig(message.fields, "additional_kwargs", "lc_source") == "summarization"
            if is_a_summary or not has_task or at <= last_call:
                conversation.user(message.text.strip(), author="agent" if is_a_summary else None)
            else:
                conversation.remark(message.text.strip())
            has_task = True
        elif message.kind == "ai":
            # An id such as "1" is no message's own, so what came before is part of the name.
            _take_reply(conversation, message, digest(before, message.fields.get("id"), length=24))
        elif message.kind in ("tool", "function"):
            is_refused = is_denial(message.text)
            failed = is_refused or keyword_of(message.fields.get("status")) == "error" or reads_as_error(message.text)
            blocked = "hugskill" if is_refused else None
            conversation.result(message.fields.get("tool_call_id"), message.text, not failed, blocked)
        elif message.kind == "system" and not has_task:
            conversation.system_prompt = message.text
        elif message.kind not in _KINDS:
            unknown[message.kind or "untyped"] += 1
    return openai_chat.runs_of(_about(value), conversation)


def _take_reply(conversation: Conversation, message: _Message, name: str) -> None:
    about = message.fields.get("response_metadata")
    conversation.begin_message(name)
    conversation.agent(message.text, model=name_of(dig(about, "model_name") or dig(about, "model")))
    conversation.chat_calls(message.calls)
    if usage := _usage_in(message.fields):
        conversation.spend(name, usage)


def _usage_in(fields: dict[str, Any]) -> Usage | None:
    """Read a message's tokens. LangChain counts the cached ones in the input too, whatever the provider does."""
    counts = fields.get("usage_metadata")
    if not isinstance(counts, dict):
        return usage_of(dig(fields, "response_metadata", "token_usage"), "prompt_tokens", "completion_tokens")
    cached = {name: dig(counts, "input_token_details", name) for name in ("cache_read", "cache_creation")}
    usage = usage_of(counts | cached, "input_tokens", "output_tokens", *cached)
    return usage and without_cached(usage)


def _message(value: Any) -> _Message:
    """Return a message's kind and fields, in whichever of the three forms it was written."""
    fields = next(iter(objects([dig(value, "kwargs"), dig(value, "data"), value])), {})
    path = dig(value, "id") if dig(value, "lc") else None
    named = path[-1] if isinstance(path, list) and path else dig(value, "type")
    kind = keyword_of(named).removesuffix("chunk").removesuffix("message")
    if kind in ("chat", ""):
        kind = keyword_of(fields.get("role"))
    return _Message(_ROLES.get(kind, kind), fields)


def _items_in(value: Any) -> list[dict[str, Any]]:
    """Return the messages of a list or a state. A snapshot has the state under `values`, and so has a thread."""
    states = (value, dig(value, "values"), dig(value, "channel_values"))
    return next(filter(None, map(openai_chat.messages_in, states)), [])


def _about(value: Any) -> dict[str, Any]:
    """Return the fields that name the conversation. A state's other keys are the program's, and can mean anything."""
    thread = dig(value, "thread_id") or dig(value, "config", "configurable", "thread_id")
    outcome = dig(value, "outcome")
    return {
        "id": thread or dig(value, "id"),
        "project": dig(value, "project"),
        "created": dig(value, "time"),
        "outcome": outcome if outcome in ("success", "failure") else None,
    }
