import json
import sqlite3
from contextlib import closing

import pytest

from hugskill.runs import Usage
from hugskill.transcripts.files import read_file
from hugskill.transcripts.locations import transcripts_of
from tests.support import read
from tests.transcripts.samples import summary

NOW = 1772359200000


def message(role, *parts, **info):
    return {"info": {"role": role, "time": {"created": NOW}, **info}, "parts": list(parts)}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def call(tool, args, status="completed", **state):
    state = {"status": status, "input": args, "time": {"start": NOW, "end": NOW + 1500}, **state}
    return message("assistant", {"type": "tool", "tool": tool, "callID": "c", "state": state}, modelID="m1")


def bash(command, output="", code=0):
    return call("bash", {"command": command}, output=output, metadata={"exit": code})


def export(*messages, task="Fix the cart", **info):
    info = {"id": "s1", "directory": "/home/sam/shop", **info}
    return {"info": info, "messages": [message("user", text(task)), *messages]}


def only_run(*messages, **info):
    [run], skipped = read(export(*messages, **info))
    assert skipped == []
    return run


def store(path, *exports):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "CREATE TABLE session (id, parent_id, directory); CREATE TABLE part (id, message_id, session_id, data);"
            "CREATE TABLE message (id, session_id, time_created, data);"
        )
        for session in exports:
            name, parent, folder = map(session["info"].get, ("id", "parentID", "directory"))
            database.execute("INSERT INTO session VALUES (?, ?, ?)", (name, parent, folder))
            for at, item in enumerate(session["messages"]):
                database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (at, name, at, json.dumps(item["info"])))
                rows = [(number, at, name, json.dumps(part)) for number, part in enumerate(item["parts"])]
                database.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", rows)
    return path


def test_an_export_gives_each_commands_output_exit_and_time():
    run = only_run(bash("true", "(no output)"), bash("make", "no rule", 2), bash("sleep 9", "timeout", None))
    assert summary(run) == [("true", "", True), ("make", "no rule", False), ("sleep 9", "timeout", False)]
    assert (run.id, run.host, run.model, run.cwd) == ("s1", "opencode", "m1", "/home/sam/shop")
    assert run.time == "2026-03-01T10:00:00.000Z"
    assert run.calls[0].seconds == 1.5


@pytest.mark.parametrize(
    ("error", "blocked"),
    [
        ("[hugskill] R1: No.", "hugskill"),
        ("Error: [hugskill] R1: No.", "hugskill"),
        ("The user has specified a rule which prevents you from using this specific tool call.", "host"),
        ("Error: The user rejected permission to use this specific tool call.", "user"),
        ("Tool execution aborted", "user"),
        ("File not found: x", None),
    ],
)
def test_a_refusal_names_who_made_it(error, blocked):
    [made] = only_run(call("read", {"filePath": "x"}, "error", error=error)).calls
    assert (made.ok, made.blocked) == (False, blocked)


def test_a_call_that_has_not_ended_takes_no_later_result():
    run = only_run(call("bash", {"command": "make"}, "running"), bash("ls", "a"))
    assert summary(run) == [("make", None, "host"), ("ls", "a", True)]


def test_only_what_a_person_typed_is_their_words():
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Use pnpm"
    asked = {"questions": [{"options": [{"label": "The first"}]}]}
    run = only_run(
        call("bash", {"command": "npm i"}, "error", error=refusal),
        call("question", asked, metadata={"answers": [["The first"], ["Neither"]]}),
        message("user", text("Continue if you have next steps", synthetic=True), text("<hugskill>A tip</hugskill>")),
        message("user", text("[hugskill] R2: Say it again.")),
        message("assistant", text("A summary"), summary=True),
        message("user", text("The following tool was executed by the user", synthetic=True)),
        bash("git status"),
    )
    assert [said.text for said in run.user_messages] == ["Use pnpm", "Neither"]
    assert len(run.calls) == 2
    assert run.output is None


def test_the_prompt_of_opencode_run_is_a_scripts_and_has_no_quotation_marks():
    run = only_run(bash("ls"), task='"Fix \\"it\\""', permission=[{"permission": "question", "action": "deny"}])
    assert (run.task, run.asked_by) == ('Fix "it"', "script")


def test_an_mcp_tool_has_its_servers_name_and_a_skill_is_seen():
    run = only_run(call("shop_get_order", {}), call("apply_patch", {}), call("skill", {"name": "deploy"}))
    assert [made.tool for made in run.calls] == ["mcp__shop__get_order", "apply_patch", "skill"]
    assert run.skills == ("deploy",)


@pytest.mark.parametrize("output", [15, 10], ids=["reasoning in the output", "reasoning apart"])
def test_reasoning_is_counted_once(output):
    tokens = {"total": 115, "input": 60, "output": output, "reasoning": 5, "cache": {"read": 40, "write": 0}}
    assert only_run(message("assistant", text("Done."), tokens=tokens)).usage == Usage(60, 15, 40)


def test_the_store_gives_this_projects_sessions_with_their_sub_agents(home, tmp_path):
    ours = export(bash("ls"), directory=str(tmp_path / "shop"))
    helpers = [export(bash("pwd"), id="a1", parentID="s1"), export(bash("id"), id="a2", parentID="a1")]
    path = store(home / ".local/share/opencode/opencode.db", ours, *helpers, export(bash("ls"), id="other"))
    assert transcripts_of([tmp_path / "shop"]) == [path / "s1"]
    runs = {run.id: run for run in read_file(path / "s1", [])}
    assert [runs["s1"]] == read(ours)[0]
    assert {name: (run.parent, run.session) for name, run in runs.items()} == {
        "s1": (None, "s1"),
        "a1": ("s1", "s1"),
        "a2": ("a1", "s1"),
    }
    assert len(read_file(path, [])) == 4


def test_a_damaged_row_is_named_and_costs_only_itself(tmp_path):
    path, skipped = store(tmp_path / "opencode.db", export(message("assistant", "junk"), bash("ls"))), []
    [run] = read_file(path, skipped)
    assert len(run.calls) == 1
    assert [item.reason for item in skipped] == ['session "s1": 1 row damaged or over the limit']
