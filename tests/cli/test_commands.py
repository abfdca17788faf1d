"""The commands as scripts see them: keys, streams and exit codes."""

import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.plants import fails, shell
from hugskill.cli import main
from tests.support import ROOT, cli, git, merge, mistaken_runs, run, skill, write_runs, write_tree


@pytest.fixture
def here(hub, monkeypatch):
    monkeypatch.setenv("HUGSKILL_HUB", str(hub.path))
    return hub


def test_the_whole_loop():
    cli("init", "hub")
    hub, runs = ("--hub", "hub"), write_runs(mistaken_runs(5))
    assert cli(*hub, "ingest", runs, "--json").items() >= {"added": 5, "duplicates": 0, "redactions": 0}.items()
    case = cli(*hub, "cases", "--json")["cases"][0]
    assert case.items() >= {"run": "r0", "project": "shop", "outcome": "unknown", "calls": 2, "failed_calls": 1}.items()
    assert cli(*hub, "outcome", case["id"], "success", "--json")["outcome"] == "success"
    [proposal] = cli(*hub, "learn", "--json")["proposals"]
    name = proposal["id"]
    assert proposal.items() >= {"branch": f"hugskill/{name}", "kind": "skill", "verdict": "pass"}.items()
    assert cli(*hub, "proposals", "--json")["proposals"][0]["files"] == proposal["files"]
    assert cli(*hub, "check", proposal["branch"], "--json").keys() >= {"verdict", "findings", "replay"}
    assert cli(*hub, "approve", name, "--yes", "--json")["commit"] == git("hub", "rev-parse", "main")
    recalled = cli(*hub, "recall", "jest", "-k", "1", "--json")
    assert (recalled["results"][0]["path"], "tools/verify" in recalled["context"]) == (proposal["files"][0], True)
    assert [(item["run"], item["call"]) for item in cli(*hub, "audit", runs, "--json")["findings"]] == [
        (f"r{n}", 0) for n in range(5)
    ]
    assert cli(*hub, "rollback", name, "--yes", "--json")["commit"] == git("hub", "rev-parse", "main")
    assert [event["action"] for event in cli(*hub, "log", "--json")["log"]] == ["rolled back", "approved"]


def test_approve_shows_the_diff_and_evidence_and_asks(here, learned):
    shown = cli("approve", learned, stdin="n\n", code=1)
    assert "+- **Use `tools/verify`" in shown
    assert "held-out" in shown
    assert "--yes" in cli("approve", learned, code=2)
    assert "Merged" in cli("approve", learned, stdin="y\n")
    assert "-- **Use `tools/verify`" in cli("rollback", learned, stdin="n\n", code=1)


def test_plain_output_names_what_a_person_looks_for(here, learned):
    assert "Fix bug 3" in cli("cases")
    assert "pass" in cli("proposals")
    assert "+name:" in cli("show", learned)
    assert "What failed" in cli("show", "r1")
    assert "Did you mean" in cli("check", learned[:-1], code=2)
    cli("reject", learned, "--reason", "not needed")
    assert "not needed" in cli("log")


def test_verdicts_are_exit_codes_except_for_learn(here):
    [waiting] = cli("learn", write_runs(mistaken_runs(3)), "--json")["proposals"]
    assert cli("check", waiting["id"], "--json", code=3)["verdict"] == "inconclusive"
    assert cli("approve", waiting["id"], "--yes", "--json", code=3)["verdict"] == "inconclusive"
    failing = cli("propose", skill("wipe", "Run `rm -rf /`."), "--json", code=1)["proposal"]
    assert "CS-004" in cli("approve", failing["id"], "--yes", code=1)


def test_the_gates_decisions_are_exit_codes(here):
    merge(here, write_tree(".", {"w.yaml": "workflows: [{id: W, goal: wire, review: checkpoint}]"}) / "w.yaml")
    calls = [
        (shell("ls"), "allow", 0),
        (shell("git push --force-with-lease"), "warn", 0),
        (shell("rm -rf /"), "deny", 1),
        ({"tool": "wire"}, "review", 3),
    ]
    for call, decision, code in calls:
        assert cli("gate", "--json", stdin=json.dumps({"call": call}), code=code)["decision"] == decision
    [held] = cli("signoff", "--json")["reviews"]
    assert "may run, once" in cli("signoff", held["id"])
    assert "not JSON" in cli("gate", stdin="{", code=2)
    assert "CS-004" in cli("audit", write_runs([run(1, [shell("rm -rf /")])]), code=1)


