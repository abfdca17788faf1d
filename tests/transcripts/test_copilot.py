import pytest

from hugskill.runs import Usage, UserMessage
from hugskill.transcripts.locations import transcripts_of
from tests.support import read, write_tree
from tests.transcripts.samples import TIME, lines, summary

GUIDANCE = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\n<hugskill>\nA tip\n</hugskill>'
COUNTS = {"inputTokens": 100, "outputTokens": 10, "cacheReadTokens": 40}


def event(name, /, **data):
    return {"type": name, "data": data, "timestamp": TIME}


def session(*events, name="s1", cwd="/home/sam/shop"):
    start = event("session.start", sessionId=name, context={"cwd": str(cwd), "branch": "cart"})
    return lines(start, event("user.message", content="Fix the cart"), *events)


def call(name, args, text="", request=None, **ending):
    asked = {"toolCallId": "c", "arguments": args, **(request or {})}
    return [
        event("assistant.message", model="m1", toolRequests=[{"name": name, **asked}]),
        event("tool.execution_start", toolName=name, **asked),
        event("tool.execution_complete", toolCallId="c", **{"success": True, "result": {"content": text}, **ending}),
    ]


def bash(command, text="", **ending):
    return call("bash", {"command": command}, text, **ending)


def only_run(*events):
    [run], skipped = read(session(*events))
    assert skipped == []
    return run


def test_a_session_gives_its_folder_model_and_tasks():
    done = event("assistant.message", content="Done.")
    (first, second), _ = read(session(*bash("ls"), done, event("user.message", content="Now the docs"), done))
    assert (first.host, first.cwd, first.branch, first.model) == ("copilot", "/home/sam/shop", "cart", "m1")
    assert (second.id, second.task) == ("s1#2", "Now the docs")


@pytest.mark.parametrize("ending", ["<shellId: 1 completed with exit code 3>", "<exited with exit code 3>"])
def test_a_command_fails_by_its_exit_code_though_the_host_says_success(ending):
    assert summary(only_run(*bash("make", f"no rule\n{ending}{GUIDANCE}"))) == [("make", "no rule", False)]


def test_an_exit_code_that_a_command_printed_is_not_its_own():
    text = "<shellId: 1 completed with exit code 3>\n<shellId: 2 completed with exit code 0>"
    assert only_run(*bash("cat log", text)).calls[0].worked


def test_a_long_command_ends_as_its_poll_or_its_notification_says():
    started = bash("make", "one\n<command with shellId: 7 is still running after 30 seconds. Use read_bash.>")
    poll = call("read_bash", {"shellId": "7"}, "two\n<shellId: 7 completed with exit code 2>")
    notice = event("system.notification", kind={"type": "shell_completed", "shellId": "7", "exitCode": 2})
    assert summary(only_run(*started)) == [("make", "one\n[still running]", True)]
    assert summary(only_run(*started, *poll)) == [("make", "one\ntwo", False), ("read_bash", "two", True)]
    assert summary(only_run(*started, notice)) == [("make", "one", False)]


@pytest.mark.parametrize(
    ("message", "code", "blocked"),
    [
        ("Denied by preToolUse hook: [hugskill] R1: No.", "denied", "hugskill"),
        ("Denied by preToolUse hook: Not here.", "denied", "host"),
        ("The user rejected this tool call.", "rejected", "user"),
        ("Path does not exist", "failure", None),
    ],
)
def test_a_refusal_names_who_made_it(message, code, blocked):
    [made] = only_run(*bash("rm x", success=False, error={"message": message, "code": code})).calls
    assert (made.result, made.ok, made.blocked) == (message, False, blocked)


def test_what_a_person_types_at_a_prompt_is_their_words():
    asked, started, ended = bash("npm i", success=False, error={"message": "No", "code": "denied"})
    verdict = {"kind": "denied-interactively-by-user", "feedback": "Use pnpm"}
    run = only_run(
        *(asked, started, event("permission.completed", toolCallId="c", result=verdict), ended),
        *call("ask_user", {}, "User selected: The first"),
        *call("ask_user", {}, "User responded: Neither"),
    )
    assert run.user_messages == (UserMessage(0, "Use pnpm"), UserMessage(2, "Neither"))


def test_what_hooks_and_the_host_put_in_the_users_role_is_not_a_persons():
    run = only_run(
        *bash("ls"),
        event("user.message", content="[hugskill] R2: Say it again."),
        event("hook.end", output={"decision": "block", "reason": "No, run the linter"}),
        event("user.message", content="No, run the linter"),
        event("user.message", content='<skill-context name="x">Steps</skill-context>', source="skill-x"),
        event("user.message", content="Keep going", isAutopilotContinuation=True),
    )
    assert run.user_messages == ()


def test_the_prompt_of_an_unattended_session_is_a_scripts():
    prompt = event("system.message", content="You are a CLI. You are running in non-interactive mode.")
    assert only_run(prompt, *bash("ls")).asked_by == "script"


def test_an_mcp_tool_is_named_by_its_server_and_a_skill_is_seen():
    named = {"mcpServerName": "shop", "mcpToolName": "get-order"}
    run = only_run(
        *call("shop-get-order", {}, request=named), *call("my-db-query", {}), event("skill.invoked", name="x")
    )
    assert [made.tool for made in run.calls] == ["mcp__shop__get-order", "mcp__my-db__query"]
    assert run.skills == ("x",)


def test_a_sub_agent_is_a_run_of_its_own():
    asked, started, ended = call("task", {"prompt": "Look"}, "Found")
    inner = [{**item, "agentId": "a1"} for item in (event("user.message", content="Look"), *bash("ls"))]
    (main, helper), _ = read(session(asked, started, *inner, ended))
    assert summary(main) == [("task", "Found", True)]
    assert (helper.id, helper.parent, helper.asked_by, helper.task) == ("s1/agent-a1", "s1", "agent", "Look")


def test_tokens_are_counted_once_whichever_way_they_are_recorded():
    end = event("session.shutdown", modelMetrics={"m1": {"usage": COUNTS}})
    answer = event("assistant.message", messageId="m", content="Done.", outputTokens=10)
    assert only_run(event("session.usage_record", usage=COUNTS), answer, end).usage == Usage(60, 10, 40)
    assert only_run(answer, end, end).usage == Usage(60, 10, 40)


@pytest.mark.parametrize("spelled", [float, str])
def test_counts_are_read_however_a_converter_spelled_them(spelled):
    record = event("session.usage_record", usage={name: spelled(count) for name, count in COUNTS.items()})
    assert only_run(record, *bash("ls")).usage == Usage(60, 10, 40)


def test_a_task_is_kept_if_the_answer_is_empty():
    assert only_run(event("assistant.message", content="", toolRequests=[])).task == "Fix the cart"


def test_only_this_projects_sessions_are_found(home, tmp_path):
    folder = home / ".copilot/session-state"
    write_tree(folder, {"a/events.jsonl": session(cwd=tmp_path / "shop"), "b/events.jsonl": session(cwd=home)})
    assert transcripts_of([tmp_path / "shop"]) == [folder / "a/events.jsonl"]
