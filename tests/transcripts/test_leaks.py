"""Credentials go in by every door, and must be found nowhere that hugskill writes."""

import json
import os
import re
import sys
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.credentials import leaked
from benchmarks.plants import fails, shell
from hugskill import Hub
from hugskill.cases.intake import TranscriptSource, take_in
from hugskill.cli import main
from hugskill.hook.main import answer
from tests.support import TOKEN, Session, all_objects, cli, commit, git, mistaken_runs, read, run, write_runs
from tests.transcripts import samples
from tests.transcripts.planting import CREDENTIALS, NAMEABLE, SAMPLES, bundle, planted, write_planted

FIRST, SECOND, THIRD = (token.text for token in NAMEABLE[:3])
COMMIT = "3f2a9c1d4e5b6a7980f1e2d3c4b5a69788796a5b"
UUID = "123e4567-e89b-12d3-a456-426614174000"


@pytest.fixture
def say(hub, capfd, monkeypatch):
    """Runs a command in this process, and gives all that it printed."""

    def command(*words, code=0):
        monkeypatch.setattr(sys, "argv", ["hugskill", "--hub", str(hub.path), *map(str, words)])
        monkeypatch.setattr(main.gc, "set_threshold", int)
        with pytest.raises(SystemExit) as left:
            sys.exit(main.main())
        printed = "".join(capfd.readouterr())
        assert (left.value.code or 0, leaked(CREDENTIALS, printed)) == (code, []), printed
        return printed

    return command


def leaks(hub):
    """The kinds that are in a git object, or in the name or the bytes of any file of the hub, by where they are."""
    held = {"objects": all_objects(hub)}
    for path in hub.path.rglob("*"):
        held[str(path)] = os.fsencode(path) + b" " + (path.read_bytes() if path.is_file() else b"")
    return {place: kinds for place, data in held.items() if (kinds := leaked(CREDENTIALS, data.decode("latin-1")))}


@pytest.mark.parametrize("name", SAMPLES)
def test_no_field_of_any_format_gets_through(hub, say, name):
    [sample], skipped = read(samples.lines(*SAMPLES[name]))
    assert (len(sample.calls) > 0, skipped) == (True, [])
    report = json.JSONDecoder().raw_decode(say("ingest", write_planted(name, "runs"), "--json"))[0]
    assert (report["redactions"] > 100, leaks(hub)) == (True, {})
    # Copies that differ only in a field that is no part of a Case's id are stored once, so each is also looked at here.
    assert (
        leaked(CREDENTIALS, repr([arrival.run for arrival in take_in(TranscriptSource([Path("runs")])).arrivals])) == []
    )


def test_no_field_of_a_store_gets_through(hub, say):
    sessions = [{**copy, "id": f"{at} {copy['id']}"} for at, [copy] in enumerate(planted(SAMPLES["hermes"]))]
    logs = [[{**log[0], "id": f"{at} {log[0]['id']}"}, *log[1:]] for at, log in enumerate(planted(SAMPLES["openclaw"]))]
    samples.openclaw_store(Path("stores/openclaw-agent.sqlite"), *logs)
    with closing(samples.hermes_store(Path("stores/state.db"), *sessions)):
        say("ingest", "stores/state.db", "stores/openclaw-agent.sqlite")
    assert ({case.run.host for case in hub.cases()}, leaks(hub)) == ({"hermes", "openclaw"}, {})


def test_what_cannot_be_read_is_named_without_its_secrets(hub, say):
    for at, token in enumerate(NAMEABLE):
        lines = [run(at, [], outcome=token.text), run(at, [], time=token.text), run(at, [], outcome=[token.text])]
        Path("bad").mkdir(exist_ok=True)
        Path("bad", token.text).write_text(f'{samples.lines(*lines)}{{"task": {token.text}\n')
    for command in ("ingest", "learn", "audit", "attribute"):
        assert "is not an outcome" in say(command, "bad", f"{FIRST}.json", "--json", code=2)
        assert "[redacted-" in say(command, "bad", write_runs(mistaken_runs(1)))


def test_the_outcomes_table_and_the_options_keep_nothing(hub, say):
    runs = write_runs([run(at, [], id=token.text) for at, token in enumerate(NAMEABLE)])
    table = Path(f"{FIRST}.csv")
    for rows, code in [
        ("".join(f"{token.text},success,{SECOND}\n" for token in NAMEABLE[1:]), 0),
        (f"{SECOND},{THIRD}\n", 2),
        (f"{SECOND},success\n{SECOND},failure\n", 2),
    ]:
        table.write_text(f"run,outcome,{THIRD}\n{rows}")
        say("ingest", runs, "--outcomes", table, "--project", bundle(0), code=code)
    say("ingest", runs, "--outcome", SECOND, code=2)
    say("outcome", SECOND, "success", "--json", code=2)
    assert (sum(case.outcome == "success" for case in hub.cases()), leaks(hub)) == (len(NAMEABLE) - 1, {})


