import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hugskill import limits
from hugskill.runs import Call
from hugskill.transcripts.files import read_file
from hugskill.transcripts.readers.stores import folders_of_sessions
from tests.support import read
from tests.transcripts.samples import lines, openclaw_store, pi_call, pi_session, says, summary

TASK = says("user", "Fix the cart")


def test_a_failure_is_read_from_the_flag_or_the_details():
    calls = [*pi_call("a", "no", isError=True), *pi_call("b", "no", details={"exitCode": 2}), *pi_call("c", "Error: 0")]
    [run], _ = read(lines(*pi_session(TASK, *calls, *pi_call("d", "Command aborted", isError=True))))
    assert (run.id, run.host, [state for *_, state in summary(run)]) == ("p1", "openclaw", [False, False, True, "user"])


def test_a_branch_that_the_user_went_back_from_is_left_out():
    call, result = pi_call("kept", "ok")
    [run], _ = read(lines(*pi_session(TASK, *pi_call("undone", "ok"), {**call, "after": 0}, result)))
    assert summary(run) == [("kept", "ok", True)]


def test_an_entrys_type_is_read_in_any_case():
    text = lines(*pi_session(TASK, *pi_call("a", "ok")))
    assert read(text.replace('"type": "message"', '"type": "Message"', 1)) == read(text)


def test_a_damaged_line_does_not_cut_off_what_came_before():
    records = pi_session(TASK, *pi_call("a", "ok"), says("assistant", "Hm"), *pi_call("b", "ok"))
    [run], skipped = read("junk" + lines(*records[:4]) + '{"type": "mess\n' + lines(*records[5:]))
    assert (run.id, run.task, len(run.calls)) == ("p1", "Fix the cart", 2)
    assert [reason[:6] for reason in skipped] == ["line 1", "line 5"]


def test_the_harness_and_its_envelopes_are_not_the_user():
    [run], _ = read(
        lines(
            *pi_session(
                says("user", "A new session was started via /new or /reset. Greet the user."),
                *pi_call("date", "today"),
                says("assistant", "Hello."),
                says(
                    "user",
                    'Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Sun 2026-03-01 10:00 UTC] Fix the cart',
                ),
                says("assistant", "Fixed."),
                says("assistant", "Reminder sent", provider="openclaw"),
                says("user", "Read HEARTBEAT.md if it exists."),
                says("assistant", "HEARTBEAT_OK"),
            )
        )
    )
    assert (run.task, run.user_messages, run.output, len(run.calls)) == ("Fix the cart", (), "Fixed.", 1)


def test_an_expanded_skill_is_a_skill_and_a_request():
    prompt = '<skill name="deploy" location="/x/SKILL.md">\nSteps\n</skill>\n\nto staging'
    [run], _ = read(lines(*pi_session(says("user", prompt), says("assistant", "Done"))))
    assert (run.task, run.skills) == ("/deploy to staging", ("deploy",))


def test_the_store_gives_the_same_runs_and_names_what_it_cannot_read():
    session, skipped = pi_session(TASK, *pi_call("a", "ok")), []
    openclaw_store(Path("agent.sqlite"), [*session, None])
    assert read_file(Path("agent.sqlite"), skipped) == read(lines(*session))[0]
    assert [item.reason for item in skipped] == ['session "p1": 1 event damaged or over the limit']


def test_a_sub_agent_belongs_to_the_session_that_had_its_parents_key_at_the_time():
    store = Path("agent.sqlite")
    openclaw_store(store, pi_session(TASK, *pi_call("a", "ok")))
    with closing(sqlite3.connect(store)) as database, database:
        database.execute(
            "INSERT INTO transcript_events (session_id, seq, event_json)"
            " SELECT 'kid', seq, replace(event_json, '\"p1\"', '\"kid\"') FROM transcript_events"
        )
        database.execute("CREATE TABLE session_windows (session_id, session_key, created_at, spawned_by)")
        windows = [("p1", "main", 1, None), ("kid", "sub", 2, "main"), ("p2", "main", 3, None)]
        database.executemany("INSERT INTO session_windows VALUES (?, ?, ?, ?)", windows)
    assert list(folders_of_sessions(store)) == [store / "p1"]
    runs = [(run.id, run.parent, run.asked_by) for run in read_file(store / "p1", [])]
    assert runs == [("p1", None, None), ("kid", "p1", "agent")]


