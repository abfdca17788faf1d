"""hugskill learns and fetches unasked, with no daemon, and tells the person once."""

import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

from benchmarks.plants import fails, shell
from hugskill import Hub
from hugskill.git.store import Store
from tests.hosts.events import Agent, context_in
from tests.hosts.waiting import age_stamps, jobs_of, until_idle
from tests.support import cli, commit, git, merge, mistaken_runs, run, skill, write_runs, write_tree

LESSON = "tools/verify"


@pytest.fixture(autouse=True)
def _in_the_background(monkeypatch):
    monkeypatch.delenv("HUGSKILL_BACKGROUND")


@pytest.fixture
def connected(hub, shop):
    hub.connect("claude-code", shop)
    return shop


def _ends(hub, shop, runs, name="s1"):
    """A session ends, whose transcript has these Runs."""
    Agent(shop, session=name).send("SessionEnd", transcript_path=str(write_runs(runs, f"{name}.jsonl")))
    until_idle(hub)


def _starts(hub, shop, name):
    reply = Agent(shop, session=name).send("SessionStart", source="startup")
    until_idle(hub)
    return reply


def test_a_session_that_ends_is_learned_from_and_the_person_is_told_once(hub, connected):
    under_way = Agent(connected, session="s0")
    under_way.send("SessionStart")
    _ends(hub, connected, mistaken_runs(6))
    assert len(hub.proposal_ids()) == 1
    reply = under_way.send("UserPromptSubmit", prompt="Go on")
    assert reply["systemMessage"].startswith("hugskill: 1 Proposal waits:")
    assert "hugskill review" in reply["systemMessage"]
    assert "Proposal" not in context_in(reply)
    assert "systemMessage" not in _starts(hub, connected, "s2")
    assert git(hub, "status", "--porcelain") == ""


def test_the_person_is_reminded_after_a_week_and_never_of_what_is_decided_or_unproven(hub, connected):
    hub.learn(write_runs(mistaken_runs(3)))
    assert [report.verdict for report in hub.proposals()] != ["pass"]
    assert "systemMessage" not in _starts(hub, connected, "s1")
    hub.learn(write_runs(mistaken_runs(6)))
    assert "systemMessage" in _starts(hub, connected, "s2")
    told = hub.path / ".git/hugskill/told.json"
    told.write_text(json.dumps([(name, when - 8 * 86400) for name, when in json.loads(told.read_text())]))
    assert "systemMessage" in _starts(hub, connected, "s3")
    told.unlink()
    hub.reject(*hub.proposal_ids())
    assert "systemMessage" not in _starts(hub, connected, "s4")


def test_it_learns_at_most_every_ten_minutes_and_loses_no_session(hub, connected):
    _ends(hub, connected, mistaken_runs(1))
    age_stamps(hub, 540)
    _ends(hub, connected, mistaken_runs(1, start=1), "s2")
    assert len(hub.cards()) == 1
    age_stamps(hub, 660)
    _starts(hub, connected, "s3")
    assert len(hub.cards()) == 2


def test_one_learner_runs_at_a_time(hub, connected):
    (folder := hub.path / ".git/hugskill/background").mkdir()
    with FileLock(folder / "learn.lock"):
        _ends(hub, connected, mistaken_runs(1))
    assert hub.cards() == []


def test_the_learner_is_detached_has_the_lowest_priority_and_holds_up_no_session(hub, connected, learned):
    hub.approve(learned)
    with Store.open(hub.path).lock():
        commit(hub, {"library/notes/new.md": "Be brief.\n"})
        Agent(connected).send("SessionEnd", transcript_path=str(write_runs(mistaken_runs(1, start=50))))
        [learner] = jobs_of(hub)
        deadline = time.monotonic() + 120
        while learner.nice() < 19 and time.monotonic() < deadline:
            time.sleep(0.05)
        assert learner.nice() == 19
        assert os.getsid(learner.pid) == learner.pid
        assert LESSON in context_in(Agent(connected, session="s2").send("SessionStart"))
    until_idle(hub)
    assert len(hub.cards()) == 7


def test_nothing_starts_with_an_empty_queue_or_at_a_sub_agents_end(hub, connected):
    Agent(connected).send("SessionStart")
    Agent(connected).send("SubagentStop", agent_id="a1", transcript_path=str(write_runs(mistaken_runs(1))))
    assert jobs_of(hub) == []
    assert not (hub.path / ".git/hugskill/background").exists()


@pytest.mark.parametrize("is_allowed", [False, True])
def test_the_hubs_model_is_used_only_if_the_person_has_said_so_on_their_machine(hub, connected, is_allowed):
    asked = Path("asked").absolute()
    commit(hub, {"hugskill.yaml": f"format: 1\nmodel: {{protocol: command, command: [touch, {asked}], retries: 0}}\n"})
    git(hub, "config", "hugskill.autoModel", str(is_allowed))
    _ends(hub, connected, mistaken_runs(6))
    assert len(hub.proposal_ids()) == 1
    assert asked.exists() == is_allowed


def test_learning_and_telling_each_have_a_switch(hub, connected):
    git(hub, "config", "--global", "hugskill.autoLearn", "false")
    _ends(hub, connected, mistaken_runs(6))
    assert hub.cards() == []
    hub.learn(queued=True)
    git(hub, "config", "hugskill.notify", "false")
    assert len(hub.proposal_ids()) == 1
    assert "systemMessage" not in _starts(hub, connected, "s2")


