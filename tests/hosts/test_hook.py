import json
import shutil

import pytest

from hugskill.hook.main import answer
from hugskill.hook.reserved import reserved_in
from hugskill.ranking.stages import tokens_in
from tests.hosts.events import Agent, context_in, reason_in, reply_of
from tests.support import TOKEN, Session, cli, commit, git, merge, page, skill, start, write_tree

RULES = """
concepts:
  Quote: {fields: {price: {type: number, required: true}}, bind: [{tool: quote, at: result}]}
constraints:
- id: R-1
  tool: risk
  after: {tool: verify, where: prior.args.id == args.id && prior.result.verified}
  message: Not verified.
  fix: Verify {args.id} first.
- {id: ONCE, tool: refund, count: {max: 1}}
- {id: ASKED, tool: cancel, user_said: "^yes"}
- {id: SHAPE, tool: book, schema: {required: [seat]}}
- {id: CITES, stage: output, require: "output.lowerAscii().contains('source')", message: No source., fix: Cite one.}
workflows:
- {id: PAY, goal: pay, review: checkpoint}
"""


@pytest.fixture
def agent(hub, shop):
    commit(hub, {"ontology/shop.yaml": RULES})
    hub.connect("claude-code", shop)
    return Agent(shop)


def test_a_refusal_has_the_exact_shape_and_consent_is_silence(agent):
    reason = "[hugskill] R-1: Not verified. Verify c1 first."
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    assert agent.send("PreToolUse", tool_name="risk", tool_input={"id": "c1"}) == {"hookSpecificOutput": decision}
    assert agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}) == {}
    assert ("CS-001" in agent.runs("git push -f origin main"), "SHAPE" in agent.before("book", {})) == (True, True)


@pytest.mark.parametrize(
    "response",
    [
        '{"verified": true}',
        [{"type": "text", "text": '{"verified": true}'}],
        {"content": [{"type": "text", "text": '{"verified": true}'}]},
        {"verified": True},
    ],
)
def test_history_binds_arguments_and_results_within_one_session(agent, shop, response):
    agent.after("mcp__crm__verify", {"id": "c1"}, response, agent_id="helper")
    assert [bool(agent.before("mcp__crm__risk", {"id": name})) for name in ("c1", "c2")] == [False, True]
    assert Agent(shop, session="other").before("risk", {"id": "c1"})


def test_parallel_calls_are_all_kept_and_cannot_overrun_a_limit(agent):
    done = {"tool_name": "verify", "tool_response": {"verified": True, "notes": "x" * 70_000}}
    for process in [agent.begin("PostToolUse", tool_input={"id": number}, **done) for number in range(12)]:
        reply_of(process)
    assert [agent.before("risk", {"id": number}) for number in range(12)] == [""] * 12
    racing = [agent.begin("PreToolUse", tool_name="refund", tool_use_id=f"t{number}") for number in range(6)]
    assert sum(not reason_in(reply_of(process)) for process in racing) == 1


def test_repeated_refusals_say_to_stop(agent):
    assert ["ask the user" in agent.before("risk", {"id": "c1"}) for _ in range(3)] == [False, False, True]


def test_a_rule_hears_what_the_user_last_said(agent):
    agent.hears("Cancel my trip")
    assert "ASKED" in agent.before("cancel", {})
    agent.hears("Yes, please")
    assert agent.before("cancel", {}) == ""


def test_a_review_holds_a_call_until_it_is_signed_off_and_covers_it_once(agent, hub):
    assert "hugskill signoff" in agent.before("pay", {"sum": 5})
    hub.sign_off(hub.reviews()[0].id)
    assert [bool(agent.before("pay", {"sum": 5})) for _ in range(2)] == [False, True]


def test_a_warning_holds_a_call_once_for_each_agent_and_a_known_error_gets_its_fix(agent, hub, learned):
    hub.approve(learned)
    assert ["tools/verify" in agent.runs("jest a.js", **who) for who in ({}, {}, {"agent_id": "a"})] == [
        True,
        False,
        True,
    ]
    failed = {
        "tool_name": "Bash",
        "tool_input": {"command": "jest a.js"},
        "error": "Exit code 127\nsh: 1: jest: not found",
    }
    assert ["tools/verify" in context_in(agent.send("PostToolUseFailure", **failed)) for _ in range(2)] == [True, False]


def test_a_result_that_breaks_a_rule_is_pointed_out(agent):
    assert [bool(agent.after("quote", {}, {"price": price})) for price in (3, "free")] == [False, True]


def test_the_final_answer_is_sent_back_twice_at_most(agent):
    assert agent.send("Stop", last_assistant_message="Source: the filing.") == {}
    replies = [agent.send("Stop", last_assistant_message="Trust me.", stop_hook_active=True) for _ in range(3)]
    assert ([reply.get("decision") for reply in replies], "CITES" in replies[2]["systemMessage"]) == (
        ["block", "block", None],
        True,
    )


