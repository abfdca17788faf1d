"""What the memo keeps of transcripts and Cases, and work on several cores, change no result."""

import os
import pickle
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from isal import isal_zlib

from benchmarks.plants import shell
from hugskill import Hub, cores
from hugskill.cases import case, identity, preparing
from hugskill.cases.casebook import memo_of
from hugskill.git.repository import Repo
from tests.support import TOKEN, git, mistaken_runs, run, write_runs

INBOX = "refs/hugskill/inbox"


def old_file(runs, name="runs/a.jsonl", tail=""):
    path = write_runs(runs, name)
    path.write_text(path.read_text() + tail)
    os.utime(path, (1e9, 1e9))
    return path


@pytest.fixture
def spy(monkeypatch):
    def on(module, name):
        calls, real = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: calls.append(args[0]) or real(*args))
        return calls

    return on


def test_an_unchanged_file_is_not_read_again_and_counts_the_same(hub, spy):
    old_file([*mistaken_runs(6), run(7, [shell(f"echo {TOKEN}")])], tail="not JSON\n")
    hub.learn("runs")
    shutil.copytree(hub.path, "twin")
    shutil.rmtree("twin/.git/hugskill/memo")
    new = old_file([run(9, [shell("make docs")])], "runs/b.jsonl")
    expected = Hub("twin").learn("runs").to_json()
    read, compared, analysed = spy(preparing, "contents_of"), spy(identity, "reconcile"), spy(case, "steps_of")
    found = hub.learn("runs").to_json()
    assert [path.name for path in read] == [new.name]
    assert [one.head.id for some in compared for one in some] == [one.id for one in analysed] == ["r9"]
    for result in (found, expected):
        for proposal in result["proposals"]:
            proposal.pop("tip", None)
    assert found == expected
    assert (found["duplicates"], found["redactions"], len(found["skipped"])) == (7, 1, 1)


def test_a_file_is_read_again_after_any_change_to_it_or_to_the_options(hub):
    hub.learn(old_file([run(1, [shell("make a")])]))
    path = old_file([run(2, [shell("make b")])])
    assert hub.learn(path).ingested.added == 1
    assert hub.learn(path, project="other").ingested.updated == 1
    assert hub.learn(path, project="other", outcome="failure").ingested.updated == 1


def test_a_file_that_was_just_written_is_not_trusted_to_stay_the_same(hub, spy, monkeypatch):
    monkeypatch.setattr(preparing, "_COARSEST_CLOCK", 3600)
    path, read = write_runs(mistaken_runs(1)), spy(preparing, "contents_of")
    hub.learn(path)
    hub.learn(path)
    assert len(read) == 2


def test_cases_that_are_gone_come_back_from_an_unchanged_file(hub):
    hub.learn(path := old_file(mistaken_runs(2)))
    tree = git(hub, "rev-parse", f"{INBOX}^{{tree}}")
    git(hub, "update-ref", "-d", INBOX)
    assert (hub.learn(path).ingested.added, git(hub, "rev-parse", f"{INBOX}^{{tree}}")) == (2, tree)


@pytest.mark.parametrize("field", ["task", "project", "session", "id", "system_prompt", "cwd"])
def test_the_memo_keeps_no_secret(hub, field):
    hub.learn(old_file([run(1, [shell(f"echo {TOKEN}")], **{field: f"/{TOKEN}"})]))

    def texts(value):
        if isinstance(value, bytes):
            with suppress(isal_zlib.error):
                yield isal_zlib.decompress(value)
        elif isinstance(value, tuple | list):
            yield from (text for item in value for text in texts(item))

    files = [path.read_bytes() for path in (hub.path / ".git/hugskill/memo").iterdir()]
    unpacked = [text for data in files for text in texts(pickle.loads(data[4:]))]
    assert unpacked and not any(TOKEN.encode() in data for data in (*files, *unpacked))


def test_a_kept_analysis_holds_only_for_that_run_and_takes_what_people_say_later(hub):
    hub.ingest(write_runs([run(1, [shell("make a")])]))
    hub.outcome("r1", "failure")
    [first] = hub.cases()
    assert (first.outcome, [step.text for step in first.steps]) == ("failure", ["make a"])
    memo, slot = memo_of(Repo(hub.path)), ("case", first.id)
    stale = memo.get(slot)
    hub.ingest(write_runs([run(1, [shell("make a"), shell("make b")])]))
    memo.put(slot, stale)
    [grown] = hub.cases()
    assert (grown.outcome, grown.revision, len(grown.steps)) == ("failure", 2, 2)


def test_several_cores_give_what_one_does(hub, monkeypatch):
    for number in range(4):
        write_runs(mistaken_runs(3, 3 * number), f"runs/{number}.jsonl")
    Path("runs/empty").touch()
    shutil.copytree(hub.path, "twin")

    def results(hub):
        dry, real = hub.learn("runs", dry_run=True), hub.learn("runs")
        shutil.rmtree(hub.path / ".git/hugskill/memo")
        drafts = [draft for learned in (dry, real, hub.learn("runs")) for _, draft in learned.proposals]
        return drafts, real.ingested, git(hub, "rev-parse", f"{INBOX}^{{tree}}")

    alone, forks, fork = results(Hub("twin")), [], os.fork
    monkeypatch.setattr(cores, "_cores", lambda: 2)
    monkeypatch.setattr(cores, "_SECONDS_FOR_A_WORKER", 1e-9)
    monkeypatch.setattr(cores.threading, "active_count", lambda: 1)
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    assert results(hub) == alone
    assert forks
