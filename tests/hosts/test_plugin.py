"""The plugin in the real Claude Code and Codex, with no hugskill command typed after `connect`."""

import json
import os
from pathlib import Path

import pytest

from hugskill import Hub
from hugskill.hosts.registry import host_named
from tests.hosts.rig import beside_model, host_env
from tests.hosts.test_real_hosts import CHECK, LESSON, MISTAKE
from tests.hosts.waiting import age_stamps, until_idle
from tests.support import ROOT, cli, git, write_tree

PLUGIN = "hugskill@hugskill"


class RealHost:
    """A host with the plugin installed, in one project."""

    def __init__(self, programs, name, project):
        self.programs, self.name, self.project = programs, name, project
        trust = f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n'
        self.env = host_env(programs, name, trust)
        if name == "codex":
            config = Path(os.environ["HOME"], ".codex/config.toml")
            config.write_text(config.read_text().replace("plugins = false", "plugins = true"))
        self._run([], "plugin", "marketplace", "add", ROOT)
        self._run([], "plugin", "add" if name == "codex" else "install", PLUGIN)

    def _run(self, script, *args):
        program = self.programs / host_named(self.name).program
        done, requests = beside_model(script, [program, *args], self.project, self.env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout, requests

    def session(self, task, script):
        """What the host showed its user, and the requests that reached the model."""
        if self.name == "codex":
            return self._run(script, "exec", "--json", "-s", "workspace-write", "--dangerously-bypass-hook-trust", task)
        options = [
            "--output-format",
            "stream-json",
            "--verbose",
            "--allowedTools",
            "Bash,Agent,mcp__plugin_hugskill_hugskill",
        ]
        return self._run(script, "-p", task, "--permission-mode", "default", *options)


@pytest.fixture(autouse=True)
def _in_the_background(monkeypatch):
    monkeypatch.delenv("HUGSKILL_BACKGROUND")


@pytest.fixture
def project(shop):
    write_tree(shop, {"check.sh": CHECK, ".gitignore": "calls.log\n"})
    return shop


def _connected(agent, *options):
    done = cli("connect", agent.project, "--json", *options, PATH=agent.env["PATH"])
    return Hub(done["hub"])


def test_a_repeated_mistake_becomes_a_proposal_that_the_person_hears_of_and_a_rollback_arrives(
    real_hosts, project, tmp_path
):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "team.git")
    (other := Hub(tmp_path / "other")).init()
    git(other, "remote", "add", "origin", tmp_path / "team.git")
    git(other, "push", "-qu", "origin", "main")
    claude = RealHost(real_hosts, "claude-code", project)
    hub = _connected(claude, "--team", tmp_path / "team.git")
    assert not (project / ".claude/settings.json").exists()

    def session(task, script):
        age_stamps(hub)
        (project / "calls.log").write_text("")
        shown, requests = claude.session(task, script)
        until_idle(hub)
        return shown, requests

    sessions = [session(f"Make the check of part {number} pass.", MISTAKE) for number in range(5)]
    assert sum("hugskill review" in shown for shown, _ in sessions) == 1
    assert not any("hugskill review" in request for _, requests in sessions for request in requests)

    [proposal] = hub.proposal_ids()
    hub.approve(proposal)
    hub.sync(push=True)
    _, requests = session("Make the last check pass.", MISTAKE[:1])
    assert LESSON in requests[-2]
    assert (project / "calls.log").read_text() == ""

    other.sync()
    other.rollback(proposal)
    other.sync(push=True)
    checked_out = git(hub, "rev-parse", "HEAD")
    session("Say hello.", [])
    _, requests = session("Make the check pass again.", MISTAKE[:1])
    assert not any(LESSON in request for request in requests)
    assert (project / "calls.log").read_text() == "ran\n"
    assert git(hub, "rev-parse", "HEAD") == checked_out


@pytest.mark.parametrize(
    ("host", "prompt"),
    [
        ("claude-code", "/hugskill:remember Prices are kept in cents."),
        ("claude-code", "remember: Prices are kept in cents."),
        ("codex", "$hugskill:remember Prices are kept in cents."),
    ],
)
def test_what_a_person_asks_to_remember_reaches_the_next_session(real_hosts, project, host, prompt):
    agent = RealHost(real_hosts, host, project)
    hub = _connected(agent)
    agent.session(prompt, [])
    _, requests = agent.session("Say hello.", [])
    until_idle(hub)
    assert [(note.text, note.shared) for note in hub.notes()] == [("Prices are kept in cents.", False)]
    assert "Prices are kept in cents." in requests[-1]
    assert len(hub.cases()) >= 1


def test_a_sub_agent_has_the_lessons_in_its_first_request(real_hosts, project, hub, learned):
    hub.approve(learned)
    claude = RealHost(real_hosts, "claude-code", project)
    hub.connect("claude-code", project)
    delegate = {
        "tool": "Agent",
        "args": {"description": "Look", "prompt": "Count the shelves.", "run_in_background": False},
    }
    _, requests = claude.session("Delegate it.", [{"if": "Delegate it.", "then": [delegate], "else": []}])
    until_idle(hub)
    own = [request for request in requests if "Count the shelves." in request and "Delegate it." not in request]
    assert "Lessons from this team's library" in own[0]


def test_the_plugins_server_answers_and_a_projects_own_hooks_keep_the_plugins_from_running_twice(
    real_hosts, project, hub, learned
):
    hub.approve(learned)
    hub.connect("claude-code", project)
    claude = RealHost(real_hosts, "claude-code", project)
    (project / ".mcp.json").unlink()
    load = {"tool": "mcp__plugin_hugskill_hugskill__load", "args": {"name": learned}}
    _, requests = claude.session("Say hello.", [{"shell": "echo hello"}, load])
    until_idle(hub)
    [log] = (hub.path / ".git/hugskill/sessions").glob("*/log")
    assert log.read_text().count("echo hello") == 1
    assert "Evidence:" in requests[-1]
    assert max(hub.cases(), key=lambda case: case.order).run.skills == (learned,)


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_plugin_hooks_the_same_events_as_connect(host):
    hooks = json.loads((ROOT / f"plugin/hooks/{host}.json").read_text())["hooks"]
    assert tuple(hooks) == host_named(host).hooked_events
    assert all(f"hugskill hook {host} --plugin" in group["hooks"][0]["command"] for [group] in hooks.values())