@pytest.fixture
def teammate(hub, learned, tmp_path):
    """Another clone of a hub that has a merged lesson."""
    hub.approve(learned)
    git(tmp_path, "clone", "-q", "--bare", hub.path, "team.git")
    git(hub, "remote", "add", "origin", tmp_path / "team.git")
    git(hub, "fetch", "-q")
    git(tmp_path, "clone", "-q", "team.git", "other")
    return Hub(tmp_path / "other")


def _rolls_back(teammate, name):
    teammate.rollback(name)
    teammate.sync(push=True)


def test_a_teammates_rollback_arrives_although_no_branch_and_no_file_of_the_hub_moves(
    hub, teammate, connected, learned
):
    assert Agent(connected).runs("jest")
    _rolls_back(teammate, learned)
    branches = git(hub, "for-each-ref", "refs/heads")
    _starts(hub, connected, "s2")
    assert Agent(connected, session="s2").runs("jest") == ""
    assert LESSON not in context_in(_starts(hub, connected, "s3"))
    assert not (connected / ".claude/skills" / learned).exists()
    assert hub.recall("jest").hits == []
    assert git(hub, "for-each-ref", "refs/heads") == branches
    assert git(hub, "status", "--porcelain") == ""
    assert "hugskill sync" in next(check for check in hub.doctor(connected) if check.name == "team").fix


def test_the_teams_decisions_and_this_clones_own_both_hold(hub, teammate, connected, learned):
    merge(hub, skill("brew-tea", "Steep the leaves."))
    _rolls_back(teammate, learned)
    hub.fetch()
    assert Agent(connected).runs("jest") == ""
    assert "Steep" in hub.load("brew-tea").text
    merge(hub, skill("bake-bread", "Knead the dough."))
    assert "Knead" in hub.load("bake-bread").text
    assert Agent(connected, session="s2").runs("jest") == ""


def test_where_both_changed_a_skill_the_teams_version_holds(hub, teammate, learned):
    path = f"library/skills/{learned}/SKILL.md"
    commit(hub, {path: (hub.path / path).read_text() + "More.\n", "library/notes/own.md": "Kiwis are ripe.\n"})
    _rolls_back(teammate, learned)
    hub.fetch()
    assert [hit.doc.name for hit in hub.recall("jest kiwis").hits] == ["own"]


def test_it_fetches_at_most_every_five_minutes_and_has_a_switch(hub, teammate, connected, learned):
    _starts(hub, connected, "s1")
    _rolls_back(teammate, learned)
    age_stamps(hub, 240)
    _starts(hub, connected, "s2")
    age_stamps(hub, 360)
    git(hub, "config", "hugskill.autoFetch", "false")
    _starts(hub, connected, "s3")
    assert Agent(connected, session="s3").runs("jest")
    git(hub, "config", "--unset", "hugskill.autoFetch")
    _starts(hub, connected, "s4")
    assert Agent(connected, session="s4").runs("jest") == ""


def test_a_remote_that_wants_a_login_gets_no_prompt_and_doctor_says_why_nothing_arrives(hub, connected):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="hub"')
            self.end_headers()

        def log_message(self, *_):
            pass

    write_tree(".", {"ask": f"#!/bin/sh\ntouch {Path('asked').absolute()}\n"})
    (ask := Path("ask").absolute()).chmod(0o755)
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        git(hub, "remote", "add", "origin", f"http://127.0.0.1:{server.server_port}/hub.git")
        git(hub, "config", "core.askPass", ask)
        Agent(connected, GIT_ASKPASS=str(ask), SSH_ASKPASS=str(ask)).send("SessionStart")
        until_idle(hub)
        server.shutdown()
    assert not Path("asked").exists()
    assert "Cannot fetch from origin" in next(one.detail for one in hub.doctor(connected) if "fetch" in one.name)


def test_a_configured_refspec_moves_no_branch(hub, teammate, learned):
    git(hub, "config", "remote.origin.fetch", "+refs/heads/main:refs/heads/mirror")
    _rolls_back(teammate, learned)
    hub.fetch()
    assert git(hub, "branch", "--list", "mirror") == ""
    assert cli("--hub", hub.path, "recall", "jest", "--json")["results"] == []


def test_a_push_with_a_lease_is_still_refused_after_a_background_fetch(hub, teammate, learned):
    _rolls_back(teammate, learned)
    hub.fetch()
    pushed = subprocess.run(
        ["git", "-C", hub.path, "push", "--force-with-lease", "origin", "main"], capture_output=True
    )
    assert b"stale info" in pushed.stderr


def test_what_the_team_has_merged_is_not_proposed_again_and_deciding_warns_first(hub, teammate):
    def runs(start):
        calls = [fails("pylint src", "sh: 1: pylint: not found"), shell("bin/lint src")]
        return write_runs([run(number, calls, project="blog") for number in range(start, start + 6)])

    [(report, _)] = teammate.learn(runs(100)).proposals
    teammate.approve(report.proposal.id)
    teammate.sync(push=True)
    hub.fetch()
    learned = hub.learn(runs(200))
    assert learned.proposals == []
    assert any("The team has approved it" in item.reason for item in learned.declined)
    assert "Run `hugskill sync` first" in cli("--hub", hub.path, "review")
    hub.sync()
    assert "warning" not in cli("--hub", hub.path, "review")
