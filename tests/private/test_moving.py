"""A backup of one machine's hub, restored into another's."""

import shutil
from pathlib import Path

import pytest

from benchmarks.plants import shell
from hugskill import BadInput, Hub
from tests.private.traces import SECRET, damage, private_run, runs_in, traces
from tests.support import cli, git, merge, mistaken_runs, run, skill, write_runs, write_tree

NAME = "shop-use-tools-verify"
CALL = {"call": {"tool": "shell", "args": {"command": "deploy prod"}}}


@pytest.fixture
def new(hub):
    git(".", "clone", "-q", "--no-local", hub.path, "new")
    return Hub("new")


def move(old, new):
    old.backup("backup")
    return new.restore("backup")


def texts_in(hub):
    return sorted(note.text for note in hub.notes())


def test_both_inboxes_are_kept_and_a_second_restore_changes_nothing(hub, new):
    hub.learn(write_runs(mistaken_runs(6)))
    hub.reject(NAME, "Not here")
    hub.outcome("r1", "failure")
    hub.remember("Always use pnpm")
    new.ingest(write_runs(mistaken_runs(2, 5)))
    new.remember("Prices are in cents")
    own = new.reject(new.propose(skill("ship")).proposal.id).id
    assert cli("--hub", hub.path, "backup", "backup", "--json")["cases"] == 6
    assert "5 Cases, 1 Note, 1 rejection" in cli("--hub", new.path, "restore", "backup")
    assert runs_in(new) == [f"r{number}" for number in range(7)]
    assert new.cards()[1].outcome == "failure"
    assert texts_in(new) == ["Always use pnpm", "Prices are in cents"]
    assert sorted(event.id for event in new.log()) == [own, NAME]
    assert new.learn(queued=True).proposals == []
    refs = git(new, "for-each-ref")
    new.restore("backup")
    assert git(new, "for-each-ref") == refs
    assert damage(new) == ""


def test_only_its_owner_can_read_a_backup(hub):
    hub.remember("Always use pnpm")
    hub.backup("backup")
    assert Path("backup").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("sizes", [([1, 2], [3]), ([3], [1, 2])])
def test_a_case_that_grew_on_one_machine_has_all_its_calls(hub, new, sizes):
    for machine, own in zip((hub, new), sizes, strict=True):
        for size in own:
            machine.record(run(0, [shell(f"step {at}") for at in range(size)]))
    hub.outcome("r0", "success")
    move(hub, new)
    [card] = new.cards()
    assert card.calls == 3
    assert card.outcome == "success"
    assert move(hub, new).cases == 0


def test_two_runs_that_got_one_id_are_both_kept(hub, new):
    first = hub.record(run(0, [shell("ls"), shell("cat a")]))
    assert new.record(run(0, [shell("ls"), shell("cat b")], id="other")).id == first.id
    move(hub, new)
    move(hub, new)
    assert runs_in(new) == ["other", "r0"]


@pytest.mark.parametrize("purger", ["old", "new"])
def test_what_either_side_purged_is_purged(hub, new, purger):
    hub.learn(write_runs([private_run(), *mistaken_runs(5, 1)]))
    hub.reject(NAME)
    hub.remember(f"Our client is {SECRET}")
    move(hub, new)
    {"old": hub, "new": new}[purger].purge(matching=SECRET)
    move(hub, new)
    new.ingest("runs.jsonl")
    assert traces(new) == []
    assert len(new.cards()) == 5
    assert len(new.log()) == 1
    assert damage(new) == ""


@pytest.mark.parametrize("forgetter", ["old", "new"])
def test_what_either_side_forgot_stays_forgotten(hub, new, forgetter):
    note = hub.remember("Always use pnpm").id
    move(hub, new)
    {"old": hub, "new": new}[forgetter].forget(note)
    move(hub, new)
    assert texts_in(new) == []


def test_a_note_that_one_side_pinned_is_pinned(hub, new):
    hub.remember("Always use pnpm")
    move(hub, new)
    hub.remember("Always use pnpm", pin=True)
    new.remember("Always use pnpm")
    move(hub, new)
    assert [note.pinned for note in new.notes()] == [True]


def test_a_sign_off_moves_and_is_spent_only_once(hub):
    rule = "workflows: [{id: W, goal: shell, high_risk: \"args.command.contains('prod')\", review: checkpoint}]"
    merge(hub, write_tree(".", {"w.yaml": rule}) / "w.yaml")
    git(".", "clone", "-q", hub.path, "new")
    (new := Hub("new")).gate(CALL)
    hub.sign_off(hub.gate(CALL).review.id)
    move(hub, new)
    assert new.gate(CALL).decision.decision == "allow"
    move(hub, new)
    move(new, hub)
    assert new.gate(CALL).decision.decision == "review"
    assert hub.gate(CALL).decision.decision == "review"


def test_another_clones_folder_can_be_restored(hub, new):
    hub.remember("Always use pnpm")
    assert new.restore(hub.path).notes == 1


@pytest.mark.parametrize(
    ("name", "why"), [("missing", "no file"), ("text", "no backup"), ("cut", "Cannot read"), ("bare", "no inbox")]
)
def test_a_file_that_is_no_backup_changes_nothing(hub, new, name, why):
    hub.remember("Always use pnpm")
    hub.backup("backup")
    Path("cut").write_bytes(Path("backup").read_bytes()[:-30])
    Path("text").write_text("Hello")
    git(hub, "bundle", "create", "-q", "../bare", "main")
    with pytest.raises(BadInput, match=why):
        new.restore(name)
    assert git(new, "for-each-ref", "refs/hugskill") == ""


def test_a_backup_does_not_replace_another_kind_of_file(hub):
    hub.remember("Always use pnpm")
    shutil.copy(hub.path / "hugskill.yaml", "mine")
    with pytest.raises(BadInput, match="is no backup"):
        hub.backup("mine")


@pytest.mark.parametrize("step", [1, -1])
def test_a_run_that_one_machine_has_redacted_more_of_stays_one_case(hub, new, step):
    calls = [shell("bin/connect Zq8vLm2Rk7x"), shell("printenv DB_PASSWORD", "Zq8vLm2Rk7x")]
    for clone, size in zip((hub, new)[::step], (1, 2), strict=True):
        clone.ingest(write_runs([run(1, calls[:size])]))
    move(hub, new)
    [case] = new.cases()
    assert [call.command for call in case.run.calls] == ["bin/connect [redacted-credential]", "printenv DB_PASSWORD"]
