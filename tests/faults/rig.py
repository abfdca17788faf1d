"""A hub with a user's uncommitted work in it, the commands that change it, and what must hold if one is cut short."""

import json
import shutil
from pathlib import Path
from unittest import mock

from hugskill import Hub, HugskillError, background
from tests.private.traces import SECRET, private_run, traces
from tests.reflection import history
from tests.support import commit, git, merge, mistaken_runs, skill, write_runs, write_tree

FILES = {f"references/{number}.md": f"Part {number}.\n" * 900 for number in range(6)}
WORK = {
    "staged.txt": "staged",
    "untracked.txt": "untracked",
    "app.c": "edited",
    "library/skills/draft/SKILL.md": "mine",
}


def queue(hub, transcript):
    entry = {"transcript": str(transcript), "session": "s1", "host": "claude-code", "project": "shop"}
    write_tree(hub.path / ".git/hugskill", {"queue/s1.json": json.dumps(entry)})


def learn_in_the_background(place):
    """The job that a hook starts, once its pause is over. It keeps its fault for `doctor`, if the disk has room."""
    own = place / "hub/.git/hugskill"
    (own / "background/learn.started").unlink(missing_ok=True)
    with mock.patch("os.nice"):
        background.run("learn", str(place / "hub"))
    if (fault := own / "background/learn.fault").exists():
        raise HugskillError(fault.read_text(), "The disk may be full.")
    if (own / "queue/s1.json").exists():
        raise HugskillError("The transcript is still queued.", "The disk may be full.")


def with_a_secret(hub):
    """Put the secret into a pack and into loose objects: in a Case, a Proposal, a forgotten Note and the index."""
    hub.learn(write_runs([private_run(), *mistaken_runs(3, 1)], "private.jsonl"))
    git(hub, "repack", "-qad")
    hub.forget(hub.remember(f"Our client is {SECRET}").id)
    hub.recall("client")


def prepare(folder, name):
    """Gives the command of this name, as a function of a copy of this folder."""
    hub = Hub(folder / "hub")
    hub.init()
    commit(hub, {"app.c": "committed"})
    merge(hub, skill("deploy", "Deploy it.", {"old.md": "Old."}))
    merged = merge(hub, skill("ship", "Ship it.", FILES))
    shutil.rmtree("drafts")
    waiting = hub.propose(skill("deploy", "Deploy it better.", FILES)).proposal.id
    runs = write_runs(mistaken_runs(6))
    extras = {"purge": with_a_secret, "reflect": history.ingest, "background": lambda hub: queue(hub, runs)}
    extras.get(name, str)(hub)
    write_tree(hub.path, WORK)
    git(hub, "add", "staged.txt")
    return {
        "ingest": lambda place: Hub(place / "hub").ingest(runs),
        "learn": lambda place: Hub(place / "hub").learn(runs),
        "approve": lambda place: Hub(place / "hub").approve(waiting),
        "rollback": lambda place: Hub(place / "hub").rollback(merged),
        "remember": lambda place: Hub(place / "hub").remember("Always use pnpm"),
        "export": lambda place: Hub(place / "hub").export(place / "out", index=place / "AGENTS.md"),
        "purge": purge,
        "reflect": lambda place: Hub(place / "hub").prove([history.RULE]),
        "background": learn_in_the_background,
    }[name]


def purge(place):
    Hub(place / "hub").purge(matching=SECRET)


def copy(folder, place):
    shutil.rmtree(place, ignore_errors=True)
    shutil.copytree(folder, place, symlinks=True)
    return Path(place).absolute()


def files_in(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


def state(place):
    hub = Hub(place / "hub")
    notes = [note.text for note in hub.notes()]
    waiting = git(hub, "for-each-ref", "--no-merged=main", "--format=%(refname) %(tree)", "refs/heads/hugskill/")
    return {
        "inbox": ([card.id for card in hub.cards()], notes),
        "base": (git(hub, "rev-parse", "main^{tree}"), files_in(hub.path), git(hub, "status", "--porcelain", "-uall")),
        "proposals": waiting,
        "exported": {
            path: data for path, data in files_in(place).items() if path.parts[0] != "hub" and path.suffix != ".json"
        },
    }


def verify(place, command, before, after):
    """Says whether the change had been made."""
    assert all((place / "hub" / name).read_text() == text for name, text in WORK.items())
    assert git(place / "hub", "fsck", "--strict", "--no-dangling") == ""
    found = state(place)
    assert [part for part in ("inbox", "base", "proposals") if found[part] not in (before[part], after[part])] == []
    assert all(after["exported"][path] == data for path, data in found["exported"].items() if path.suffix != ".tmp")
    if found != after or command is purge:
        command(place)
    assert traces(Hub(place / "hub")) == []
    Hub(place / "hub").remember("The next command works", pin=True)
    after = {**after, "inbox": (after["inbox"][0], [*after["inbox"][1], "The next command works"])}
    assert state(place) == after
    assert [path for path in (place / "hub/.git").rglob("*.lock") if path.parent.name != "background"] == []
    return found["base"] != before["base"] or found["inbox"] != before["inbox"]
