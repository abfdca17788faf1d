"""The loop on real runs. These skip without HUGSKILL_DATA."""

import pytest
from skills_ref.validator import validate

from benchmarks import airline, coding_safety, histories
from tests.support import all_objects, git


def test_the_loop_on_a_frontier_models_repeated_mistake(hub, data):
    coding = data / "runs/coding"
    [(report, draft)] = hub.learn(coding / "sympy", project="sympy", outcomes=coding / "outcomes.csv").proposals
    hub.approve(report.proposal.id)
    text = hub.show(draft.name).text
    assert ("Use `bin/test`" in text, len(text.splitlines()) < 30) == (True, True)
    assert [validate(page.parent) for page in hub.path.rglob("SKILL.md")] == [[]] * 3
    assert hub.recall("run the tests", project="sympy").hits[0].doc.name == draft.name
    assert len({flag.run for flag in hub.audit(coding / "sympy").flags}) == 36
    assert hub.audit(coding / "sphinx").flags == []
    hub.rollback(report.proposal.id)
    assert (hub.audit(coding / "sympy").flags, git(hub, "fsck", "--strict")) == ([], "")


@pytest.mark.parametrize(("folder", "runs", "successes"), [("airline", 300, 143), ("telecom", 120, 72)])
def test_support_runs_ingest_with_their_outcomes_and_no_gold_actions(hub, data, folder, runs, successes):
    report = hub.ingest(data / "runs" / folder)
    assert (report.added, report.skipped) == (runs, [])
    assert sum(case.outcome == "success" for case in hub.cases()) == successes
    assert not any(key in all_objects(hub) for key in (b"evaluation_criteria", b"gt_data_hash", b'"kwargs"'))


def test_claude_code_sessions_ingest_and_give_no_proposal(hub, data):
    learned = hub.learn(data / "formats/claude-code")
    assert (learned.proposals, learned.cases > learned.sessions > 20) == ([], True)
    assert hub.ingest(data / "formats/claude-code").updated == 0


@pytest.mark.parametrize("benchmark", [airline, coding_safety])
def test_the_packs_meet_their_targets(data, benchmark, monkeypatch):
    monkeypatch.setenv("HUGSKILL_DATA", str(data))
    assert [str(figure) for figure in benchmark.measure() if figure.met is False] == []


def test_real_teams_histories_teach_their_lessons_and_no_traps(data, monkeypatch):
    monkeypatch.setenv("HUGSKILL_DATA", str(data))
    judged = [figure for figure in histories.measure() if figure.target]
    assert [figure.met for figure in judged] == [True, True], [str(figure) for figure in judged]
