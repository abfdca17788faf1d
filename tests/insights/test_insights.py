"""`insights` says what a history cost, and what hugskill would have made of it, from the past alone."""

import json
from pathlib import Path

import pytest

from benchmarks.plants import fails, shell
from hugskill import BadInput, Hub
from tests.support import TOKEN, Session, all_objects, cli, mistake, mistaken_runs, run, write_runs, write_tree


def insights(runs):
    return Hub("nowhere").insights(write_runs(runs))


def test_it_needs_no_hub_and_gives_the_fixed_keys():
    found = cli("insights", write_runs(mistaken_runs(10)), "--json")
    assert {"input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"} <= found["usage"].keys()
    [friction] = found["frictions"]
    assert (friction["sessions"], friction["calls"], friction["tokens"]) == (10, 10, 0)
    assert friction["example"]["failed"].startswith("jest spec/")
    assert "tools/verify" in friction["lesson"]
    assert found["payoff"] == []


def test_the_backtest_knows_a_lesson_only_once_earlier_sessions_prove_it():
    backtest = insights(mistaken_runs(10)).to_json()["backtest"]
    [lesson] = backtest["lessons"]
    needed = next(size for size in range(1, 10) if any(one.lesson for one in insights(mistaken_runs(size)).frictions))
    assert lesson["after_sessions"] == needed
    assert backtest["repeats"] == backtest["flagged"] == backtest["shown"] == 10 - needed
    assert backtest["false_holds"] == 0
    assert 0 < backtest["added_tokens"] < backtest["reread_tokens"]


def test_sessions_that_ran_side_by_side_do_not_teach_each_other():
    backtest = insights(mistaken_runs(10, ended="2026-03-02T00:00:00Z")).backtest
    assert backtest.known == []
    assert backtest.total.repeats == 0


def test_good_calls_are_held_until_the_guard_would_have_been_retired():
    later = [run(number, [shell(f"jest spec/m{number}.js")]) for number in range(10, 16)]
    found = insights([*mistaken_runs(6), *later])
    assert found.backtest.total.false_holds == 2
    assert found.backtest.holds[0].call == "jest spec/m10.js"
    assert [one.is_retired for one in found.backtest.known] == [True]


def test_calls_that_people_keep_refusing_are_shown_with_their_words_but_a_plan_sent_back_is_no_loss():
    def refusing(number):
        calls = [
            {**shell(f"git push origin topic/{number}"), "ok": False, "blocked": "user", "seconds": 500},
            {"tool": "ExitPlanMode", "args": {}, "ok": False, "blocked": "user"},
        ]
        return run(number, calls, user_messages=[{"after_call": 0, "text": "I push myself."}])

    found = insights([refusing(1), refusing(2)])
    [loss] = found.frictions
    assert loss.summary == "A person refuses `git push origin`"
    assert loss.example["said"] == "I push myself."
    assert (found.lost.calls, found.lost.seconds) == (2, 0)


def test_the_worst_comes_first_with_its_tokens_and_time_and_failing_tests_are_no_loss():
    def calls(number):
        slow = {**fails("make docs", "make: sphinx: No such file or directory"), "tokens": 50, "seconds": 7200}
        red = fails("tools/verify", "FAILED spec/a.js\n1 failed, 3 passed")
        return [*mistake(number)[:1] * 2, slow, red, red, red]

    found = insights([run(number, calls(number)) for number in range(2)])
    assert [(loss.spent.calls, loss.spent.tokens, loss.spent.seconds) for loss in found.frictions] == [
        (4, 0, 0),
        (2, 100, 1200),
    ]
    assert found.lost.calls == 6
    assert found.kinds["failing tests and builds"].calls == 6
    assert list(found.commands) == ["make docs"]


@pytest.mark.parametrize(
    ("calls", "says"),
    [([], "No call was lost"), ([shell("ls")], "They made 1 call"), (mistake(1), "jest spec/m1.js")],
)
def test_a_single_session_still_gets_something_true(calls, says):
    said = cli("insights", write_runs([{"task": "Look", "calls": calls}]), "--html", "page.html")
    assert says in said
    assert "no lesson in time" in said
    assert says in Path("page.html").read_text()


def test_with_no_path_it_finds_the_projects_transcripts_and_counts_a_copy_once(shop, home, monkeypatch):
    session = Session("s1", shop).user("Fix it").bash("jest", "sh: 1: jest: not found", error=True)
    session.records[1]["message"] |= {"id": "m1", "usage": {"input_tokens": 5, "output_tokens": 7}}
    text = "".join(json.dumps(record) + "\n" for record in session.records)
    folder = home / ".claude/projects" / str(shop).replace("/", "-").replace("_", "-")
    write_tree(folder, {"s1.jsonl": text, "copy.jsonl": text})
    monkeypatch.chdir(shop)
    found = Hub().insights()
    assert (found.sessions, found.usage.output_tokens, found.frictions[0].spent.tokens) == (1, 7, 12)


def test_with_no_transcripts_it_says_where_it_looked(shop, monkeypatch):
    monkeypatch.chdir(shop)
    assert "hugskill insights PATH" in cli("insights", code=2)


def test_with_a_hub_it_looks_at_the_hubs_cases_stores_nothing_and_can_take_one_project(hub):
    used = {"input_tokens": 10}
    hub.ingest(write_runs([*mistaken_runs(2, usage=used), *mistaken_runs(3, start=9, project="blog", usage=used)]))
    before = all_objects(hub)
    assert hub.insights().usage.input_tokens == 50
    assert hub.insights(project="blog").sessions == 3
    assert hub.insights(write_runs(mistaken_runs(1, start=30))).sessions == 1
    assert all_objects(hub) == before
    with pytest.raises(BadInput, match="no Runs of a project called blug"):
        hub.insights(project="blug")


def test_a_lesson_that_was_rejected_is_not_offered_again(hub, learned):
    hub.reject(learned, "We are moving to jest.")
    [loss] = hub.insights().frictions
    assert loss.lesson is None
    assert "We are moving to jest" in loss.why_none


def test_no_secret_is_shown():
    runs = [run(number, [fails(f"deploy --token {TOKEN}", f"error: invalid token {TOKEN}")]) for number in range(2)]
    said = cli("insights", write_runs(runs), "--html", "page.html")
    assert "deploy" in said
    assert TOKEN not in said + Path("page.html").read_text()
