"""A hub that the release wrote, with an open Proposal, a rejection, Notes and a connected project, works whole."""

import json
import subprocess
from pathlib import Path

import pytest

from hugskill import Hub
from tests.hosts.events import context_in, reason_in
from tests.release.record_connected import BUNDLE, FILES, ROOT, runs
from tests.support import commit, git, write_runs, write_tree
from tests.team.clones import clone, publish, skills_at

MERGED, OPEN, REJECTED = (f"{project}-use-tools-verify" for project in ("shop", "blog", "wiki"))
HOOKS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}


@pytest.fixture
def old(shop, tmp_path):
    git(".", "init", "-q", "-b", "unborn", "hub")
    git("hub", "fetch", "-q", BUNDLE, "refs/*:refs/*")
    git("hub", "switch", "-q", "main")
    git("hub", "config", "hugskill.base", "main")
    files = json.loads(FILES.read_text())
    write_tree(".", {path: text.replace(ROOT, tmp_path.as_posix()) for path, text in files.items()})
    return Hub("hub")


def handlers(host, event):
    groups = json.loads(Path("shop", HOOKS[host]).read_text())["hooks"][event]
    return [handler["command"] for group in groups for handler in group["hooks"]]


def as_wired(host, event, **fields):
    """Send an event to the command that the project's settings name."""
    [line] = handlers(host, event)
    event = json.dumps({"session_id": host, "cwd": str(Path("shop").absolute()), "hook_event_name": event, **fields})
    return json.loads(subprocess.check_output(line, shell=True, input=event, text=True, cwd="shop") or "{}")


def test_the_hooks_work_as_the_release_wired_them(old):
    for host in HOOKS:
        assert MERGED in reason_in(as_wired(host, "PreToolUse", tool_name="Bash", tool_input={"command": "jest"}))
    told = context_in(as_wired("claude-code", "SessionStart"))
    assert "Releases are on Fridays" in told
    assert "short commit subjects" in told


def test_doctor_asks_to_connect_again_and_that_renews_the_hooks_until_disconnect(old, shop):
    assert {check.fix for check in old.doctor(shop) if check.status == "fail"} == {
        f"Run `hugskill connect {host}`." for host in HOOKS
    }
    for host in HOOKS:
        old.connect(host, shop)
        assert len(handlers(host, "PreToolUse")) == 1
        assert len(handlers(host, "SubagentStart")) == 1
    disconnects_without_a_trace(old, shop)


def test_disconnect_takes_out_what_the_release_put_in(old, shop):
    disconnects_without_a_trace(old, shop)


def disconnects_without_a_trace(old, shop):
    for host in HOOKS:
        old.disconnect(host, shop)
    assert [path.name for path in shop.iterdir()] == [".git"]
    assert "hugskill" not in (shop / ".git/info/exclude").read_text()


def test_its_decisions_stand_and_new_ones_reach_the_project(old, shop):
    assert old.check(OPEN).verdict == "pass"
    learned = old.learn(write_runs(runs()))
    assert [report.proposal.id for report, _ in learned.proposals] == [OPEN]
    assert any(f"rejected as {REJECTED} (Not wanted)" in item.reason for item in learned.declined)
    assert old.insights(project="shop").to_json()["payoff"]
    old.approve(OPEN)
    assert old.recall("jest", project="blog").hits[0].doc.name == OPEN
    assert old.rollback(MERGED).warnings == ()
    assert list(shop.glob(f".*/skills/{MERGED}")) == []


def test_an_approval_that_the_release_left_unpushed_is_sent(old):
    tip = git(old, "rev-parse", "main")
    git(old, "reset", "-q", "--hard", "main~2")
    publish(old)
    git(old, "reset", "-q", "--hard", tip)
    commit(ann := clone("ann"), {"app.c": "1"})
    git(ann, "push", "-q")
    assert len(old.sync(push=True).pushed) == 2
    assert skills_at("team.git") == [MERGED]
