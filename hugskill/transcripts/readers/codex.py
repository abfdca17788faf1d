"""Codex rollouts: JSON Lines of `{type, payload}`, or of bare items in early versions."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from hugskill.runs import Run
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
from hugskill.transcripts.readers.codex_calls import CALLS, ENDS, HOSTED, OUTPUTS, Calls

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context")
_BOOKKEEPING = frozenset(
    "compacted compaction ghost_snapshot inter_agent_communication_metadata reasoning session_meta state"
    " token_usage_record world_state".split()
)
_UNREAD = ("encrypted_content", "formatted_output", "info", "rate_limits", "replacement_history", "user_instructions")
_INJECTED = re.compile(
    r"# AGENTS\.md instructions|</?image\b[^>]*>$|Warning: apply_patch was requested"
    r"|<(\w+_(?:context|instructions|notification)|hook_prompt|recommended_plugins|skill|turn_aborted"
    r"|user_action|user_shell_command)\b.*</\1>$",
    re.DOTALL,
)
_SKILL = re.compile(r"<skill>\s*<name>([^<]+)</name>")
_CWD = re.compile(r"<cwd>([^<]+)</cwd>|Current working directory: (.+)")
_TOKENS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
_REQUEST = "## My request for Codex:"


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record is one of a Codex rollout."""
    kind = value.get("type")
    if kind in _WRAPPERS:
        return isinstance(value.get("payload"), dict)
    is_message = kind == "message" and any(block.get("type") == "input_text" for block in objects(value.get("content")))
    return is_message or kind in ("function_call", "local_shell_call") or value.get("record_type") == "state"


def lean(record: dict[str, Any]) -> dict[str, Any]:
    """Drop a rollout record's copies of other records' text. Any other record stays as it is."""
    payload = record.get("payload")
    if record.get("type") not in (*_WRAPPERS, "compacted") or not isinstance(payload, dict):
        return record
    unread = (*_UNREAD, "stdout", "stderr") if payload.get("aggregated_output") else _UNREAD
    kept = {sys.intern(key): value for key, value in payload.items() if key not in unread}
    if usage := dig(payload, "info", "last_token_usage"):
        kept |= {"usage": usage, "thread_token_usage": dig(payload, "info", "total_token_usage")}
    return {**record, "payload": kept}


def read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of each rollout in the records."""
    return [run for rollout in _rollouts(records) for run in _read(rollout, unknown)]


def _rollouts(records: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Split files that were joined end to end. A fork also holds the headers of the sessions that it came from."""
    start, related = 0, set[str | None]()
    for at, record in enumerate(records):
        if record.get("type") == "session_meta":
            own = name_of(dig(record, "payload", "id"))
            if related and own not in related:
                yield records[start:at]
                start, related = at, set()
            related |= {own, _parent(record.get("payload")), name_of(dig(record, "payload", "forked_from_id"))}
    yield records[start:]


def _parent(header: Any) -> str | None:
    spawn = dig(header, "source", "subagent", "thread_spawn")
    return name_of(dig(header, "parent_thread_id") or dig(spawn, "parent_thread_id"))


def _read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    items = list(map(_item, records))
    header = next((item for item in items if item["type"] == "session_meta"), {})
    parent = _parent(header)
    conversation = Conversation(split=not parent)
    calls = Calls(conversation, items)
    model, cwd = None, name_of(header.get("cwd"))
    author = "agent" if parent else "script" if header.get("source") == "exec" else None
    origin, counted = name_of(header.get("forked_from_id") or header.get("id")), set[str]()
    for record, item in zip(records, items, strict=True):
        kind, time = item["type"], optional_time(record.get("timestamp") or record.get("created_at"))
        role = keyword_of(item.get("role")) if kind == "message" else ""
        conversation.move_to(time, name_of(item.get("cwd")) if kind == "turn_context" else None)
        if kind in ("token_count", "token_usage_record") and (usage := usage_of(item.get("usage"), *_TOKENS)):
            # A message's counts are recorded again and again, and copied into forks. The running total names it.
            message = f"{origin} {usage_of(item.get('thread_token_usage'), *_TOKENS) or (time, usage)}"
            if message not in counted:
                counted.add(message)
                conversation.spend(message, without_cached(usage))
                conversation.begin_message(object())
        elif kind in CALLS or kind in HOSTED:
            conversation.agent("", time, model)
            calls.call(item)
        elif kind in OUTPUTS:
            calls.output(item)
        elif kind in ENDS:
            calls.end(item)
        elif kind == "turn_context":
            model, cwd = name_of(item.get("model")) or model, cwd or name_of(item.get("cwd"))
        elif kind == "turn_aborted":
            conversation.interrupt()
        elif record.get("type") == "event_msg":
            continue
        elif role == "assistant":
            conversation.agent(text_of(item.get("content") or item.get("message")), time, model)
        elif role == "user" or (kind == "agent_message" and parent):
            cwd = _user(conversation, item, time, cwd, author)
        elif kind not in _BOOKKEEPING and kind != "agent_message" and role not in ("developer", "system"):
            unknown[role or kind] += 1
    calls.finish()
    thread = name_of(header.get("id"))
    template = Run(
        "",
        (),
        id=thread,
        time=optional_time(header.get("timestamp")),
        session=name_of(header.get("session_id")) or parent or thread,
        parent=parent or name_of(header.get("forked_from_id")),
        host="codex",
        cwd=cwd,
        branch=name_of(dig(header, "git", "branch")),
    )
    return conversation.runs(template)


def _item(record: dict[str, Any]) -> dict[str, Any]:
    """Return what a record holds, always with a `type`."""
    kind, item = record.get("type"), record
    if isinstance(record.get("payload"), dict):
        item = record["payload"]
        if item.get("type") == "item_completed" and isinstance(item.get("item"), dict):
            item = item["item"]
        kind = item.get("type") if kind in ("response_item", "event_msg") else kind
    elif kind is None:
        kind = "message" if "role" in record else "session_meta" if "id" in record else record.get("record_type")
    return {**item, "type": name_of(kind) or "untyped"}


def _user(
    conversation: Conversation, item: dict[str, Any], time: str | None, cwd: str | None, author: str | None
) -> str | None:
    """Take a user's message, and return the working directory, which early versions state only in injected context."""
    content = item.get("content") or item.get("message")
    blocks = content if isinstance(content, list) else [content]
    kinds = dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if not isinstance(kinds, list) or len(kinds) != len(blocks) or item["type"] != "message":
        kinds = ["unknown"] * len(blocks)
    words, skills = [], []
    for block, kind in zip(blocks, kinds, strict=True):
        text = text_of([block] if block else None).strip()
        if skill := _SKILL.match(text):
            skills.append(skill[1].strip())
        elif text.startswith("<environment_context>") and (found := _CWD.search(text)):
            cwd = cwd or (found[1] or found[2]).strip()
        elif not _INJECTED.match(text) and str(kind).startswith(("user.", "unknown")):
            words.append(text.split(_REQUEST, 1)[-1].strip())
    conversation.user("\n".join(words).strip(), time, author)
    for name in skills:
        conversation.skill(name)
    return cwd