def test_a_long_event_is_unpacked_and_read_whole():
    output = "\n".join(map(str, range(2000)))
    openclaw_store(Path("agent.sqlite"), pi_session(TASK, *pi_call("seq", output)))
    [run] = read_file(Path("agent.sqlite"), [])
    assert summary(run) == [("seq", output, True)]


def test_an_event_that_unpacks_to_more_than_the_limit_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "LINE", 2000)
    openclaw_store(Path("agent.sqlite"), pi_session(TASK, *pi_call("a", "x" * 3000), *pi_call("b", "ok")))
    [run] = read_file(Path("agent.sqlite"), skipped := [])
    assert summary(run) == [("a", None, "host"), ("b", "ok", True)]
    assert [item.reason for item in skipped] == ['session "p1": 1 event damaged or over the limit']


def tool(name, arguments, text, **fields):
    call = {"type": "toolCall", "id": "c", "name": name, "arguments": arguments}
    return [says("assistant", [call]), says("toolResult", text, toolCallId="c", **fields)]


def nested(name, text):
    inner = {"parentToolCallId": "c", "toolCallId": "c:1", "toolName": name, "result": {"content": text}}
    return says("custom", "", customType="openclaw.nested-tool.v1", details=inner)


@pytest.mark.parametrize("has_details", [True, False])
def test_a_wrapped_call_is_named_as_the_inner_tool_and_has_its_result(has_details):
    envelope = {
        "tool": {"name": "shop__get_order"},
        "result": {"content": [{"type": "text", "text": '{"paid": true}'}]},
    }
    text, wrapped = f"SECURITY NOTICE\n{json.dumps(envelope)}\n<<<END>>>", {"id": "mcp:shop:shop__get_order"}
    call, result = tool("tool_call", {**wrapped, "args": {"n": 1}}, text, details=envelope if has_details else {})
    [run], _ = read(lines(*pi_session(TASK, call, nested("shop__get_order", "the same"), result)))
    assert run.calls == (Call("mcp__shop__get_order", {"n": 1}, '{"paid": true}'),)


def test_an_mcp_tools_json_is_its_result_once():
    blocks = [{"type": "text", "text": text} for text in ('structuredContent:\n{"paid": true}', '{"paid":true}')]
    [run], _ = read(lines(*pi_session(TASK, *tool("shop__get_order", {}, blocks))))
    assert summary(run) == [("mcp__shop__get_order", '{"paid": true}', True)]


def test_a_call_that_a_script_made_is_a_call():
    call, result = tool("tool_search_code", {"code": "…"}, "done")
    [run], _ = read(lines(*pi_session(TASK, call, nested("shop__refund", "refunded"), result)))
    assert summary(run) == [("tool_search_code", "done", True), ("mcp__shop__refund", "refunded", True)]


@pytest.mark.parametrize(("reason", "blocked"), [("[hugskill] R1: No.", "hugskill"), ("Not here.", "host")])
def test_a_call_that_a_hook_refused_is_blocked_also_inside_the_wrapper(reason, blocked):
    refusal = {"content": reason, "details": {"status": "blocked"}}
    direct = pi_call("rm x", reason, details=refusal["details"], isError=True)
    wrapped = tool("tool_call", {"id": "shop__refund"}, "…", details={"result": refusal}, isError=True)
    [run], _ = read(lines(*pi_session(TASK, *direct, *wrapped)))
    assert summary(run) == [("rm x", reason, blocked), ("mcp__shop__refund", reason, blocked)]


def test_a_background_command_ends_as_its_poll_says():
    started = pi_call("make", "Running", details={"status": "running", "sessionId": "p"})
    poll = tool("process", {"action": "poll"}, "no rule", details={"sessionId": "p", "exitCode": 2})
    [run], _ = read(lines(*pi_session(TASK, *started, *poll)))
    assert summary(run) == [("make", "Running\nno rule", False), ("process", "no rule", True)]
