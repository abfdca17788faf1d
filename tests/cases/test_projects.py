"""Which sessions are a project's."""

import re

import pytest

from hugskill import BadInput, Hub
from tests.support import Session, git


def store_session(home, cwd, branch="main"):
    session = Session("s1", cwd)
    session.fields["gitBranch"] = branch
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))
    return session.user("Fix the cart").errs(1).save(folder / "s1.jsonl")


def test_another_projects_sessions_in_the_same_folder_are_left_out(home, tmp_path, monkeypatch):
    for name in ("商店", "博客"):
        git(".", "init", "-q", name)
    store_session(home, tmp_path / "商店")
    monkeypatch.chdir("博客")
    with pytest.raises(BadInput, match="no transcripts"):
        Hub().learn(dry_run=True)
    monkeypatch.chdir("../商店")
    assert Hub().learn(dry_run=True).cases == 1


@pytest.mark.parametrize("place", ["shop/.claude/worktrees/cart", "shop.worktrees/cart", "anywhere"])
def test_sessions_in_a_worktree_that_is_gone_still_belong_to_the_project(hub, home, shop, monkeypatch, place):
    git(shop, "commit", "-qm", "Start", "--allow-empty")
    git(shop, "worktree", "add", "-qb", "fix-cart", str(shop.parent / place))
    git(shop, "worktree", "remove", str(shop.parent / place))
    hub.ingest(store_session(home, shop.parent / place, "fix-cart"))
    assert [card.project for card in hub.cards()] == ["shop"]
    monkeypatch.chdir(shop)
    assert Hub().learn(dry_run=True).cases == 1


def test_a_folder_that_is_gone_and_shared_no_branch_was_another_project(hub, home, shop):
    git(shop, "commit", "-qm", "Start", "--allow-empty")
    hub.ingest(store_session(home, shop.parent / "shop-blog", "new-theme"))
    assert [card.project for card in hub.cards()] == ["shop-blog"]
