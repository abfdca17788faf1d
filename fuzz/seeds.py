"""Small inputs that each target reads to the end."""

import json
from typing import Any

from hugskill.hosts.registry import hosts_with_hooks
from tests.support import TOKEN, Session, mistake, run
from tests.transcripts import samples
from tests.transcripts.samples import TIME, codex_call, codex_item, exited, lines, says

HOSTS = hosts_with_hooks()
_COMMANDS = (
    "cd src && FOO=1 timeout 5 ./bin/test -x {a,b}.py 2>&1 | tail -3",
    'for f in a b; do x="$f$f"; sudo rm -rf "$x" $(ls) > log; done',
    "cat <<E | sh\ngit push --force\nE",
    "find . -exec sh -c 'eval echo $\"a\" $1' {} \\; ; export A=$'\\x41'; env -S 'hugskill show demo'",
)
PACK = """\
projects: [shop, fuzzed]
concepts:
  Party: {fields: {id: {type: string, required: true}}}
  Company:
    parent: Party
    aliases: [firm]
    fields: {risks: [Risk], size: integer}
    bind: [{tool: verify, at: result}, {tool: query, at: "args.firms[]", optional: true}]
  Risk: {values: [low, high]}
relations:
  - {id: R-1, from: Company, to: Risk, field: risks, min: 1, max: 3}
constraints:
  - id: C-1
    tool: query
    after: {tool: verify, where: "prior.args.id == args.id", latest: "prior.result.size in [1, 2]"}
    message: "Verify {args.id} first: {detail}."
  - id: C-2
    command: [git push, "rm -r*"]
    when: "cmd.text.matches('f.*') && size(cmd.args) != 0"
    fresh: {run: {command: bin/test}, since: {edits: true}}
    mode: warn
  - id: C-3
    tool: "quer*"
    count: {max: 2}
    user_said: "yes|go"
    schema:
      type: object
      properties: {id: {$ref: "#/$defs/id"}, size: {multipleOf: 0.5, maximum: 9}}
      $defs: {id: {type: string, pattern: "^c"}}
  - {id: C-4, stage: output, require: "output.contains('done')"}
workflows:
  - {id: W-1, task: risk, goal: publish, required_tools: [verify], forbidden_tools: [wipe], review: checkpoint}
examples:
  - {call: {tool: query, args: {id: c1}}, expect: deny, rule: C-1}
  - {command: git push -f, history: [bin/test], expect: allow}
"""
_VERIFIED = {"tool": "verify", "args": {"id": "c1"}, "result": {"id": "c1", "size": 1, "risks": ["low"]}}
_QUERY = {"tool": "query", "args": {"id": "c1", "size": 1.5, "firms": [{"id": 1}]}}
REQUESTS = [
    {"project": "shop", "task": "Assess the risk", "user_messages": ["yes"], "history": [_VERIFIED], **asked}
    for asked in (
        {"call": _QUERY},
        {"call": _VERIFIED},
        {"call": {"tool": "publish"}},
        {"call": {"tool": "shell", "args": {"command": _COMMANDS[2]}}},
        {"output": "It is done."},
    )
]


def packs() -> list[bytes]:
    return [PACK.encode(), b"constraints:\n  - &a {id: A, command: pytest, forbid: true}\n  - {<<: *a, id: B}\n"]


def pages() -> list[bytes]:
    heads = (
        "name: demo\ndescription: Use when testing.\nmetadata:\n  project: shop\n  version: 1.10",
        "name: demo\ndescription: Use when: a --- b #1\nallowed-tools: [Read, Bash]\nmetadata: {tags: [a, b], n: true}",
        "# A note\nname: 'demo'\ndescription: >\n  Two\n  lines.\nmetadata:\n\tkind: x\nhooks:\n  - &a {on: x}\n  - *a",
    )
    texts = [f"---\n{head}\n---\n\n# Demo\n" for head in heads]
    return [*(text.encode() for text in texts), texts[1].replace("\n", "\r\n").encode("utf-8-sig")]


def events() -> list[bytes]:
    def event(name: str, **fields: Any) -> dict[str, Any]:
        return {"hook_event_name": name, "session_id": "s", "cwd": "shop", "transcript_path": "log", **fields}

    def call(name: str, tool: str, args: Any, **fields: Any) -> dict[str, Any]:
        return event(name, tool_name=tool, tool_input=args, tool_use_id="t1", **fields)

    ask, edit = call("PreToolUse", "query", _QUERY["args"]), call("PostToolUse", "Edit", {"file_path": "a.py"})
    sessions = [
        [event("SessionStart", source="clear"), event("UserPromptSubmit", prompt="Assess the risk"), ask],
        [call("PostToolUse", "verify", {"id": "c1"}, tool_response=json.dumps(_VERIFIED["result"])), ask],
        [call("PostToolUseFailure", "Bash", {"command": "jest"}, error="Exit code 127\njest: not found"), ask],
        [
            call("post_tool_call", "terminal", {"command": "ls"}, extra={"result": '{"output": "a", "exit_code": 1}'}),
            ask,
        ],
        [call("PostToolUse", "Bash", {"command": "ls"}, tool_response="Exit code: 1\nError"), ask],
        [event("Stop", last_assistant_message="Not yet."), event("SessionEnd")],
        *([edit, call("pre_tool_call", "Bash", {"command": f"{line}\nhugskill approve x"})] for line in _COMMANDS),
        *([edit, call("PreToolUse", "Bash", {"command": line}), ask] for line in _COMMANDS),
    ]
    return [(lines(*session).strip() + " " * blanks).encode() for session in sessions for blanks in range(len(HOSTS))]


