"""Claude Code transcripts: JSON Lines, with one message spread over several records."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hugskill.runs import Run
from hugskill.text import digest
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, keyword_of, name_of, objects, optional_time, text_of, usage_of
from hugskill.transcripts.marks import is_denial
from hugskill.transcripts.readers import claude_code_voices as voices
from hugskill.transcripts.tags import inside, without_elements
from hugskill.transcripts.tool_results import STILL_RUNNING

_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
_NOT_TURNS = frozenset(
    "agent-name ai-title api-request-route attachment call-started cost-state custom-title last-prompt mode"
    " bridge-session permission-mode pr-link worktree-state progress system tag tools-used".split()
).union(_BOOKKEEPING)
_READ = (
    "agentId cwd entrypoint gitBranch isCompactSummary isMeta isSidechain logicalParentUuid origin parentUuid"
    " permissionDecision promptSource sessionId timestamp type uuid version"
).split()
_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_IN_BACKGROUND = re.compile(r"Command .{0,80}background.{0,40}ID: (\w+)")
_BY_USER = re.compile(r"The user doesn't want to|\[Request interrupted by user|User rejected")
# Early 2.0 versions put what the user typed at a permission prompt in place of the result, unmarked.
_BARE_REASON = re.compile(r"(?i)(?!.*(?:error|: ))(?=.*\b(?:please|wait|i|we|let's|instead|no,)\s).{1,400}")
_BY_HOST = re.compile(
    r"This (?:Bash )?command (?:requires approval|contains multiple operations)|Claude requested permissions"
    r"|.{0,300}was blocked\. For security|Permission (?:to use|for this) .{0,400}denied|Hook PreToolUse"
    r"|PreToolUse:|.{0,40}operation blocked by hook|<tool_use_error>(?:Sibling tool call|Cancelled|Blocked)"
)


@dataclass
class _Thread:
    """The main conversation of a session, or one sub-agent's."""

    conversation: Conversation
    template: Run
    command: str | None = None
    """A slash command, which is a task only if the agent answers it."""
    command_time: str | None = None
    command_author: str | None = None
    queued: list[str] = field(default_factory=list)
    """What waits to be put before the agent, oldest first."""
    heard: set[str] = field(default_factory=set)
    """What came in during this turn. Some versions record it twice."""
    questions: dict[str, Any] = field(default_factory=dict)
    """The arguments of each call that asks the user something, by the call's id."""
    background: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """The id and first result of each command that was left running, by the id of its task."""


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record is one of Claude Code's."""
    is_turn = value.get("type") in ("user", "assistant") and isinstance(value.get("message"), dict)
    return is_turn or ("type" in value and "sessionId" in value) or value.get("type") in _BOOKKEEPING


def lean(record: dict[str, Any]) -> dict[str, Any]:
    """Keep only the fields that are read of a Claude Code record. Any other record stays as it is.

    A sub-agent's turn is taken out of the `progress` record that holds it.
    """
    if "uuid" not in record or "sessionId" not in record or "type" not in record or "calls" in record:
        return record
    kept = {key: record[key] for key in _READ if key in record}
    if isinstance(message := record.get("message"), dict):
        kept["message"] = {key: message[key] for key in ("content", "id", "model") if key in message}
        if isinstance(usage := message.get("usage"), dict):
            kept["message"]["usage"] = {key: usage.get(key) for key in _TOKENS}
    if "attachment" in record and dig(record, "attachment", "type") == "queued_command":
        kept["attachment"] = record["attachment"]
    data = record.get("data")
    if data and isinstance(turn := dig(data, "message"), dict) and (agent := data.get("agentId")):
        return lean({**kept, **turn, "isSidechain": True, "agentId": agent, "data": None})
    return kept


def read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of each session in the records, and those of its sub-agents."""
    return [run for session in _sessions(records) for run in _read(session, unknown)]


def _sessions(records: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Split files that were joined end to end. A new one opens with another session's id, and follows no record."""
    start, session = 0, None
    for at, record in enumerate(records):
        if record.get("uuid") and (name := name_of(record.get("sessionId"))):
            if session not in (None, name) and not record.get("parentUuid") and not record.get("logicalParentUuid"):
                yield records[start:at]
                start = at
            session = name
    yield records[start:]


def _read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    # A resumed session begins with a copy of the earlier one's records, so the last id is the file's own.
    session = next((name for record in reversed(records) if (name := name_of(record.get("sessionId")))), None)
    threads: dict[str, _Thread] = {}
    thread_of: dict[str | None, str] = {}
    for record in records:
        uuid = name_of(record.get("uuid"))
        if uuid and uuid in thread_of:
            continue
        key = thread_of[uuid] = _thread_key(record, thread_of)
        kind = keyword_of(record.get("type")) or "untyped"
        if kind not in ("user", "assistant"):
            if key in threads:
                _between_turns(threads[key], record)
            if kind not in _NOT_TURNS:
                unknown[kind] += 1
            continue
        if key not in threads:
            threads[key] = _Thread(Conversation(split=not key), _template(record, session, key))
        threads[key].conversation.move_to(optional_time(record.get("timestamp")), name_of(record.get("cwd")))
        (_user if kind == "user" else _assistant)(threads[key], record)
    runs = [run for thread in threads.values() for run in thread.conversation.runs(thread.template)]
    # The host warms up sub-agents that are never given a task.
    return [run for run in runs if run.calls or run.task not in ("", "Warmup")]


