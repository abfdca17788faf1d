import json
from pathlib import Path

import pytest
from skills_ref.validator import validate

from benchmarks.plants import fails, shell, tool
from hugskill import BadInput, Hub
from tests.support import TOKEN, Session, all_objects, commit, git, mistake, mistaken_runs, run, write_runs, write_tree


def test_ingest_touches_only_the_inbox_and_reading_again_adds_nothing(hub):
    head, path = git(hub, "rev-parse", "HEAD"), write_runs(mistaken_runs(3))
    first = hub.ingest(path)
    inbox = git(hub, "rev-parse", "refs/hugskill/inbox")
    second = hub.ingest(path)
    assert [(report.added, report.duplicates) for report in (first, second)] == [(3, 0), (0, 3)]
    assert [git(hub, "rev-parse", ref) for ref in ("HEAD", "refs/hugskill/inbox")] == [head, inbox]
    assert git(hub, "status", "--porcelain") == ""


def test_a_plain_push_never_sends_the_inbox(hub):
    hub.ingest(write_runs(mistaken_runs(1)))
    git(".", "init", "-q", "--bare", "remote.git")
    git(hub, "push", "-q", "--all", str(Path("remote.git").absolute()))
    assert "case-" not in git("remote.git", "rev-list", "--all", "--objects")


def test_a_copy_or_a_grown_transcript_is_one_case_brought_up_to_date(hub):
    sessions = [Session(name).user("Fix it").bash("ls") for name in ("s1", "s2")]
    assert hub.ingest([session.save(f"{at}.jsonl") for at, session in enumerate(sessions)]).added == 1
    [before] = hub.cases()
    grown = hub.ingest(sessions[1].errs(1).says("Done.").save("1.jsonl"))
    hub.ingest("0.jsonl")
    [after] = hub.cases()
    assert (grown.added, grown.updated, after.id, len(after.run.calls)) == (0, 1, before.id, 3)


def test_a_call_that_was_still_running_is_completed(hub):
    session = Session().user("Fix it").bash("make", "built")
    write_tree(".", {"s.jsonl": "".join(session.text.splitlines(keepends=True)[:-1])})
    hub.ingest("s.jsonl")
    hub.ingest(session.save("s.jsonl"))
    assert [call.result for case in hub.cases() for call in case.run.calls] == ["built"]


def test_what_a_resumed_copy_goes_on_to_do_is_the_same_session(hub):
    hub.ingest(Session("s1").user("Fix it").errs(1).says("Done.").save("a.jsonl"))
    hub.ingest(Session("s2").user("Fix it").errs(1).says("Done.").user("Now the other bug").errs(2).save("b.jsonl"))
    assert [case.run.session for case in hub.cases()] == ["s1", "s1"]


def test_different_runs_with_one_id_are_all_kept_and_clones_agree_on_their_ids(hub):
    runs = [{"id": "same", "task": "Fix it", "calls": [shell("ls"), shell(f"make {name}")]} for name in "abc"]
    other = Hub("other")
    other.init()
    hub.ingest(write_runs(runs))
    for item in reversed(runs):
        other.ingest(write_runs([item]))
    assert len(hub.cases()) == 3
    assert {case.id: case.run for case in hub.cases()} == {case.id: case.run for case in other.cases()}


def test_a_case_on_the_base_is_only_added_to(hub, learned):
    hub.approve(learned)
    case = next(case for case, card in zip(hub.cases(), hub.cards(), strict=True) if card.shared)
    number = int(case.run.id[1:])
    hub.ingest(write_runs([run(number, [*mistake(number), shell("git status")])]))
    hub.outcome(case.id, "failure")
    latest = next(other for other in hub.cases() if other.id == case.id)
    assert (len(latest.run.calls), latest.outcome) == (3, "failure")
    assert git(hub, "diff", "--name-only", "--diff-filter=M", "main", "refs/hugskill/inbox", "--", "*.json") == ""


def test_a_token_in_a_nested_result_is_in_no_git_object(hub):
    call = {
        "tool": "config",
        "args": {},
        "result": {"a": [{"b": {"c": f"use {TOKEN}"}}], "note": "ask for the password"},
    }
    runs = [
        run(n, [call, *mistake(n)], task=f"{n}: in /home/sam/shop with {TOKEN}", output={"t": TOKEN}) for n in range(4)
    ]
    assert hub.learn(write_runs(runs)).ingested.redactions == 12
    stored = all_objects(hub)
    assert TOKEN.encode() not in stored
    assert b"/home/sam/shop" not in stored
    assert b"ask for the password" in stored


