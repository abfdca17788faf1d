"""The Rules that a Hub keeps in memory are never out of date."""

import subprocess
import time

import pytest

from hugskill import BadInput
from hugskill.git.arrivals import note_arrival
from hugskill.git.repository import Repo
from tests.support import branch, commit, git, write_tree

BAN = {"ontology/ban.yaml": "constraints: [{id: ban, tool: launch, forbid: true, mode: enforce}]"}
REQUEST = {"call": {"tool": "launch"}}


def decision(hub):
    return hub.gate(REQUEST).decision.decision


def as_packed(hub):
    git(hub, "pack-refs", "--all")
    return "refs/heads/main"


def as_another_name(hub):
    git(hub, "branch", "trunk")
    git(hub, "symbolic-ref", "refs/heads/main", "refs/heads/trunk")
    return "refs/heads/trunk"


def as_only_on_a_remote(hub):
    git(hub, "remote", "add", "team", "nowhere")
    git(hub, "update-ref", "refs/remotes/team/main", "main")
    git(hub, "switch", "-qc", "work")
    git(hub, "branch", "-qD", "main")
    return "refs/remotes/team/main"


@pytest.mark.parametrize("arrange", [lambda _: "refs/heads/main", as_packed, as_another_name, as_only_on_a_remote])
def test_the_gate_follows_the_base_at_once(hub, arrange):
    before, banned = git(hub, "rev-parse", "main"), branch(hub, BAN)
    ref = arrange(hub)
    assert decision(hub) == "allow"
    git(hub, "update-ref", ref, banned)
    assert decision(hub) == "deny"
    git(hub, "update-ref", ref, before)
    assert decision(hub) == "allow"


def test_the_gate_follows_a_background_fetch(hub):
    theirs = git(hub, "rev-parse", branch(hub, BAN))
    assert decision(hub) == "allow"
    note_arrival(Repo(hub.path), theirs)
    assert decision(hub) == "deny"


def test_the_gate_has_no_answer_once_a_pack_is_broken(hub):
    assert decision(hub) == "allow"
    commit(hub, {"ontology/broken.yaml": "constraints: ["})
    with pytest.raises(BadInput, match=r"broken\.yaml"):
        decision(hub)


def test_the_gate_warns_of_an_edit_for_as_long_as_it_is_not_merged(hub):
    assert hub.gate(REQUEST).warnings == []
    write_tree(hub.path, BAN)
    assert [len(hub.gate(REQUEST).warnings) for _ in range(2)] == [1, 1]
    assert decision(hub) == "allow"
    commit(hub, BAN)
    assert hub.gate(REQUEST).warnings == []


def test_neither_the_gate_nor_a_check_starts_git_again(hub, monkeypatch):
    commit(hub, BAN)
    with hub.session("Go") as session:
        decision(hub)
        with monkeypatch.context() as patched:
            patched.delattr(subprocess, "run")
            assert decision(hub) == "deny"
            assert session.check("launch").findings[0].rule == "ban"


def test_an_open_session_sees_a_commit_that_another_program_made(hub):
    with hub.session("Go") as session:
        assert session.check("launch")
        commit(hub, BAN)
        time.sleep(0.11)
        assert not session.check("launch")
