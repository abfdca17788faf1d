"""A project with more than `max_cases`, and what is kept between commands."""

import json
import shutil

import pytest

from benchmarks.plants import fails, shell
from hugskill import Hub
from hugskill.cases import archive
from hugskill.learning.project_learner import ProjectLearner
from tests.support import branch, commit, mistaken_runs, page, problems, run, write_runs


def quiet(start, count):
    return [run(number, [shell(f"cat src/{number}.js")]) for number in range(start, start + count)]


def lessons(learned):
    return sorted((report.proposal.id, report.verdict) for report, _ in learned.proposals)


@pytest.fixture
def large(hub):
    """Six old Runs with a mistake, and then far more without."""
    commit(hub, {"hugskill.yaml": "format: 1\nmax_cases: 60\n"})
    hub.ingest(write_runs([*mistaken_runs(6), *quiet(6, 300)]))
    return hub


def test_an_old_mistake_and_a_new_one_are_both_found(large):
    learned = large.learn()
    assert (lessons(learned), learned.sampled, learned.cases) == ([("shop-use-tools-verify", "pass")], ["shop"], 306)
    calls = [fails("docbuild site", "bash: docbuild: command not found"), shell("tools/mkdocs site")]
    assert ("shop-use-tools-mkdocs-site", "pass") in lessons(
        large.learn(write_runs([run(400 + at, calls) for at in range(4)]))
    )


@pytest.mark.parametrize("command", ["cat", "'*' ./src/10.js", "c?t src/10.js"])
def test_harm_counts_on_cases_outside_the_sample(large, command):
    rule = {"id": "g", "command": command, "when": "'src/10.js' in cmd.args", "forbid": True, "mode": "warn"}
    guard = json.dumps({"constraints": [rule]})
    files = {"library/skills/odd/SKILL.md": page("odd"), "library/skills/odd/guards.yaml": guard}
    assert problems(large.check(branch(large, files))) == ["harm"]


def test_a_new_case_that_does_harm_counts_at_once(large):
    large.learn()
    large.ingest(write_runs([run(400, [shell("jest")])]))
    assert problems(large.check("shop-use-tools-verify")) == ["harm"]


def test_only_what_is_new_is_read_and_only_its_project_is_mined(large, monkeypatch):
    large.learn()
    read, mined, card_of, mine = [], [], archive.card_of, ProjectLearner.run
    monkeypatch.setattr(archive, "card_of", lambda case, stamp: read.append(case.run.id) or card_of(case, stamp))
    monkeypatch.setattr(ProjectLearner, "run", lambda self: mined.append(self.project.name) or mine(self))
    large.learn(write_runs(mistaken_runs(2, 500, project="store")))
    assert (sorted(read), mined) == (["r500", "r501"], ["store"])


@pytest.mark.parametrize("fate", ["deleted", "damaged"])
def test_the_memo_changes_no_result(large, fate):
    large.learn()
    large.outcome("r3", "failure")
    large.ingest(write_runs(mistaken_runs(30, 400)))
    large.learn()
    shutil.copytree(large.path, "twin")
    for path in (Hub("twin").path / ".git/hugskill/memo").iterdir():
        path.unlink() if fate == "deleted" else path.write_bytes(path.read_bytes()[:-9])
    assert large.learn().to_json() == Hub("twin").learn().to_json()
    assert large.check("shop-use-tools-verify").to_json() == Hub("twin").check("shop-use-tools-verify").to_json()
