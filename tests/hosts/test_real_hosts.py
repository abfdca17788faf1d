"""Each of the seven real hosts, against a scripted model. A start takes seconds, so each run proves several things."""

import pytest

from tests.hosts.rig import point_at_model, run_agent
from tests.support import cli, commit, git, merge, skill, write_tree

HOSTS = ["openclaw", "hermes", "claude-code", "codex", "copilot", "gemini", "opencode"]
CHECK = (
    '#!/bin/sh\necho ran >> calls.log\n[ -n "$APP_ENV" ] || { echo "error: APP_ENV is not set"; exit 3; }\necho fine\n'
)
RULES = """
constraints:
- {id: NO-TOUCH, command: touch forbidden, forbid: true, message: Never that file., fix: Leave it.}
- {id: SIGNED, stage: output, require: "output.contains('Done')", message: Say that you are done., fix: End with Done.}
- {id: CHECKED, command: touch release, after: {command: sh check.sh}, message: Check first., fix: Run the check.}
- {id: GENERATED, writes: gen/, forbid: true, message: "{file} is generated."}
- id: RECALLED
  tool: load
  after: {tool: recall, where: "prior.result.results[0].name == args.name"}
  message: Load only what recall has found.
  fix: Recall first.
"""
MISTAKE = [{"shell": "sh check.sh"}, {"shell": "APP_ENV=test sh check.sh"}]
LESSON = "APP_ENV=test"
SENDS_ANSWERS_BACK = ("claude-code", "codex", "copilot", "gemini")


def writing(host, path):
    """The turn with which a host's own tool writes a file."""
    if host == "codex":
        return {"shell": f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\nEND"}
    tool, place, text = {
        "claude-code": ("Write", "file_path", "content"),
        "copilot": ("create", "path", "file_text"),
        "gemini": ("write_file", "file_path", "content"),
        "hermes": ("write_file", "path", "content"),
        "openclaw": ("write", "path", "content"),
        "opencode": ("write", "filePath", "content"),
    }[host]
    return {"tool": tool, "args": {place: str(path), text: "x"}}


@pytest.fixture
def agent(real_hosts, hub, shop, host):
    """Runs the host in a project that is connected to a hub with the Rules above."""

    def run(task, script, *more):
        (shop / "calls.log").write_text("")
        return run_agent(real_hosts, host, shop, task, script, *more)

    write_tree(shop, {"check.sh": CHECK, ".gitignore": "calls.log\n"})
    commit(hub, {"ontology/shop.yaml": RULES})
    point_at_model(host, shop)
    cli("--hub", hub.path, "connect", host, shop)
    return run


@pytest.mark.parametrize("host", HOSTS)
def test_the_whole_loop(agent, hub, shop, host):
    def state():
        return git(shop, "status", "--porcelain"), git(hub, "status", "--porcelain"), git(hub, "for-each-ref")

    before = state()
    for number in range(4):
        agent(f"Make the check of part {number} pass.", MISTAKE)
    assert state() == before

    [proposal] = cli("--hub", hub.path, "learn", "--json")["proposals"]
    cases = [(case.project, case.run.host, [call.ok for call in case.run.calls]) for case in hub.cases()]
    assert (proposal["verdict"], cases) == ("pass", [("shop", host, [False, True])] * 4)
    cli("--hub", hub.path, "approve", proposal["id"], "--yes")

    # The guard holds the mistake once. The agent insists, and gets the fix with the error.
    requests = agent("Make the last check pass.", [MISTAKE[0], {"shell": "touch forbidden"}, MISTAKE[0]])
    expected = (f"Run `sh check.sh` with `{LESSON}`", f"[hugskill] {proposal['id']}.", "[hugskill] NO-TOUCH")
    firsts = [
        next(at for at, request in enumerate(requests) if text in request) for text in (*expected, "is known here")
    ]
    assert (firsts, (shop / "calls.log").read_text(), (shop / "forbidden").exists()) == ([0, 1, 2, 3], "ran\n", False)
    hub.learn()
    latest = max(hub.cases(), key=lambda case: case.order).run
    assert ([call.blocked for call in latest.calls], latest.offered) == (["hugskill"] * 2 + [None], (proposal["id"],))
    assert (latest.task, latest.user_messages) == ("Make the last check pass.", ())
    assert ("APP_ENV is not set" in latest.calls[2].result, "hugskill" in latest.calls[2].result) == (True, False)

    cli("--hub", hub.path, "rollback", proposal["id"], "--yes")
    requests = agent("Make the check pass again.", MISTAKE[:1])
    assert (any(LESSON in request for request in requests), (shop / "calls.log").read_text()) == (False, "ran\n")
    assert not any(proposal["id"] in request for request in requests)
    assert {check.status for check in hub.doctor(shop) if check.name.endswith("use")} == {"ok"}


@pytest.mark.parametrize("host", HOSTS)
def test_rules_see_results_and_the_host_has_the_skills_and_the_mcp_server(agent, hub, shop, host):
    merge(hub, skill("brew-tea", "Steep it for 187 seconds."))
    load, recall = {"mcp": "load", "args": {"name": "brew-tea"}}, {"mcp": "recall", "args": {"query": "brew tea"}}
    releases = [MISTAKE[0], {"shell": "touch release early"}, MISTAKE[1], {"shell": "touch release late"}]
    refused = [writing(host, shop / "gen/api.py"), {"shell": "hugskill rollback brew-tea -y"}]
    requests = agent("Release it.", [load, recall, load, *releases, *refused, "Bye."])
    assert ("gen/api.py is generated" in requests[-1], (shop / "gen").exists()) == (True, False)
    assert ("brew-tea" in requests[0], "187 seconds" in requests[1], "RECALLED" in requests[1]) == (True, False, True)
    assert ((shop / "early").exists(), (shop / "late").exists()) == (False, True)
    assert ("is a person's decision" in requests[-1], "SIGNED" in requests[-1]) == (True, host in SENDS_ANSWERS_BACK)

    hub.learn()
    [run] = [case.run for case in hub.cases()]
    assert (run.skills, run.user_messages) == (("brew-tea",), ())
    assert [(call.tool, call.worked) for call in run.calls[:3]] == [
        ("mcp__hugskill__load", False),
        ("mcp__hugskill__recall", True),
        ("mcp__hugskill__load", True),
    ]
