"""The calls of an OpenClaw session, each named as the tool that ran."""

import re
from typing import Any

from hugskill.hosts.openclaw import HOST
from hugskill.runs import SHELL
from hugskill.text import parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, name_of, objects, text_of
from hugskill.transcripts.marks import is_denial
from hugskill.transcripts.tool_results import reads_as_error

Message = dict[str, Any]

_WRAPPER = "tool_call"
_NESTED = "openclaw.nested-tool"
_STRUCTURED = "structuredContent:\n"
_ABORTED = re.compile(r"(?:^|\n)(?:Command|Operation) aborted$|^Skipped due to queued user message")


class Calls:
    """Adds a session's calls to a Conversation.

    The model reaches most tools through `tool_call`, or from a script. A `nested-tool` message then says what ran.
    """

    def __init__(self, conversation: Conversation, messages: list[Message]) -> None:
        self._conversation = conversation
        self._inner = {name_of(inner.get("parentToolCallId")): inner for inner in map(_nested_in, messages) if inner}
        self._wrappers: set[str | None] = set()

    def make(self, message: Message) -> None:
        """Take the calls in a message of the model."""
        for block in (block for block in objects(message.get("content")) if block.get("type") == "toolCall"):
            call_id, tool, args = name_of(block.get("id")), name_of(block.get("name")), block.get("arguments")
            if tool == _WRAPPER:
                self._wrappers.add(call_id)
                # The id is a tool's name, or `SOURCE:OWNER:NAME`.
                tool, args = (name_of(dig(args, "id")) or _WRAPPER).rpartition(":")[2], dig(args, "args")
                inner = self._inner.get(call_id, {})
                tool, args = name_of(inner.get("toolName")) or tool, args or inner.get("input")
            self._conversation.call(call_id, HOST.tool_named(tool or "unknown"), args)

    def nested(self, message: Message) -> None:
        """Take a message that may report a call which a script made."""
        inner = _nested_in(message)
        if inner and name_of(inner.get("parentToolCallId")) not in self._wrappers:
            call_id, tool = inner.get("toolCallId"), name_of(inner.get("toolName")) or "unknown"
            self._conversation.call(call_id, HOST.tool_named(tool), inner.get("input"))
            self._answer(call_id, inner.get("result"), bool(inner.get("isError")))

    def result(self, message: Message) -> None:
        """Take a message that holds a call's result."""
        call_id = name_of(message.get("toolCallId"))
        result = _unwrapped(message) if call_id in self._wrappers else message
        self._answer(call_id, result, bool(message.get("isError")))

    def _answer(self, call_id: Any, result: Any, is_error: bool) -> None:
        conversation, text, details = self._conversation, _text_in(result), dig(result, "details")
        status, process = dig(details, "status"), name_of(dig(details, "sessionId"))
        failed = is_error or status in ("error", "failed") or reads_as_error(details)
        if status in ("blocked", "approval-pending") or (is_error and not status and is_denial(text)):
            conversation.result(call_id, text, False, "hugskill" if is_denial(text) else "host")
        elif failed and _ABORTED.search(text):
            conversation.refuse(call_id, text)
        elif type(code := dig(details, "exitCode")) is int and conversation.follow(process, text, code):
            # It is a poll. The exit code is that of the command which it waited for.
            conversation.result(call_id, text, True)
        else:
            conversation.result(call_id, text, not failed)
            if status == "running" and conversation.tool_of(call_id) == SHELL:
                conversation.leave_running(call_id, process or f"call {call_id}")


def _text_in(result: Any) -> str:
    """Return a result's text. Of an MCP tool that gave JSON it is that alone, so that Rules can read its fields."""
    first = text_of(objects(content := dig(result, "content"))[:1])
    return first.removeprefix(_STRUCTURED) if first.startswith(_STRUCTURED) else text_of(content)


def _nested_in(message: Message) -> Message:
    details = message.get("details")
    return details if str(message.get("customType")).startswith(_NESTED) and isinstance(details, dict) else {}


def _unwrapped(message: Message) -> Any:
    """Return the inner tool's result. Long details are not kept, and the text has the same JSON, after a notice."""
    text = text_of(message.get("content"))
    envelopes = (message.get("details"), parsed(text[text.find("{") : text.rfind("}") + 1]))
    return next((dig(envelope, "result") for envelope in envelopes if dig(envelope, "result", "content")), message)
