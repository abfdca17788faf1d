import random

import pytest
from skills_ref.validator import validate

from benchmarks.plants import WORDS, tool
from hugskill import Refused
from tests.support import merge, preview, problems, run, skill, text_of, write_runs, write_tree

BODIES = {
    "extract": "Call `pull_rows`.",
    "clean": "Call `scrub_rows`.",
    "publish": "Call `push_report`.",
    "chart": "Draw it.",
}
TASK = "Produce the monthly sales report for"


def release(number, skills=("extract", "clean", "publish"), bare=False):
    calls = [
        {**tool("pull_rows"), "result": {"batch": f"B{number:03}"}},
        tool("scrub_rows", batch=f"B{number:03}"),
        tool("Task", subagent_type="reviewer"),
        tool("push_report"),
    ]
    return run(number, [] if bare else calls, task=f"{TASK} {WORDS[number]}", outcome="success", skills=list(skills))


@pytest.fixture
def stocked(hub):
    folders = [
        skill(name, body, description=f"Use for the {name} stage of a sales report.") for name, body in BODIES.items()
    ]
    return merge(hub, folders[0]), merge(hub, folders[1:])


@pytest.fixture
def workflow(hub, stocked):
    merge(hub, write_tree(".", {"w.yaml": "workflows: [{id: PUB, goal: push_report, review: checkpoint}]"}) / "w.yaml")
    runs = [release(number, ["extract", "clean", *["chart"] * (number % 2), "publish"]) for number in range(9)]
    [(report, draft)] = hub.learn(write_runs(runs)).proposals
    assert report.proposal.kind == "workflow"
    hub.approve(report.proposal.id)
    return draft


def test_a_workflow_has_order_options_hand_offs_and_review(hub, workflow):
    text = text_of(workflow)
    steps = [line.split("`")[1] for line in text.splitlines() if line[1:3] == ". "]
    assert steps == ["extract", "clean", "chart", "reviewer", "publish"]
    for line in (
        "3. Optional: follow the Skill `chart`",
        "- `extract` gives `clean` its `batch`.",
        "- `push_report` waits for 1 sign-off (PUB).",
    ):
        assert line in text
    assert (validate(hub.path / "library/workflows" / workflow.name), hub.learn().proposals) == ([], [])


def test_recall_gives_it_first_for_such_a_task_and_not_for_one_stage(hub, workflow):
    assert [hub.recall(text).hits[0].doc.kind for text in (f"{TASK} toys", "clean stage")] == ["workflow", "skill"]


def test_a_member_cannot_be_rolled_back_or_retired_from_under_it(hub, stocked, workflow):
    with pytest.raises(Refused, match=workflow.name):
        hub.rollback(stocked[0])
    for member in ("clean", "chart"):
        report = hub.retire(member)
        assert (problems(report), workflow.name in report.findings[0].message) == (["dangling-reference"], True)
    hub.approve(hub.retire(["clean", workflow.name]).proposal.id)
    assert hub.lint() == []


def test_skills_in_any_order_are_no_workflow(hub, stocked):
    runs = [release(number, random.Random(number).sample(sorted(BODIES), 3), bare=True) for number in range(12)]
    assert [report for report, _ in hub.learn(write_runs(runs)).proposals if report.verdict == "pass"] == []


def test_skills_that_the_library_lacks_are_named():
    learned = preview([release(number, bare=True) for number in range(6)])
    assert (learned.proposals, any("lacks extract, clean and publish" in item.reason for item in learned.declined)) == (
        [],
        True,
    )
