"""Hubs as people have them. Each goes through the whole loop."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hugskill import Hub, Refused
from tests.support import ROOT, cli, commit, git, merge, mistaken_runs, page, skill, write_runs, write_tree

LESSON = "shop-use-tools-verify"
PAGE = f"library/skills/{LESSON}/SKILL.md"


def loop(folder, base="main"):
    status = git(folder, "status", "--porcelain")
    cli("--hub", folder, "learn", write_runs(mistaken_runs(6)))
    hub = Hub(folder)
    hub.approve(LESSON)
    assert (hub.recall("jest").hits[0].doc.name, PAGE in git(folder, "ls-tree", "-r", base)) == (LESSON, True)
    assert (
        hub.gate({"project": "shop", "call": {"tool": "shell", "args": {"command": "jest"}}}).decision.decision
        == "warn"
    )
    hub.remember("Always use pnpm")
    hub.rollback(LESSON)
    assert [event.action for event in hub.log()] == ["rolled back", "approved"]
    assert (git(folder, "status", "--porcelain"), git(folder, "fsck", "--strict", "--no-dangling")) == (status, "")


@pytest.mark.parametrize(
    "settings",
    [
        {"init.defaultBranch": "develop"},
        {"core.autocrlf": "true", "core.safecrlf": "false"},
        {"merge.ff": "false", "merge.autostash": "true", "log.showSignature": "true", "log.follow": "true"},
        {"color.ui": "always", "diff.renames": "copies", "diff.noprefix": "true", "diff.orderFile": os.devnull},
        {"status.showUntrackedFiles": "no", "core.quotePath": "true", "log.date": "relative", "core.abbrev": "4"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_git_settings(settings):
    for key, value in settings.items():
        git(".", "config", "--global", key, value)
    Hub("hub").init()
    loop("hub", settings.get("init.defaultBranch", "main"))


def test_an_edit_under_autocrlf_is_a_small_diff():
    git(".", "config", "--global", "core.autocrlf", "true")
    (hub := Hub("hub")).init()
    merge(hub, skill("deploy", "One.\n\nTwo."))
    path = hub.path / "library/skills/deploy/SKILL.md"
    path.write_bytes(path.read_bytes().replace(b"Two.\r\n", b"Three.\r\n"))
    merge(hub, path.parent)
    assert (git(hub, "diff", "--numstat", "main^", "main")[:3], git(hub, "status", "--porcelain")) == ("1\t1", "")


def test_a_repository_with_no_commits_keeps_what_is_staged():
    git(".", "init", "-qb", "trunk", "hub")
    git("hub", "add", write_tree("hub", {"app.c": "1", ".gitattributes": "*.c text"}).absolute() / "app.c")
    Hub("hub").init()
    assert git("hub", "status", "--porcelain") == "A  app.c\n?? .gitattributes"
    assert git("hub", "check-attr", "linguist-generated", "library/cases/ab/x/run.json").endswith("true")
    loop("hub", "trunk")


def test_no_git_identity(home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    Hub("hub").init()
    loop("hub")
    assert git("hub", "log", "-1", "--format=%an") == "hugskill"


def test_signed_commits(home):
    if not shutil.which("ssh-keygen"):
        pytest.skip("OpenSSH is not installed")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    (home / "signers").write_text(f"tester@example.com {(home / 'key.pub').read_text()}")
    settings = {"gpg.format": "ssh", "user.signingkey": home / "key", "gpg.ssh.allowedSignersFile": home / "signers"}
    for key, value in {**settings, "commit.gpgsign": "true"}.items():
        git(".", "config", "--global", key, value)
    Hub("hub").init()
    loop("hub")
    assert git("hub", "log", "--format=%G?").split() == ["G"] * 5


def test_the_users_hooks_are_kept_and_hugskill_works_inside_one(hub):
    hooks = {"pre-commit": "hugskill lint && hugskill remember 'From a hook'", "post-merge": "hugskill log >>../merges"}
    for name, text in hooks.items():
        write_tree(hub.path, {f".git/hooks/{name}": f"#!/bin/sh\n{text}\n"}).joinpath(f".git/hooks/{name}").chmod(0o755)
    loop(hub.path)
    commit(hub, {"app.c": "1"})
    assert (Path("merges").read_text().count("approved"), len(hub.notes())) == (2, 2)


def test_a_worktree(hub):
    git(hub, "worktree", "add", "-qb", "topic", "../other")
    loop("other")
    assert (git(hub, "status", "--porcelain"), len(list(hub.path.glob("library/cases/*/*")))) == ("", 2)


def test_a_detached_head(hub):
    git(hub, "switch", "-q", "--detach")
    head = git(hub, "rev-parse", "HEAD")
    loop(hub.path)
    assert git(hub, "rev-parse", "HEAD") == head


@pytest.mark.parametrize("work", ["merge", "rebase", "cherry-pick"])
def test_nothing_is_merged_under_a_merge_in_progress(hub, work):
    git(hub, "switch", "-qc", "topic")
    commit(hub, {"app.c": "theirs"})
    git(hub, "switch", "-q", "main")
    commit(hub, {"app.c": "ours"})
    subprocess.run(["git", work, "topic"], cwd=hub.path, capture_output=True)
    conflicted = (hub.path / "app.c").read_text()
    hub.learn(write_runs(mistaken_runs(6)))
    with pytest.raises(Refused, match=f"A {work} of main is under way"):
        hub.approve(LESSON)
    assert ("<<<<<<<" in conflicted, (hub.path / "app.c").read_text()) == (True, conflicted)
    git(hub, work, "--abort")
    loop(hub.path)


def test_spaces_and_accents_in_the_path_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    cli("init", folder := "mes données/l'équipe 技能")
    loop(folder)
    cli("--hub", folder, "report", "--html", f"{folder}/pagé.html")


def test_a_repository_with_sha256_ids():
    git(".", "init", "-qb", "main", "--object-format=sha256", "hub")
    Hub("hub").init()
    loop("hub")


@pytest.mark.parametrize("was_used", [False, True])
def test_a_read_only_checkout_serves_recall_and_the_gate(hub, learned, sandbox, was_used):
    hub.approve(learned)
    hub.recall("jest") if was_used else shutil.rmtree(hub.path / ".git/hugskill")
    merge(hub, skill("deploy")) if was_used else None

    def read_only(*args, stdin=""):
        walls = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", hub.path, hub.path]
        command = [*walls, sys.executable, "-m", "hugskill", "--hub", hub.path, *args, "--json"]
        return json.loads(subprocess.run(command, input=stdin, capture_output=True, text=True).stdout)

    request = json.dumps({"project": "shop", "call": {"tool": "shell", "args": {"command": "jest"}}})
    assert (read_only("recall", "jest")["results"][0]["name"], read_only("gate", stdin=request)["decision"]) == (
        learned,
        "warn",
    )
    assert (len(read_only("cases")["cases"]), "Cannot write" in read_only("remember", "A fact")["error"]) == (6, True)


def test_a_hub_in_a_newer_format_is_refused_by_every_command(hub, learned):
    commit(hub, {"hugskill.yaml": "format: 3\nnew: thing\n", "library/skills/x/SKILL.md": page("x")})
    runs, refs = write_runs(mistaken_runs(1)), git(hub, "for-each-ref")
    for command in (
        "cases",
        "log",
        "notes",
        "learn",
        f"ingest {runs}",
        "export out",
        "remember x",
        f"reject {learned}",
        "recall x",
    ):
        assert "has format 3, and this hugskill reads up to 2" in cli("--hub", hub.path, *command.split(), code=2)
    assert git(hub, "for-each-ref") == refs


def test_a_hub_of_format_1_opens_whole():
    git(".", "init", "-qb", "main", "hub")
    with (ROOT / "tests/fixtures/format-1.stream").open("rb") as stream:
        subprocess.run(["git", "-C", "hub", "fast-import", "--quiet"], stdin=stream, check=True)
    git("hub", "reset", "-q", "--hard")
    hub = Hub("hub")
    cards = hub.cards()
    assert ([card.outcome for card in cards].count("failure"), len(cards), sum(card.shared for card in cards)) == (
        1,
        12,
        4,
    )
    assert [case.ruling["cause"] for case in hub.cases() if case.ruling] == ["environment"]
    assert sorted((note.text, note.shared) for note in hub.notes()) == [
        ("Always use pnpm", False),
        ("Releases are on Fridays", True),
    ]
    assert sorted(event.action for event in hub.log()) == ["approved"] * 5 + ["rejected", "rolled back"]
    assert [(report.proposal.id, report.verdict) for report in hub.proposals()] == [("store-use-tools-verify", "pass")]
    assert (hub.lint(), hub.recall("release", project="shop").hits[0].doc.name) == ([], "release")
    assert (
        hub.gate({"project": "shop", "call": {"tool": "shell", "args": {"command": "jest"}}}).decision.decision
        == "warn"
    )
    assert hub.ingest(write_runs(mistaken_runs(6))).added == 0
    assert [report.proposal.id for report, _ in hub.learn().proposals] == ["store-use-tools-verify"]
    assert hub.rollback(LESSON).commit
