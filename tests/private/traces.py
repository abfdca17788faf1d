"""Runs with a private text in them, and a search for what is left of it."""

import os
from pathlib import Path

from benchmarks.plants import shell
from tests.support import all_objects, git, mistake, run, write_runs

SECRET = "zanzibar7741"


def private_run(number=0, **fields):
    """A Run with the usual mistake, so that a Proposal brings it."""
    calls = [*mistake(SECRET), shell("cat clients.txt", f"client {SECRET}")]
    return run(number, calls, **{"task": f"Fix bug {number} for {SECRET}", **fields})


def settled(runs, name="runs.jsonl"):
    """A transcript that is old enough for the memo to keep a copy of it."""
    os.utime(path := write_runs(runs, name), (1e9, 1e9))
    return path


def traces(hub, text=SECRET):
    """The git objects, unpacked, and each file under `.git` that has the text."""
    files = (path for path in Path(hub.path, ".git").rglob("*") if path.is_file())
    found = [str(path.relative_to(hub.path)) for path in files if text.encode() in path.read_bytes()]
    return found + (["a git object"] if text.encode() in all_objects(hub) else [])


def damage(hub):
    return git(hub, "fsck", "--strict", "--no-dangling")


def runs_in(hub):
    return [card.run for card in hub.cards()]
