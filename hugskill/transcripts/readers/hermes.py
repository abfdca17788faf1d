"""Hermes sessions: the rows of its store, or its export of them."""

import json
import re
from collections import Counter
from typing import Any

from hugskill.runs import SHELL, Run, total_of
from hugskill.text import as_text, parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, keyword_of, name_of, objects, optional_time, text_of, usage_of
from hugskill.transcripts.marks import is_denial, without_context
from hugskill.transcripts.tags import without_elements
from hugskill.transcripts.tool_results import reads_as_error

Row = dict[str, Any]

_SUMMARY = re.compile(r"\[CONTEXT (?:COMPACTION|SUMMARY)\b")
_BY_HOST = re.compile(r"\[(?:System|SYSTEM|IMPORTANT|CONTEXT|ASYNC DELEGATION|Your active task list)\b")
_NOTES = re.compile(r"\[(?:System|Runtime) note:[^\]]{0,2000}\]")
_INVOKED = re.compile(r'\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"]+)"')
_BUNDLE = re.compile(r"^Skills loaded: (.+)", re.MULTILINE)
_REQUEST = re.compile(
    r"(?:alongside the skill invocation|\nUser instruction): (.*?)(?:\n\n\[Loaded as part|$)", re.DOTALL
)
_UNTRUSTED = re.compile(r"<untrusted_tool_result\b(?>.*?\n\n)(.*)\n</untrusted_tool_result>", re.DOTALL)
_BY_USER = re.compile(r"(?i)BLOCKED: .{0,30}(?:user denied|denied by user)")
_USERS_REASON = re.compile(r'Reason given by the user: "(.*)"\.', re.DOTALL)
_FOLDER = re.compile(r"^Current working directory: (.+)", re.MULTILINE)
_EXITED = re.compile(r"(?s)\[\w+: Background process (\S+) [^\n]*\(exit code (-?\d{1,12})\b.*?\nOutput:\n(.*)\]")
_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "api_call_count")


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record is a Hermes session, or one of its messages."""
    if "messages" not in value:
        return {"session_id", "role"} <= value.keys() and bool({"active", "tool_name"} & value.keys())
    return "started_at" in _fields(value) or "session_start" in value


def read(records: list[Row], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of the sessions in the records. A session that was carried on under a new id counts as one."""
    sessions: dict[str | None, Row] = {}
    for record in records:
        if "messages" in record:
            name = name_of(_fields(record).get("id") or record.get("session_id"))
            sessions[name] = {**_fields(record), "id": name, "messages": objects(record["messages"])}
        elif "role" in record:
            name = name_of(record.get("session_id"))
            sessions.setdefault(name, {"id": name, "messages": []})["messages"].append(record)
        else:
            unknown[name_of(record.get("type")) or "untyped"] += 1
    joined: dict[str | None, list[Row]] = {}
    for name in sorted(sessions, key=lambda name: len(_lineage(name, sessions))):
        joined.setdefault(_first_part(name, sessions), []).append(sessions[name])
    return [run for name, parts in joined.items() for run in _runs(sessions[name], parts, sessions, unknown)]


def folder_of(session: Row) -> str | None:
    """Return a session's working directory. The TUI, the gateway and sub-agents record it only in the system prompt."""
    told = _FOLDER.search(text_of(session.get("system_prompt")))
    return name_of(session.get("cwd") or session.get("git_repo_root") or (told and told[1]))


def _fields(record: Row) -> Row:
    return record["session"] if isinstance(record.get("session"), dict) else record


def _in_order(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row["id"]) if all(isinstance(row.get("id"), int) for row in rows) else rows


def _lineage(name: str | None, sessions: dict[str | None, Row]) -> list[str | None]:
    """Return a session, its parent, and so on."""
    names = {name: None}
    while (name := name_of(dig(sessions.get(name), "parent_session_id"))) and name not in names:
        names[name] = None
    return list(names)


def _first_part(name: str | None, sessions: dict[str | None, Row]) -> str | None:
    """Return the id under which a session began. Compression can end one and carry it on under a new id."""
    for parent in _lineage(name, sessions)[1:]:
        config = parsed(sessions[name].get("model_config"))
        is_apart = dig(config, "_branched_from") or dig(config, "_delegate_from")
        if is_apart or dig(sessions.get(parent), "end_reason") != "compression":
            break
        name = parent
    return name


def _runs(session: Row, parts: list[Row], sessions: dict[str | None, Row], unknown: Counter[str]) -> list[Run]:
    lineage = _lineage(session["id"], sessions)
    rows = (row for part in parts for row in _in_order(part["messages"]))
    kept = [row for row in rows if row.get("active") not in (0, "0") or row.get("compacted") in (1, "1")]
    template = Run(
        "",
        (),
        id=session["id"],
        time=optional_time(session.get("started_at") or session.get("session_start")),
        session=lineage[-1],
        parent=_first_part(lineage[1], sessions) if lineage[1:] and lineage[1] in sessions else [*lineage, None][1],
        host="hermes",
        model=name_of(session.get("model")),
        cwd=folder_of(session),
        branch=name_of(session.get("git_branch")),
    )
    is_delegated = session.get("source") == "subagent" or dig(parsed(session.get("model_config")), "_delegate_from")
    conversation = converse(_without_copies(kept), unknown, "agent" if is_delegated else None)
    if counts := [usage for part in parts if (usage := usage_of(part, *_TOKENS))]:
        conversation.spend_in_all(f"hermes {session['id']}", total_of(counts))
    return conversation.runs(template)


