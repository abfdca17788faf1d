"""A lesson holds where its evidence does: on one machine or platform, or in every project."""

import pytest

from benchmarks.plants import fails, shell
from tests.support import run, write_runs

MISTAKE = [fails("cat -A notes.txt", "cat: illegal option -- A"), shell("cat notes.txt")]


def sessions(calls, cwd, start=0, **fields):
    return [run(number, calls, cwd=cwd, **fields) for number in range(start, start + 4)]


def merged(hub, runs):
    [(report, draft)] = hub.learn(write_runs(runs)).proposals
    hub.approve(report.proposal.id)
    return draft


def is_flagged(hub, call, cwd, project="shop"):
    return bool(hub.audit(write_runs([run(99, [call], cwd=cwd, project=project)])).flags)


@pytest.mark.parametrize("others", [[], sessions([shell("cat -A notes.txt")], "/home/bo/shop", start=10)])
def test_what_a_systems_own_program_lacks_holds_only_on_that_platform(hub, others):
    draft = merged(hub, [*sessions(MISTAKE, "/Users/ana/shop"), *others])
    assert draft.lessons[0].text.startswith("On macOS, ")
    assert [is_flagged(hub, MISTAKE[0], cwd) for cwd in ("/Users/cy/shop", "/home/cy/shop")] == [True, False]


def test_what_works_for_a_teammate_on_the_same_platform_holds_only_on_that_machine(hub):
    calls = [fails("bricks show --wide", "unknown flag: --wide"), shell("bricks show")]
    works = sessions([shell("bricks show --wide")], "/home/bo/shop", start=10)
    draft = merged(hub, [*sessions(calls, "/home/ana/shop"), *works])
    assert draft.lessons[0].text.startswith("On some Linux machines, ")
    assert [is_flagged(hub, calls[0], cwd) for cwd in ("/home/ana/other", "/home/bo/shop")] == [True, False]


def test_what_two_projects_share_about_a_program_is_proposed_once_and_holds_in_a_third(hub):
    runs = [*sessions(MISTAKE, "/Users/ana/shop"), *sessions(MISTAKE, "/Users/ana/blog", start=10, project="blog")]
    draft = merged(hub, runs)
    assert (hub.path / "library/skills" / draft.name / "SKILL.md").read_text().count("- **") == 1
    assert is_flagged(hub, MISTAKE[0], "/Users/ana/wiki", "wiki")
    assert hub.learn(write_runs(sessions(MISTAKE, "/Users/ana/wiki", start=20, project="wiki"))).proposals == []
