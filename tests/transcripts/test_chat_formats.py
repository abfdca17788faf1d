import json

from hugskill.transcripts.readers.native import run_to_json
from tests.support import read


def asks(name, **args):
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "c", "function": {"name": name, "arguments": json.dumps(args)}}],
    }


def says(role, text, **more):
    return {"role": role, "content": text, **more}


CHAT = [
    says("system", "Be kind."),
    says("user", "Cancel order 7"),
    asks("get_order", id=7),
    says("tool", '{"status": "sent"}', tool_call_id="c"),
    asks("cancel", id=7),
    says("tool", "Error: already sent", tool_call_id="c"),
    says("assistant", "It is too late."),
    says("user", "Oh well, goodbye then. ###STOP###"),
]


def test_bare_messages_pair_repeated_call_ids_in_order():
    for content in (CHAT, {"messages": CHAT}, "\n".join(map(json.dumps, CHAT))):
        [run], _ = read(content)
        assert run.task == "Cancel order 7"
        assert [(call.tool, call.args, call.ok) for call in run.calls] == [
            ("get_order", {"id": 7}, True),
            ("cancel", {"id": 7}, False),
        ]


def test_a_chat_with_two_tasks_gives_two_runs_of_one_session():
    (first, second), _ = read(
        [*CHAT[:-1], says("user", "Now track order 9"), asks("get_order", id=9), says("tool", "{}")]
    )
    assert (second.task, second.session) == ("Now track order 9", first.session)
    assert first.session


def test_tau_bench_gives_the_outcome_and_never_the_gold_actions():
    [run], _ = read([{"task_id": 3, "trial": 1, "reward": 0.0, "info": {"actions": ["GOLD"]}, "traj": CHAT}])
    assert (run.id, run.outcome, run.user_messages[0].text) == ("3-1", "failure", "Oh well, goodbye then.")
    assert "GOLD" not in json.dumps(run_to_json(run))


def test_tau2_leaves_out_the_users_own_calls_and_takes_the_ticket_as_the_task():
    messages = [
        says("user", None, tool_calls=[{"id": "u", "name": "reboot", "arguments": {}, "requestor": "user"}]),
        says("tool", "rebooted", id="u", requestor="user"),
        says("assistant", None, tool_calls=[{"id": "a", "name": "resume", "arguments": {"line": 1}}]),
        says("tool", "not suspended", id="a", requestor="assistant", error=True),
    ]
    simulation = {"id": "sim", "task_id": "t", "reward_info": {"reward": "1.0"}, "messages": messages}
    info = {"agent_info": {"llm": "m"}, "environment_info": {"domain_name": "phones"}}
    [run], _ = read(
        {"info": info, "tasks": [{"id": "t", "ticket": "No signal", "gold": "GOLD"}], "simulations": [simulation]}
    )
    assert (run.id, run.task, run.project, run.outcome, run.model) == ("sim", "No signal", "phones", "success", "m")
    assert [(call.tool, call.result, call.ok) for call in run.calls] == [("resume", "not suspended", False)]


def test_mini_swe_agent_unwraps_the_task_and_drops_replies_that_never_ran():
    messages = [
        says("user", "<job>\nFix the parser\n</job>\nRules follow."),
        says("assistant", "```bash\nls\n```\n```bash\npwd\n```"),
        says("user", "Please give exactly one action."),
        says("assistant", "Try it.\n```bash\nmake\n```"),
        says("user", "<returncode>2</returncode>\n<output>\nNo rule\n</output>"),
        says("assistant", "```bash\nserve\n```"),
        says("user", "The last command <command>serve</command> timed out and has been killed."),
        says("assistant", "```bash\necho DONE\n```"),
        says("user", "the diff"),
    ]
    config = {"agent": {"instance_template": "<job>\n{{task}}\n</job>\nRules follow."}, "model": {"model_name": "m"}}
    info = {"exit_status": "Submitted", "config": config}
    [run], _ = read(
        {"trajectory_format": "mini-swe-agent-1", "instance_id": "acme__shop-12", "info": info, "messages": messages}
    )
    assert (run.id, run.project, run.task, run.outcome) == ("acme__shop-12", "shop", "Fix the parser", "unknown")
    assert [(call.command, call.ok) for call in run.calls] == [("make", False), ("serve", False), ("echo DONE", True)]
    assert run.calls[0].result == "No rule"