def _without_copies(rows: list[Row]) -> list[Row]:
    """Drop the messages that compaction wrote again on either side of its summary."""
    keys = [
        as_text(
            [row.get("role"), row.get("tool_call_id") or [call.get("id") for call in _calls(row)] or _text(row)[:200]]
        )
        for row in rows
    ]
    first = {key: at for at, key in reversed(list(enumerate(keys)))}
    copies = set()
    for summary in (at for at, row in enumerate(rows) if row.get("role") != "tool" and _SUMMARY.match(_text(row))):
        copies.add(summary)
        for step in (-1, 1):
            at = summary + step
            while 0 <= at < len(rows) and first[keys[at]] < min(at, summary):
                copies.add(at)
                at += step
    return [row for at, row in enumerate(rows) if at not in copies]


def _text(row: Row) -> str:
    content = row.get("content")
    is_encoded = isinstance(content, str) and content.startswith("\0json:")
    return text_of(parsed(str(content).removeprefix("\0json:")) if is_encoded else content)


def _calls(row: Row) -> list[Row]:
    return objects(parsed(row.get("tool_calls")))


def converse(rows: list[Row], unknown: Counter[str], author: str | None = None) -> Conversation:
    """Feed Hermes' messages to a Conversation. `author` is who writes in the user's role, if no person does."""
    conversation = Conversation(split=True)
    polled: dict[str | None, str | None] = {}
    for row in rows:
        role, text, time = keyword_of(row.get("role")) or "untyped", _text(row), optional_time(row.get("timestamp"))
        if role == "user":
            _user(conversation, _NOTES.sub("", without_elements(text, "memory-context")).strip(), time, author)
        elif role == "assistant":
            conversation.agent(text, time)
            conversation.chat_calls(calls := list(map(_unwrapped, _calls(row))))
            polled = {name_of(call["id"]): name_of(dig(call["arguments"], "session_id")) for call in calls}
        elif role == "tool":
            call_id = name_of(row.get("tool_call_id"))
            _result(conversation, call_id, text, polled.get(call_id))
        elif role not in ("system", "session_meta"):
            unknown[role] += 1
    return conversation


def _unwrapped(call: Row) -> Row:
    """Return a call's id, name and arguments. With many tools, the model reaches some of them through `tool_call`."""
    function = call["function"] if isinstance(call.get("function"), dict) else call
    name, arguments = function.get("name"), parsed(function.get("arguments"))
    if name == "tool_call" and dig(arguments, "name"):
        name, arguments = arguments["name"], arguments.get("arguments")
    return {"id": call.get("id"), "name": name, "arguments": arguments}


def _user(conversation: Conversation, text: str, time: str | None, author: str | None) -> None:
    if exited := _EXITED.match(text):
        conversation.follow(exited[1], exited[3], int(exited[2]))
    elif invoked := _INVOKED.match(text):
        bundle, request = _BUNDLE.search(text[:2000]), _REQUEST.search(text)
        conversation.invoke(bundle[1].split(", ") if bundle else [invoked[1]], request[1] if request else "", time)
    elif not _BY_HOST.match(text):
        conversation.user(text, time, author)


def _result(conversation: Conversation, call_id: Any, text: str, polled: str | None) -> None:
    text = without_context(found[1] if (found := _UNTRUSTED.match(text)) else text)
    fields = _leading_object(text)
    error = text_of(fields.get("error"))
    blocked = None
    if fields.keys() == {"error"} and is_denial(error):
        blocked, text = "hugskill", error
    elif error.startswith("BLOCKED") or fields.get("status") in ("blocked", "pending_approval", "approval_required"):
        blocked = "user" if _BY_USER.match(error) else "host"
    elif "output" in fields and "exit_code" in fields:
        text = "\n".join(part for part in (text_of(fields["output"]), error) if part)
    ok = not blocked and not reads_as_error(fields or text)
    conversation.result(call_id, text, ok, blocked)
    tool, exit_code = conversation.tool_of(call_id) or "", fields.get("exit_code")
    if tool.startswith("mcp_") and (answer := fields.get("result", fields.get("error"))) is not None:
        conversation.revise(call_id, as_text(answer), ok, blocked)
    elif tool == SHELL and ok and "pid" in fields:
        # Its exit code of 0 says only that it has started.
        conversation.leave_running(call_id, name_of(fields.get("session_id")))
    elif tool == "process" and fields.get("status") in ("exited", "already_exited") and type(exit_code) is int:
        conversation.follow(polled, text_of(fields.get("output") or fields.get("output_preview")), exit_code)
        conversation.revise(call_id, text, True)
    if blocked == "user" and (reason := _USERS_REASON.search(error)):
        conversation.remark(reason[1])


def _leading_object(text: str) -> Row:
    """Return the JSON object that a text starts with. Hermes appends hints and warnings to a tool's JSON."""
    try:
        return dict(json.JSONDecoder().raw_decode(text)[0]) if text.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