def test_a_case_reads_as_task_failure_fix_and_outcome_and_is_a_valid_skill_file(hub):
    task = "Fix --- this: `now`\n```\n<script>\ud800"
    Path("r.jsonl").write_text(json.dumps(run(1, mistake(1), task=task, outcome="success", model="m-1", host="h: 2")))
    hub.ingest("r.jsonl")
    shown = hub.show("r1")
    for part in (
        "failed with `sh: 1: jest: not found`",
        "`tools/verify spec/m1.js`, worked",
        "model: m-1",
        'host: "h: 2"',
        "Success.",
    ):
        assert part in shown.text
    assert validate(write_tree(shown.name, {"SKILL.md": shown.text})) == []


def test_outcomes_come_from_a_person_then_the_table_then_the_option_then_the_run(hub):
    path = write_runs([*mistaken_runs(3), run(3, [], outcome="failure")])
    Path("o.csv").write_text("run,outcome\nr0,failure\nr1,failure\n")
    assert "no row for 2 Runs" in hub.ingest(path, outcomes="o.csv").warnings[0]
    assert [case.outcome for case in hub.cases()] == ["failure", "failure", "unknown", "failure"]
    hub.outcome("r0", "success")
    hub.ingest(path, outcome="success", outcomes="o.csv")
    assert [case.outcome for case in hub.cases()] == ["success", "failure", "success", "success"]


@pytest.mark.parametrize(
    ("calls", "outcome"),
    [
        ([tool("Edit"), shell("cd app && make test")], "success"),
        ([shell("make test"), tool("Edit")], "unknown"),
        ([shell("make test"), shell("sed -i s/a/b/ x.c")], "unknown"),
        ([shell("make test"), fails("make test", "1 failed")], "unknown"),
        ([shell("make test | tail")], "unknown"),
        ([shell("make test || true")], "unknown"),
        ([shell("true || make test")], "unknown"),
        ([shell("make test & sleep 1")], "unknown"),
        ([shell("! make test")], "unknown"),
        ([shell("make test; echo make test")], "unknown"),
        ([shell("echo make test")], "unknown"),
    ],
)
def test_a_run_is_a_success_if_the_projects_check_passed_after_its_last_edit(hub, calls, outcome):
    commit(hub, {"hugskill.yaml": "format: 1\nprojects: {shop: {check: make test}}\n"})
    hub.ingest(write_runs([run(1, calls)]))
    assert hub.cases()[0].outcome == outcome


def test_the_project_is_the_remotes_name_else_the_folders_and_worktrees_are_one(hub, tmp_path):
    for name in ("plain", "cloned"):
        git(".", "init", "-q", name)
        git(name, "commit", "-qm", "Start", "--allow-empty")
    git("cloned", "remote", "add", "origin", "git@example.com:acme/store.git")
    git("plain", "worktree", "add", "-q", "../side")
    folders = [tmp_path / "cloned", tmp_path / "side", "/gone/app/.claude/worktrees/x"]
    hub.ingest(
        [Session(f"s{at}", cwd, day=at + 1).user("Go").bash("ls").save(f"{at}.jsonl") for at, cwd in enumerate(folders)]
    )
    assert [case.project for case in hub.cases()] == ["store", "plain", "app"]
    hub.ingest("0.jsonl", project="renamed")
    assert [case.project for case in hub.cases()] == ["renamed", "plain", "app"]


def test_with_nothing_readable_nothing_is_written(hub):
    with pytest.raises(BadInput, match=r"bad\.json: line 1"):
        hub.ingest(write_tree("in", {"bad.json": '{"task": '}))
    assert git(hub, "for-each-ref", "refs/hugskill") == ""


def test_runs_that_open_alike_but_end_otherwise_are_both_kept(hub):
    short, long = (
        run(1, [shell("ls")], outcome="failure"),
        run(1, [shell("ls"), shell("make")], id="other", outcome="success"),
    )
    hub.ingest(write_runs([short, long]))
    assert sorted(case.outcome for case in hub.cases()) == ["failure", "success"]


def test_a_command_wrapped_beyond_reason_is_still_kept(hub):
    assert hub.learn(write_runs([run(1, [fails("sudo " * 2000 + "ls", "Error: no")])])).cases == 1