def _thread_key(record: dict[str, Any], thread_of: dict[str | None, str]) -> str:
    if not record.get("isSidechain"):
        return ""
    parent = name_of(record.get("parentUuid"))
    inherited = thread_of.get(parent) if parent else None
    return name_of(record.get("agentId")) or inherited or str(record.get("uuid"))[:8]


def _template(record: dict[str, Any], session: str | None, agent: str) -> Run:
    cwd, branch = name_of(record.get("cwd")), name_of(record.get("gitBranch"))
    run = Run("", (), id=session, session=session, host="claude-code", cwd=cwd, branch=branch)
    return run._replace(id=f"{session or 'session'}/agent-{agent}", parent=session) if agent else run


def _message_in(record: dict[str, Any]) -> dict[str, Any]:
    message = record.get("message")
    return message if isinstance(message, dict) else {}


def _assistant(thread: _Thread, record: dict[str, Any]) -> None:
    conversation, said = thread.conversation, _message_in(record)
    content, model = said.get("content"), name_of(said.get("model"))
    if model == "<synthetic>":
        return
    if thread.command:
        conversation.user(thread.command, thread.command_time, thread.command_author)
        thread.command = None
    conversation.agent(text_of(content), optional_time(record.get("timestamp")), model)
    message = name_of(said.get("id")) or name_of(record.get("uuid")) or digest(record)
    conversation.begin_message(message)
    if usage := usage_of(said.get("usage"), *_TOKENS):
        conversation.spend(message, usage)
    for block in objects(content):
        if block.get("type") == "tool_use":
            conversation.call(block.get("id"), name_of(block.get("name")) or "unknown", block.get("input"))
            if block.get("name") == "AskUserQuestion":
                thread.questions[str(block.get("id"))] = block.get("input")


def _between_turns(thread: _Thread, record: dict[str, Any]) -> None:
    """Read what came in while the agent was at work. Early versions show it only by how their queue changes."""
    operation = record.get("operation")
    if attachment := record.get("attachment"):
        _hear(thread, text_of(dig(attachment, "prompt")), attachment)
    elif operation == "enqueue":
        thread.queued.append(text_of(record.get("content")))
    elif operation == "popAll":
        thread.queued.clear()
    elif operation in ("remove", "dequeue") and thread.queued:
        text = thread.queued.pop(0)
        # What is dequeued comes again as a turn of its own.
        if operation == "remove":
            _hear(thread, text, record)


def _hear(thread: _Thread, text: str, record: Any) -> None:
    _end_background_calls(thread, text)
    words = voices.without_host_text(text)
    if words not in thread.heard and not voices.author_of(words, record):
        thread.heard.add(words)
        thread.conversation.remark(words)


def _end_background_calls(thread: _Thread, text: str) -> None:
    for task, summary, has_worked in voices.endings_in(text):
        if task in thread.background:
            call_id, result = thread.background.pop(task)
            thread.conversation.revise(call_id, f"{result}\n{summary}", has_worked)


def _user(thread: _Thread, record: dict[str, Any]) -> None:
    content = _message_in(record).get("content")
    for block in objects(content):
        if block.get("type") == "tool_result":
            _result(thread, block, record)
    if not (whole := text_of(content)):
        return
    _end_background_calls(thread, whole)
    text = voices.without_host_text(whole)
    if thread.command and text.startswith("Base directory for this skill:"):
        name, _, request = thread.command[1:].partition(" ")
        thread.conversation.invoke([name], request, thread.command_time, thread.command_author)
        thread.command = None
        return
    if not text or record.get("isMeta") or record.get("isCompactSummary"):
        return
    time, author = optional_time(record.get("timestamp")), voices.author_of(text, record)
    thread.command = None
    thread.heard.clear()
    if text.startswith("[Request interrupted"):
        thread.conversation.interrupt()
    elif text.startswith("<command-") and (slash := inside(text, "command-name")) is not None:
        if (name := slash.removeprefix("/")) == "clear":
            thread.conversation.clear()
        else:
            thread.command = f"/{name} {inside(text, 'command-args') or ''}".strip()
            thread.command_time, thread.command_author = time, author
    else:
        thread.conversation.user(text, time, author)


def _result(thread: _Thread, block: dict[str, Any], record: dict[str, Any]) -> None:
    conversation, call_id = thread.conversation, block.get("tool_use_id")
    text = without_elements(text_of(block.get("content")), "system-reminder", blanks_too=True)
    failed, blocked, reason = bool(block.get("is_error")), None, None
    if failed and not text.startswith("Exit code") and not _BY_USER.match(text) and is_denial(text):
        blocked = "hugskill"
    elif failed and _BY_USER.match(text):
        blocked, reason = "user", voices.reason_in(text)
    elif failed and (_BY_HOST.match(text) or dig(record, "permissionDecision", "decision") in ("reject", "deny")):
        blocked = "host"
    elif failed and re.fullmatch(r"2\.0\.\d", str(record.get("version"))) and _BARE_REASON.fullmatch(text[:401]):
        blocked, reason = "user", text
    elif not failed and (started := _IN_BACKGROUND.match(text)):
        thread.background[started[1]] = call_id, text
        text = f"{text}\n{STILL_RUNNING}"
    if blocked == "user":
        conversation.refuse(call_id, text, reason or "")
    else:
        conversation.result(call_id, text, not failed, blocked)
    if not failed and str(call_id) in thread.questions:
        for answer in voices.typed_answers(text, thread.questions.pop(str(call_id))):
            conversation.remark(answer)
