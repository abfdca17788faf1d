import json

import pytest

from benchmarks.plants import shell
from hugskill import BadInput, Refused
from tests.support import ROOT, TOKEN, all_objects, git, merge, start, write_tree

CHECKPOINT = "workflows: [{id: W, goal: shell, high_risk: \"args.command.contains('prod')\", review: checkpoint}]"


def report(source="ruling"):
    return {"call": {"tool": "write_report", "args": {"risk_events": [{"level": "high", "sources": [source]}]}}}


@pytest.fixture
def guarded(hub):
    merge(hub, write_tree(".", {"w.yaml": CHECKPOINT}) / "w.yaml")
    return hub


def test_a_committee_needs_different_identities_and_covers_that_call_once(hub):
    merge(hub, ROOT / "ontology/industry-research.yaml")
    held = hub.gate(report())
    assert f"hugskill signoff {held.review.id}" in held.decision.findings[0].fix
    hub.sign_off(held.review.id)
    with pytest.raises(Refused, match="already"):
        hub.sign_off(held.review.id)
    assert hub.gate(report()).decision.decision == "review"
    git(hub, "config", "user.email", "second@example.com")
    type(hub)(hub.path).sign_off(held.review.id)
    assert [hub.gate(request).decision.decision for request in (report("other"), report(), report())] == [
        "review",
        "allow",
        "review",
    ]


def test_a_refusal_cannot_be_signed_off(hub):
    merge(hub, ROOT / "ontology/industry-research.yaml")
    assert (hub.gate(report(source="")).decision.decision, hub.reviews()) == ("deny", [])
    with pytest.raises(BadInput, match="No call waits"):
        hub.sign_off("abc")


def test_of_several_processes_only_one_spends_a_sign_off(guarded):
    request = {"call": {"tool": "shell", "args": {"command": "deploy prod"}}}
    guarded.sign_off(guarded.gate(request).review.id)
    processes = [start("--hub", guarded.path, "gate") for _ in range(4)]
    for process in processes:
        process.stdin.write(json.dumps(request))
        process.stdin.close()
    assert sorted(process.wait() for process in processes) == [0, 3, 3, 3]


def test_the_record_holds_no_secret_and_leaves_the_checkout_alone(guarded):
    assert guarded.gate({"call": shell(f"deploy prod --key {TOKEN}")}).decision.decision == "review"
    assert TOKEN.encode() not in all_objects(guarded)
    assert git(guarded, "status", "--porcelain") == ""
