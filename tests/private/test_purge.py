"""What is purged leaves every object and file, and does not come back."""

import json
import tempfile

import pytest

from benchmarks.plants import shell
from hugskill import BadInput, Hub, Refused
from hugskill.cases.casebook import memo_of
from hugskill.git.repository import File, Repo
from tests.copies import done_once
from tests.hosts.events import Agent
from tests.private.traces import SECRET, damage, private_run, runs_in, settled, traces
from tests.support import Session, cli, git, merge, mistaken_runs, run, write_runs, write_tree


@pytest.fixture
def used(hub):
    """A hub whose Case r0 has grown, was marked, and is in the index and the memo."""
    runs = settled([private_run(), *mistaken_runs(2, 1)])

    def use():
        hub.record({**private_run(), "calls": private_run()["calls"][:1]})
        hub.learn(runs)
        hub.outcome("r0", "failure")
        hub.remember("Always use pnpm")
        hub.recall("bug")

    done_once("use with a private Case", hub.path, use)
    return hub


@pytest.mark.parametrize(("how", "is_packed"), [({"names": "r0"}, True), ({"matching": SECRET}, False)])
def test_a_case_leaves_every_object_and_file(used, how, is_packed):
    if is_packed:
        git(used, "gc", "-q", "--cruft")
        git(used, "multi-pack-index", "write")
    assert len(traces(used)) > 2
    assert used.purge(**how).purged == 1
    assert traces(used) == []
    assert damage(used) == ""
    assert runs_in(used) == ["r1", "r2"]
    assert "pnpm" in used.recall("use pnpm").context
    assert git(used, "gc", "-q") == ""


def test_a_purge_can_be_run_again_under_any_name_of_the_case(used):
    [case] = used.purge("r0").cases
    assert used.purge([case.id, case.id[5:11], "r0"]).purged == 0


LONGER = [*private_run()["calls"], shell("ls")]


def test_a_run_does_not_come_back_grown_or_copied(hub):
    changes = [{}, {"calls": LONGER}, {"calls": LONGER[:1]}, {"id": "copy", "calls": LONGER}, {"outcome": "success"}]
    hub.ingest(write_runs([private_run()]))
    hub.purge("r0")
    path = settled([*(private_run() | change for change in changes), *mistaken_runs(1, 1)], "again.jsonl")
    assert hub.learn(path, dry_run=True).cases == 1
    assert hub.learn(path, project="renamed").ingested.left_out == 5
    assert traces(hub) == []


def test_a_run_with_no_time_does_not_come_back(hub):
    hub.ingest(write_runs([private_run(time=None)]))
    hub.purge("r0")
    assert (
        hub.ingest(
            write_runs([private_run(time=None) | change for change in ({"calls": LONGER}, {"id": "copy"})])
        ).added
        == 0
    )


def test_a_run_that_only_opens_alike_is_kept_under_an_id_of_its_own(hub):
    hub.ingest(write_runs([run(0, [shell("ls"), shell("cat a")])]))
    [purged] = hub.purge("r0").cases
    hub.ingest(write_runs([run(0, [shell("ls"), shell("cat b")], id="other")]))
    hub.purge(purged.id)
    assert runs_in(hub) == ["other"]


def test_commands_that_store_nothing_pass_over_a_purged_run(used):
    used.purge("r0")
    assert [one.run for one in used.attribute("runs.jsonl").verdicts] == ["r1", "r2"]
    assert SECRET not in json.dumps(used.insights("runs.jsonl").to_json())


def test_a_program_cannot_record_a_purged_run(used):
    used.purge("r0")
    with pytest.raises(Refused, match="purged before"):
        used.record(private_run())


def test_a_purged_session_is_not_learned_from_the_queue(hub, shop):
    hub.connect("claude-code", shop)
    session, agent = Session("s1", shop).user(f"Bill {SECRET}").bash("ls"), Agent(shop)
    agent.hears(f"Bill {SECRET}")
    hub.ingest(session.save("s1.jsonl"))
    hub.purge("s1")
    agent.send("Stop", transcript_path=str(session.bash("pwd").save("s1.jsonl").absolute()))
    assert hub.learn(queued=True).ingested.left_out == 1
    assert traces(hub) == []


def test_a_hub_that_is_its_own_project_stays_connected(hub):
    hub.connect("claude-code", hub.path, SECRET)
    hub.purge(matching=SECRET)
    assert traces(hub) == [".git/hugskill/connection.json"]


def test_a_session_keeps_the_rest_of_its_log(hub, shop):
    hub.connect("claude-code", shop)
    for prompt in (f"Bill {SECRET}", "Now tidy up"):
        Agent(shop).hears(prompt)
    hub.purge(matching=SECRET)
    assert traces(hub) == []
    assert traces(hub, "Now tidy up") == [".git/hugskill/sessions/s1/log"]


@pytest.mark.parametrize(
    ("fate", "by_id"), [("current", False), ("forgotten", True), ("superseded", False), ("proposed", True)]
)
def test_a_note_is_purged_whatever_became_of_it(hub, fate, by_id):
    note = hub.remember(f"Our client is {SECRET}").id
    hub.recall("client")
    hub.remember("Always use pnpm", supersedes=note if fate == "superseded" else None)
    {"forgotten": hub.forget, "proposed": hub.share}.get(fate, str)(note)
    assert (hub.purge(note) if by_id else hub.purge(matching=SECRET)).purged == 1
    assert traces(hub) == []
    assert [note.text for note in hub.notes()] == ["Always use pnpm"]


