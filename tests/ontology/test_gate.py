import pytest

from benchmarks.plants import fails, shell, tool
from hugskill import BadInput
from hugskill.ontology.recorded_runs import flags
from hugskill.ontology.rules import RuleSet
from hugskill.transcripts.readers.native import run_from_json
from tests.support import decide, pack, run


def rule(text):
    return f"constraints:\n- {{id: R, {text}}}"


def verdicts(text, *requests):
    """Each request is the history followed by the call."""
    return [decide(text, calls[-1], calls[:-1]).decision for calls in requests]


def looked(order, status, **more):
    return {"tool": "lookup", "args": {"id": order}, "result": {"status": status}, **more}


REFUND = tool("refund", id=7)
BOUND = rule(
    "tool: refund, after: {tool: lookup, where: \"prior.args.id == args.id && prior.result.status == 'paid'\"}"
)
LATEST = rule(
    "tool: refund, after: {tool: lookup, where: prior.args.id == args.id, latest: \"prior.result.status == 'paid'\"}"
)


@pytest.mark.parametrize(("mode", "decision"), [("log", "allow"), ("warn", "warn"), ("enforce", "deny")])
def test_the_mode_sets_the_decision_and_the_words_carry_the_calls_own_values(mode, decision):
    text = rule(
        f"tool: 'ref*', forbid: true, mode: {mode}, message: 'No {{tool}} of {{args.id}}.', fix: '{{{{x}}}}"
        " {args.gone}'"
    )
    answer = decide(text, tool("refund", id="{task}"))
    assert (answer.decision, answer.findings[0][:3]) == (decision, ("R", "No refund of {task}.", "{x} <args.gone>"))


def test_an_earlier_call_counts_only_if_it_worked_and_is_bound_by_arguments_and_result():
    others = [looked(8, "paid"), looked(7, "open"), looked(7, "paid", ok=False), looked(7, "paid", blocked="user")]
    assert verdicts(BOUND, [*others, REFUND], [looked(7, "paid"), *others, REFUND]) == ["deny", "allow"]
    assert verdicts(BOUND, [{**looked(7, ""), "result": '{"status": "paid"}'}, REFUND]) == ["allow"]


def test_latest_judges_the_newest_bound_call_only():
    stale, fresh = [looked(7, "paid"), looked(7, "refunded")], [looked(7, "open"), looked(7, "paid"), looked(8, "open")]
    assert verdicts(LATEST, [*stale, REFUND], [*fresh, REFUND], [REFUND]) == ["deny", "allow", "deny"]


def test_freshness_wants_a_passing_run_after_the_last_edit():
    text = rule("command: git commit, fresh: {run: {command: make test}, since: {edits: true}}")
    edit, test, done = tool("Edit"), shell("make test"), shell("git commit")
    assert verdicts(text, [done], [edit, test, done], [edit, shell("make test && git commit")]) == ["allow"] * 3
    stale = [
        [test, edit, done],
        [edit, fails("make test", "no"), done],
        [test, shell("echo x > a.c; git commit")],
        [test, fails("sed -i s/a/b/ x; false", ""), done],
    ]
    assert verdicts(text, *stale) == ["deny"] * 4


def test_counts_include_this_call_and_can_be_bound():
    once = rule("tool: refund, count: {max: 1, where: prior.args.id == args.id}")
    assert verdicts(once, [tool("refund", id=8), tool("refund", "busy", id=7), REFUND], [REFUND, REFUND]) == [
        "allow",
        "deny",
    ]
    twice = rule("tool: refund, count: {tool: lookup, min: 2}")
    assert verdicts(twice, [looked(1, ""), REFUND], [looked(1, ""), looked(2, ""), REFUND]) == ["deny", "allow"]


def test_a_schema_checks_the_arguments():
    text = rule("tool: refund, schema: {required: [id], properties: {id: {type: string, pattern: '^(a+)+$'}}}")
    assert verdicts(text, [tool("refund", id="aa")], [tool("refund", id="a" * 900 + "!")], [tool("refund")]) == [
        "allow",
        "deny",
        "deny",
    ]
    assert "args.id: 7 is not of type 'string'" in decide(text, REFUND).findings[0].message


