import json

import pytest

from hugskill.runs import Call, UserMessage
from hugskill.transcripts.readers.native import run_from_json, run_to_json
from tests.support import mistake, read, run


def test_only_task_and_calls_are_required():
    [found], skipped = read({"task": "Look", "calls": [{"tool": "search"}]})
    assert (found.calls, found.outcome, skipped) == ((Call("search", {}),), "unknown", [])


def test_every_field_survives_being_stored():
    calls = [{"tool": "t", "args": {"a": [1]}, "result": {"b": None}, "ok": False, "blocked": "user"}]
    fields = {"session": "s", "parent": "p", "host": "h", "model": "m", "output": {"x": 1}, "skills": ["k"]}
    first = run_from_json(run(1, calls, outcome="failure", user_messages=[{"after_call": -1, "text": "No."}], **fields))
    assert first.user_messages == (UserMessage(-1, "No."),)
    assert run_from_json(json.loads(json.dumps(run_to_json(first)))) == first


@pytest.mark.parametrize(
    "call",
    [{"tool": "Bash", "args": {"command": "ls 'a b'"}}, {"tool": "exec_command", "args": {"cmd": ["ls", "a b"]}}],
)
def test_any_hosts_shell_tool_becomes_shell(call):
    assert read(run(1, [call]))[0][0].calls == (Call("shell", {"command": "ls 'a b'"}),)


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-01T11:00:00+01:00",
        "2026-03-01 10:00",
        1772359200,
        1772359200000,
        "2026/03/01 10:00:00",
        "Sun, 01 Mar 2026 10:00:00 GMT",
    ],
)
def test_times_are_read_as_utc(time):
    assert read(run(1, [], time=time))[0][0].time == "2026-03-01T10:00:00.000Z"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"task": "x", "calls": [', "not valid JSON"),
        ('{"task": "x"}', "needs `calls`"),
        ('{"task": "x", "calls": [{"args": {}}]}', "call 0 needs `tool`"),
        ('{"task": "x", "calls": [], "outcome": "great"}', "'great' is not an outcome"),
        ('{"task": "x", "calls": [], "time": "01/02/2026"}', "unclear"),
        ('{"task": "x", "calls": [{"tool": "t", "ok": "maybe"}]}', "true or false"),
        ("42", "not a JSON object"),
        pytest.param("[" * 500_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_costs_only_that_line(bad, cause):
    runs, [reason] = read("\n".join([json.dumps(run(1, mistake(1))), bad, json.dumps(run(2, []))]))
    assert [found.id for found in runs] == ["r1", "r2"]
    assert reason.startswith("line 2: ")
    assert cause in reason
