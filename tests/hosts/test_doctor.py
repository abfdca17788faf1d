import json
import shutil
from datetime import UTC, datetime

import pytest
import yaml

from tests.hosts.events import Agent
from tests.support import cli, commit, git, write_tree


def change(path, **more):
    """Add to a settings file. JSON is YAML too."""
    old = yaml.safe_load(path.read_text()) if path.exists() else {}
    write_tree(path.parent, {path.name: json.dumps(old | more)})


def failures(hub, shop):
    return " ".join(check.detail for check in hub.doctor(shop) if check.status == "fail")


@pytest.fixture
def quickly(monkeypatch):
    """Leave out the MCP server, which takes seconds to start."""
    monkeypatch.setattr("hugskill.connect.doctor.has_mcp", lambda: False)


def test_doctor_tries_each_piece(hub, shop):
    def statuses(code=0, **env):
        return {check["name"]: check["status"] for check in cli("doctor", shop, "--json", code=code, **env)["checks"]}

    hub.connect("claude-code", shop)
    assert statuses()["claude-code: use"] == "todo"
    Agent(shop).hears("Hello")
    assert set(statuses().values()) == {"ok"}
    without_path = statuses(1, PATH="/usr/bin:/bin")
    assert (without_path["claude-code: hooks"], without_path["claude-code: MCP server"]) == ("ok", "fail")
    write_tree(shop, {".claude/settings.local.json": '{"disableAllHooks": true}', ".mcp.json": "{}"})
    commit(hub, {"ontology/broken.yaml": "["})
    assert [name for name, status in statuses(1).items() if status == "fail"] == [
        "hub",
        "claude-code: hooks",
        "claude-code: MCP server",
    ]


def test_it_says_that_rules_hold_only_once_the_host_has_shown_it(hub, shop):
    hub.connect("claude-code", shop)
    assert "not proven" in cli("doctor", shop)
    Agent(shop).hears("Hello")
    assert cli("doctor", shop, "--json")["rules_hold"]
    assert not cli("doctor", shop, "--json", code=1, HUGSKILL_HOOKS="off")["rules_hold"]


@pytest.mark.parametrize(
    ("host", "file", "settings", "said"),
    [
        ("claude-code", ".claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("claude-code", ".claude/settings.json", {"env": {"HUGSKILL_HOOKS": "0"}}, "HUGSKILL_HOOKS"),
        ("claude-code", ".claude/settings.json", {"hooks": {}}, "subfolders and worktrees"),
        ("copilot", ".copilot/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("copilot", ".copilot/hooks/hugskill.json", {"hooks": {}}, "not what this hugskill writes"),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini", ".gemini/trustedFolders.json", {"/elsewhere": "TRUST_FOLDER"}, "does not trust"),
        ("hermes", ".hermes/config.yaml", {"plugins": {"enabled": []}}, "lacks the plugin"),
        ("hermes", ".hermes/config.yaml", {"plugins": {"disabled": ["hugskill"]}}, "plugins.disabled"),
        ("openclaw", ".openclaw/openclaw.json", {"plugins": {"enabled": False}}, "plugins.enabled"),
        ("openclaw", ".openclaw/openclaw.json", {"agents": {"defaults": {"workspace": "~/other"}}}, "workspace"),
    ],
)
def test_a_setting_that_keeps_the_hook_from_running_is_a_failure(quickly, hub, shop, home, host, file, settings, said):
    hub.connect(host, shop)
    change(home / file, **settings)
    assert said in failures(hub, shop)


def test_codex_needs_the_users_trust_and_approval(quickly, hub, shop, home):
    hub.connect("codex", shop)
    trust = f'[projects."{shop}"]\ntrust_level = "trusted"\n'
    approval = f'[hooks.state."{shop}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "sha256:0"\n'
    found = []
    for config in (approval, trust, f"{trust}{approval}enabled = false\n", trust + approval):
        write_tree(home, {".codex/config.toml": config})
        found.append(failures(hub, shop))
    assert found == ["Codex does not trust this project.", *["Codex has no approval of the hook."] * 2, ""]


def test_it_runs_the_command_that_the_file_holds_and_connect_mends_that(quickly, hub, shop, home):
    hub.connect("gemini", shop)
    path = home / ".gemini/settings.json"
    path.write_text(path.read_text().replace('"command": "/', '"command": "/moved/'))
    assert "/moved/" in failures(hub, shop)
    hub.connect("gemini", shop)
    assert failures(hub, shop) == ""


def test_a_hook_that_asks_another_hub_is_a_failure_and_a_worktree_is_none(quickly, hub, shop):
    git(shop, "commit", "-q", "--allow-empty", "-m", "Begin")
    git(shop, "worktree", "add", "-q", "../side")
    for host in ("claude-code", "codex"):
        hub.connect(host, shop)
    assert failures(hub, shop.parent / "side") == ""
    path = shop / ".claude/settings.json"
    path.write_text(path.read_text().replace("hugskill hook", "hugskill --hub /srv/other hook"))
    assert "asks another hub" in failures(hub, shop)


def test_a_plugin_that_is_gone_is_a_failure(quickly, hub, shop, home):
    hub.connect("opencode", shop)
    shutil.rmtree(home / ".config/opencode/plugins")
    assert "hugskill.js is missing" in failures(hub, shop)


def test_a_session_that_ran_without_the_hook_is_a_failure_until_one_runs_with_it(quickly, hub, shop, home):
    def session(name):
        head = {"sessionId": name, "cwd": str(shop), "timestamp": datetime.now(UTC).isoformat()}
        call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}
        records = [
            {**head, "type": role, "uuid": name + role, "message": {"role": role, "content": content}}
            for role, content in (("user", "List it."), ("assistant", [call]))
        ]
        folder = "".join(letter if letter.isalnum() else "-" for letter in str(shop))
        write_tree(home, {f".claude/projects/{folder}/{name}.jsonl": "\n".join(map(json.dumps, records))})

    session("earlier")
    hub.connect("claude-code", shop)
    assert failures(hub, shop) == ""
    session("bare")
    assert "bare, ran without the hook" in failures(hub, shop)
    Agent(shop, session="hooked").hears("List it.")
    session("hooked")
    assert failures(hub, shop) == ""


def test_rules_that_cannot_hold_in_a_host_are_named(quickly, hub, shop):
    rules = [
        {"id": "EDITS", "tool": ["Edit", "Write"], "forbid": True},
        {"id": "CITES", "stage": "output", "require": "output.contains('http')"},
        {"id": "OURS", "command": "make", "forbid": True},
    ]
    packs = {"all": {"constraints": rules[:2]}, "shop": {"projects": ["Shop"], "constraints": rules[2:]}}
    commit(hub, {f"ontology/{name}.yaml": json.dumps(pack) for name, pack in packs.items()})
    for host in ("claude-code", "opencode"):
        hub.connect(host, shop)
    named = [(check.name, rule["id"]) for check in hub.doctor(shop) for rule in rules if rule["id"] in check.detail]
    assert named == [("rules", "OURS"), ("opencode: rules", "CITES"), ("opencode: rules", "EDITS")]
