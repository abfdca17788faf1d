"""Whether a merged lesson has paid, what becomes of a guard that is overridden, and the counts that a team shares."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.plants import fails, shell
from hugskill import Hub, Refused
from hugskill.git.repository import File, Repo
from tests.support import cli, git, mistake, mistaken_runs, run, write_runs


def later(hub, calls, count, start=100):
    """Ingest sessions that began after the merge."""
    soon = datetime.now(UTC) + timedelta(minutes=1)
    numbers = range(start, start + count)
    hub.ingest(write_runs([run(n, calls(n), time=(soon + timedelta(seconds=n)).isoformat()) for n in numbers]))


def heeds(number):
    return [shell(f"tools/verify spec/m{number}.js")]


@pytest.fixture
def guard(hub, learned):
    """The id of the merged lesson's guard."""
    hub.approve(learned)
    return hub.gate({"project": "shop", "call": shell("jest")}).to_json()["findings"][0]["rule"]


def held(guard, then):
    def calls(number):
        command = f"jest spec/m{number}.js"
        return [{**fails(command, f"[hugskill] {guard}: It fails here."), "blocked": "hugskill"}, then(command)]

    return calls


def not_found(command):
    return fails(command, "sh: 1: jest: not found")


def payoff(hub):
    [one] = hub.insights().to_json()["payoff"]
    return one


def test_right_after_the_merge_it_is_too_few_to_tell(hub, guard):
    later(hub, heeds, 1)
    assert payoff(hub)["before"] == {"sessions": 6, "with_friction": 6}
    assert payoff(hub)["after"] == {"sessions": 1, "with_friction": 0}
    assert "Too few to tell" in cli("--hub", hub.path, "insights")


def test_only_sessions_that_had_the_chance_count(hub, guard):
    later(hub, lambda number: [shell(f"git log -{number}")], 20)
    assert payoff(hub)["after"]["sessions"] == 0
    assert payoff(hub)["verdict"] == "too few"
    later(hub, heeds, 8, start=200)
    assert payoff(hub)["after"] == {"sessions": 8, "with_friction": 0}
    assert payoff(hub)["verdict"] == "better"


def test_a_lesson_that_changes_nothing_is_said_to(hub, guard):
    later(hub, mistake, 8)
    assert payoff(hub)["verdict"] == "no clear change"


def test_a_guard_that_is_heeded_is_not_marked(hub, guard):
    later(hub, held(guard, lambda _: shell("tools/verify")), 5)
    assert payoff(hub)["guard"] == {"held": 5, "overridden": 0, "worked": 0, "keeps_being_overridden": False}
    assert hub.learn().proposals == []


def _in_a_fresh_clone(hub, proposal):
    git(hub.path.parent, "clone", "-q", hub.path, "fresh")
    return Hub(hub.path.parent / "fresh").check(proposal).verdict


def test_a_guard_that_is_overridden_by_calls_that_work_is_marked_and_retired(hub, guard, learned):
    later(hub, held(guard, shell), 3)
    assert payoff(hub)["guard"]["keeps_being_overridden"]
    assert hub.health()[0].overridden == [{"guard": guard, "held": 3, "overridden": 3, "worked": 3}]
    [(report, _)] = hub.learn().proposals
    assert report.proposal.title.startswith(f"Retire {learned}: agents overrode it in 3 of the 3 sessions")
    assert _in_a_fresh_clone(hub, report.proposal.id) == "pass"
    hub.approve(report.proposal.id)
    assert hub.health() == []


def test_a_guard_that_is_overridden_in_vain_only_logs_and_its_lesson_stays(hub, guard, learned):
    later(hub, held(guard, not_found), 3)
    assert hub.health()[0].status == "overridden"
    [(report, _)] = hub.learn().proposals
    assert _in_a_fresh_clone(hub, report.proposal.id) == "pass"
    hub.approve(report.proposal.id)
    assert git(hub, "diff", "--numstat", "HEAD^", "--", "library/skills").split()[:2] == ["1", "1"]
    assert hub.gate({"project": "shop", "call": shell("jest")}).to_json()["decision"] == "allow"
    assert "tools/verify" in hub.load(learned).text
    assert hub.learn().proposals == []


def test_of_a_skill_with_several_lessons_only_the_overridden_one_goes(hub):
    def both(number):
        lint = fails(f"mocha spec/n{number}.js", "sh: 1: mocha: not found"), shell(f"tools/verify spec/n{number}.js")
        return [*mistake(number), *lint]

    [(report, draft)] = hub.learn(write_runs([run(number, both(number)) for number in range(6)])).proposals
    hub.approve(report.proposal.id)
    [guard] = {lesson.guard for lesson in draft.lessons if lesson.triggers[0].call == ("jest",)}
    later(hub, held(guard, shell), 3)
    [(patch, _)] = hub.learn().proposals
    hub.approve(patch.proposal.id)
    assert "`jest`" not in hub.load(draft.name).text
    assert "`mocha`" in hub.load(draft.name).text


@pytest.fixture
def teammate(hub, guard, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", hub.path, "team.git")
    git(hub, "remote", "add", "origin", tmp_path / "team.git")
    git(tmp_path, "clone", "-q", "team.git", "other")
    git(tmp_path / "other", "config", "user.email", "kim@example.com")
    return Hub(tmp_path / "other")


def test_shared_counts_add_up_with_no_session_twice_and_hold_no_text(hub, guard, teammate, tmp_path):
    later(hub, held(guard, not_found), 1)
    later(teammate, held(guard, not_found), 2, start=200)
    for clone in (hub, teammate, teammate):
        cli("--hub", clone.path, "insights", "--share")
    hub.fetch()
    teammate.sync()
    for clone in (hub, teammate):
        assert payoff(clone)["before"]["sessions"] == 6
        assert payoff(clone)["after"] == {"sessions": 3, "with_friction": 3}
        assert payoff(clone)["teammates"] == 1
        assert clone.health()[0].status == "overridden"
    refs = git(tmp_path / "team.git", "for-each-ref", "--format=%(refname)", "refs/hugskill/counts").split()
    assert len(refs) == 2
    for ref in refs:
        [(name, counts)] = json.loads(git(tmp_path / "team.git", "show", f"{ref}:counts.json")).items()
        assert int(name, 16) >= 0
        assert {type(number) for number in counts.values()} == {int}


@pytest.mark.parametrize("fields", [{"met_after": 9}, {"chances_after": -1}, {"held": "many"}, {"held": 10**30}])
def test_counts_that_cannot_be_true_are_ignored(hub, guard, fields):
    before = payoff(hub)
    names = "chances_before met_before chances_after met_after held overridden worked".split()
    counts = json.dumps({before["lesson"]: dict.fromkeys(names, 0) | fields})
    repo = Repo(hub.path)
    repo.move_ref("refs/hugskill/counts/abc", repo.commit([], {"counts.json": File(counts.encode())}, "Counts\n"), None)
    assert payoff(hub) == before


def test_a_remote_that_refuses_the_counts_is_named(hub, teammate, tmp_path):
    git(tmp_path / "team.git", "config", "receive.hideRefs", "refs/hugskill")
    with pytest.raises(Refused, match="did not take the counts"):
        hub.share_counts()


def test_a_new_clone_on_the_same_machine_does_not_count_its_own_sessions_twice(hub, teammate, tmp_path):
    hub.share_counts()
    git(tmp_path, "clone", "-q", "team.git", "again")
    (again := Hub(tmp_path / "again")).ingest(write_runs(mistaken_runs(6)))
    again.fetch()
    assert payoff(again)["before"]["sessions"] == 6
