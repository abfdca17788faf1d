"""Gemini CLI chats: a header and then messages as JSON Lines, or in older versions one document that holds both."""

import re
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

from hugskill.connections import text_at
from hugskill.hosts.gemini import HOST
from hugskill.runs import SHELL, Run, Usage, tool_name, total_of
from hugskill.text import as_text, digest, parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import (
    dig,
    keyword_of,
    name_of,
    objects,
    optional_time,
    text_of,
    usage_of,
    without_cached,
)
from hugskill.transcripts.marks import is_denial
from hugskill.transcripts.questions import typed_among
from hugskill.transcripts.records import split_before
from hugskill.transcripts.tags import inside, without_elements

Message = dict[str, Any]

_UPDATES = frozenset({"$set", "$patch", "$rewindTo"})
_NOTICES = ("info", "warning", "error")
_FROM_THE_HOST = re.compile(r"\[?System: |<state_snapshot>|I ran the following shell command:|Please continue\.$")
_REFERENCED_FILES = "--- Content from referenced files ---"
_WORKSPACE = re.compile(r"(?:Workspace Directories:\W{0,9}?- |working in the directory: )(.+)")
_ABSOLUTE_PATH = re.compile(r"(?<![\w./])/[\w.@+/-]{1,300}")
_UNTRUSTED = re.compile(r"(?s)<untrusted_context[^>\n]*>\n(.*)\n</untrusted_context>")
_SHELL_OUTPUT = re.compile(r"(?m)^Output: (?:\(empty\)$)?")
_SHELL_FIELD = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)|Error: \(none\)")
_IN_BACKGROUND = re.compile(r"Command (?:moved to|is running in) background\W+PID: (\d+)")
_BY_HOST = re.compile(r"Tool execution (?:blocked|denied|for .{0,200} (?:denied|requires))|Agent execution stopped")
_NOTHING = (None, "0", "(none)")


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record is a chat, its header, or one of the model's messages."""
    return _is_header(value) or (value.get("type") == "gemini" and "content" in value)


def read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of each chat in the records."""
    return [run for chat in split_before(records, _is_header) for run in _read(chat, unknown)]


def with_surroundings(run: Run, path: Path) -> Run:
    """Add what only the place of a chat's file says: the project's folder, and the session of a sub-agent."""
    folder = path.absolute().parent
    if folder.parent.name == "chats" and run.asked_by == "agent":
        run, folder = run._replace(session=folder.name, parent=folder.name), folder.parent
    root = text_at(f"{folder.parent}/.project_root").strip() if folder.name == "chats" else ""
    return run._replace(cwd=root or run.cwd)


def _is_header(record: dict[str, Any]) -> bool:
    return "sessionId" in record and "projectHash" in record


def _read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    header = records[0] if _is_header(records[0]) else {}
    messages = _messages([*objects(header.get("messages")), *records[bool(header) :]])
    author = "agent" if header.get("kind") == "subagent" else None
    conversation = Conversation(split=not author)
    for message in messages:
        kind, time = keyword_of(message.get("type")) or "untyped", optional_time(message.get("timestamp"))
        conversation.move_to(time, None)
        if kind == "user":
            _user(conversation, message, time, author)
        elif kind == "gemini":
            _model(conversation, message, time)
        elif kind not in _NOTICES:
            unknown[kind] += 1
        elif message.get("content") == "Request cancelled.":
            conversation.interrupt()
    session, began = name_of(header.get("sessionId")), optional_time(header.get("startTime"))
    cwd = _folder_of(header, messages)
    return conversation.runs(Run("", (), session, time=began, session=session, host=HOST.name, cwd=cwd))


def _messages(records: list[dict[str, Any]]) -> list[Message]:
    """Return the last version of each message, in the order in which they began.

    Updates are passed over, as they only shorten what the model is shown. Compression writes a summary, then copies
    of the latest messages under new ids, and then an update.
    """
    messages: dict[object, Message] = {}
    is_copy = False
    for record in records:
        if _UPDATES & record.keys() or record.get("model") or record.get("toolCalls"):
            is_copy = False
        elif record.get("type") == "user" and "<state_snapshot>" in text_of(record.get("content"))[:20_000]:
            is_copy = True
        if not is_copy and not _UPDATES & record.keys():
            messages[name_of(record.get("id")) or object()] = record
    return list(messages.values())


def _folder_of(header: dict[str, Any], messages: list[Message]) -> str | None:
    """Return the folder that the host told the model of, or else one in a call that has the project's hash."""
    context = inside(text_of(messages[0].get("content")), "session_context") if messages else None
    if found := _WORKSPACE.search(context or ""):
        return found[1].strip()
    calls = (call for message in messages for call in objects(message.get("toolCalls")))
    texts = (f"{as_text(call.get('args'))} {_response_to(call)[0][:500]}" for call in calls)
    folders = (
        str(folder)
        for text in texts
        for path in _ABSOLUTE_PATH.findall(text[:2000])
        for folder in (Path(path), *Path(path).parents)
    )
    return next((name for name in folders if sha256(name.encode()).hexdigest() == header.get("projectHash")), None)


