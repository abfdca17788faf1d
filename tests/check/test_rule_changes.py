import pytest

from benchmarks.plants import tool
from hugskill.library.yamlfile import dump
from tests.support import merge, problems, run, skill, write_runs, write_tree

RULE = {"id": "R1", "tool": ["pay", "refund"], "require": "args.amount < 100", "mode": "enforce"}


def pack_with(*rules, **more):
    return write_tree(".", {"limits.yaml": dump({"constraints": list(rules), **more})}) / "limits.yaml"


@pytest.mark.parametrize(
    ("change", "more", "how"),
    [
        ({"mode": "warn"}, {}, "from enforce to warn"),
        ({"tool": "pay"}, {}, "`tool` changes"),
        ({"when": "args.amount > 5"}, {}, "`when` is added"),
        ({"require": "args.amount < 900"}, {}, "`require` changes"),
        ({}, {"projects": ["shop"]}, "only in shop"),
        ({"message": "Too much.", "tool": ["pay", "refund", "wire"], "user_said": "yes"}, {}, None),
    ],
)
def test_the_report_lists_every_rule_that_is_weakened(hub, change, more, how):
    merge(hub, pack_with(RULE))
    report = hub.propose(pack_with({**RULE, **change}, **more))
    assert (report.verdict, problems(report, "warning")) == ("pass", ["R1"] if how else [])
    assert how is None or how in report.rules.weakened["R1"]


def test_the_report_lists_removed_rules_and_the_calls_newly_stopped_or_allowed(hub):
    hub.ingest(write_runs([run(1, [tool("pay", amount=500), tool("wire", amount=1), tool("pay", amount=1)])]))
    merge(hub, pack_with(RULE))
    changes = hub.propose(pack_with({"id": "R2", "tool": "wire", "forbid": True})).to_json()["ontology"]
    assert (changes["removed"], changes["added"]) == (["R1"], ["R2"])
    assert [
        [(call["run"], call["call"], call["rule"]) for call in changes[key]]
        for key in ("newly_allowed", "newly_stopped")
    ] == [
        [("r1", 0, "R1")],
        [("r1", 1, "R2")],
    ]


def test_a_change_to_the_ontology_changes_nothing_else(hub):
    assert problems(hub.propose([pack_with(RULE), skill("deploy")])) == ["one-purpose"]


def test_a_new_rule_names_the_merged_skills_that_it_refuses(hub):
    merge(hub, skill("payouts", "1. Call `wire`."))
    [finding] = hub.propose(pack_with({"id": "R2", "tool": "wire", "forbid": True})).findings
    assert (finding.level, finding.rule, finding.path) == ("warning", "R2", "library/skills/payouts/SKILL.md")


def test_a_looser_threshold_is_pointed_out(hub):
    report = hub.propose(
        write_tree(".", {"hugskill.yaml": "format: 1\nevidence: {min_sessions: 2}\n"}) / "hugskill.yaml"
    )
    assert (report.proposal.kind, report.verdict, problems(report, "warning")) == ("config", "pass", ["min_sessions"])
