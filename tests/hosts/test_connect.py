import json
import sys

import pytest
import yaml

from benchmarks.plants import fails, shell
from hugskill import BadInput, Hub
from hugskill.cases.projects import project_of
from hugskill.hosts.registry import NAMES
from tests.hosts.events import Agent
from tests.support import cli, commit, git, merge, mistaken_runs, page, run, skill, text_of, write_runs, write_tree

OWN_HOOKS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "env": {}}'
PROJECT = {
    ".claude/settings.json": OWN_HOOKS,
    ".mcp.json": '{\r\n\t"mcpServers": {"db": {"command": "dbserve"}}\r\n}',
    ".codex/hooks.json": OWN_HOOKS,
    ".gemini/settings.json": '{"mcpServers": {"db": {"command": "dbserve"}}}',
    "opencode.json": '{"mcp": {"db": {"type": "local", "command": ["dbserve"]}}}',
    ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "dbserve"',
}
HOME = {
    ".hermes/config.yaml": "# mine\nmodel:   'm'\nhooks: {}\nskills:\n  external_dirs:\n    - ~/skills  # old\n",
    ".openclaw/openclaw.json": '{"agents": {"x": 1}, "plugins": {"allow": ["dbserve"]}}',
    ".claude/settings.json": OWN_HOOKS,
    ".gemini/settings.json": OWN_HOOKS,
}


def files_in(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if "/.git/hugskill" not in str(path))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize("host", NAMES)
@pytest.mark.parametrize("has_settings", [True, False])
def test_connect_merges_can_be_run_twice_and_is_undone_to_the_byte(hub, shop, home, host, has_settings):
    merge(hub, skill("brew"))
    write_tree(shop, PROJECT if has_settings else {})
    write_tree(home, HOME if has_settings else {})
    before = files_in(shop, home)
    assert cli("--hub", hub.path, "connect", host, shop, "--json")["changes"]
    connected = files_in(shop, home)
    assert all(
        word in connected[path]
        for path in before
        for word in (b"dbserve", b"say done", b"# mine")
        if word in (before[path] or b"")
    )
    shared = b"".join(data for data in files_in(shop).values() if data)
    assert (str(hub.path.parent).encode() in shared, sys.prefix.encode() in shared) == (False, False)
    assert (hub.connect(host, shop).changes, files_in(shop, home)) == ([], connected)
    # Each call of doctor starts the MCP server, which takes seconds.
    assert not has_settings or "fail" not in [check["status"] for check in cli("doctor", shop, "--json")["checks"]]
    cli("disconnect", host, shop)
    assert (files_in(shop, home), hub.disconnect(host, shop).changes) == (before, [])


def test_disconnect_keeps_what_was_added_since(hub, shop):
    hub.connect("claude-code", shop)
    path = shop / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    path.write_text(json.dumps({**settings, "model": "m"}))
    hub.disconnect("claude-code", shop)
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}, "model": "m"}


def test_hosts_and_projects_that_share_something_keep_it(hub, shop, home, tmp_path):
    merge(hub, skill("brew"))
    cafe = write_tree(tmp_path / "cafe", {"menu": ""})
    for host, folder in (("hermes", shop), ("hermes", cafe), ("codex", shop)):
        hub.connect(host, folder)
    hub.disconnect("hermes", shop)
    config = yaml.safe_load((home / ".hermes/config.yaml").read_text())
    assert (config["skills"], config["plugins"]["enabled"]) == (
        {"external_dirs": [str(cafe / ".agents/skills")]},
        ["hugskill"],
    )
    assert (shop / ".agents/skills/brew/SKILL.md").exists()
    for host in ("claude-code", "copilot"):
        hub.connect(host, shop)
    hub.disconnect("claude-code", shop)
    assert "hugskill" in (shop / ".mcp.json").read_text()


@pytest.mark.parametrize("host", ["claude-code", "copilot", "opencode"])
def test_a_users_own_hooks_stay_for_a_project_of_another_hub(hub, shop, home, tmp_path, host):
    other, cafe = Hub(tmp_path / "other"), write_tree(tmp_path / "cafe", {"menu": ""})
    other.init()
    before = files_in(home)
    hub.connect(host, shop)
    other.connect(host, cafe)
    hub.disconnect(host, shop)
    assert "fail" not in [check.status for check in other.doctor(cafe)]
    other.disconnect(host, cafe)
    assert files_in(home) == before


def test_a_users_own_file_is_given_back_by_the_last_project_and_never_copied_into_one(hub, shop, home, tmp_path):
    text = '{"env": {"KEY": "made-up"},   "hooks": {}}'
    target, link = write_tree(tmp_path / "dotfiles", {"s.json": text}) / "s.json", home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(target)
    folders = (shop, write_tree(tmp_path / "cafe", {"menu": ""}))
    for folder in folders:
        hub.connect("claude-code", folder)
    assert str(link) not in (shop / ".git/hugskill/settings-before.json").read_text()
    for folder in folders:
        hub.disconnect("claude-code", folder)
    assert (link.is_symlink(), target.read_text()) == (True, text)


