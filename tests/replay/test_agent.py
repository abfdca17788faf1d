"""Agent replay in the real sandbox, with a shell script as the agent."""

import json
from pathlib import Path

import pytest

from benchmarks.agent_statistics import share_with, simulate
from hugskill import Inconclusive, Refused
from hugskill.replay.agent.statistics import Pair, interval, judge
from tests.support import branch, cli, commit, git, merge, page, problems, skill

pytestmark = pytest.mark.usefixtures("sandbox")

OBEYS = "sed -n 's/^Write: //p' .agents/skills/*/SKILL.md > answer.txt 2>/dev/null; echo '{\"total_cost_usd\": 0.5}'"


def configure(hub, script=OBEYS, **settings):
    agent = {"command": ["sh", "-c", script], "pairs": 8, **settings}
    commit(hub, {"hugskill.yaml": json.dumps({"format": 1, "agent": agent})})


def teaching(word, *wanted):
    evals = [
        {"id": text, "prompt": "Write it.", "files": ["evals/files/in.txt"], "check": f"grep -q {text} answer.txt"}
        for text in wanted
    ]
    files = {"evals/evals.json": json.dumps({"evals": evals}), "evals/files/in.txt": "start"}
    return skill("scribe", f"Write: {word}", files=files)


def proposed(hub, word="yes", *wanted):
    return hub.propose(teaching(word, *(wanted or ["yes"]))).proposal.id


def test_the_rule_keeps_useless_edits_out_and_lets_good_ones_in():
    assert share_with("pass", simulate(0.5, 0.5, 600)) <= 0.05
    assert share_with("pass", simulate(0.4, 0.8, 300)) >= 0.9
    assert interval([Pair("a", False, True)] * 20)[0] > 0.7


def test_new_evals_cannot_outvote_one_of_the_bases():
    pairs = [Pair(name, name == "old", name != "old") for name in [*"abcdefghi", "old"] * 5]
    assert judge(pairs, 50, [*"abcdefghi", "old"], ["old"]).verdict == "fail"


def test_it_shows_the_plan_first_stops_early_and_proves_the_proposal(hub):
    configure(hub, required=True)
    name = proposed(hub)
    assert problems(hub.check(name), "pending") == ["agent-replay"]
    assert "Up to 16 runs of sh" in cli("--hub", hub.path, "replay", name, stdin="n\n", code=1)
    facts = cli("--hub", hub.path, "replay", name, "--yes", "--jobs", 1, "--json")
    assert (facts["verdict"], facts["pairs"], facts["base"]["successes"], facts["proposal"]["runs"]) == (
        "pass",
        5,
        0,
        5,
    )
    report = hub.check(name).to_json()
    assert (report["verdict"], report["replay"]["agent"], report["replay"]["evidence"]) == ("pass", True, "proven")
    hub.approve(name)
    assert hub.evals(agent=True).verdict == "pass"
    commit(hub, {"library/skills/scribe/SKILL.md": page("scribe", "Write: no")})
    assert hub.evals(agent=True).verdict == "fail"


def test_a_harmful_edit_fails_though_it_rewrites_the_eval(hub):
    merge(hub, teaching("yes", "yes"))
    configure(hub, pairs=10)
    name = proposed(hub, "no", "no")
    assert (hub.replay(name).to_json()["regressions"], problems(hub.check(name))) == (["scribe/yes"], ["agent-replay"])


def test_results_are_bound_to_the_contents_and_never_come_with_the_branch(hub):
    configure(hub, required=True)
    name = proposed(hub)
    hub.replay(name, out="results")
    assert hub.check(proposed(hub, "yes indeed")).verdict == "inconclusive"
    [own] = (hub.path / ".git/hugskill/replays").iterdir()
    forged = branch(hub, {f"library/skills/scribe/evals/{own.name}": own.read_text()}, start=f"hugskill/{name}")
    own.unlink()
    assert hub.check(forged).verdict == "inconclusive"
    git(hub, "switch", "-q", forged)
    with pytest.raises(Refused, match="come with the branch"):
        hub.replay(forged, collect=hub.path / "library")


def test_shards_are_collected_into_one_verdict(hub):
    configure(hub)
    name = proposed(hub)
    for number in (1, 2):
        cli("--hub", hub.path, "replay", name, "--yes", "--shard", f"{number}/2", "--out", "results")
        next((hub.path / ".git/hugskill/replays").iterdir()).unlink()
    assert [len(path.read_text().split("\n")) - 1 for path in Path("results").iterdir()] == [8, 8]
    assert cli("--hub", hub.path, "replay", name, "--collect", "results", "--json")["verdict"] == "pass"


def test_it_keeps_to_its_caps_and_goes_on_where_it_stopped(hub):
    configure(hub, jobs=1)
    name = proposed(hub)
    stops = [hub.replay(name, **caps) for caps in ({"runs": 3}, {"cost": 1.2}, {"minutes": 1e-9}, {})]
    assert [(len(done.standing.made), done.verdict) for done in stops] == [
        (3, "inconclusive"),
        (5, "inconclusive"),
        (5, "inconclusive"),
        (10, "pass"),
    ]
    assert [one.side for one in stops[-1].standing.made[:4]] == ["base", "proposal", "proposal", "base"]


@pytest.mark.parametrize(
    "script", ["sleep 30", "echo '429 rate limit' >&2; exit 1", 'echo \'{"is_error": true, "result": "429"}\'']
)
def test_when_every_run_times_out_or_is_rate_limited_it_is_inconclusive(hub, script):
    merge(hub, teaching("yes", "yes"))
    configure(hub, script, seconds=0.3 if "sleep" in script else 60)
    name = proposed(hub, "yes please")
    facts = hub.replay(name).to_json()
    assert (facts["verdict"], facts["pairs"], facts["losses"], facts["stopped_by"]) == (
        "inconclusive",
        0,
        0,
        "6 errors in a row",
    )
    assert ("time limit" in facts["reason"] or "429" in facts["reason"], hub.check(name).verdict) == (True, "pass")


def test_the_agent_gets_its_files_and_named_variables_and_never_the_check(hub, monkeypatch):
    monkeypatch.setenv("NAMED", "given")
    monkeypatch.setenv("UNNAMED", "kept back")
    configure(
        hub,
        '{ cat; cat in.txt; echo "$NAMED$UNNAMED"; ls -A ~; grep -rl "s[e]cret-check" /job; } > /tmp/seen; cp /tmp/seen'
        " seen; touch ~/x",
        env=["NAMED"],
    )
    check = {"prompt": "Go.", "files": ["evals/files"], "check": "sh $SKILL_DIR/evals/judge.sh"}
    files = {"evals/evals.json": json.dumps({"evals": [check]}), "evals/files/in.txt": "start"}
    name = hub.propose(
        skill("scribe", files=files | {"evals/judge.sh": '# secret-check\n[ "$(cat seen)" = Go.startgiven ]'})
    ).proposal.id
    assert {one.trial.success for one in hub.replay(name).standing.made} == {True}


def test_with_no_eval_there_is_nothing_to_replay(hub):
    configure(hub)
    with pytest.raises(Inconclusive, match="eval with a `check`"):
        hub.replay(hub.propose(skill("plain")).proposal.id)
