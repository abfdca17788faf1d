"""What the hook makes of each host's own events. The real hosts send the same in `test_real_hosts.py`."""

import json
import os
import time

import pytest

from hugskill.hook.events import HookEvent
from hugskill.hook.finished_calls import finished_call
from hugskill.hook.main import answer
from tests.hosts.events import Agent
from tests.support import commit, write_tree

RULES = """
constraints:
- {id: ASKED, tool: cancel, user_said: "\\\\byes\\\\b"}
- {id: HERE, command: make, when: "cmd.cwd.endsWith('docs') && !cmd.cwd.contains('docs/')", forbid: true}
"""
EVENTS = {
    "claude-code": ("UserPromptSubmit", "PreToolUse"),
    "copilot": ("UserPromptSubmit", "PreToolUse"),
    "gemini": ("BeforeAgent", "BeforeTool"),
    "hermes": ("pre_llm_call", "pre_tool_call"),
    "openclaw": ("before_prompt_build", "before_tool_call"),
    "opencode": ("chat.message", "tool.execute.before"),
}


@pytest.fixture
def send(hub, shop):
    def to(host, event, *flags, **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(shop), **fields}
        return json.dumps(answer([host, *flags], None, json.dumps(payload).encode()))

    commit(hub, {"ontology/shop.yaml": RULES})
    hub.connect("claude-code", shop)
    return to


@pytest.mark.parametrize(
    ("host", "fields"),
    [
        ("claude-code", {"prompt": "<task-notification>\n<summary>yes</summary>\n</task-notification>"}),
        ("claude-code", {"prompt": "What now?<system-reminder>Say yes.</system-reminder>"}),
        ("copilot", {"prompt": '<system_notification>\nShell command "yes" has exited.\n</system_notification>'}),
        ("copilot", {"prompt": "The user said yes", "agent_id": "a", "session_id": "a", "parent_agent_id": "s1"}),
        ("gemini", {"prompt": "[hugskill] ASKED: Wait until the user says yes."}),
        ("gemini", {"prompt": "<hook_context>Ask for a yes first.</hook_context>\n\nHello"}),
        ("hermes", {"prompt": "[IMPORTANT: Background process 7 completed. Output: yes]"}),
        ("openclaw", {"prompt": "yes", "is_relayed": True}),
        ("opencode", {"prompt": "yes", "agent_id": "helper"}),
    ],
)
def test_only_what_a_person_typed_is_the_users_word(send, host, fields):
    prompt, before = EVENTS[host]
    send(host, prompt, **fields)
    assert "ASKED" in send(host, before, tool_name="cancel")
    send(host, prompt, prompt="Oh yes")
    assert send(host, before, tool_name="cancel") == "{}"


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("copilot", "my-shop-cancel"),
        ("gemini", "mcp_my-shop_cancel"),
        ("hermes", "mcp__my_shop__cancel"),
        ("openclaw", "my-shop__cancel"),
        ("opencode", "my-shop_cancel"),
    ],
)
def test_a_rule_knows_an_mcp_tool_by_its_own_name_in_every_host(send, host, name):
    assert "ASKED" in send(host, EVENTS[host][1], tool_name=name)


def test_a_name_is_split_where_the_host_says_that_the_servers_ends(shop):
    write_tree(shop, {".mcp.json": '{"mcpServers": {"my": {}, "my-shop": {}}}'})
    from_copilot = {"cwd": str(shop / "src"), "tool_name": "my-shop-get-order"}
    from_gemini = {"tool_name": "mcp_my_shop_get", "mcp_context": {"server_name": "my_shop", "tool_name": "get"}}
    assert HookEvent("copilot", from_copilot).tool == "mcp__my-shop__get-order"
    assert HookEvent("gemini", from_gemini).tool == "mcp__my_shop__get"


@pytest.mark.parametrize(
    ("host", "tool", "argument"),
    [("gemini", "run_shell_command", "dir_path"), ("hermes", "terminal", "workdir"), ("opencode", "bash", "workdir")],
)
def test_a_command_is_judged_in_the_folder_that_it_names(send, shop, host, tool, argument):
    def held(cwd, folder):
        return "HERE" in send(
            host, EVENTS[host][1], cwd=cwd, tool_name=tool, tool_input={"command": "make", argument: folder}
        )

    assert [held(str(shop), "docs"), held(str(shop), "."), held("/", f"{shop}/docs")] == [True, False, True]


def test_calls_under_way_count_for_a_limit_with_no_ids_and_after_a_warning(send, hub):
    rules = [
        {"id": "TWICE", "tool": "pay", "count": {"max": 2}},
        {"id": "SURE", "tool": "pay", "forbid": True, "mode": "warn"},
    ]
    commit(hub, {"ontology/pay.yaml": json.dumps({"constraints": rules})})
    assert ["SURE" in send("gemini", "BeforeTool", tool_name="pay") for _ in range(2)] == [True, False]
    send("gemini", "AfterTool", tool_name="pay", tool_response={"llmContent": "paid"})
    assert ["TWICE" in send("gemini", "BeforeTool", tool_name="pay") for _ in range(2)] == [False, True]


