"""The real Claude Code and Codex, against a scripted model."""

import pytest

from tests.hosts.rig import run_agent
from tests.support import cli, commit, git, merge, skill, write_tree

CHECK = (
    '#!/bin/sh\necho ran >> calls.log\n[ -n "$APP_ENV" ] || { echo "error: APP_ENV is not set"; exit 3; }\necho fine\n'
)
RULES = """
constraints:
- {id: NO-TOUCH, command: touch forbidden, forbid: true, message: Never that file., fix: Leave it.}
- {id: SIGNED, stage: output, require: "output.contains('Done')", message: Say that you are done., fix: End with Done.}
- {id: CHECKED, command: touch release, after: {command: sh check.sh}, message: Check first., fix: Run the check.}
"""
MISTAKE = [{"shell": "sh check.sh"}, {"shell": "APP_ENV=test sh check.sh"}]
LESSON = "APP_ENV=test"

pytestmark = pytest.mark.parametrize("host", ["claude-code", "codex"])


def test_the_whole_loop(real_hosts, hub, shop, host):
    def agent(task, script):
        (shop / "calls.log").write_text("")
        return run_agent(real_hosts, host, shop, task, script)

    write_tree(shop, {"check.sh": CHECK, ".gitignore": "calls.log\n"})
    commit(hub, {"ontology/shop.yaml": RULES})
    cli("--hub", hub.path, "connect", host, shop)
    status = git(shop, "status", "--porcelain"), git(hub, "status", "--porcelain"), git(hub, "for-each-ref")
    for number in range(5):
        agent(f"Make the check of part {number} pass.", MISTAKE)
    assert (git(shop, "status", "--porcelain"), git(hub, "status", "--porcelain"), git(hub, "for-each-ref")) == status

    [proposal] = cli("--hub", hub.path, "learn", "--json")["proposals"]
    assert (proposal["verdict"], [case.project for case in hub.cases()]) == ("pass", ["shop"] * 5)
    cli("--hub", hub.path, "approve", proposal["id"], "--yes")

    first, second, third = agent("Make the last check pass.", [MISTAKE[0], {"shell": "touch forbidden"}])[-3:]
    assert (LESSON in first, f"[hugskill] {proposal['id']}." in second, "[hugskill] NO-TOUCH" in third) == (True,) * 3
    assert ((shop / "calls.log").read_text(), (shop / "forbidden").exists()) == ("", False)
    hub.learn()
    latest = max(hub.cases(), key=lambda case: case.order).run
    assert ([call.blocked for call in latest.calls], latest.offered) == (["hugskill"] * 2, (proposal["id"],))
    assert (latest.task, latest.user_messages) == ("Make the last check pass.", ())

    requests = agent("Insist on it.", [MISTAKE[0], MISTAKE[0]])
    assert ((shop / "calls.log").read_text(), "This error is known here" in requests[-1]) == ("ran\n", True)

    cli("--hub", hub.path, "rollback", proposal["id"], "--yes")
    requests = agent("Make the check pass again.", MISTAKE[:1])
    assert (any(LESSON in request for request in requests), (shop / "calls.log").read_text()) == (False, "ran\n")


def test_rules_see_which_calls_worked_and_the_final_answer(real_hosts, hub, shop, host):
    write_tree(shop, {"check.sh": CHECK})
    commit(hub, {"ontology/shop.yaml": RULES})
    hub.connect(host, shop)
    script = [MISTAKE[0], {"shell": "touch release early"}, MISTAKE[1], {"shell": "touch release late"}, "Bye."]
    requests = run_agent(real_hosts, host, shop, "Release it.", script)
    assert ((shop / "early").exists(), (shop / "late").exists(), "SIGNED" in requests[-1]) == (False, True, True)


def test_the_host_lists_exported_skills_and_calls_the_mcp_server(real_hosts, hub, shop, host):
    merge(hub, skill("brew-tea", "Steep it for 187 seconds."))
    hub.connect(host, shop)
    script = [{"mcp": "load", "args": {"name": "brew-tea"}}, {"shell": "hugskill rollback brew-tea --yes"}]
    first, second, third = run_agent(real_hosts, host, shop, "Hello there.", script)[-3:]
    assert ("brew-tea" in first, "187 seconds" in first, "187 seconds" in second) == (True, False, True)
    assert "is a person's decision" in third
    hub.learn()
    assert [case.run.skills for case in hub.cases()] == [("brew-tea",)]