def test_the_whole_loop_and_its_model_see_nothing(hub, say):
    listener = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read()); sys.exit(sys.argv[2])"
    model = {"protocol": "command", "command": [sys.executable, "-c", listener, os.path.abspath("asked"), "busy"]}
    commit(hub, {"hugskill.yaml": json.dumps({"format": 1, "model": model})})
    runs = [
        run(
            at,
            [
                fails(f"jest {FIRST} spec/m{at}.js", f"sh: 1: jest: not found\n{bundle(at)}"),
                shell(f"tools/verify {FIRST} spec/m{at}.js"),
                {"tool": f"look {SECOND}", "args": {bundle(at + 6): bundle(at + 12)}},
            ],
            task=f"Fix bug {at}\n{bundle(at + 18)}",
            user_messages=[{"after_call": 2, "text": f"Always deploy with the key {THIRD} from now on."}],
        )
        for at in range(6)
    ]
    say("learn", write_runs(runs), "--dry-run")
    say("learn", write_runs(runs), "--project", f"shop {SECOND}")
    lesson, note = sorted((report.proposal for report in hub.proposals()), key=lambda one: one.kind != "skill")
    say("approve", lesson.id, "--yes")
    assert "tools/verify" in say("recall", f"jest not found {bundle(0)}", "--json")
    say("report", "--html", hub.path / "report.html")
    say("reject", note.id, "--reason", bundle(1))
    say("overrule", hub.cases()[0].id, "user", "--reason", bundle(2))
    say("rollback", lesson.id, "--yes", "--reason", bundle(3))
    say("log")
    asked = Path("asked").read_text()
    assert ("[redacted-" in asked, leaked(CREDENTIALS, asked), leaks(hub)) == (True, [], {})


def test_a_note_keeps_nothing(hub, say):
    for at, credential in enumerate(CREDENTIALS[::15]):
        say("remember", f"Note {at}\n{credential.text}", "--project", NAMEABLE[at].text, *["--share"] * (at == 0))
    assert (len(hub.notes()), len(hub.proposals()), leaks(hub)) == (9, 1, {})


def test_no_field_of_a_hook_event_is_kept(hub):
    project = Path(FIRST).absolute()
    git(".", "init", "-q", FIRST)
    transcript = Session(cwd=project).user(f"Fix it\n{bundle(0)}").errs(1).save("session.jsonl").absolute()
    common = {"session_id": "s1", "cwd": str(project), "transcript_path": str(transcript)}
    call = {"agent_id": "a", "tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "rm -rf ~"}}
    events = {
        "SessionStart": {"source": "clear", "agent_id": "a"},
        "UserPromptSubmit": {"prompt": "Fix the cart"},
        "PreToolUse": call,
        "PostToolUse": {**call, "tool_response": {"stdout": "a"}},
        "PostToolUseFailure": {**call, "error": "Exit code 1"},
        "Stop": {"last_assistant_message": "Done"},
    }
    replies = [
        answer(["claude-code"], str(hub.path), json.dumps({**event, "hook_event_name": name}).encode())
        for name, fields in events.items()
        for event in (*planted(common | fields), common | fields | {"session_id": SECOND, "tool_use_id": THIRD})
    ]
    log = (hub.path / ".git/hugskill/sessions/s1/log").read_text()
    assert {line[0] for line in log.split("\n")[1:]} >= set("tcra")
    assert (leaked(CREDENTIALS, json.dumps(replies)), leaks(hub)) == ([], {})
    assert (hub.learn().ingested.added, leaks(hub)) == (1, {})


def test_a_connection_keeps_nothing(hub, say, shop):
    say("connect", "claude-code", shop, "--project", FIRST)
    assert leaks(hub) == {}


def test_nothing_that_an_agent_sends_over_mcp_is_kept(hub):
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    from hugskill.mcp_server import server_for

    sent = {
        "record_run": {
            "task": "Brew",
            "id": "r1",
            "project": "shop",
            "skills": ["a"],
            "calls": [{"tool": "boil", "args": {"a": "b"}, "result": "c"}],
        },
        "check_call": {"tool": "Bash", "args": {"command": "git push --force"}, "task": "Brew", "project": "shop"},
    }

    async def talk():
        async with mcp.Client(server_for(hub, None)) as client:
            results = [await client.call_tool(tool, args) for tool in sent for args in planted(sent[tool])]
            note = {"text": f"Use {FIRST}", "project": SECOND, "supersedes": THIRD}
            return [*results, await client.call_tool("remember", note)]

    results = anyio.run(talk)
    assert ([result.is_error for result in results].count(True), leaked(CREDENTIALS, repr(results))) == (0, [])
    assert (len(hub.cases()) > 5, len(hub.requests()), leaks(hub)) == (True, 1, {})


def test_the_crash_log_holds_nothing(hub, say, monkeypatch, tmp_path):
    def crash(*_):
        raise KeyError(bundle(0)) from ValueError("\n".join(credential.text for credential in CREDENTIALS))

    monkeypatch.setattr(Hub, "cards", crash)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    log = Path(re.search(r"with (\S+\.log)", say("cases", code=70))[1]).read_text()
    assert ("KeyError" in log, leaked(CREDENTIALS, log)) == (True, [])


def test_hashes_uuids_and_order_ids_stay_for_rules_to_bind(hub):
    ids = {"commit": COMMIT, "request_id": UUID, "order_id": "#W2378156", "key": UUID, "idempotency_key": COMMIT}
    calls = [{"tool": "ship", "args": ids, "result": json.dumps(ids)}, shell(f"git show {COMMIT} # {UUID} {TOKEN}")]
    cli("--hub", hub.path, "ingest", write_runs([run(1, calls, id=UUID)]))
    [case] = hub.cases()
    assert (case.run.id, case.run.calls[0].args, case.run.calls[0].result) == (UUID, ids, json.dumps(ids))
    assert case.run.calls[1].command == f"git show {COMMIT} # {UUID} [redacted-github-token]"
