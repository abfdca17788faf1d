"""A connection holds when two commands meet, and when its hub is gone."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from hugskill import Hub
from hugskill.connections import connection_at
from tests.hosts.events import Agent
from tests.support import commit, git

HOSTS = ["claude-code", "codex", "gemini"]


def at_once(work, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


def test_hosts_that_are_connected_at_once_are_all_recorded(hub, shop, home):
    at_once(lambda host: Hub(hub.path).connect(host, shop), HOSTS)
    assert connection_at(str(shop))["hosts"] == HOSTS
    at_once(lambda host: Hub(hub.path).disconnect(host, shop), HOSTS)
    assert connection_at(str(shop)) is None
    assert [path.name for path in home.iterdir()] == [".gitconfig"]


def test_projects_that_are_connected_at_once_share_one_new_hub(home, tmp_path):
    (home / ".claude/projects").mkdir(parents=True)
    projects = [tmp_path / name for name in ("shop", "blog")]
    for project in projects:
        git(".", "init", "-q", project)
    assert sorted(at_once(lambda project: Hub().set_up(project).hub.how, projects)) == ["found", "made"]


@pytest.fixture
def strict(hub, shop):
    commit(hub, {"hugskill.yaml": "format: 1\nhooks: {on_fault: deny}\n"})
    hub.connect("claude-code", shop)
    return hub


@pytest.mark.parametrize("lose", [lambda path: shutil.rmtree(path / ".git"), lambda path: path.rename("elsewhere")])
def test_with_on_fault_deny_a_call_is_denied_once_the_hub_is_gone(strict, shop, lose):
    lose(strict.path)
    assert "There is no hub at" in Agent(shop).runs("ls")


def test_a_hub_that_has_dropped_on_fault_deny_no_longer_denies_when_it_is_gone(strict, shop):
    commit(strict, {"hugskill.yaml": "format: 1\n"})
    assert Agent(shop).runs("ls") == ""
    strict.path.rename("elsewhere")
    assert Agent(shop).runs("ls") == ""
