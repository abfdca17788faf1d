import json
from pathlib import Path

import pytest

from hugskill.traces import activity
from hugskill.transcripts.locations import transcripts_of
from hugskill.transcripts.packing import zstd
from tests.support import cli, read, write_tree
from tests.transcripts.samples import codex_call, codex_header, codex_item, codex_says, exited, lines, rollout, summary

PATCH = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\n"


def only_run(*records, **header):
    [run], skipped = read(lines(*rollout(*records, **header)))
    assert skipped == []
    return run


@pytest.mark.parametrize(
    ("name", "args", "output"),
    [
        ("exec_command", {"cmd": "make all", "login": False}, exited(2, "no rule")),
        ("shell_command", {"command": "make all"}, "Exit code: 2\nWall time: 1 seconds\nOutput:\nno rule"),
        ("shell", {"command": ["bash", "-lc", "make all"]}, '{"output": "no rule", "metadata": {"exit_code": 2}}'),
        ("container.exec", {"command": ["make", "all"]}, '{"output": "no rule", "metadata": {"exit_code": 2}}'),
    ],
)
def test_each_shell_tool_gives_the_command_and_its_exit(name, args, output):
    run = only_run(*codex_call("a", name, args, output))
    assert (run.id, run.session, run.host, run.cwd) == ("c1", "c1", "codex", "/home/sam/shop")
    assert run.calls == (("shell", {"command": "make all"}, "no rule", False, None),)


def test_an_exit_code_comes_from_the_event_and_never_from_what_was_printed():
    event = codex_item("item_completed", "event_msg", item={"type": "CommandExecution", "id": "a", "exit_code": 1})
    call, output = codex_call("a", "exec_command", {"cmd": "x"}, "nope")
    printed = "Exit code: 1\nOutput:\nError"
    run = only_run(call, event, output, *codex_call("b", "exec_command", {"cmd": "cat log"}, exited(0, printed)))
    assert summary(run) == [("x", "nope", False), ("cat log", printed, True)]


def test_polls_belong_to_their_command_and_a_grown_rollout_stays_one_case(hub):
    started = codex_call("a", "exec_command", {"cmd": "make"}, exited(None, "one\n"))
    polled = codex_call("b", "write_stdin", {"session_id": 7, "chars": ""}, exited(2, "two"))
    assert summary(only_run(*started, *polled)) == [("make", "one\ntwo", False)]
    for records in (started, started + polled):
        hub.ingest(write_tree(".", {"r.jsonl": lines(*rollout(*records))}) / "r.jsonl")
    assert [summary(case.run) for case in hub.cases()] == [[("make", "one\ntwo", False)]]


@pytest.mark.parametrize(
    "item",
    [
        codex_item("custom_tool_call", name="apply_patch", input=PATCH),
        codex_item("function_call", name="apply_patch", arguments=json.dumps({"input": PATCH})),
        codex_item("function_call", name="shell", arguments=json.dumps({"command": ["apply_patch", PATCH]})),
    ],
)
def test_a_patch_is_the_call_that_the_hook_sees(item):
    [call] = only_run(item).calls
    assert (call.tool, call.args, activity.edits(call)) == ("apply_patch", {"command": PATCH}, True)


def test_an_mcp_call_has_its_servers_name_and_its_failure():
    event = codex_item("mcp_tool_call_end", "event_msg", call_id="a", result={"Ok": {"isError": True}})
    call, output = codex_call("a", "find", {}, "Wall time: 0.1 seconds\nOutput:\nno such row", namespace="mcp__db")
    assert summary(only_run(call, event, output)) == [("mcp__db__find", "no such row", False)]


def test_a_command_that_a_script_ran_is_a_call_and_the_users_own_is_not():
    ran = {"command": ["/bin/zsh", "-lc", "make"], "aggregated_output": "no", "exit_code": 2}
    events = [
        codex_item("exec_command_end", "event_msg", call_id=by, source=by, **ran) for by in ("agent", "user_shell")
    ]
    assert summary(only_run(*events)) == [("make", "no", False)]


def test_what_codex_injects_is_not_the_user():
    [run], _ = read(
        lines(
            codex_header(),
            codex_says("developer", "Be brief"),
            codex_says(
                "user", "# AGENTS.md instructions for /x\n\nUse tabs", "<environment_context>a</environment_context>"
            ),
            codex_item("user_message", "event_msg", message="$deploy it"),
            codex_says("user", "# Context from my IDE setup:\n\n## My request for Codex:\n$deploy it"),
            codex_says("user", "<skill>\n<name>deploy</name>\nSteps\n</skill>"),
            *codex_call("a", "shell", {"command": ["ship"]}, "exec command rejected by user"),
            codex_says("user", "<turn_aborted>Interrupted</turn_aborted>"),
            codex_says("user", "Ship to staging first"),
        )
    )
    assert (run.task, run.skills, run.calls[0].blocked) == ("$deploy it", ("deploy",), "user")
    assert run.user_messages == ((0, "Ship to staging first"),)


def test_an_early_rollout_has_no_wrappers():
    context = codex_says("user", "<environment_context><cwd>/srv/shop</cwd></environment_context>")
    items = [context, codex_says("user", "Fix it"), *codex_call("a", "shell", {"command": ["ls"]}, "a")]
    [run], _ = read(lines({"id": "old"}, {"record_type": "state"}, *(item["payload"] for item in items)))
    assert (run.id, run.cwd, run.task, summary(run)) == ("old", "/srv/shop", "Fix it", [("ls", "a", True)])


def test_a_sub_agent_belongs_to_the_session_that_started_it():
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "root"}}}
    run = only_run(codex_header("root"), codex_says("assistant", "Done"), source=source)
    assert (run.id, run.session, run.parent) == ("c1", "root", "root")


def typed_into(program, *keys):
    opened = codex_call("open", "exec_command", {"cmd": program, "tty": True}, exited(None, "$ "))
    typed = (codex_call(chars, "write_stdin", {"session_id": 7, "chars": chars}, exited(None, "hm")) for chars in keys)
    return [*opened, *(record for call in typed for record in call)]


@pytest.mark.parametrize("program", ["bash", "cd web && /bin/zsh -il", "docker exec -it db sh", "ssh builder"])
def test_what_is_typed_into_a_shell_is_a_command_whose_exit_is_unknown(program):
    run = only_run(*typed_into(program, "oops\x03git pu", "sh\r"))
    assert summary(run)[-1] == ("git push", "hm\n[still running]", True)


@pytest.mark.parametrize("program", ["python3", "bash install.sh", "git push"])
def test_what_is_typed_into_another_program_is_no_command(program):
    assert only_run(*typed_into(program, "yes\n")).calls[-1].tool == "write_stdin"


def test_audit_finds_a_forbidden_command_that_was_typed_into_a_shell(hub):
    write_tree(Path(), {"rollout.jsonl": lines(*rollout(*typed_into("bash", "git push --force origin main\n")))})
    [finding] = cli("--hub", hub.path, "audit", "rollout.jsonl", "--json", code=1)["findings"]
    assert finding["call"] == 1


def test_a_compressed_rollout_is_found_and_read(home, tmp_path):
    text = lines(*rollout(codex_says("assistant", "Done."), cwd=tmp_path / "shop"))
    path = home / ".codex/sessions/2026/rollout-1.jsonl.zst"
    path.parent.mkdir(parents=True)
    path.write_bytes(zstd.compress(text.encode()))
    assert transcripts_of([tmp_path / "shop"]) == [path]
    assert read(path.read_bytes()) == read(text)
