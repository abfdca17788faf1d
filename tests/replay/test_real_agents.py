"""Agent replay with the real Claude Code and Codex. The scripted model acts only on what it is shown."""

import json

import pytest

from tests.hosts.recipes import CLAUDE_ENV, URL
from tests.hosts.rig import beside_model, clean_env
from tests.support import commit, merge, skill

PROVIDER = f'{{name="scripted",base_url="{URL}/v1",env_key="SCRIPTED_KEY",wire_api="responses"}}'
CODEX = [
    "model=scripted",
    "model_provider=scripted",
    f"model_providers.scripted={PROVIDER}",
    "analytics.enabled=false",
    "features.plugins=false",
    "check_for_update_on_startup=false",
]
AGENTS = {
    "claude-code": {"env": ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"]},
    "codex": {"env": ["SCRIPTED_KEY"], "args": [word for setting in CODEX for word in ("-c", setting)]},
}
LOADS = {
    "claude-code": {"tool": "Skill", "args": {"skill": "ship-it"}},
    "codex": {"shell": "cat .agents/skills/ship-it/SKILL.md"},
}
EVALS = {
    "evals/evals.json": json.dumps({"evals": [{"id": 1, "prompt": "Ship the build.", "check": "test -f shipped"}]})
}


@pytest.mark.parametrize("host", AGENTS)
@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [(None, "Use MARKER-A.", "pass"), ("Use MARKER-A.", "Use MARKER-B.", "fail"), (None, "Take care.", "inconclusive")],
)
def test_a_helpful_skill_passes_a_harmful_one_fails_and_an_idle_one_shows_nothing(
    real_hosts, sandbox, hub, host, before, after, verdict
):
    if before:
        merge(hub, skill("ship-it", before, EVALS))
    agent = {"preset": host, "network": True, "pairs": 5, "seconds": 200, **AGENTS[host]}
    commit(hub, {"hugskill.yaml": json.dumps({"format": 1, "agent": agent})})
    name = hub.propose(skill("ship-it", after, EVALS)).proposal.id
    script = [
        {"if": "ship-it", "then": [LOADS[host]], "else": []},
        {"if": "MARKER-A", "then": [{"shell": "touch shipped"}], "else": []},
    ]
    env = clean_env(real_hosts) | CLAUDE_ENV | {"SCRIPTED_KEY": "made-up"}
    done, requests = beside_model(script, ["hugskill", "replay", name, "--yes", "--json"], hub.path, env)
    facts = json.loads(done.stdout)
    assert (facts.get("verdict"), facts["finished"]) == (verdict, True), done.stderr
    new = facts["proposal"]
    assert (new["loaded"], new["errors"], new["tokens"] > 0, new["calls"]) == (
        new["runs"],
        0,
        True,
        1 + (verdict == "pass"),
    )
    assert not any("test -f shipped" in request or "MARKER" in request for request in requests[:1])