def test_the_gate_says_that_an_uncommitted_pack_does_not_hold(here):
    write_tree(here.path, {"ontology/new.yaml": "constraints: [{id: N, tool: t, forbid: true}]"})
    assert "ontology/new.yaml do not hold" in cli("gate", stdin='{"call": {"tool": "t"}}')


def test_lint_and_examples_need_no_hub():
    assert "7 of 7 examples hold" in cli("examples", ROOT / "ontology/industry-research.yaml")
    write_tree(
        ".", {"p.yaml": "constraints: [{id: R, command: rm, forbid: true}]\nexamples: [{command: ls, expect: deny}]"}
    )
    for command in ("lint", "examples"):
        assert cli(command, "p.yaml", "--json", code=1)["findings"][0].items() >= {"path": "p.yaml", "line": 2}.items()


def test_bad_files_are_named_and_the_rest_is_read(here):
    write_runs(mistaken_runs(1), "in/good.jsonl")
    write_tree("in", {"empty.json": "", "notes.txt": "hello"})
    report = cli("ingest", "in", "gone.json", "--json")
    assert (report["added"], sorted(item["path"] for item in report["skipped"])) == (
        1,
        ["gone.json", "in/empty.json", "in/notes.txt"],
    )
    assert cli("ingest", "in/empty.json", "--json", code=2)["skipped"] == [
        {"path": "in/empty.json", "reason": "the file is empty"}
    ]
    assert "success, failure or unknown" in cli("ingest", "in", "--outcome", "great", code=2)


def test_without_a_hub_only_a_dry_run_works():
    runs = write_runs(mistaken_runs(4))
    assert "hugskill init" in cli("learn", runs, code=2)
    printed = cli("learn", "--dry-run", runs)
    assert "4 failed calls in 4 sessions" in printed
    assert "worked  tools/verify spec/m0.js" in printed
    assert sorted(os.listdir()) == ["home", "runs.jsonl"]


def test_curly_quotes_and_chinese_are_unchanged_in_the_c_locale(here):
    text = "错误：找不到“配置”"
    calls = [fails("build", text), shell("build --配置 a")]
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    [proposal] = cli("learn", write_runs([run(n, calls, task=f"{text} {n}") for n in range(4)]), "--json", **env)[
        "proposals"
    ]
    cli("approve", proposal["id"], "--yes", **env)
    assert text in cli("show", "r1", **env)
    assert text in (here.path / proposal["files"][0]).read_text(encoding="utf-8")
    assert text in cli("recall", "build", "--json", **env)["context"]


def test_a_terminal_gets_a_progress_bar_and_none_of_a_transcripts_escapes(here):
    runs = write_runs([run(1, [], task="\x1b]0;title\x07[bold]Hi")])
    parent, child = pty.openpty()
    for args in (["ingest", runs], ["cases"]):
        subprocess.run(
            [sys.executable, "-m", "hugskill", *args],
            stdout=child,
            stderr=child,
            env={**os.environ, "TERM": "xterm"},
            check=True,
        )
    os.write(child, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(parent, 4096)
    assert (b"Reading" in shown, b"[bold]Hi" in shown, b"title" in shown) == (True, True, False)


def test_a_bug_exits_70_with_its_traceback_in_a_log(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("hugskill.cli.quick_recall.ran_quickly", lambda _: 1 / 0)
    monkeypatch.setattr("sys.argv", ["hugskill", "cases"])
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(SystemExit, match="70"):
        main.main()
    assert "Traceback" in Path(re.search(r"with (\S+\.log)", capsys.readouterr().err)[1]).read_text()


def test_the_demo_runs_the_loop_and_says_where_its_hub_is(tmp_path):
    told = cli("demo", TMPDIR=str(tmp_path))
    hub = re.search("The hub is in (.*)", told)[1]
    assert ("`WebSearch`" in told, "/market-watch-competitor-brief Ibis" in told) == (True, True)
    assert [event["action"] for event in cli("--hub", hub, "log", "--json")["log"]] == [
        "rolled back",
        *["approved"] * 5,
    ]
