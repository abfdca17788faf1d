import pytest

from benchmarks.attribution import stock
from benchmarks.faults import FAULTS
from benchmarks.plants import fails, shell, tool
from hugskill import BadInput, Hub
from hugskill.demo import scripted_runs as demo
from tests.support import cli, commit, git, mistaken_runs, run, write_runs


def verdicts(hub, runs):
    return hub.attribute(write_runs(runs)).to_json()["runs"]


def test_each_class_of_fault_gets_its_owner_with_evidence_and_nothing_is_stored(hub):
    stock(hub)
    kinds = [kind for kind in FAULTS for _ in range(3)]
    runs = [FAULTS[kind].planted_in(run(at, [shell("ls"), tool("lookup")]), 2) for at, kind in enumerate(kinds)]
    found = verdicts(hub, runs)
    assert [(item["owner"], item["cause"] * (item["owner"] == "none")) for item in found] == [
        FAULTS[kind][:2] for kind in kinds
    ]
    assert all(item["evidence"] and item["advice"] and 0 <= item["confidence"] <= 1 for item in found)
    assert {item["call"] for item, kind in zip(found, kinds, strict=True) if kind == "advice that fails"} == {2}
    assert git(hub, "for-each-ref", "refs/hugskill") == ""


def test_a_call_that_later_passes_unchanged_was_the_environment_and_gives_no_proposal(hub):
    runs = [
        *(run(n, [fails("e2e run", "Error: Executable doesn't exist")], outcome="failure") for n in range(3)),
        run(9, [shell("e2e run")]),
    ]
    assert [(item["owner"], item["cause"], item["call"]) for item in verdicts(hub, runs)[:3]] == [
        ("none", "environment", 0)
    ] * 3
    assert hub.learn("runs.jsonl").proposals == []


def test_an_outage_that_ends_a_run_outweighs_a_mistake_that_it_got_past():
    runs = [
        {**item, "calls": [*item["calls"], tool("upload", "HTTP 503")], "outcome": "failure"}
        for item in mistaken_runs(4)
    ]
    assert {(item["cause"], item["call"]) for item in verdicts(Hub("nowhere"), runs)} == {("environment", 2)}


def test_a_failure_with_no_failed_call_is_a_skills_if_it_skips_what_successes_check():
    found = {item["run"]: item for item in verdicts(Hub("nowhere"), demo.history())}
    assert (found["day-2"]["cause"], found["day-2"]["call"], "verify_company" in found["day-2"]["evidence"]) == (
        "no-check",
        5,
        True,
    )


@pytest.mark.parametrize("error", ["410 Gone: this API was retired", "Error: could not parse the tool call as JSON"])
def test_an_outside_cause_is_never_a_proposal_even_with_a_fix(hub, error):
    assert (
        hub.learn(write_runs([run(n, [tool("geo", error, v=1), tool("geo", v=2)]) for n in range(6)])).proposals == []
    )


def test_a_stale_note_is_named_and_makes_no_skill(hub):
    commit(hub, {"library/notes/db.md": "The database is at db-old.internal.\n"})
    calls = [fails("dbcli -h db-old.internal", "error: unknown host"), shell("dbcli -h db-new.internal")]
    learned = hub.learn(write_runs([run(number, calls) for number in range(5)]))
    assert (learned.proposals, "library/notes/db.md" in learned.declined[0].summary) == ([], True)


def test_a_persons_verdict_is_kept_and_steers_learn(hub):
    path = write_runs(mistaken_runs(4))
    hub.ingest(path)
    for name in ("r0", "r1"):
        cli("--hub", hub.path, "overrule", name, "environment", "--reason", "a broken image")
    hub.ingest(path)
    first = cli("--hub", hub.path, "attribute", path, "--json")["runs"][0]
    assert (first["owner"], first["cause"], first["evidence"]) == (
        "none",
        "environment",
        "Tester said so. a broken image",
    )
    assert hub.learn().proposals == []
    for name in ("r0", "r1"):
        hub.overrule(name, "skill")
    assert len(hub.learn().proposals) == 1
    with pytest.raises(BadInput, match="neither an owner nor a cause"):
        hub.overrule("r0", "bad luck")


def advised(number, *calls, said=None):
    told = [{"after_call": len(calls) - 1, "text": said}] if said else []
    return run(number, list(calls), outcome="failure", skills=["deploy"], user_messages=told)


@pytest.mark.parametrize("error", ["no healthy upstream", "Slow down! Retry in 30s", "x509: certificate has expired"])
def test_a_way_round_an_outage_does_not_rewrite_a_skill(hub, error):
    stock(hub)
    calls = [fails("shipit --legacy-auth", error), shell("shipit --legacy-auth --elsewhere")]
    assert hub.learn(write_runs([advised(number, *calls) for number in range(5)])).proposals == []


def test_advice_is_blamed_only_for_an_error_that_speaks_against_the_call(hub):
    stock(hub)
    errors = ["the flux capacitor gave out", "error: required flag --timeout not set"]
    found = verdicts(hub, [advised(at, fails("shipit --legacy-auth", error)) for at, error in enumerate(errors)])
    assert [item["cause"] for item in found] == ["unclear", "advice"]


def test_a_user_who_calls_it_off_answers_for_the_run(hub):
    stock(hub)
    [found] = verdicts(hub, [advised(1, shell("shipit"), said="Stop, the customer cancelled. Don't push anything.")])
    assert (found["owner"], found["cause"]) == ("none", "user")


def test_a_note_is_not_blamed_for_an_error_about_another_value(hub):
    stock(hub)
    call = fails("dbcli -h db-old.internal:5432 seed.sql", "seed.sql does not exist")
    assert verdicts(hub, [run(1, [call], outcome="failure")])[0]["owner"] == "none"
