"""A command whose failure was hidden meets no demand."""

import pytest

from benchmarks.plants import shell
from tests.support import commit, decide, run, write_runs

FRESH = "constraints: [{id: R, command: git commit, fresh: {run: {command: make test}, since: {edits: true}}}]"
AFTER = "constraints: [{id: R, command: git commit, after: {command: make test}}]"
COUNT = "constraints: [{id: R, command: git commit, count: {command: make test, min: 1}}]"
EDIT = {"tool": "Edit", "args": {"file_path": "app.py"}}


def ran(line, output):
    return {**shell(line), "result": output}


@pytest.mark.parametrize("rules", [FRESH, AFTER, COUNT], ids=["fresh", "after", "count"])
@pytest.mark.parametrize(
    ("line", "output", "decision"),
    [
        ("make test 2>&1 | tail -5", "FAILED test_cart.py::test_total\n1 failed, 3 passed in 0.1s", "deny"),
        ("make test 2>&1 | tail -5", "make: *** [Makefile:2: test] Error 1", "deny"),
        ("make test 2>&1 | tail -5", {"output": "cart.go:3:1: undefined: total", "exit_code": 0}, "deny"),
        ("make test || true", "make: command not found", "deny"),
        ("make test || echo oh dear", "oh dear", "deny"),
        ("make test; echo exit=$?", "exit=2", "deny"),
        ("make test; git status", "2 failed\nOn branch main", "deny"),
        ("make test > /dev/null 2>&1 || true", "", "deny"),
        ("make test | head -2", "one ok\ntwo ok", "deny"),
        ("make test | grep passed || true", "", "deny"),
        ("make test | grep -E 'ok|PASS'", "ok  cart", "deny"),
        ("make test | grep -c FAIL", "3", "deny"),
        ("make test | grep -v Error", "running", "deny"),
        ("make test | sed -n 1,3p", "a\nb\nc", "deny"),
        ("make test | head -c 20", "a", "deny"),
        ("make test > out.log 2>&1; head -3 out.log", "a\nb\nc", "deny"),
        ("make test > out.log 2>&1; wc -l out.log", "40 out.log", "deny"),
        ("out=$(make test 2>&1); echo finished", "finished", "deny"),
        ("make test | tail -5; git status", "make: *** [test] Error 1" + "\n  modified: a.py" * 14, "deny"),
        ("make test > out.log 2>&1; tail -3 out.log", "4 passed", "allow"),
        ("make test | grep -E 'passed|failed'", "4 passed", "allow"),
        ("make test | grep -v warning", "4 passed", "allow"),
        ("make test &", "", "deny"),
        ("make test | tail", None, "deny"),
        ("bash -c 'make test | tail'", "1 failed", "deny"),
        ("make test 2>&1 | Select-Object -Last 5", "1 failed", "deny"),
        ("make test 2>&1 | tail -5", "4 passed in 0.1s", "allow"),
        ("make test 2>&1 | tail -5", "error: no such cart\n4 pass\n0 fail", "allow"),
        ("make test > /dev/null && echo fine || echo oh dear", "fine", "allow"),
        ("make test > out.log 2>&1; echo exit=$?", "exit=0", "allow"),
        ("set -o pipefail; make test | tail", "1 failed, as expected", "allow"),
        ("make test && git push 2>&1 | tail", "error: failed to push", "allow"),
    ],
)
def test_an_earlier_line_counts_by_what_it_shows(rules, line, output, decision):
    assert decide(rules, shell("git commit"), [EDIT, ran(line, output)]).decision == decision


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("make test && git add . && git commit || echo failed", "allow"),
        ("make test || exit 1; git commit", "allow"),
        ("if make test; then git add .; git commit; fi", "allow"),
        ("set -euo pipefail\nmake test | tail\ngit commit", "allow"),
        ("sudo make test && git commit 2>&1 | tail", "allow"),
        ("make test 2>&1 | tail && git commit", "deny"),
        ("make test || true && git commit", "deny"),
        ("make test || git commit", "deny"),
        ("make test; git commit", "deny"),
        ("echo $(make test) && git commit", "deny"),
    ],
)
def test_a_command_on_the_same_line_counts_if_its_failure_would_stop_the_line(line, decision):
    assert decide(FRESH, shell(line), [EDIT]).decision == decision


def test_the_agent_is_told_why_its_run_did_not_count_unless_it_is_out_of_date_anyway():
    hidden = ran("make test | tail", "1 failed")
    assert "Run it by itself" in decide(FRESH, shell("git commit"), [EDIT, hidden]).findings[0].message
    assert "Run it by itself" not in decide(FRESH, shell("git commit"), [hidden, EDIT]).findings[0].message


def test_a_hidden_status_still_uses_up_a_limit():
    once = "constraints: [{id: R, command: deploy, count: {max: 1}}]"
    assert decide(once, shell("deploy"), [ran("deploy > /dev/null || true", "")]).decision == "deny"


def test_an_audit_finds_a_commit_after_a_hidden_failure(hub):
    commit(hub, {"ontology/tested.yaml": FRESH})
    calls = [EDIT, ran("make test 2>&1 | tail -5", "1 failed"), shell("git commit")]
    assert [flag.number for flag in hub.audit(write_runs([run(1, calls)])).flags] == [2]
