"""A hub of format 1 goes to format 2 with the first change that needs it, and only then."""

from pathlib import Path

import pytest

from hugskill import Hub
from tests.support import branch, cli, commit, git, merge, mistaken_runs, problems, skill, write_runs, write_tree

NEW_RULE = "constraints:\n  - id: generated\n    writes: gen/**\n    forbid: true\n    message: It is generated.\n"
OLD_RULE = "constraints:\n  - id: no-launch\n    command: launch\n    forbid: true\n    message: Do not launch.\n"


@pytest.fixture
def old():
    git(".", "init", "-q", "-b", "unborn", "stored")
    git("stored", "fetch", "-q", str(Path(__file__).absolute().parent / "format-1.bundle"), "refs/*:refs/*")
    git("stored", "switch", "-q", "main")
    return Hub("stored")


def config_of(hub):
    return git(hub, "show", "main:hugskill.yaml")


def learned_in(hub, *projects):
    runs = [one for at, project in enumerate(projects, 1) for one in mistaken_runs(6, start=at * 100, project=project)]
    reports = [report for report, _ in hub.learn(write_runs(runs)).proposals]
    return [next(report for report in reports if report.proposal.id.startswith(project)) for project in projects]


def test_what_format_1_can_hold_leaves_the_number_alone(old):
    before = config_of(old)
    old.approve(old.proposal_ids()[0])
    merge(old, skill("plain"))
    merge(old, write_tree("packs", {"launch.yaml": OLD_RULE}) / "launch.yaml")
    assert config_of(old) == before


def test_the_first_excerpts_raise_the_number_and_change_nothing_else_that_was_stored(old):
    before, cases = config_of(old), {case.id: case for case in old.cases()}
    [report] = learned_in(old, "wiki")
    assert (report.verdict, report.proposal.kind, report.proposal.is_edited) == ("pass", "skill", False)
    assert "format" in problems(report, "warning")
    assert config_of(old) == before
    old.approve(report.proposal.id)
    assert config_of(old) == before.replace("format: 1", "format: 2")
    assert git(old, "diff", "--name-only", "--diff-filter=a", "main^", "main").split() == ["hugskill.yaml"]
    assert cases.items() <= {case.id: case for case in old.cases()}.items()


def test_learning_again_leaves_such_a_branch_as_it_is(old):
    [first], [second] = learned_in(old, "wiki"), learned_in(old, "wiki")
    assert first.proposal.tip == second.proposal.tip


def test_two_proposals_can_both_raise_it_and_a_rollback_never_lowers_it(old):
    names = [report.proposal.id for report in learned_in(old, "wiki", "mail")]
    for name in names:
        old.approve(name)
    commit(old, {"hugskill.yaml": "format: 2\nmax_cases: 70\n"})
    for name in names:
        assert "hugskill.yaml" not in old.rollback(name).files
    assert config_of(old).split() == ["format:", "2", "max_cases:", "70"]


def test_a_squash_is_not_taken_for_another_proposal_that_also_raises_it(old):
    names = [report.proposal.id for report in learned_in(old, "wiki", "mail")]
    for name in names:
        git(old, "merge", "--squash", f"hugskill/{name}")
        git(old, "commit", "-qm", "Take it in")
        assert set(names) & set(old.proposal_ids()) == set(names) - {name}
        git(old, "reset", "-q", "--hard", "HEAD^")


@pytest.mark.parametrize("rule", [NEW_RULE, OLD_RULE + "    when: platform == 'darwin'\n"])
def test_a_rule_that_format_1_lacks_raises_it(old, rule):
    report = old.propose(write_tree("packs", {"more.yaml": rule}) / "more.yaml")
    assert (report.verdict, report.proposal.kind) == ("pass", "ontology")
    old.approve(report.proposal.id)
    assert config_of(old).startswith("format: 2")


def test_a_branch_made_with_git_is_told_to_raise_it(old):
    [finding] = [
        one for one in old.check(branch(old, {"ontology/more.yaml": NEW_RULE})).findings if one.rule == "format"
    ]
    assert (finding.level, finding.path) == ("warning", "ontology/more.yaml")


def test_no_setting_travels_with_the_number(old):
    files = {"ontology/more.yaml": NEW_RULE, "hugskill.yaml": "format: 2\nevidence: {max_false_flags: 1}\n"}
    assert "one-purpose" in problems(old.check(branch(old, files)))


def test_the_setting_that_format_1_lacks_raises_it(old):
    report = old.propose(write_tree("new", {"hugskill.yaml": "format: 1\nkeep_cases_days: 900\n"}) / "hugskill.yaml")
    assert "format" in problems(report, "warning")
    old.approve(report.proposal.id)
    assert config_of(old).split() == ["format:", "2", "keep_cases_days:", "900"]


def test_the_whole_cases_of_an_old_proposal_are_not_passed_off_as_nothing(old):
    [report] = old.proposals()
    said = cli("--hub", old.path, "show", report.proposal.id, "--excerpts")
    assert all(name in said for name in [*report.proposal.cases, "nothing cut or masked"])
