import json
from hashlib import sha256

import pytest

from hugskill.runs import Usage
from hugskill.transcripts.files import read_file
from hugskill.transcripts.locations import transcripts_of
from tests.support import read, write_tree
from tests.transcripts.samples import TIME, lines, summary

HEADER = {"sessionId": "s1", "projectHash": sha256(b"/srv/shop").hexdigest(), "startTime": TIME}
CONTEXT = "<hook_context>&lt;hugskill&gt;\nA tip\n&lt;/hugskill&gt;</hook_context>"
DONE = {"type": "gemini", "content": "Done.", "model": "m1"}


def user(*texts, **fields):
    return {"type": "user", "content": [{"text": text} for text in texts], **fields}


def call(name, args, status="success", **response):
    made = {"id": "c", "name": name, "args": args, "status": status}
    result = {"result": [{"functionResponse": {"id": "c", "response": response}}]} if response else {}
    return {"type": "gemini", "content": "", "model": "m1", "toolCalls": [{**made, **result}]}


def shell(command, status="success", **response):
    return call("run_shell_command", {"command": command}, status, **response)


def only_run(*messages):
    [run], skipped = read(lines(HEADER, user("Fix the cart"), *messages))
    assert skipped == []
    return run


@pytest.mark.parametrize(
    ("output", "result", "ok"),
    [
        (
            f"<untrusted_context>\nOutput: no\nExit Code: 3\nProcess Group PGID: 9\n</untrusted_context>\n\n{CONTEXT}",
            "no",
            False,
        ),
        ("Output: (empty)\nProcess Group PGID: 9", "", True),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 9", "", False),
        ("Output: Exit Code: 1\nfine\nProcess Group PGID: 9", "Exit Code: 1\nfine", True),
        ("Command: make\nDirectory: (root)\nOutput: hi\nError: (none)\nExit Code: 0\nSignal: (none)", "hi", True),
        ("Command moved to background (PID: 5).", "Command moved to background (PID: 5).\n[still running]", True),
    ],
)
def test_a_commands_output_and_exit_are_taken_out_of_the_hosts_report(output, result, ok):
    assert summary(only_run(shell("make", output=output))) == [("make", result, ok)]


def test_a_commands_folder_has_the_name_that_rules_know():
    [made] = only_run(call("run_shell_command", {"command": "ls", "dir_path": "web"}, output="")).calls
    assert made.args == {"command": "ls", "workdir": "web"}


@pytest.mark.parametrize(
    ("status", "error", "blocked"),
    [
        ("error", "Tool execution blocked: [hugskill] R1: No.", "hugskill"),
        ("error", "Tool execution denied by policy.", "host"),
        ("cancelled", "[Operation Cancelled] Reason: User denied execution.", "user"),
        ("error", "Directory does not exist", None),
    ],
)
def test_a_refusal_names_who_made_it(status, error, blocked):
    [made] = only_run(shell("rm x", status, error=error)).calls
    assert (made.result, made.ok, made.blocked) == (error, False, blocked)


def test_a_later_line_replaces_a_message_and_its_tokens_count_once():
    fields = {"id": "m", "tokens": {"input": 100, "output": 10, "cached": 40, "thoughts": 5}}
    waiting = {**shell("ls", "scheduled"), **fields}
    run = only_run(waiting, {"$set": {"lastUpdated": TIME}}, {**shell("ls", output="Output: a"), **fields})
    assert summary(run) == [("ls", "a", True)]
    assert run.usage == Usage(60, 15, 40)
    assert summary(only_run(waiting)) == [("ls", None, "host")]


def test_only_what_a_person_typed_is_their_words():
    [run], _ = read(
        lines(
            HEADER,
            user("<session_context>\n- **Workspace Directories:**\n  - /srv/my shop\n</session_context>"),
            user(f"{CONTEXT}\n\nFix @cart.py", "\n--- Content from referenced files ---", "import os", CONTEXT),
            DONE,
            user("[hugskill] R2: Say it again.", CONTEXT),
            user("System: Please continue."),
            user("User steering update:\n<user_input>\nUse pnpm\n</user_input>\nInternal instruction"),
            DONE,
        )
    )
    assert (run.task, run.cwd) == ("Fix @cart.py", "/srv/my shop")
    assert [said.text for said in run.user_messages] == ["Use pnpm"]


def test_compression_repeats_no_task():
    copies = [user("<state_snapshot>So far</state_snapshot>"), user("Fix the cart"), {"type": "gemini", "content": []}]
    runs, _ = read(lines(HEADER, user("Fix the cart"), DONE, *copies, {"$patch": {}}, user("Now the docs"), DONE))
    assert [(run.task, run.user_messages) for run in runs] == [("Fix the cart", ()), ("Now the docs", ())]


def test_an_mcp_tool_has_its_servers_name_and_error_and_a_skill_is_seen():
    quoted = json.dumps([{"functionResponse": {"response": {"content": [{"type": "text", "text": "no such order"}]}}}])
    failed = call("mcp_shop_get_order", {}, "error", error=f"MCP tool 'get_order' reported … with response: {quoted}")
    run = only_run(failed, call("activate_skill", {"name": "deploy"}, output="Steps"))
    assert summary(run)[0] == ("mcp__shop__get_order", "no such order", False)
    assert run.skills == ("deploy",)


def test_the_older_document_gives_the_same_runs_and_its_folder_is_known_by_its_hash():
    messages = [user("Fix the cart"), call("read_file", {"file_path": "/srv/shop/src/cart.py"}, output="x")]
    [run], _ = read(json.dumps({**HEADER, "messages": messages}, indent=2))
    assert [run] == read(lines(HEADER, *messages))[0]
    assert run.cwd == "/srv/shop"


def test_a_chats_place_gives_its_folder_and_a_sub_agents_parent(home, tmp_path):
    files = {
        "shop/.project_root": str(tmp_path / "shop"),
        "shop/chats/session-1.jsonl": lines(HEADER, user("Fix the cart"), DONE),
        "shop/chats/s1/a1.jsonl": lines({**HEADER, "sessionId": "a1", "kind": "subagent"}, user("Look"), DONE),
        "blog/.project_root": str(tmp_path / "blog"),
        "blog/chats/session-2.jsonl": lines(HEADER, user("Write"), DONE),
    }
    write_tree(home / ".gemini/tmp", files)
    helper, main = (run for path in transcripts_of([tmp_path / "shop"]) for run in read_file(path, []))
    assert (helper.id, helper.parent, helper.session, helper.asked_by) == ("a1", "s1", "s1", "agent")
    assert main.cwd == helper.cwd == str(tmp_path / "shop")
