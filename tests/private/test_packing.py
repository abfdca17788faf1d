import pytest

from hugskill.git.repository import Repo
from hugskill.git.store import Store
from hugskill.private.packing import packing_lock
from tests.hosts.events import Agent
from tests.private.traces import damage, runs_in
from tests.support import git, mistaken_runs, write_runs, write_tree

MANY = 1001


@pytest.fixture
def cluttered(hub):
    """A hub with many loose objects, which nothing refers to."""
    write_tree("clutter", {str(number): str(number) for number in range(MANY)})
    paths = "".join(f"../clutter/{number}\n" for number in range(MANY))
    Repo(hub.path).run("hash-object", "-w", "--stdin-paths", data=paths.encode())
    return hub


def loose(hub):
    return int(git(hub, "count-objects").split()[0])


def objects(hub):
    return set(git(hub, "cat-file", "--batch-all-objects", "--batch-check").splitlines())


def test_an_ingest_packs_and_drops_nothing(cluttered):
    before = objects(cluttered)
    cluttered.ingest(write_runs(mistaken_runs(1)))
    assert loose(cluttered) == 0
    assert before < objects(cluttered)
    assert damage(cluttered) == ""


def test_a_few_loose_objects_are_left_alone(hub):
    hub.ingest(write_runs(mistaken_runs(1)))
    assert list((hub.path / ".git/objects/pack").iterdir()) == []


def test_the_hook_never_packs(cluttered, shop):
    cluttered.connect("claude-code", shop)
    Agent(shop).hears("remember: prices are in cents")
    assert len(cluttered.notes()) == 1
    assert loose(cluttered) > MANY


def test_gits_own_switch_turns_it_off(cluttered):
    git(cluttered, "config", "gc.auto", "0")
    cluttered.ingest(write_runs(mistaken_runs(1)))
    assert loose(cluttered) > MANY


def test_a_writer_does_not_wait_for_one_that_packs(cluttered):
    with packing_lock(Store.open(cluttered.path)):
        cluttered.ingest(write_runs(mistaken_runs(1)))
    assert runs_in(cluttered) == ["r0"]
    assert loose(cluttered) > MANY