def test_lessons_come_once_within_the_budget_and_again_after_compaction(agent, hub, learned):
    hub.approve(learned)
    merge(hub, skill("brew", "Steep it. " * 900, description="Use when brewing oolong tea."))
    merge(hub, skill("elsewhere", "Pour it.", description="Use when brewing oolong tea.", project="cafe"))
    hub.remember("Staging is at stage.example.com", project="shop")
    opening = context_in(agent.send("SessionStart", source="startup"))
    assert ("tools/verify" in opening, "stage.example.com" in opening, "oolong" in opening) == (True, True, False)
    assert agent.hears("What time is it?") == ""
    asked = agent.hears("Brew some oolong tea, then run jest with tools/verify")
    assert ("brew:" in asked, "elsewhere" in asked, "jest" in asked, tokens_in(asked) < 620) == (
        True,
        False,
        False,
        True,
    )
    assert agent.hears("More oolong tea brewing") == ""
    assert "tools/verify" in context_in(agent.send("SessionStart", source="compact"))


def test_nothing_secret_is_kept(agent, hub):
    agent.hears(f"Use {TOKEN}")
    agent.after("verify", {"id": TOKEN}, {"deep": [{"key": TOKEN}]})
    agent.before("risk", {"id": "c", "auth": TOKEN})
    agent.before("refund", {"auth": TOKEN})
    agent.send("Stop", last_assistant_message=f"Source: {TOKEN}")
    kept = b"".join(path.read_bytes() for path in (hub.path / ".git/hugskill").rglob("*") if path.is_file())
    assert (b"[redacted-" in kept, TOKEN.encode() in kept) == (True, False)