def test_only_what_the_user_said_last_counts():
    text = rule(r"tool: refund, user_said: '\byes\b'")
    said = [{"after_call": -1, "text": "YES please"}, {"after_call": 0, "text": "Wait"}]
    assert [decide(text, REFUND, [looked(1, "")], user_messages=said[:size]).decision for size in (0, 1, 2)] == [
        "deny",
        "allow",
        "deny",
    ]


def test_the_final_output_is_judged_by_its_own_rules_only():
    text = (
        rule("stage: output, when: \"output.contains('tested')\", after: {command: make test}")
        + "\n- {id: ALL, tool: '*', forbid: true}"
    )
    assert [decide(text, None, history, output="All tested.").decision for history in ([], [shell("make test")])] == [
        "deny",
        "allow",
    ]


def test_a_pack_holds_only_in_its_projects():
    text = "projects: [shop]\n" + rule("tool: refund, forbid: true")
    assert [decide(text, REFUND, project=name).decision for name in ("shop", "blog", None)] == [
        "deny",
        "allow",
        "allow",
    ]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        (rule("tool: refund, when: args.amount > 9, forbid: true, message: No."), REFUND),
        (rule("tool: refund, when: \"args.id == '7'\", forbid: true, message: No."), REFUND),
        (rule("command: rm, forbid: true, message: No."), {"tool": "shell", "args": {"script": "rm x"}}),
        (rule("command: rm, forbid: true, message: No."), shell("$(" * 2000 + "rm x" + ")" * 2000)),
    ],
)
def test_a_rule_that_cannot_be_evaluated_refuses_and_says_why(text, call):
    answer = decide(text, call)
    assert (answer.decision, "could not be evaluated" in answer.findings[0].message) == ("deny", True)


def test_repeated_refusals_of_one_call_tell_the_agent_to_stop_and_ask():
    refused, other = {**REFUND, "blocked": "hugskill"}, {**tool("refund", id=8), "blocked": "hugskill"}
    assert [finding.rule for finding in decide(BOUND, REFUND, [refused, other]).findings] == ["R"]
    assert decide(BOUND, REFUND, [refused, refused]).findings[-1].fix == "Stop, and ask the user how to go on."


def test_a_workflow_requires_and_forbids_tools_for_its_kind_of_task():
    text = "workflows: [{id: W, task: refund, goal: refund, required_tools: [lookup], forbidden_tools: wire}]"
    requests = [(REFUND, []), (REFUND, [looked(7, "")]), (tool("wire"), [])]
    assert [decide(text, *request, task="Refund it").decision for request in requests] == ["deny", "allow", "deny"]
    assert {decide(text, *request, task="Pay it").decision for request in requests} == {"allow"}


def test_a_workflow_with_no_goal_is_judged_at_the_final_output():
    text = "workflows: [{id: W, required_tools: [lookup], review: checkpoint}]"
    assert [decide(text, None, history, output="Done").decision for history in ([], [looked(1, "")])] == [
        "deny",
        "review",
    ]


def test_replay_carries_a_sessions_calls_into_its_next_task_and_skips_blocked_ones():
    runs = [
        run(1, [looked(7, "paid")], session="a"),
        run(2, [REFUND], session="a"),
        run(3, [{**REFUND, "blocked": "user"}, REFUND]),
    ]
    assert [flag.place for flag in flags(RuleSet(pack(BOUND).rules), [run_from_json(item) for item in runs])] == [
        (2, 1)
    ]


@pytest.mark.parametrize(
    "request_", [{}, {"call": {"args": {}}}, {"call": REFUND, "output": "x"}, {"call": REFUND, "history": "x"}]
)
def test_a_malformed_request_is_bad_input(hub, request_):
    with pytest.raises(BadInput, match="cannot judge"):
        hub.gate(request_)


def test_a_rule_knows_a_servers_tool_by_its_own_name():
    text = "constraints:\n- {id: A, tool: pay, after: {tool: verify}}"
    verified = [{"tool": "mcp__bank__verify"}]
    assert [decide(text, {"tool": "mcp__bank__pay"}, past).decision for past in ([], verified)] == ["deny", "allow"]
