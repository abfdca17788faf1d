"""A sample of each format, and copies of it with credentials in one field each."""

import json
from itertools import count
from pathlib import Path

from benchmarks.credentials import settings, tokens
from tests.support import Session, mistake, run
from tests.transcripts import samples
from tests.transcripts.samples import TIME, says

CREDENTIALS = [*tokens(), *settings()]
KINDS_A_FIELD = 30
NAMEABLE = [token for token in tokens() if "/" not in token.text and len(token.text) < 200]
"""Those that can be a file's name."""

_TASK = says("user", "Fix the cart")
_ASKS = {"id": "c", "type": "function", "function": {"name": "bash", "arguments": '{"command": "make"}'}}
_CHAT = [_TASK, says("assistant", "So", tool_calls=[_ASKS]), says("tool", "Error", tool_call_id="c", name="bash")]
_NAMES = {"id": "a", "project": "shop", "model": "m", "outcome": "success", "time": TIME}
_PARTS = [{"role": "user", "parts": [{"type": "text", "content": "Fix the cart"}]}]

SAMPLES = {
    "native": [
        {
            **run(
                1, [{**mistake(1)[0], "blocked": "user"}, {"tool": "look", "args": {"a": ["b"]}, "result": {"c": "d"}}]
            ),
            **_NAMES,
            "session": "s",
            "parent": "p",
            "host": "h",
            "cwd": "/srv/shop",
            "output": "Done",
            "skills": ["a"],
            "offered": ["b"],
            "user_messages": [{"after_call": 0, "text": "No"}],
        }
    ],
    "claude-code": Session().user("Fix the cart").calls("Skill", {"skill": "a"}, "ok").says("Done").records,
    "codex": samples.rollout(
        samples.codex_item("", "turn_context", model="m"),
        *samples.codex_call("c", "exec_command", {"cmd": "make"}, samples.exited(2, "no"), namespace="n"),
    ),
    "openclaw": samples.pi_session(_TASK, *samples.pi_call("make", "no"), says("assistant", "Done", model="m")),
    "hermes": [samples.hermes_session(_TASK, *samples.hermes_call("make", {"output": "no"}), model="m", cwd="/srv/a")],
    "sharegpt": [
        samples.sharegpt(
            ("human", "Fix the cart"),
            ("gpt", samples.tagged("tool_call", {"name": "look", "arguments": {"a": "b"}})),
            ("tool", samples.tagged("tool_response", {"name": "look", "content": "c"})),
            **_NAMES,
        )
    ],
    "openai": [{"messages": _CHAT, **_NAMES}],
    "anthropic": [
        {
            "messages": [
                _TASK,
                says("assistant", [{"type": "tool_use", "id": "c", "name": "look", "input": {"a": "b"}}]),
                says("user", [{"type": "tool_result", "tool_use_id": "c", "content": "d"}]),
            ],
            **_NAMES,
        }
    ],
    "atif": [
        samples.trajectory(
            "a",
            {"source": "user", "message": "Fix the cart"},
            samples.atif_step(["make"], [{"content": "no", "subagent_trajectory_ref": [{"session_id": "b"}]}]),
            agent={"name": "bot", "model_name": "m", "extra": {"cwd": "/srv/shop"}},
            continued_trajectory_ref="next.json",
        )
    ],
    "otel": [
        samples.otlp(
            samples.otlp_span(0, "chat", {"gen_ai.input.messages": json.dumps(_PARTS), "gen_ai.request.model": "m"}),
            samples.otlp_span(
                1,
                "execute_tool look",
                {"gen_ai.tool.name": "look", "gen_ai.tool.call.arguments": '{"a": "b"}', "gen_ai.conversation.id": "s"},
                status={"code": 2, "message": "Full"},
            ),
        )
    ],
    "tau-bench": [{"task_id": "3", "trial": "1", "reward": "1", "traj": _CHAT}],
    "tau2": [
        {
            "info": {"agent_info": {"llm": "m"}, "environment_info": {"domain_name": "phones"}},
            "tasks": [{"id": "t", "ticket": "No signal"}],
            "simulations": [{"id": "sim", "task_id": "t", "start_time": TIME, "messages": _CHAT}],
        }
    ],
    "mini-swe-agent": [
        {
            "trajectory_format": "mini-swe-agent-1",
            "instance_id": "acme__shop-12",
            "info": {"submission": "diff", "config": {"model": {"model_name": "m"}, "environment": {"cwd": "/srv/a"}}},
            "messages": [
                _TASK,
                says("assistant", "```bash\nmake\n```"),
                says("user", "<returncode>2</returncode>\n<output>\nNo rule\n</output>"),
            ],
        }
    ],
}


def bundle(turn):
    """Some of the kinds, a line each. Each turn has others, and another at the front."""
    return "\n".join(CREDENTIALS[(turn * 7 + at * 5) % len(CREDENTIALS)].text for at in range(KINDS_A_FIELD))


def planted(value, turns=None):
    """Copies of a JSON value, one for each string and one for a key of each object, in JSON in a string too."""
    turns = turns or count()
    if isinstance(value, dict):
        for key, item in value.items():
            yield from ({**value, key: copy} for copy in planted(item, turns))
        yield {**value, bundle(next(turns)): "a"}
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], copy, *value[at + 1 :]] for copy in planted(item, turns))
    elif isinstance(value, str):
        if value.startswith(("{", "[")):
            yield from map(json.dumps, planted(json.loads(value), turns))
        # The last line of a command's fence, or of a tag, is the reader's and stays last.
        start, newline, end = value.rpartition("\n")
        yield f"{start}\n{bundle(next(turns))}\n{end}" if newline else f"{value} {bundle(next(turns))}"


def write_planted(name, folder):
    """Every copy of a format's sample, each in a file that is named after a token."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    for at, copy in enumerate(planted(SAMPLES[name])):
        (folder / f"{name} {at} {NAMEABLE[at % len(NAMEABLE)].text}").write_text(samples.lines(*copy))
    return folder
