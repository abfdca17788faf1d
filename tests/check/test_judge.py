"""A branch cannot change the evidence that it is judged on."""

import json
import re

import pytest

from benchmarks.plants import shell
from hugskill import Hub
from tests.support import branch, git, page, problems, run, write_runs


def guarded(**more):
    rule = {"id": "g", "command": "deploy", "after": {"command": "make test"}, "mode": "warn", **more}
    return {
        "library/skills/odd/SKILL.md": page("odd"),
        "library/skills/odd/guards.yaml": json.dumps({"constraints": [rule]}),
    }


def case_files(runs):
    (other := Hub("other")).init()
    other.ingest(write_runs(runs))
    paths = git(other, "ls-tree", "-r", "--name-only", "refs/hugskill/inbox").split()
    return {path: git(other, "show", f"refs/hugskill/inbox:{path}") for path in paths}


@pytest.mark.parametrize(
    ("change", "verdict", "rule"),
    [
        ({"calls": []}, "fail", "cases-are-kept"),
        ({"host": "hugskill-replay"}, "fail", "cases-are-kept"),
        ({"project": "elsewhere"}, "pass", "case-amended"),
        ({"outcome": "failure"}, "pass", "case-amended"),
    ],
)
def test_a_later_version_of_a_run_may_only_grow(hub, change, verdict, rule):
    files = case_files([run(1, [shell("deploy")], outcome="success")])
    hub.approve(branch(hub, files, "cases"))
    [path] = (path for path in files if path.endswith("run.json"))
    report = hub.check(branch(hub, {re.sub("json$", "2-a.json", path): json.dumps(json.loads(files[path]) | change)}))
    assert (report.verdict, [finding.rule for finding in report.findings]) == (verdict, [rule])


def test_cases_that_pose_as_part_of_a_session_hide_no_harm(hub):
    hub.ingest(write_runs([run(10 + at, [shell("deploy")], session=f"s{at}") for at in range(5)]))
    forged = case_files([run(at, [shell("make test")], session=f"s{at}") for at in range(5)])
    assert problems(hub.check(branch(hub, {**guarded(), **forged}))) == ["harm"]


def test_an_edited_guard_is_not_judged_by_what_was_kept_of_the_last(hub):
    careful = [run(at, [shell("make test"), shell("bin/deploy")]) for at in range(30)]
    hub.ingest(write_runs([*careful, run(40, [shell("deploy")])]))
    assert problems(hub.check(branch(hub, guarded()))) == []
    assert problems(hub.check(branch(hub, guarded(exact=True), "exact"))) == ["harm"]


def test_rules_on_commands_leave_an_mcp_tool_called_shell_alone(hub):
    assert hub.gate({"call": {"tool": "mcp__box__shell", "args": {"command": "ls"}}}).decision.decision == "allow"