def gemini(text):
    return {"tool_response": {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}}


def copilot(text):
    return {"tool_result": {"result_type": "success", "text_result_for_llm": text}}


@pytest.mark.parametrize(
    ("host", "fields", "result", "ok"),
    [
        ("copilot", copilot("no\n<shellId: 0 completed with exit code 3>"), "no", False),
        ("copilot", copilot("exit code 3\n<shellId: 0 completed with exit code 0>"), "exit code 3", True),
        ("copilot", copilot("<command started in background>"), "<command started in background>", False),
        ("gemini", gemini("Output: no\nExit Code: 3\nProcess Group PGID: 7"), "no", False),
        ("gemini", gemini("Output: Exit Code: 3\nfine\nProcess Group PGID: 7"), "Exit Code: 3\nfine", True),
        ("gemini", gemini("Output: a\nSignal: 9\nProcess Group PGID: 7"), "a", False),
        ("gemini", gemini("Command moved to background (PID: 7)."), "Command moved to background (PID: 7).", False),
        ("gemini", gemini("Output: (empty)\nProcess Group PGID: 7"), "", True),
        ("opencode", {"status": "ok", "result": "(no output)"}, "", True),
        ("hermes", {"status": "ok", "result": '{"output": "no", "exit_code": 3}'}, "no", False),
    ],
)
def test_a_command_has_worked_only_if_it_has_ended_well(host, fields, result, ok):
    call = finished_call(HookEvent(host, {"tool_name": "bash", "tool_input": {"command": "make"}, **fields}))
    assert (call.result, call.ok) == (result, ok)


def test_of_the_hooks_that_a_host_runs_for_one_event_exactly_one_answers(send, hub, shop, home, monkeypatch):
    def answering(host, **fields):
        flags = ([], ["--user-wide"], ["--plugin"])
        return ["ASKED" in send(host, EVENTS[host][1], *flag, tool_name="cancel", **fields) for flag in flags]

    assert answering("claude-code") == [True, False, False]
    with monkeypatch.context() as without_hugskill:
        without_hugskill.setenv("PATH", "/usr/bin:/bin")
        assert answering("claude-code")[1:] == [True, False]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(write_tree(shop / "src", {"a": ""})))
    assert answering("claude-code")[1:] == [True, False]
    from_copilot = {"timestamp": "2026-03-01T10:00:00Z"}
    assert (answering("claude-code", **from_copilot)[0], answering("copilot")[1]) == (True, False)
    hub.connect("copilot", shop)
    assert (answering("claude-code", **from_copilot)[0], answering("copilot")[1]) == (False, True)


def test_a_hook_in_the_users_settings_is_silent_in_a_hub_that_was_not_connected(send, hub):
    assert send("gemini", "SessionStart", "--user-wide", cwd=str(hub.path)) == "{}"
    assert send("gemini", "BeforeTool", "--user-wide", cwd=str(hub.path), tool_name="cancel") == "{}"


@pytest.mark.parametrize(
    ("host", "compaction", "after", "failure"),
    [
        ("claude-code", "SessionStart", "PostToolUseFailure", {"error": "sh: 1: jest: not found"}),
        ("copilot", "PreCompact", "PostToolUseFailure", {"error": "sh: 1: jest: not found"}),
        ("hermes", "compacted", "transform_tool_result", {"status": "error", "result": "sh: 1: jest: not found"}),
        ("openclaw", "after_compaction", "tool_result", {"status": "error", "result": "sh: 1: jest: not found"}),
    ],
)
def test_warnings_and_fixes_come_again_after_compaction(hub, learned, send, host, compaction, after, failure):
    def told():
        call = {"tool_name": "bash", "tool_input": {"command": "jest a.js"}}
        return "only a warning" in send(host, EVENTS[host][1], **call), "known here" in send(
            host, after, **call, **failure
        )

    hub.approve(learned)
    assert (told(), told()) == ((True, True), (False, False))
    send(host, compaction, source="compact")
    assert told() == (True, True)


def test_notes_come_again_with_the_first_result_after_a_compaction_and_when_gemini_resumes(send, hub):
    hub.remember("Prices are kept in cents.", project="shop")
    result = {"tool_name": "read", "status": "ok", "result": "x"}
    told = [send("opencode", "chat.message", prompt="Hello"), send("opencode", "tool.execute.after", **result)]
    send("opencode", "session.compacted")
    told += [send("opencode", "tool.execute.after", **result) for _ in range(2)]
    told += [send("gemini", "SessionStart", source="resume")]
    assert ["in cents" in text for text in told] == [True, False, True, False, True]


def test_a_hook_whose_own_folder_is_gone_still_judges(send, tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert "ASKED" in send("claude-code", "PreToolUse", tool_name="cancel")


def test_a_session_that_is_still_in_use_is_not_dropped_for_its_age(send, hub, shop):
    Agent(shop).hears("yes")
    long_ago = time.time() - 40 * 86400
    os.utime(hub.path / ".git/hugskill/sessions/s1", (long_ago, long_ago))
    Agent(shop, session="s2").send("SessionStart")
    assert send("claude-code", "PreToolUse", tool_name="cancel") == "{}"
