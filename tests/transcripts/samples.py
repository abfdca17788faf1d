"""Builders for the records of each format."""

import json
import sqlite3
from contextlib import closing

from hugskill.transcripts.packing import zstd

TIME = "2026-03-01T10:00:00Z"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def summary(run):
    return [(call.command or call.tool, call.result, call.blocked or call.ok) for call in run.calls]


def codex_item(kind, wrapper="response_item", **fields):
    return {"timestamp": TIME, "type": wrapper, "payload": {"type": kind, **fields}}


def codex_header(name="c1", cwd="/home/sam/shop", **fields):
    return {"timestamp": TIME, "type": "session_meta", "payload": {"id": name, "cwd": str(cwd), **fields}}


def codex_says(role, *texts):
    return codex_item("message", role=role, content=[{"type": "input_text", "text": text} for text in texts])


def codex_call(call_id, name, args, output, **fields):
    return [
        codex_item("function_call", call_id=call_id, name=name, arguments=json.dumps(args), **fields),
        codex_item("function_call_output", call_id=call_id, output=output),
    ]


def exited(code, text):
    state = "running with session ID 7" if code is None else f"exited with code {code}"
    return f"Chunk ID: a1\nWall time: 0.1 seconds\nProcess {state}\nOriginal token count: 2\nOutput:\n{text}"


def rollout(*records, **header):
    return [codex_header(**header), codex_says("user", "Fix the cart"), *records]


def pi_session(*messages, name="p1", cwd="/home/sam/shop"):
    """Each message follows the one before, unless it has `after`."""
    entries = [
        {"type": "message", "id": f"e{at}", "parentId": f"e{message.get('after', at - 1)}", "message": message}
        for at, message in enumerate(messages)
    ]
    return [{"type": "session", "version": 3, "id": name, "cwd": str(cwd)}, *entries]


def says(role, content, **fields):
    return {"role": role, "content": content, **fields}


def pi_call(command, text, **fields):
    call = {"type": "toolCall", "id": command, "name": "exec", "arguments": {"command": command}}
    return [
        says("assistant", [call]),
        says("toolResult", [{"type": "text", "text": text}], toolCallId=command, **fields),
    ]


def hermes_call(call_id, result, name="terminal", **args):
    call = {"id": call_id, "function": {"name": name, "arguments": json.dumps(args or {"command": call_id})}}
    content = result if isinstance(result, str) else json.dumps(result)
    return [says("assistant", None, tool_calls=json.dumps([call])), says("tool", content, tool_call_id=call_id)]


def hermes_session(*messages, name="h1", **fields):
    return {"id": name, "source": "cli", "started_at": 1772359200.0, "messages": list(messages), **fields}


def hermes_store(path, *sessions):
    """Gives the open connection, as a running Hermes would hold it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    database.executescript(
        "PRAGMA journal_mode = WAL; CREATE TABLE sessions (id, started_at, cwd, parent_session_id, end_reason,"
        " system_prompt);"
        "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, tool_call_id);"
    )
    for session in sessions:
        keys = ("id", "started_at", "cwd", "parent_session_id", "end_reason", "system_prompt")
        database.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?)", [session.get(key) for key in keys])
        for message in session["messages"]:
            fields = [message.get(key) for key in ("role", "content", "tool_calls", "tool_call_id")]
            database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)", [session["id"], *fields])
    database.commit()
    return database


def openclaw_store(path, *sessions):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        for log in sessions:
            for at, entry in enumerate(log):
                text = entry and json.dumps(entry)
                stored = (None, zstd.compress(text.encode())) if text and len(text) >= 1024 else (text, None)
                database.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", (log[0]["id"], at, *stored))


def trajectory(name, *steps, **fields):
    return {"schema_version": "ATIF-v1.6", "session_id": name, "agent": {"name": "bot"}, "steps": list(steps), **fields}


def atif_step(commands, results):
    calls = [{"tool_call_id": text, "function_name": "bash", "arguments": {"command": text}} for text in commands]
    return {"source": "agent", "message": "", "tool_calls": calls, "observation": {"results": results}}


def sharegpt(*turns, **fields):
    return {"conversations": [{"from": speaker, "value": text} for speaker, text in turns], **fields}


def tagged(tag, *values):
    return "\n".join(f"<{tag}>\n{json.dumps(value)}\n</{tag}>" for value in values)


def otlp_span(number, name, attributes, trace="t1", **fields):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    start = str(1772359200 * 10**9 + number * 1000)
    return {
        "traceId": trace,
        "spanId": f"s{number}",
        "name": name,
        "startTimeUnixNano": start,
        "attributes": pairs,
        **fields,
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}
