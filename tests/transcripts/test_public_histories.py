"""Every session of the public histories is read, by a count that shares no code with the readers."""

import gzip
import json
import re
from collections import Counter
from contextlib import suppress

from hugskill.transcripts.files import contents_of


def records_of(path):
    data, records = gzip.decompress(path.read_bytes()), []
    for part in [data] if path.name.endswith(".json.gz") else data.split(b"\n"):
        with suppress(ValueError):
            records.append(json.loads(part))
    return records


def copilot_calls(records):
    """Each call's command, or None, and whether it worked."""
    ends = {r["data"]["toolCallId"]: r["data"] for r in records if r["type"] == "tool.execution_complete"}
    for start in (r["data"] for r in records if r["type"] == "tool.execution_start"):
        end = ends[start["toolCallId"]]
        has_failed = re.search(r"exit code [1-9]\d*>$", end.get("result", {}).get("content", ""))
        yield start["arguments"].get("command"), end["success"] and not has_failed


def gemini_calls(records):
    for call in (call for message in records[0]["messages"] for call in message.get("toolCalls", ())):
        has_failed = re.search(r"\\nExit Code: [1-9]", json.dumps(call["result"]))
        yield call["args"].get("command"), call["status"] == "success" and not has_failed


def opencode_calls(records):
    for state in (part["state"] for message in records[0]["messages"] for part in message["parts"] if "tool" in part):
        has_failed = state.get("metadata", {}).get("exit", 0) != 0
        yield state["input"].get("command"), state["status"] == "completed" and not has_failed


def claude_code_results(records):
    """Whether each call of the file's own agent that has a result is flagged as an error."""
    turns = {r["uuid"]: r["message"]["content"] for r in records if r.get("type") in ("user", "assistant")}
    blocks = [block for content in turns.values() if isinstance(content, list) for block in content]
    waiting = Counter()
    for block in blocks:
        if block["type"] == "tool_use":
            waiting[block["id"]] += 1
        elif block["type"] == "tool_result" and waiting[block["tool_use_id"]]:
            waiting[block["tool_use_id"]] -= 1
            yield bool(block.get("is_error"))


def codex_exits(records):
    """Whether each command whose output opens with its exit code failed."""
    items = [record["payload"] for record in records if record["type"] == "response_item"]
    commands = {item["call_id"] for item in items if item.get("name") in ("exec_command", "shell_command")}
    for item in (item for item in items if item["type"] == "function_call_output" and item["call_id"] in commands):
        if found := re.search(r"(?m)^(?:Exit code:|Process exited with code) (-?\d+)", str(item["output"])[:120]):
            yield found[1] != "0"


def was_answered(records):
    """Whether a model, and not the host in its name, answered anything."""
    for record in records:
        if record.get("type") == "assistant" and record["message"].get("model") != "<synthetic>":
            return True
        if record.get("type") in ("assistant.message", "response_item"):
            return True
        if any(item.get("type") == "gemini" or "parts" in item for item in record.get("messages", ())):
            return True
    return False


def test_every_session_with_an_answered_task_is_read_with_each_calls_ending(data):
    counters = {"copilot": copilot_calls, "gemini": gemini_calls, "opencode": opencode_calls}
    checked = Counter()
    for number, path in enumerate(sorted((data / "histories").glob("*/*.gz"))):
        contents = contents_of(path)
        assert not contents.unknown, path
        assert all(reason.startswith("line ") for reason in contents.reasons), path
        host = next((run.host for run in contents.runs), None)
        # Claude Code's files are nine in ten, so only every tenth of them has its calls counted.
        if host == "claude-code" and number % 10:
            continue
        records = records_of(path)
        assert bool(contents.runs) == was_answered(records), path
        own = [run for run in contents.runs if "/agent-" not in run.id]
        calls = [call for run in own for call in run.calls if call.result is not None]
        if host in counters:
            assert [(call.args.get("command"), call.worked) for call in calls] == list(counters[host](records)), path
        elif host == "claude-code":
            errors = list(claude_code_results(records))
            assert len(calls) == len(errors), path
            # A background command can fail after its result.
            assert sum(not call.ok and "background" not in call.result[:100] for call in calls) <= sum(errors), path
            assert sum(not call.ok for call in calls) >= sum(errors), path
        elif host == "codex":
            # Others end in a later poll.
            exits = Counter(codex_exits(records))
            assert Counter(call.failed for call in calls if call.command) >= exits, path
        checked[host] += len(calls)
    assert all(checked[host] for host in (*counters, "claude-code", "codex"))
