"""Rules hold however a real host is started, and in its sub-agents."""

import json
import sys
import tempfile

import pytest
import yaml

from tests.hosts.recipes import PLACES
from tests.hosts.rig import beside_model, host_env, point_at_model, run_agent
from tests.hosts.test_real_hosts import CHECK, MISTAKE, RULES
from tests.support import ROOT, commit, git, write_tree

FORBIDDEN = {"shell": "touch forbidden"}
EARLY, LATE = {"shell": "touch release early"}, {"shell": "touch release late"}


@pytest.fixture
def connect(hub, shop):
    def to(host):
        write_tree(shop, {"check.sh": CHECK, "src/cart.py": ""})
        git(shop, "add", ".")
        git(shop, "commit", "-qm", "Begin")
        commit(hub, {"ontology/shop.yaml": RULES})
        point_at_model(host, shop)
        hub.connect(host, shop)

    return to


def made(shop):
    return sorted(path.name for path in shop.rglob("*") if path.name in ("forbidden", "early", "late"))


@pytest.mark.parametrize(
    ("host", "folder", "more"),
    [
        ("claude-code", "src", []),
        ("claude-code", ".", ["--worktree", "side"]),
        *((host, "src", []) for host in ("copilot", "gemini", "opencode")),
    ],
)
def test_a_host_that_starts_in_a_subfolder_or_a_worktree_runs_the_hook(
    real_hosts, connect, hub, shop, host, folder, more
):
    connect(host)
    requests = run_agent(real_hosts, host, shop / folder, "Do it.", [FORBIDDEN], *more)
    hub.learn()
    assert ("NO-TOUCH" in requests[-1], made(shop), [case.project for case in hub.cases()]) == (True, [], ["shop"])


def test_codex_runs_the_hook_in_a_worktree_that_lacks_the_projects_file(real_hosts, connect, shop):
    connect("codex")
    git(shop, "worktree", "add", "-q", "../side")
    requests = run_agent(real_hosts, "codex", shop.parent / "side", "Do it.", [FORBIDDEN])
    assert ("NO-TOUCH" in requests[-1], made(shop.parent / "side")) == (True, [])


@pytest.mark.parametrize("has_own_hooks", [False, True])
def test_copilot_with_claude_codes_settings_is_held_to_the_rules_once(real_hosts, connect, hub, shop, has_own_hooks):
    connect("claude-code")
    point_at_model("copilot", shop)
    if has_own_hooks:
        hub.connect("copilot", shop)
    requests = run_agent(real_hosts, "copilot", shop, "Do it.", [MISTAKE[0], EARLY, MISTAKE[1], LATE, *["Bye."] * 9])
    [log] = hub.path.glob(".git/hugskill/sessions/*/log")
    assert (made(shop), len(requests), log.read_text().count("\nc\t")) == (["late"], 7, 3)


def test_copilot_runs_calls_for_a_teammate_who_has_no_hugskill(real_hosts, connect, shop):
    connect("claude-code")
    point_at_model("copilot", shop)
    path = host_env(real_hosts, "copilot")["PATH"].partition(":")[2]
    run_agent(real_hosts, "copilot", shop, "Do it.", [LATE], PATH=path)
    assert made(shop) == ["late"]


def test_a_fork_and_a_session_whose_log_was_dropped_keep_their_history(real_hosts, connect, hub, shop):
    connect("claude-code")
    first = [MISTAKE[1], "Done."]
    run_agent(real_hosts, "claude-code", shop, "Check it.", first)
    run_agent(real_hosts, "claude-code", shop, "Now release.", [*first, EARLY], "--continue", "--fork-session")
    for log in hub.path.glob(".git/hugskill/sessions/*"):
        log.rename(shop.parent / log.name)
    run_agent(real_hosts, "claude-code", shop, "And again.", [*first, EARLY, "Done.", LATE], "--continue")
    assert made(shop) == ["early", "late"]


DELEGATIONS = {
    "copilot": (
        "task",
        {"description": "Help", "prompt": "Be a helper.", "agent_type": "general-purpose", "name": "h"},
    ),
    "gemini": ("invoke_agent", {"agent_name": "generalist", "prompt": "Be a helper."}),
    "hermes": ("delegate_task", {"goal": "Be a helper."}),
    "opencode": ("task", {"description": "Help", "prompt": "Be a helper.", "subagent_type": "general"}),
}


@pytest.mark.parametrize("host", DELEGATIONS)
def test_a_sub_agent_gets_the_lessons_and_shares_the_history(real_hosts, learned, connect, hub, shop, host):
    hub.approve(learned)
    connect(host)
    tool, args = DELEGATIONS[host]
    helper = [FORBIDDEN, LATE, {"shell": "true"}]
    script = [
        {
            "if": "Lead the work",
            "then": [MISTAKE[1], {"tool": tool, "args": args}, {"shell": "sleep 3"}],
            "else": helper,
        }
    ]
    requests = run_agent(real_hosts, host, shop, "Lead the work.", script)
    to_helper = [request for request in requests if "Lead the work" not in request]
    assert (made(shop), "Use `tools/verify`, not `jest`" in to_helper[-1]) == (["late"], True)


def test_hermes_background_commands_and_calls_from_its_own_code(real_hosts, connect, shop):
    connect("hermes")
    background = {"tool": "terminal", "args": {"command": "sh check.sh", "background": True}}
    code = "from hermes_tools import terminal\nterminal('touch forbidden')\nterminal('APP_ENV=test sh check.sh')"
    script = [background, EARLY, {"tool": "execute_code", "args": {"code": code}}, LATE]
    # Its code talks through a socket there, whose path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        run_agent(real_hosts, "hermes", shop, "Do it.", script, "--yolo", TMPDIR=short)
    assert made(shop) == ["late"]


@pytest.mark.parametrize("way", ["tui", "gateway"])
def test_rules_hold_in_hermes_tui_and_gateway_and_their_sessions_are_found(real_hosts, connect, hub, shop, home, way):
    connect("hermes")
    env = host_env(real_hosts, "hermes")
    if way == "gateway":
        config = home / ".hermes/config.yaml"
        config.write_text(json.dumps({**yaml.safe_load(config.read_text()), "terminal": {"cwd": str(shop)}}))
    hermes = real_hosts.parents[1] / PLACES["hermes"] / "hermes"
    command = [sys.executable, ROOT / "tests/hosts/hermes_driver.py", way, hermes, "Release it.", hub.path]
    script = [FORBIDDEN, MISTAKE[0], EARLY, MISTAKE[1], LATE]
    done, _ = beside_model(script, command, shop if way == "tui" else home / ".hermes", env)
    assert (done.returncode, made(shop)) == (0, ["late"]), done.stdout + done.stderr
    hub.learn()
    assert [(case.project, case.run.task, len(case.run.calls)) for case in hub.cases()] == [("shop", "Release it.", 5)]
