"""Sessions of OpenClaw and of pi, which it is built on: JSON Lines that form a tree by `id` and `parentId`."""

import re
from collections import Counter
from typing import Any

from hugskill.runs import Run
from hugskill.text import digest
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, keyword_of, name_of, objects, optional_time, text_of, usage_of
from hugskill.transcripts.readers.openclaw_calls import Calls
from hugskill.transcripts.records import split_before

_BOOKKEEPING = frozenset(
    "bashexecution branch_summary branchsummary compaction compactionsummary custom custom_message hookmessage label"
    " model_change session session_info system thinking_level_change".split()
)
_STARTUP = "A new session was started via /"
_CHORES = ("Read HEARTBEAT.md", "Pre-compaction memory flush")
_ENVELOPE = re.compile(
    r"^[^\n]{1,60}\(untrusted[^)\n]*\):\n```json\n.*?\n```|^\[message_id: [^\]\n]*\]"
    r"|^\[[^\]\n]{0,120}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,20}\] ",
    re.DOTALL | re.MULTILINE,
)
_SKILL = re.compile(r'<skill name="([^"]+)".*\n</skill>(.*)|Use the "([^"]+)" skill for this request\.(.*)', re.DOTALL)


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record is a session's header or one of its messages."""
    if value.get("type") == "session":
        return "id" in value and "cwd" in value
    return value.get("type") == "message" and dig(value, "message", "role") is not None


def read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of each session in the records."""
    records = [{**record, "type": keyword_of(record.get("type"))} for record in records]
    sessions = split_before(records, lambda record: record["type"] == "session")
    return [run for session in sessions for run in _read(session, unknown)]


def _read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    header = records[0] if records[0].get("type") == "session" else {}
    conversation = Conversation(split=True)
    calls = Calls(conversation, objects([record.get("message") for record in records]))
    is_startup = is_chore = False
    for record in _last_branch([record for record in records if record is not header]):
        message, time = record.get("message"), optional_time(record.get("timestamp"))
        kind = keyword_of(dig(message, "role") if record.get("type") == "message" else record.get("type")) or "untyped"
        conversation.move_to(time, None)
        if kind == "custom" and isinstance(message, dict) and not is_chore:
            calls.nested(message)
        elif kind not in ("user", "assistant", "toolresult") or not isinstance(message, dict):
            unknown.update([kind] if kind not in _BOOKKEEPING else [])
        elif kind == "user":
            text = _ENVELOPE.sub("", text_of(message.get("content"))).strip()
            is_startup, is_chore = text.startswith(_STARTUP), text.startswith(_CHORES)
            if is_startup:
                # What the agent does to get ready belongs to the first request.
                conversation.interrupt()
            elif not is_chore:
                _user(conversation, text, time)
        elif kind == "toolresult":
            calls.result(message)
        elif not is_chore and not _is_mirror(record):
            _assistant(conversation, message, time, is_startup)
            calls.make(message)
    session = name_of(header.get("id"))
    # The file that a session was forked from is named `<time>_<id>.jsonl`.
    origin = name_of(header.get("parentSession") or header.get("branchedFrom"))
    parent = re.split(r"[/\\_]", origin)[-1].removesuffix(".jsonl") if origin else None
    cwd = name_of(header.get("cwd"))
    return conversation.runs(Run("", (), id=session, session=session, parent=parent, host="openclaw", cwd=cwd))


def _is_mirror(record: dict[str, Any]) -> bool:
    """Say whether a message is the gateway's copy of something that it sent, and not the model's."""
    return bool(dig(record, "message", "provider") == "openclaw")


def _last_branch(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Drop the branches that the user went back from. Where a link is lost, the line before stands in."""
    places = {name: at for at, record in enumerate(records) if (name := name_of(record.get("id")))}
    turns = [at for at in places.values() if records[at].get("type") == "message" and not _is_mirror(records[at])]
    branch, at = set(), max(turns, default=-1)
    while at >= 0:
        branch.add(at)
        at = min(at - 1, places.get(name_of(records[at].get("parentId")) or "", at))
    return [
        record
        for at, record in enumerate(records)
        if at in branch or not record.get("id") or dig(record, "message", "role") not in ("user", "assistant")
    ]


def _user(conversation: Conversation, text: str, time: str | None) -> None:
    if not (found := _SKILL.match(text)):
        conversation.user(text, time)
        return
    request = (found[2] or found[4] or "").strip().removeprefix("User input:")
    conversation.invoke([found[1] or found[3]], request, time)


def _assistant(conversation: Conversation, message: dict[str, Any], time: str | None, is_startup: bool) -> None:
    conversation.agent("" if is_startup else text_of(message.get("content")), time, name_of(message.get("model")))
    if usage := usage_of(message.get("usage"), "input", "output", "cacheRead", "cacheWrite"):
        conversation.begin_message(name := digest(time, message))
        conversation.spend(name, usage)
    if message.get("stopReason") == "aborted":
        conversation.interrupt()