def test_requests_and_held_calls_with_the_text_go_and_others_stay(hub):
    rule = "workflows: [{id: W, goal: shell, high_risk: \"args.command.contains('prod')\", review: checkpoint}]"
    merge(hub, write_tree(".", {"w.yaml": rule}) / "w.yaml")
    for name in (SECRET, "shop"):
        hub.gate({"call": {"tool": "shell", "args": {"command": f"deploy prod {name}"}}})
        hub.remember(f"The client is {name}", by_agent=True)
    hub.purge(matching=SECRET)
    assert traces(hub) == []
    assert len(hub.reviews()) == 1
    assert len(hub.requests()) == 1


def test_every_kind_of_state_file_is_cleared(used, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    names = ["replies/a.txt", "model/b", "replays/c.jsonl", "background/learn.fault", "queue/s.json", "rules-3.0"]
    names += ["../fast_import_crash_1", "../objects/pack/tmp_pack_x", "restoring-x/pack", "../../../hugskill-1.log"]
    state = {"shop": {"covered": ["stamp"], "shown": [], "unproven": [["A draft", [SECRET], "why"]]}}
    own = write_tree(used.path / ".git/hugskill", {**dict.fromkeys(names, SECRET), "replays/other.jsonl": "{}"})
    (own / "reflection.json").write_text(json.dumps(state))
    used.purge(matching=SECRET)
    assert traces(used) == []
    assert not (tmp_path / "hugskill-1.log").exists()
    assert (own / "replays/other.jsonl").exists()
    assert json.loads((own / "reflection.json").read_text())["shop"]["covered"] == ["stamp"]


@pytest.mark.parametrize("how", [{"names": "r1"}, {"matching": SECRET}])
def test_a_system_prompt_does_not_come_back(hub, how):
    hub.ingest(path := settled(mistaken_runs(1, 1, system_prompt=f"You work for {SECRET}.")))
    assert traces(hub)
    hub.purge(**how)
    hub.learn(path)
    assert traces(hub) == []


def test_a_process_that_began_before_a_purge_keeps_nothing_in_the_memo(used):
    memo = memo_of(Repo(used.path))
    used.purge("r0")
    memo.put("late", SECRET)
    assert traces(used) == []


def test_what_a_killed_ingest_left_is_removed(hub):
    repo = Repo(hub.path)
    repo.commit([], {"library/cases/ab/case-abcdef012345/notes.txt": File(SECRET.encode())}, "Ingest 1 Run\n")
    repo.run("hash-object", "-w", "--stdin", data=b'{\n "task": "%s",\n "calls": [\n\n ]\n}\n' % SECRET.encode())
    hub.purge(matching=SECRET)
    assert traces(hub) == []


def test_a_text_is_matched_in_json_inside_json(hub):
    result = json.dumps({"name": 'Zoë "Z" O\\Hara'})
    hub.ingest(write_runs([run(0, [shell("curl api", result)]), *mistaken_runs(1, 1)]))
    hub.purge(matching='Zoë "Z" O\\Hara')
    assert runs_in(hub) == ["r1"]


def test_a_hub_with_sha256_ids_is_purged(tmp_path):
    git(".", "init", "-q", "-b", "main", "--object-format=sha256", "long")
    (hub := Hub(tmp_path / "long")).init()
    hub.learn(write_runs([private_run(), *mistaken_runs(5, 1)]))
    git(hub, "gc", "-q")
    hub.purge("r0")
    assert traces(hub) == []
    assert damage(hub) == ""


def test_without_yes_it_shows_what_would_go_and_asks(used):
    said = cli("--hub", used.path, "purge", "--matching", SECRET, stdin="n\n", code=1)
    assert used.cards()[0].id in said
    assert SECRET not in said
    assert "--yes" in cli("--hub", used.path, "purge", "r0", code=2)
    assert runs_in(used) == ["r0", "r1", "r2"]
    assert "Purged 1 Case" in cli("--hub", used.path, "purge", "r0", stdin="y\n")


def test_the_text_can_come_from_standard_input(used):
    assert cli("--hub", used.path, "purge", "--matching", "-", "--yes", "--json", stdin=f"{SECRET}\n")["purged"] == 1
    assert "Left out 1 Run" in cli("--hub", used.path, "ingest", "runs.jsonl")


def test_what_came_in_while_a_person_was_asked_is_not_purged_unseen(used):
    with pytest.raises(Refused, match="More has come in"):
        used.purge(matching=SECRET, confirm=lambda _: bool(used.record(private_run(7))))


@pytest.mark.parametrize(
    ("how", "why"),
    [
        ({}, "Nothing was named"),
        ({"names": ["r0", "r9"]}, "no Case or Note r9"),
        ({"matching": " "}, "at least 3"),
        ({"matching": "calls"}, "every Case"),
    ],
)
def test_bad_input_purges_nothing(hub, how, why):
    hub.record(private_run())
    with pytest.raises(BadInput, match=why):
        hub.purge(**how)
    assert runs_in(hub) == ["r0"]


@pytest.mark.parametrize("fields", [{}, {"time": None}, {"task": "Connect with Zq8vLm2Rk7x"}])
@pytest.mark.parametrize("step", [1, -1])
def test_a_run_stays_out_when_another_reading_redacts_more_or_less_of_it(hub, fields, step):
    calls = [shell("bin/connect Zq8vLm2Rk7x"), shell("printenv DB_PASSWORD", "Zq8vLm2Rk7x")]
    first, second = [{**private_run(**fields), "calls": calls[:size]} for size in (1, 2)][::step]
    hub.ingest(write_runs([first]))
    hub.purge("r0")
    hub.ingest(write_runs([second]))
    assert runs_in(hub) == []
