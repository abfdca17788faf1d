import gzip
from pathlib import Path

import pytest

from hugskill import limits
from hugskill.transcripts.packing import zstd
from tests.support import Session, cli, read
from tests.transcripts.samples import codex_item, codex_says, lines, pi_session, rollout, says

SESSION = Session().user("Fix the cart").bash("ls").says("Done.").text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress], ids=["gzip", "zstd"])
def test_packing_is_recognised_by_content(pack, encoding):
    assert read(pack(SESSION.encode(encoding))) == read(SESSION)


def test_a_cut_off_zstd_gives_what_came_before_the_cut():
    runs, [reason] = read(zstd.compress(SESSION.encode()) + zstd.compress(SESSION.encode())[:20])
    assert runs == read(SESSION)[0]
    assert reason.startswith("the zstd data is truncated")


def test_a_cut_off_gzip_gives_what_it_holds():
    runs, [reason] = read(gzip.compress(SESSION.encode())[:-6])
    assert (runs, "truncated" in reason) == (read(SESSION)[0], True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b" " * (3 << 20)), "unpacked, it is over the limit of 1 MiB"),
        (b"\x1f\x8b" + bytes(range(99)), "damaged"),
        (zstd.compress(b" " * (3 << 20)), "unpacked, it is over the limit of 1 MiB"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 99, "the zstd data is damaged"),
        (b"PK\x03\x04rest", "packed with zip"),
        (lines({"hook_event_name": "Stop", "session_id": "s"}), "hook payloads"),
    ],
    ids=["bomb", "damaged", "zstd bomb", "damaged zstd", "zip", "hooks"],
)
def test_what_cannot_be_opened_is_named(content, cause, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT", 1 << 20)
    runs, [reason] = read(content)
    assert (runs, cause in reason) == ([], True)


def test_standard_input_is_a_path(hub):
    def run(*args, **options):
        return cli("--hub", hub.path, *args, "-", "--json", **{"stdin": SESSION, **options})

    assert [item["run"] for item in run("attribute")["runs"]] == ["s1"]
    assert (run("audit")["findings"], run("learn", "--dry-run")["proposals"], run("ingest")["added"]) == ([], [], 1)
    assert run("ingest", stdin="", code=2)["skipped"] == [{"path": "-", "reason": "standard input is empty"}]


@pytest.mark.parametrize(
    "session",
    [
        lambda name: Session(name).user("Fix it", parentUuid=None).says("Done").text,
        lambda name: lines(*rollout(codex_says("assistant", "Done"), name=name)),
        lambda name: lines(*pi_session(says("user", "Fix it"), says("assistant", "Done"), name=name)),
    ],
)
def test_files_that_were_joined_end_to_end_stay_separate_sessions(session):
    assert [run.session for run in read(session("a") + session("b"))[0]] == ["a", "b"]


def test_unknown_records_are_counted_and_known_bookkeeping_is_not(hub):
    odd = [
        codex_item("hologram"),
        codex_item("hologram"),
        codex_item("reasoning"),
        codex_item("token_count", "event_msg"),
    ]
    Path("r.jsonl").write_text(lines(*rollout(*odd, codex_says("assistant", "Done"))))
    assert hub.ingest("r.jsonl").to_json()["unknown_records"] == {"hologram": 2}
    assert "Passed over 2 records of unknown type: hologram (2)." in cli("--hub", hub.path, "ingest", "r.jsonl")


def test_a_sub_agent_with_no_task_is_part_of_its_session(hub):
    idle = Session().user("Warmup", isSidechain=True, agentId="a").says("Ready", isSidechain=True, agentId="a")
    Path("s.jsonl").write_text(SESSION)
    assert hub.ingest([idle.save("agent-a.jsonl"), "s.jsonl"]).skipped == []
    assert "sub-agent that never began" in read(idle.text)[1][0]
