import json
import sys

import pytest
import yaml

from benchmarks.plants import fails, shell
from hugskill import BadInput
from tests.hosts.events import Agent
from tests.support import cli, commit, git, merge, mistaken_runs, page, run, skill, text_of, write_runs, write_tree

HOSTS = ["claude-code", "codex", "hermes", "openclaw"]
OWN_HOOKS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "env": {}}'
PROJECT = {
    ".claude/settings.json": OWN_HOOKS,
    ".mcp.json": '{\r\n\t"mcpServers": {"db": {"command": "dbserve"}}\r\n}',
    ".codex/hooks.json": OWN_HOOKS,
    ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "dbserve"',
}
HOME = {
    ".hermes/config.yaml": "# mine\nmodel:   'm'\nhooks: {}\nskills:\n  external_dirs:\n    - ~/skills  # old\n",
    ".openclaw/openclaw.json": '{"agents": {"x": 1}}',
}


def files_in(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if "/.git/hugskill" not in str(path))
    return {path: path.is_file() and path.read_bytes() for path in paths if path.name not in (".hermes", ".openclaw")}


@pytest.mark.parametrize("host", HOSTS)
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
    assert "fail" not in [check["status"] for check in cli("doctor", shop, "--json")["checks"]]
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
    assert (config["skills"], len(config["hooks"])) == ({"external_dirs": [str(cafe / ".agents/skills")]}, 4)
    assert (shop / ".agents/skills/brew/SKILL.md").exists()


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


def test_commands_in_a_connected_project_find_its_hub(hub, shop, learned, monkeypatch):
    hub.connect("codex", shop)
    monkeypatch.chdir(write_tree(shop / "src", {"a": ""}))
    assert [proposal["id"] for proposal in cli("proposals", "--json")["proposals"]] == [learned]


def test_doctor_tries_each_piece(hub, shop):
    def statuses(code=0, **env):
        return {check["name"]: check["status"] for check in cli("doctor", shop, "--json", code=code, **env)["checks"]}

    hub.connect("claude-code", shop)
    assert statuses()["claude-code: use"] == "todo"
    Agent(shop).hears("Hello")
    assert set(statuses().values()) == {"ok"}
    assert statuses(1, PATH="/usr/bin:/bin")["claude-code: hooks"] == "fail"
    write_tree(shop, {".claude/settings.local.json": '{"disableAllHooks": true}', ".mcp.json": "{}"})
    commit(hub, {"ontology/broken.yaml": "["})
    assert [name for name, status in statuses(1).items() if status == "fail"] == [
        "hub",
        "claude-code: hooks",
        "claude-code: MCP server",
    ]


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