def test_disconnect_keeps_an_empty_list_that_was_added_and_a_hook_that_was_there(hub, shop, home):
    own = {"Stop": [{"hooks": [{"command": "hugskill --hub /srv/hub hook claude-code"}]}]}
    path = write_tree(home, {".claude/settings.json": json.dumps({"hooks": own})}) / ".claude/settings.json"
    hub.connect("claude-code", shop)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"tools": {"core": []}}))
    hub.disconnect("claude-code", shop)
    assert json.loads(path.read_text()) == {"hooks": own, "tools": {"core": []}}


def test_what_the_first_release_wrote_is_brought_up_to_date(hub, shop, home):
    hook = {"command": "/old/python -m hugskill hook hermes", "timeout": 60}
    server = {"command": "/old/python", "args": ["-m", "hugskill", "--hub", str(hub.path), "mcp"]}
    config = {"hooks": {"pre_tool_call": [hook, {"command": "mine"}], "pre_llm_call": [hook]}}
    write_tree(home, {".hermes/config.yaml": yaml.dump({**config, "mcp_servers": {"hugskill": server}})})
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "hugskill hook claude-code"}]}]}}
    write_tree(shop, {".claude/settings.json": json.dumps(hooks)})
    for host in ("hermes", "claude-code"):
        hub.connect(host, shop)
    config = yaml.safe_load((home / ".hermes/config.yaml").read_text())
    assert config["hooks"] == {"pre_tool_call": [{"command": "mine"}]}
    assert config["mcp_servers"]["hugskill"] == {"command": sys.executable, "args": ["-P", *server["args"]]}
    [stop] = json.loads((shop / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert stop["hooks"][0]["command"] == "hugskill hook claude-code || true"


def test_the_hook_imports_nothing_from_the_project_and_a_tilde_is_the_home(hub, shop, home, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", "~/hh")
    trap = "open('imported', 'w')\n"
    write_tree(shop, {"json.py": trap, "hugskill/__init__.py": trap, "hugskill/__main__.py": trap})
    for host in ("hermes", "gemini"):
        hub.connect(host, shop)
    assert "fail" not in [check.status for check in hub.doctor(shop)]
    assert ((home / "hh/plugins/hugskill/plugin.yaml").exists(), (shop / "imported").exists()) == (True, False)


def test_hermes_is_connected_in_the_profile_that_is_in_use(hub, shop, home):
    write_tree(home, {".hermes/active_profile": "work\n", ".hermes/profiles/work/config.yaml": ""})
    hub.connect("hermes", shop)
    assert "hugskill" in (home / ".hermes/profiles/work/config.yaml").read_text()


def test_two_repositories_of_one_name_stay_apart_and_two_clones_of_one_do_not(hub, tmp_path):
    remotes = {"a": "https://git.example.com/acme/backend.git", "b": "git@git.example.com:pat/backend"}
    remotes["c"] = "ssh://git@git.example.com/Acme/backend"
    done = {}
    for name, remote in remotes.items():
        git(".", "init", "-q", f"{name}/backend")
        git(f"{name}/backend", "remote", "add", "origin", remote)
        done[name] = hub.connect("claude-code", tmp_path / name / "backend")
    assert [one.project for one in done.values()] == ["backend", "pat-backend", "backend"]
    assert ["--project" in "".join(one.warnings) for one in done.values()] == [False, True, False]
    [(report, _)] = hub.learn(write_runs(mistaken_runs(5)), project="backend").proposals
    hub.approve(report.proposal.id)
    assert [bool(Agent(tmp_path / name / "backend", session=name).runs("jest a")) for name in "ab"] == [True, False]
    assert project_of(str(tmp_path / "b/backend")) == "pat-backend"


@pytest.mark.parametrize("text", ["{oops", "[]", '{"mcpServers": [1]}'])
def test_settings_that_cannot_be_read_are_named_and_nothing_is_changed(hub, shop, text):
    before = files_in(write_tree(shop, {".mcp.json": text}))
    with pytest.raises(BadInput, match=r"\.mcp\.json"):
        hub.connect("claude-code", shop)
    assert files_in(shop) == before


def test_json5_is_left_for_the_user(hub, shop, home):
    write_tree(home, {".openclaw/openclaw.json": "{a: 1, // mine\n}"})
    assert "mcp.servers.hugskill" in hub.connect("openclaw", shop).todo[0]
    assert (home / ".openclaw/openclaw.json").read_text() == "{a: 1, // mine\n}"
    by_hand = "{mcp: {servers: {hugskill: {command: 'hugskill', args: ['mcp']}}}, // mine\n"
    write_tree(home, {".openclaw/openclaw.json": by_hand + "plugins: {entries: {hugskill: {enabled: true}}}}"})
    assert not any("by hand" in line for line in hub.connect("openclaw", shop).todo)


def test_commands_in_a_connected_project_find_its_hub(hub, shop, learned, monkeypatch):
    hub.connect("codex", shop)
    monkeypatch.chdir(write_tree(shop / "src", {"a": ""}))
    assert [proposal["id"] for proposal in cli("proposals", "--json")["proposals"]] == [learned]


def test_a_merged_patch_reaches_an_adopted_file_as_a_small_edit(hub, shop):
    text = (
        "---\nname: deploy\n# ours\ndescription: 'Use when shipping.'\n---\n\n# Deploy\n\n1. Run `shipit --legacy`.\n"
    )
    path = write_tree(shop, {".claude/skills/deploy/SKILL.md": text}) / ".claude/skills/deploy/SKILL.md"
    assert "--adopt" in hub.connect("claude-code", shop).todo[0]
    adoption = hub.connect("claude-code", shop, adopt=True).adoption.proposal.id
    assert (hub.approve(adoption).warnings, path.read_text()) == ((), text)
    calls = [fails("shipit --legacy", "error: unknown option --legacy"), shell("shipit")]
    [(patch, _)] = hub.learn(write_runs([run(number, calls, skills=["deploy"]) for number in range(5)])).proposals
    hub.approve(patch.proposal.id)
    assert path.read_text() == text.replace(" --legacy", "")
    hub.rollback(patch.proposal.id)
    hub.rollback(adoption)
    hub.disconnect("claude-code", shop)
    assert path.read_text() == text


def test_copies_follow_a_pull_at_the_next_session_without_showing_in_git_status(hub, shop):
    hub.connect("claude-code", shop)
    status = git(shop, "status", "--porcelain", "-uall")
    commit(hub, {"library/skills/brew/SKILL.md": page("brew")})
    Agent(shop).send("SessionStart")
    assert ((shop / ".claude/skills/brew/SKILL.md").exists(), git(shop, "status", "--porcelain", "-uall")) == (
        True,
        status,
    )


@pytest.mark.parametrize("text", ["Run tests with `tools/verify FILE`.", "We have no jest; run tools/verify instead."])
def test_a_lesson_that_is_written_down_gets_only_its_guard(hub, shop, text):
    hub.connect("claude-code", write_tree(shop, {"CLAUDE.md": f"# Shop\n\n{text}\n"}))
    learned = hub.learn(write_runs(mistaken_runs(5)))
    [(report, draft)] = learned.proposals
    assert "written down in CLAUDE.md, but ignored" in learned.declined[0].reason
    assert "only holds its guard" in text_of(draft)
    hub.approve(report.proposal.id)
    assert "tools/verify" in Agent(shop).runs("jest a.js")
    assert (hub.recall("jest tools/verify").hits, list(shop.glob(".claude/skills/shop*")), hub.learn().proposals) == (
        [],
        [],
        [],
    )


def test_instructions_that_advise_the_mistake_do_not_count_as_the_lesson(hub, shop):
    hub.connect("codex", write_tree(shop, {"AGENTS.md": "Run `jest FILE` to test.\n"}))
    [(_, draft)] = hub.learn(write_runs(mistaken_runs(5))).proposals
    assert "only holds its guard" not in text_of(draft)


def test_an_adoption_binds_only_once_that_very_skill_is_merged(hub, shop, tmp_path):
    cafe = tmp_path / "cafe"
    for folder in (shop, cafe):
        write_tree(folder, {".claude/skills/test/SKILL.md": page("test", f"Test {folder.name}.")})
    ours, theirs = (hub.connect("claude-code", folder, adopt=True).adoption.proposal.id for folder in (shop, cafe))
    hub.approve(theirs)
    hub.reject(ours)
    hub.approve(hub.connect("claude-code", shop, adopt=True).adoption.proposal.id)
    assert [path.read_text() for path in shop.glob(".claude/skills/[!h]*/SKILL.md")] == [page("test", "Test shop.")]


def test_a_persons_own_entries_for_hugskill_are_neither_taken_for_ours_nor_removed(hub, shop):
    hook = {"matcher": "Edit", "hooks": [{"type": "command", "command": "hugskill hook claude-code"}]}
    own = {
        ".mcp.json": '{"mcpServers": {"hugskill": {"command": "uvx"}}}',
        ".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [hook]}}),
    }
    before = files_in(write_tree(shop, own))
    hub.connect("claude-code", shop)
    assert len(json.loads((shop / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]) == 2
    hub.disconnect("claude-code", shop)
    assert files_in(shop) == before


def test_a_skill_that_goes_stale_leaves_the_hosts_folder(hub, shop):
    merge(hub, skill("brew"))
    hub.connect("claude-code", shop)
    hub.ingest(write_runs([run(number, [shell("brew")], skills=["brew"], outcome="failure") for number in range(3)]))
    assert not (shop / ".claude/skills/brew").exists()
