import json
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from hugskill import Hub, Refused
from tests.conftest import IN_CI
from tests.faults.rig import copy, prepare, queue, state, verify, with_a_secret
from tests.private.traces import SECRET, damage, traces
from tests.reflection import history
from tests.support import ROOT, git, merge, mistaken_runs, skill, start, write_runs, write_tree

POINTS = {"ingest": 30, "learn": 30, "approve": 45, "rollback": 45, "remember": 25, "export": 25}
POINTS |= {"purge": 15, "reflect": 5, "background": 5}
"""How many times CI kills each command. Elsewhere every fifth of these points is tried."""
WRITING = {"fast-import", "update-ref", "merge", "update-index", "os.rename", "os.remove", "reflog", "pack-objects"}


def run_until(command, place, point=None, delay=0.0):
    """In a process group of its own, which is killed, git and all, just after that step starts. Gives the steps."""

    def child(pipe):
        os.setsid()
        steps = []

        def note(event, args):
            if event in ("subprocess.Popen", "os.rename", "os.remove"):
                steps.append(args[1][3] if event == "subprocess.Popen" else event)
                if len(steps) - 1 == point:
                    threading.Timer(delay, os.killpg, [0, signal.SIGKILL]).start()
                    threading.Event().wait(0 if event == "subprocess.Popen" else 1)

        sys.addaudithook(note)
        command(place)
        pipe.send(steps)

    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=child, args=[theirs])
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return ours.recv() if point is None else None


@pytest.mark.parametrize("name", POINTS)
def test_a_killed_command_is_whole_or_absent(name):
    command, chance = prepare(Path("template").absolute(), name), random.Random(name)
    before = state(copy("template", "place"))
    command(copy("template", "place"))
    steps, after = run_until(command, place := copy("template", "place")), state(place)
    weights = [12 if step in WRITING else 1 for step in steps]
    for point in chance.choices(range(len(steps)), weights, k=POINTS[name])[:: 1 if IN_CI else 5]:
        run_until(command, place := copy("template", "place"), point, chance.uniform(0, 0.008))
        verify(place, command, before, after)
    assert before != after


@pytest.mark.parametrize("name", ["approve", "rollback"])
@pytest.mark.parametrize("moment", ["files", "ref", "maintenance"])
def test_a_kill_inside_git_leaves_no_lock_and_no_half_checkout(name, moment):
    command = prepare(Path("template").absolute(), name)
    before = state(copy("template", "place"))
    command(place := copy("template", "place"))
    after, place = state(place), copy("template", "place")
    hooks = {
        "files": {"hooks/post-index-change": "#!/bin/sh\nrm $0; touch .git/index.lock; kill -9 0"},
        "ref": {"hooks/reference-transaction": "#!/bin/sh\ngrep -q heads/main && rm $0 && kill -9 0; true"},
        "maintenance": {"hooks/post-index-change": "#!/bin/sh\nrm $0; touch .git/objects/maintenance.lock; kill -9 0"},
    }[moment]
    write_tree(place / "hub/.git", hooks).joinpath(*hooks).chmod(0o755)
    run_until(command, place, point=-1)
    assert list((place / "hub/.git").rglob("*.lock"))
    assert not verify(place, command, before, after)


@pytest.mark.parametrize("name", [name for name in POINTS if IN_CI or name not in ("reflect", "background")])
def test_a_full_disk_loses_nothing(name):
    rig = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]
    if sys.platform != "linux" or subprocess.run([*rig, "true"], capture_output=True).returncode:
        pytest.skip("there is no mount namespace to make a small disk in")
    subprocess.run(
        [*rig, sys.executable, "-m", "tests.faults.full_disk", name, str(IN_CI)],
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        check=True,
    )


def test_eight_writers_at_once_all_get_their_change_in(hub):
    names = [hub.propose(skill(name, f"Do {name}.")).proposal.id for name in ("aa", "bb", "cc")]
    hub.approve(names[2])
    write_tree(hub.path, {"mine.txt": "mine"})
    commands = [
        *(["ingest", write_runs(mistaken_runs(3, 10 * at, project=f"p{at}"), f"{at}.jsonl")] for at in (1, 2)),
        ["learn", write_runs(mistaken_runs(6))],
        *(["approve", name, "--yes"] for name in names[:2]),
        ["rollback", names[2], "--yes"],
        ["remember", "Always use pnpm"],
        ["export", "out"],
    ]
    processes = [start("--hub", hub.path, *command) for command in commands]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 8
    hub = Hub(hub.path)
    assert (len(hub.cards()), len(hub.notes()), len(hub.log())) == (12, 1, 4)
    assert git(hub, "ls-files", "library/skills").split() == [
        "library/skills/aa/SKILL.md",
        "library/skills/bb/SKILL.md",
    ]
    assert (git(hub, "status", "--porcelain"), git(hub, "fsck", "--strict", "--no-dangling")) == ("?? mine.txt", "")