def test_a_thousand_events_commit_nothing_and_two_learns_at_once_make_one_proposal(agent, hub, shop):
    before = git(hub, "for-each-ref"), git(hub, "status", "--porcelain"), git(shop, "status", "--porcelain")
    for number in range(5):
        path = (
            Session(f"s{number}", "/elsewhere", number + 1)
            .user(f"Fix bug {number}")
            .errs(number)
            .save(f"t{number}.jsonl")
        )
        fields = {**agent.fields, "session_id": f"s{number}", "transcript_path": str(path.absolute())}
        for event in [*["PreToolUse", "PostToolUse"] * 100, "SessionEnd"]:
            payload = {**fields, "hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "ls"}}
            assert answer(["claude-code"], None, json.dumps(payload).encode()) == {}
    assert (git(hub, "for-each-ref"), git(hub, "status", "--porcelain"), git(shop, "status", "--porcelain")) == before
    learns = [start("--hub", hub.path, "learn") for _ in range(2)]
    assert [(process.communicate(), process.returncode)[1] for process in learns] == [0, 0]
    assert ([report.proposal.id[:5] for report in hub.proposals()], len(hub.cases("shop"))) == (["shop-"], 5)
    assert list((hub.path / ".git/hugskill/queue").iterdir()) == []


@pytest.mark.parametrize(
    ("words", "stdin"),
    [
        (["hook"], "{}"),
        (["hook", "claude-code"], ""),
        (["hook", "claude-code"], "[1"),
        (["hook", "claude-code"], '{"hook_event_name": "PreToolUse", "tool_name": 3}'),
        (["hook", "claude-code", "--bogus"], '{"hook_event_name": "PreToolUse", "tool_name": "lookup"}'),
        (["--bogus", "hook", "codex"], '{"hook_event_name": "Stop"}'),
        (["--hub", "missing", "hook", "codex"], '{"hook_event_name": "PreToolUse", "tool_name": "Bash"}'),
    ],
)
def test_a_fault_lets_the_call_run_and_tells_the_user(agent, shop, monkeypatch, words, stdin):
    monkeypatch.chdir(shop)
    out, _, err = cli(*words, stdin=stdin).partition("\n")
    assert (list(json.loads(out)), "HUGSKILL_HOOKS=off" in err) == (["systemMessage"], True)


@pytest.mark.parametrize(
    ("policy", "held"), [("auto", [True, False]), ("allow", [False, False]), ("deny", [True, True])]
)
def test_with_a_broken_pack_the_config_decides_and_sound_packs_still_hold(agent, hub, policy, held):
    commit(hub, {"ontology/shop.yaml": RULES + "- [", "hugskill.yaml": f"format: 1\nhooks: {{on_fault: {policy}}}\n"})
    assert "ontology/shop.yaml" in agent.send("SessionStart")["systemMessage"]
    assert ["could not be checked" in agent.before(tool, {}) for tool in ("risk", "lookup")] == held
    assert "CS-001" in agent.runs("git push -f origin main")


def test_a_fault_refuses_a_tool_that_is_enforced_unless_the_hooks_are_off(agent, hub, shop):
    shutil.rmtree(hub.path / ".git/objects")
    (hub.path / ".git/refs/heads/main").write_text("0" * 40)
    assert [bool(agent.before(tool, {})) for tool in ("risk", "lookup")] == [True, False]
    assert Agent(shop, HUGSKILL_HOOKS="off").send("PreToolUse", tool_name="risk") == {}


def test_the_rules_follow_the_base_and_a_damaged_copy_is_made_again(agent, hub):
    commit(hub, {"ontology/shop.yaml": None})
    git(hub, "pack-refs", "--all")
    assert agent.before("risk", {}) == ""
    git(hub, "revert", "--no-edit", "HEAD")
    git(hub, "pack-refs", "--all")
    assert "R-1" in agent.before("risk", {"id": 1})
    next((hub.path / ".git/hugskill").glob("rules-*")).write_bytes(b"junk")
    assert "R-1" in agent.before("risk", {"id": 1})


def test_rules_hold_in_a_worktree_after_a_cd_and_with_only_the_hub_named(agent, hub, shop, tmp_path):
    git(shop, "commit", "-qm", "Start", "--allow-empty")
    git(shop, "worktree", "add", "-q", str(tmp_path / "tree"))
    agents = [
        Agent(tmp_path / "tree"),
        Agent("/", CLAUDE_PROJECT_DIR=str(shop)),
        Agent("/", HUGSKILL_HUB=str(hub.path)),
    ]
    assert ["R-1" in one.before("risk", {"id": 1}) for one in agents] == [True] * 3
    assert (Agent("/").before("risk", {}), "connect" in Agent("/").send("SessionStart")["systemMessage"]) == ("", True)


def test_hermes_gets_its_own_shapes(agent, hub, shop):
    hermes = Agent(shop, "hermes")
    hub.remember("Staging is at stage.example.com", project="shop")
    assert "stage.example.com" in hermes.send("pre_llm_call", extra={"user_message": "Hello"})["context"]
    assert hermes.send("pre_tool_call", tool_name="risk", tool_input={"id": 1})["decision"] == "block"
    done = {"status": "ok", "result": '{"verified": true}'}
    hermes.send("post_tool_call", tool_name="verify", tool_input={"id": 1}, extra=done)
    assert hermes.send("pre_tool_call", tool_name="risk", tool_input={"id": 1}) == {}


@pytest.mark.parametrize(
    ("line", "is_refused"),
    [
        ("hugskill approve x --yes", True),
        ("cd a && env A=1 ~/bin/hugskill --hub approve rollback x", True),
        ("sh -c 'python3 -m hugskill signoff 1'", True),
        ("uvx hug''skill disconnect codex", True),
        ("hugskill notes --accept=r", True),
        ("mise exec -- hugskill connect codex --project other", True),
        ("hugskill remember tabs", True),
        ("hugskill remember tabs --request", False),
        ("hugskill --hub approve recall 'approve it'", False),
        ("hugskill approve --help", False),
        ("echo hugskill approve x; git log --grep 'hugskill approve'", False),
    ],
)
def test_a_persons_decisions_are_refused_to_the_agents_shell(line, is_refused):
    assert bool(reserved_in(line)) == is_refused


def test_an_audit_finds_a_forbidden_edit_that_fired_no_hook(hub):
    rule = "constraints:\n- {id: LOCK, tool: apply_patch, require: \"!args.command.contains('poetry.lock')\"}"
    commit(hub, {"ontology/shop.yaml": rule})
    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Bump it"}]},
        {"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": "*** Update File: poetry.lock"},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "Success."},
    ]
    lines = [
        {"type": "session_meta", "payload": {"id": "s"}},
        *({"type": "response_item", "payload": item} for item in items),
    ]
    write_tree(".", {"rollout.jsonl": "\n".join(map(json.dumps, lines))})
    assert [flag.finding.rule for flag in hub.audit("rollout.jsonl").flags] == ["LOCK"]


def test_every_tool_that_runs_a_command_is_judged_in_its_folder(agent):
    assert [
        "CS-001" in agent.before(tool, {"command": "git push -f origin main"}) for tool in ("Monitor", "PowerShell")
    ] == [True] * 2
    assert [
        bool(agent.before("exec_command", {"cmd": "rm -rf .", "workdir": folder})) for folder in ("/", "/tmp/x")
    ] == [True, False]


def test_a_session_opens_with_general_notes_and_never_with_a_skill_that_only_users_call(agent, hub):
    text = page("ship", "Run it.", "Use when shipping oolong tea.").replace(
        "---\n\n", "disable-model-invocation: true\n---\n\n"
    )
    commit(hub, {"library/skills/ship/SKILL.md": text})
    hub.remember("Always answer in British English")
    context = agent.hears("Start shipping the oolong tea")
    assert ("British" in context, "oolong" in context) == (True, False)
