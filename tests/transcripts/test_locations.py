from pathlib import Path

from hugskill.cases.intake import TranscriptSource, take_in
from hugskill.cases.projects import find_transcripts
from tests.support import Session, write_tree
from tests.transcripts import samples
from tests.transcripts.samples import lines, says

TALK = [says("user", "Fix the cart"), says("assistant", "Done")]


def test_each_host_gives_only_this_projects_sessions(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    folders = {"ours": str(tmp_path / "shop/api"), "theirs": str(tmp_path / "shop-api")}
    for name, cwd in folders.items():
        rollout = samples.rollout(samples.codex_says("assistant", "Done"), name=f"codex-{name}", cwd=cwd)
        write_tree(tmp_path, {f"codex/sessions/2026/03/01/rollout-{name}.jsonl": lines(*rollout)})
        session = samples.pi_session(*TALK, name=f"file-{name}", cwd=cwd)
        write_tree(home, {f".openclaw/agents/main/sessions/{name}.jsonl": lines(*session)})
    samples.openclaw_store(
        home / ".openclaw/agents/main/agent/openclaw-agent.sqlite",
        *(samples.pi_session(*TALK, name=f"store-{name}", cwd=cwd) for name, cwd in folders.items()),
    )
    samples.hermes_store(
        home / ".hermes/state.db",
        *(samples.hermes_session(*TALK, name=f"hermes/{name}", cwd=cwd) for name, cwd in folders.items()),
        samples.hermes_session(*TALK, name="helper", parent_session_id="hermes/ours"),
        samples.hermes_session(*TALK, name="chat"),
    ).close()
    intake = take_in(TranscriptSource(find_transcripts(tmp_path / "shop", required=True)))
    found = sorted(arrival.run.id for arrival in intake.arrivals)
    assert (found, intake.skipped) == (["codex-ours", "file-ours", "helper", "hermes/ours", "store-ours"], [])


def test_a_damaged_store_is_named_and_costs_only_itself(home):
    write_tree(home, {".hermes/state.db": "SQLite format 3\0" + "x" * 200})
    intake = take_in(
        TranscriptSource([*find_transcripts(Path.cwd(), True), Session().user("Fix it").bash("ls").save("s.jsonl")])
    )
    assert (len(intake.arrivals), ["cannot be read" in item.reason for item in intake.skipped]) == (1, [True])
