import json
from pathlib import Path

import pytest

from hugskill.runs import Usage
from hugskill.transcripts.files import read_file
from hugskill.transcripts.locations import transcripts_of
from tests.support import read
from tests.transcripts.samples import hermes_call, hermes_session, hermes_store, lines, says, sharegpt, summary, tagged

TASK = says("user", "Fix the cart")
FAILED = {"output": "no rule", "exit_code": 2, "error": None}
SUMMARY = says("user", "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns")


def test_an_export_gives_each_commands_output_and_exit():
    hinted = json.dumps(FAILED) + "\n\n[Tool loop warning: again]"
    undone = {**says("user", "Forget it"), "active": 0, "compacted": 0}
    [run], _ = read(hermes_session(TASK, *hermes_call("make", hinted), undone, says("user", "[System: Continue now.]")))
    assert (run.id, run.host, run.time) == ("h1", "hermes", "2026-03-01T10:00:00.000Z")
    assert (summary(run), run.user_messages) == ([("make", "no rule", False)], ())


def test_a_users_refusal_keeps_its_reason():
    error = 'BLOCKED: Command denied by user. Reason given by the user: "Use the bin". Do NOT retry.'
    [run], _ = read(hermes_session(TASK, *hermes_call("rm a", {**FAILED, "error": error, "status": "blocked"})))
    assert (run.calls[0].blocked, run.user_messages) == ("user", ((0, "Use the bin"),))


def test_skills_are_seen_by_command_and_by_tool():
    prompt = (
        '[IMPORTANT: The user has invoked the "deploy" skill.]\n\nSteps\n\n'
        "The user has provided the following instruction alongside the skill invocation: to staging"
    )
    call = {"name": "skill_view", "arguments": {"name": "test"}}
    [run], _ = read(
        hermes_session(says("user", prompt), says("assistant", "", tool_calls=[call]), says("tool", "Steps"))
    )
    assert (run.task, run.skills) == ("/deploy to staging", ("deploy", "test"))


def test_compaction_repeats_no_call_and_a_compressed_session_stays_one_run():
    first, later = hermes_call("a", "1"), hermes_call("b", "2")
    [in_place], _ = read(hermes_session(TASK, *first, TASK, SUMMARY, *first, *later))
    [carried_on, helper], _ = read(
        lines(
            hermes_session(TASK, SUMMARY, *first, *later, name="h2", parent_session_id="h1"),
            hermes_session(TASK, *first, end_reason="compression"),
            hermes_session(says("user", "Look it up"), *first, name="h3", parent_session_id="h2"),
        )
    )
    assert (summary(in_place), in_place.user_messages) == ([("a", "1", True), ("b", "2", True)], ())
    assert (carried_on, helper.session, helper.parent) == (in_place, "h1", "h1")


@pytest.mark.parametrize("is_open", [True, False])
def test_the_store_is_read_without_a_change(is_open):
    sessions = [hermes_session(TASK, *hermes_call(name, FAILED), name=name) for name in ("h1", "h2")]
    store = Path("my hermes?/state.db")
    database = hermes_store(store, *sessions)
    if not is_open:
        database.close()
    before = (store.read_bytes(), sorted(store.parent.iterdir()))
    assert read_file(store, []) == read(lines(*sessions))[0]
    assert [run.id for run in read_file(store / "h2", [])] == ["h2"]
    assert (store.read_bytes(), sorted(store.parent.iterdir())) == before
    database.close()


def test_a_damaged_store_is_named():
    runs, [reason] = read(b"SQLite format 3\0" + b"x" * 200)
    assert (runs, reason.startswith("the database cannot be read")) == ([], True)