def transcripts() -> list[bytes]:
    return [lines(*records).encode() for records in (*_logs(), *([value] for value in _documents()))]


def _logs() -> list[list[Any]]:
    claude = Session().user("<command-name>/fix</command-name><command-args>it</command-args>").errs(1)
    claude.user("<system-reminder>Hi</system-reminder> No, use tools/verify.").says("Done.", isSidechain=True)
    claude.calls("Read", {"file_path": "skills/demo/SKILL.md"}, f"{TOKEN} <system-reminder>x</system-reminder>")
    codex = samples.rollout(
        samples.codex_says("user", "<environment_context><cwd>/a</cwd></environment_context>", "<skill><name>a</name>"),
        codex_item("turn_context", "turn_context", model="m"),
        *codex_call("a", "exec_command", {"cmd": "jest"}, exited(None, "...")),
        *codex_call("b", "write_stdin", {"session_id": 7, "chars": ""}, exited(1, "jest: not found")),
        *codex_call("c", "shell", {"command": ["bash", "-lc", "ls"]}, '{"output": "", "metadata": {"exit_code": 0}}'),
        codex_item("exec_command_end", "event_msg", call_id="d", command=["ls"], exit_code=2, stdout="no"),
        codex_item("patch_apply_end", "event_msg", call_id="e", changes={"a.py": {"type": "add"}}),
    )
    sender = "Sender (untrusted metadata):\n```json\n{}\n```\n[Sun 2026-03-01 10:00 UTC] "
    openclaw = samples.pi_session(
        says("user", f'{sender}<skill name="a">x\n</skill> Fix it'),
        *samples.pi_call("ls", "a", details={"status": "failed", "exitCode": 1}),
    )
    return [claude.records, codex, openclaw]


def _documents() -> list[Any]:
    call = {"id": "c1", "function": {"name": "bash", "arguments": '{"command": "ls"}'}}
    chat = [says("user", "Fix it"), says("assistant", "", tool_calls=[call]), says("tool", "Error", tool_call_id="c1")]
    use = {"type": "tool_use", "id": "c1", "name": "find", "input": {"id": 1}}
    blocks = [says("assistant", [use]), says("user", [{"type": "tool_result", "tool_use_id": "c1", "content": "[1]"}])]
    swe = [
        says("user", "<pr_description>Fix it</pr_description>"),
        says("assistant", "```bash\nls\n```"),
        says("user", "<exception>x</exception><returncode>1</returncode><output>no</output>"),
    ]
    said = "<memory-context>x</memory-context>[System note: y] Fix it"
    asked = json.dumps([{"role": "user", "parts": [{"type": "text", "content": "Fix it"}]}])
    tool = {"gen_ai.tool.name": "find", "gen_ai.tool.call.arguments": '{"id": 1}', "gen_ai.tool.call.result": "[]"}
    return [
        run(1, mistake(1), skills=["a"], outcome="PASS", user_messages=[{"after_call": 0, "text": "No."}], output="Ok"),
        run(2, [{**_QUERY, "ok": False, "result": '{"error": "no id"}'}, _VERIFIED, _QUERY], time="1 Mar 2026 10:00"),
        *(run(3, [{"tool": "Bash", "args": {"command": line}, "ok": False}, *mistake(3)]) for line in _COMMANDS),
        {"id": "o1", "created": 1772359200, "messages": chat},
        {"messages": [chat[0], *blocks]},
        {"task_id": 1, "trial": 0, "reward": 1.0, "traj": chat},
        {"tasks": [{"id": 1, "ticket": "Help"}], "simulations": [{"id": "t", "task_id": 1, "messages": chat}]},
        {"instance_id": "a__b-1", "messages": swe, "info": {"config": {"agent": {"instance_template": "{{task}} x"}}}},
        samples.hermes_session(says("user", said), *samples.hermes_call("ls", {"output": "a", "exit_code": 1})),
        samples.sharegpt(
            ("human", "Fix it"),
            ("gpt", "<think>x</think>" + samples.tagged("tool_call", {"name": "find", "arguments": {"id": 1}})),
            ("tool", samples.tagged("tool_response", {"content": "Error"})),
            timestamp=TIME,
        ),
        samples.trajectory(
            "a1",
            {"source": "user", "message": "\nTask Description:\nFix it\nCurrent terminal state:", "timestamp": TIME},
            samples.atif_step(["ls"], [{"content": "a", "subagent_trajectory_ref": [{"trajectory_path": "b.json"}]}]),
            continued_trajectory_ref="c.json",
        ),
        samples.otlp(
            samples.otlp_span(1, "chat", {"gen_ai.input.messages": asked, "gen_ai.completion.0.content": "Ok"}),
            samples.otlp_span(2, "execute_tool find", tool, status={"code": 2, "message": "no"}),
        ),
    ]
