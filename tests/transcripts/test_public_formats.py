"""Transcripts that other people published. These skip without HUGSKILL_DATA."""

import json
from collections import Counter
from pathlib import Path

import pytest

from hugskill.runs import make_call
from hugskill.text import parsed
from hugskill.transcripts.files import find_files, read_file, read_files


def is_transcript(path):
    return path.stat().st_size and not path.name.endswith(("expected.json", "meta.json", "hooks.jsonl"))


def test_every_transcript_is_read(data):
    files, skipped = list(filter(is_transcript, find_files([data / "formats", data / "hosts"], []))), []
    read = {path for _, path in read_files(files, skipped, Counter())}
    unread = [path for path in files if path not in read and "claude-code/projects" not in path.as_posix()]
    assert [path.name for path in unread] == ["harbor_terminus2_continuation_cont1.json"]
    faults = [item for item in skipped if not item.reason.startswith(("line ", "holds no task"))]
    idle = [item.path for item in skipped if item.reason.startswith("holds no task")]
    assert faults == []
    assert [path for path in idle if b'"tool_result"' in Path(path).read_bytes()] == []


@pytest.mark.parametrize("source", ["atif", "claude-code", "codex", "hermes", "openclaw", "pi"])
def test_calls_are_paired_as_another_project_pairs_them(data, source):
    folders = list((data / "formats/edge-cases" / source).iterdir())
    assert folders
    for folder in folders:
        records = json.loads((folder / "expected.json").read_bytes())["records"]
        results = {record["tool_call_id"]: record for record in records if record["role"] == "tool"}
        expected = [call for record in records for call in record.get("tool_calls", [])]
        run = read_file(next(folder.glob("input.*")), [])[0]
        task = next(record["content"] for record in records if record["role"] == "user")
        assert run.task.removesuffix("\n[image]") == task.removesuffix("\n[image]")
        for ours, theirs in zip(run.calls, expected, strict=True):
            result, named = results[theirs["id"]], make_call(theirs["name"], json.loads(theirs["args"]))
            assert (ours.tool, ours.command, ours.ok) == (named.tool, named.command, result.get("ok", True))
            # They put "Error: " before a failure, and describe a result that is only a link to a sub-agent.
            if "subagent_trajectory_ref" not in result["content"]:
                assert parsed(ours.result) == parsed(result["content"].removeprefix("Error: "))


def test_a_transcript_holds_the_calls_that_the_hook_was_given(data):
    logs = list(data.glob("hosts/*/*.hooks.jsonl"))
    assert logs
    for log in logs:
        payloads = [json.loads(line) for line in log.read_bytes().splitlines()]
        [run] = read_file(log.with_name(log.name.replace("hooks", "transcript")), [])
        live = [
            make_call(payload["tool_name"], payload["tool_input"])[:2]
            for payload in payloads
            if payload["hook_event_name"] == "PreToolUse" and "parent_tool_use_id" not in payload
        ]
        assert (run.session, [call[:2] for call in run.calls]) == (payloads[0]["session_id"], live)