def test_a_purge_among_other_writers_takes_only_its_own(hub):
    with_a_secret(hub)
    hub.ingest(write_runs([{**history.session(number), "project": "till"} for number in range(6)], "till.jsonl"))
    queue(hub, Path("private.jsonl").absolute())
    write_tree(".", {"drafts.json": json.dumps([{**history.RULE, "project": "till"}])})
    commands = [
        ["purge", "--matching", SECRET, "--yes"],
        ["reflect", "--drafts", "drafts.json"],
        ["ingest", write_runs(mistaken_runs(2, 10, project="other"))],
    ]
    with subprocess.Popen([sys.executable, "-m", "hugskill.background", "learn", hub.path]):
        processes = [start("--hub", hub.path, *command) for command in commands]
        assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 3
    assert list((hub.path / ".git/hugskill").glob("background/*.fault")) == []
    assert traces(hub) == []
    assert len(hub.cards()) == 11
    assert "till-preferences" in hub.proposal_ids()
    assert damage(hub) == ""


def test_the_next_ingest_finishes_a_purge_that_was_killed_among_its_objects(hub):
    with_a_secret(hub)
    steps = run_until(lambda place: Hub(place).purge("r0"), copy(hub.path, "trial"))
    run_until(lambda place: Hub(place).purge("r0"), hub.path, steps.index("pack-objects"))
    assert traces(hub, f"client {SECRET}")
    hub.ingest("private.jsonl")
    assert traces(hub, f"client {SECRET}") == []
    assert len(hub.cards()) == 3


def test_the_lock_of_a_git_that_is_at_work_is_left_alone(hub):
    write_tree(hub.path, {".git/hugskill/writing": "", "app.c": "1"})
    git(hub, "add", "app.c")
    editor = "sh -c 'echo Mine >$0; hugskill log >/dev/null; test -e .git/index.lock'"
    subprocess.run(["git", "commit", "-qa"], cwd=hub.path, env={**os.environ, "GIT_EDITOR": editor}, check=True)
    assert (git(hub, "log", "-1", "--format=%s"), git(hub, "status", "--porcelain")) == ("Mine", "")


def appending(hub):
    merge(hub, skill("deploy", "One.\n\nTwo."))
    return hub.propose(
        skill("deploy", "One.\n\nTwo.\n\nThree.")
    ).proposal.id, hub.path / "library/skills/deploy/SKILL.md"


def killed_at_the_ref(hub, name):
    hook = {"hooks/reference-transaction": "#!/bin/sh\ngrep -q heads/main && rm $0 && kill -9 0; true"}
    write_tree(hub.path / ".git", hook).joinpath(*hook).chmod(0o755)
    run_until(lambda _: Hub(hub.path).approve(name), None, point=-1)


def test_an_approval_that_git_refuses_touches_nothing(hub):
    name, path = appending(hub)
    text = path.read_text()
    (hub.path / ".git/index.lock").touch()
    with pytest.raises(Refused, match=r"index\.lock"):
        hub.approve(name)
    (hub.path / ".git/index.lock").unlink()
    assert (path.read_text(), bool(hub.approve(name).commit)) == (text, True)


@pytest.mark.parametrize("is_staged", [False, True])
def test_an_edit_made_after_a_crash_is_kept(hub, is_staged):
    name, path = appending(hub)
    killed_at_the_ref(hub, name)
    path.write_text(text := path.read_text().partition("\nTwo.")[0])
    git(hub, "add", path) if is_staged else None
    Hub(hub.path).proposals()
    assert (path.read_text(), bool(git(hub, "diff", "--cached"))) == (text, is_staged)


def test_an_editors_idle_git_does_not_hold_up_the_clearing_up(hub):
    name, _ = appending(hub)
    killed_at_the_ref(hub, name)
    with subprocess.Popen(["git", "cat-file", "--batch"], cwd=hub.path, stdin=subprocess.PIPE):
        assert (bool(Hub(hub.path).approve(name).commit), git(hub, "status", "--porcelain")) == (True, "")