def test_sharegpt_pairs_in_order_and_ignores_tags_in_the_prompt_and_in_thoughts():
    commands = ["echo '</tool_call>'", "make"]
    calls = tagged("tool_call", *({"name": "terminal", "arguments": {"command": text}} for text in commands))
    turns = [
        ("system", tagged("tool_call", {"name": "example"})),
        ("human", "Fix the cart"),
        ("gpt", f"<think>{tagged('tool_call', {'name': 'maybe'})}</think>\n{calls}"),
        ("tool", tagged("tool_response", {"tool_call_id": "x", "content": "said"}, {"content": FAILED})),
        ("gpt", "<think>\n</think>\nDone."),
    ]
    longer = sharegpt(*turns, ("human", "No, the other cart"), ("gpt", "Sorry."))
    [run, again], _ = read(lines(sharegpt(*turns, completed=True), longer))
    assert summary(run) == [(commands[0], "said", True), ("make", "no rule", False)]
    assert (run.output, run.outcome, run.session) == ("Done.", "unknown", again.session)


def test_an_mcp_result_is_unwrapped_and_so_is_a_call_through_tool_call():
    paid = hermes_call("a", {"result": '{"paid": true}'}, "mcp__shop__get_order", n=1)
    [bridged, failed] = hermes_call("b", {"error": "no such order"}, "tool_call", arguments={"n": 0})
    bridged["tool_calls"] = [{"id": "b", "name": "tool_call", "arguments": {"name": "mcp__shop__x", "arguments": {}}}]
    [run], _ = read(hermes_session(TASK, *paid, bridged, failed))
    assert summary(run) == [("mcp__shop__get_order", '{"paid": true}', True), ("mcp__shop__x", "no such order", False)]


@pytest.mark.parametrize(
    ("later", "result", "ok"),
    [
        ([], "Started\n[still running]", True),
        (hermes_call("w", {"status": "exited", **FAILED}, "process", session_id="p1"), "Started\nno rule", False),
        (
            [says("user", "[IMPORTANT: Background process p1 exited (exit code 2).\nCommand: make\nOutput:\nno rule]")],
            "Started\nno rule",
            False,
        ),
    ],
    ids=["never ends", "polled", "notified"],
)
def test_a_background_commands_first_exit_code_is_not_its_own(later, result, ok):
    started = hermes_call("make", {"output": "Started", "session_id": "p1", "pid": 9, "exit_code": 0})
    [run], _ = read(hermes_session(TASK, *started, *later))
    assert summary(run)[0] == ("make", result, ok)
    assert all(call.worked for call in run.calls[1:])


def test_a_sub_agents_task_and_report_are_no_persons_words():
    report = says("user", "[ASYNC DELEGATION COMPLETE — d1]\nNo, it is elsewhere")
    child = hermes_session(says("user", "Look"), *hermes_call("ls", "a"), name="h2", source="subagent")
    sessions = hermes_session(TASK, *hermes_call("pwd", "/"), report), {**child, "parent_session_id": "h1"}
    (main, helper), _ = read(lines(*sessions))
    assert main.user_messages == ()
    assert (helper.parent, helper.session, helper.asked_by) == ("h1", "h1", "agent")


def test_a_sessions_tokens_are_counted_once_and_no_call_bears_them():
    counts = {"input_tokens": 60, "output_tokens": 10, "cache_read_tokens": 40, "api_call_count": 3}
    turns = [TASK, *hermes_call("ls", "a"), says("user", "Now the docs"), *hermes_call("pwd", "/")]
    (first, second), _ = read(hermes_session(*turns, **counts))
    assert (first.usage, second.usage) == (Usage(60, 10, 40, 0, 3), None)
    assert first.calls[0].tokens is None


def test_a_session_with_no_cwd_is_found_by_its_system_prompt(home, tmp_path):
    prompt = f"You are Hermes.\nCurrent working directory: {tmp_path / 'shop'}\n\nMore"
    ours, other = hermes_session(TASK, *hermes_call("ls", "a"), system_prompt=prompt), hermes_session(TASK, name="h2")
    hermes_store(home / ".hermes/state.db", ours, other).close()
    [path] = transcripts_of([tmp_path / "shop"])
    assert [run.cwd for run in read_file(path, [])] == [str(tmp_path / "shop")]