def _user(conversation: Conversation, message: Message, time: str | None, author: str | None) -> None:
    text = text_of(message.get("displayContent") or message.get("content")).partition(_REFERENCED_FILES)[0]
    text = without_elements(text, "hook_context|session_context").strip()
    if text.startswith("User steering update:"):
        conversation.remark((inside(text, "user_input") or "").strip())
    elif not _FROM_THE_HOST.match(text) and not any("functionResponse" in p for p in objects(message.get("content"))):
        conversation.user(text, time, author)


def _model(conversation: Conversation, message: Message, time: str | None) -> None:
    content = message.get("content")
    said = [part for part in content if not dig(part, "thought")] if isinstance(content, list) else content
    conversation.agent(text_of(said), time, name_of(message.get("model")))
    conversation.begin_message(name := name_of(message.get("id")) or digest(message))
    if usage := _usage_of(message.get("tokens")):
        conversation.spend(name, usage)
    calls = objects(message.get("toolCalls"))
    for call in calls:
        conversation.call(call.get("id"), HOST.tool_named(name_of(call.get("name")) or "unknown"), call.get("args"))
    for call in calls:
        conversation.move_to(optional_time(call.get("timestamp")), None)
        if call.get("status") in ("success", "error", "cancelled") or call.get("result"):
            _result(conversation, call)
    conversation.abandon_calls()


def _usage_of(tokens: Any) -> Usage | None:
    """Read a message's counts. Its thoughts are output too, and what the provider's own tools brought is input."""
    parts = (usage_of(tokens, "input", "output", "cached"), usage_of(tokens, "tool", "thoughts"))
    return without_cached(total_of(filter(None, parts))._replace(messages=1)) if any(parts) else None


def _response_to(call: dict[str, Any]) -> tuple[str, bool]:
    """Return what the model was told of a call, without wrappers or a hook's context, and whether it is an error."""
    responses = objects([part.get("functionResponse") for part in objects(call.get("result"))])
    own = [response for response in responses if response.get("id") == call.get("id")] or responses
    response = own[0].get("response") if own else {"output": call.get("result")}
    error = dig(response, "error")
    text = without_elements(text_of(error or dig(response, "output")), "hook_context", blanks_too=True)
    return found[1] if (found := _UNTRUSTED.fullmatch(text.strip())) else text, bool(error)


def _result(conversation: Conversation, call: dict[str, Any]) -> None:
    call_id, (text, is_error) = call.get("id"), _response_to(call)
    if call.get("status") == "cancelled" or text.startswith("Command was cancelled by user"):
        conversation.refuse(call_id, text)
    elif is_error or call.get("status") == "error":
        blocked = "hugskill" if is_denial(text) else "host" if _BY_HOST.match(text) else None
        conversation.result(call_id, _servers_error(text) or text, False, blocked)
    elif tool_name(str(call.get("name"))) != SHELL:
        conversation.result(call_id, text, True)
        answers = dig(parsed(text), "answers") if call.get("name") == "ask_user" else None
        for answer in typed_among(answers.values() if isinstance(answers, dict) else (), call.get("args")):
            conversation.remark(answer)
    elif started := _IN_BACKGROUND.match(text):
        conversation.result(call_id, text, True)
        conversation.leave_running(call_id, started[1])
    else:
        conversation.result(call_id, *_command_ending(text))


def _servers_error(text: str) -> str:
    """Return an MCP server's own words, which the host quotes as JSON after a copy of the call."""
    quoted = objects(parsed(text.partition(" with response: ")[2])) if text.startswith("MCP tool ") else []
    return text_of(dig(quoted[0], "functionResponse", "response", "content")) if quoted else ""


def _command_ending(text: str) -> tuple[str, bool]:
    """Return what a command printed, without the lines that the host put around that, and whether it worked."""
    if text.startswith("Command was automatically cancelled"):
        return text, False
    lines, fields = _SHELL_OUTPUT.split(text, maxsplit=1)[-1].split("\n"), dict[str | None, str]()
    while lines and (found := _SHELL_FIELD.fullmatch(lines[-1])) and found[1] not in fields:
        fields[found[1]] = found[2]
        lines.pop()
    return "\n".join(lines), fields.get("Exit Code") in _NOTHING and fields.get("Signal") in _NOTHING
