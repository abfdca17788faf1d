"""mini-swe-agent trajectories: a command in a fence, and its result as user text."""

import re
from typing import Any

from hugskill.runs import SHELL, Run
from hugskill.text import parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, name_of, objects, text_of

_FENCE = re.compile(r"```(?:bash|mswea_bash_command)[^\S\n]*+\n(.*+(?:\n(?!```).*+)*+)\n```")
_RETURN_CODE = re.compile(r"\s*(?:<exception>.*?</exception>\s*)?<returncode>(-?\d+)</returncode>", re.DOTALL)
_TIMED_OUT = re.compile(r"The last command <command>.*?</command> (timed out.*)", re.DOTALL)
_INSTANCE = re.compile(r"(?>[\w.-]+?__)([\w.-]+)-\d+")


def recognises(value: Any) -> bool:
    """Say whether a value is a mini-swe-agent trajectory."""
    if isinstance(value, dict) and str(value.get("trajectory_format")).startswith("mini-swe-agent"):
        return True
    return any(
        message.get("role") == "user" and _RETURN_CODE.match(text_of(message.get("content")))
        for message in _messages(value)[:12]
    )


def read(value: Any) -> list[Run]:
    """Return the Run of a trajectory."""
    config, messages = dig(value, "info", "config"), _messages(value)
    conversation = Conversation(split=False)
    started = waiting = False
    for message in messages:
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "assistant":
            waiting = _act(conversation, message, text)
        elif role == "user" and not started:
            conversation.user(_task(text, dig(config, "agent", "instance_template")))
            started = True
        elif role in ("user", "tool", "exit") and waiting:
            submitted = message is messages[-1] and dig(value, "info", "exit_status") == "Submitted"
            _observe(conversation, message.get("tool_call_id"), text, submitted)
    run_id = name_of(dig(value, "instance_id"))
    benchmark = _INSTANCE.fullmatch(run_id or "")
    template = Run(
        "",
        (),
        id=run_id,
        project=benchmark[1] if benchmark else None,
        host="mini-swe-agent",
        model=name_of(dig(config, "model", "model_name")),
        cwd=name_of(dig(config, "environment", "cwd")),
    )
    submission = dig(value, "info", "submission")
    return [run._replace(output=submission or run.output) for run in conversation.runs(template)]


def _messages(value: Any) -> list[dict[str, Any]]:
    return objects(value.get("messages") if isinstance(value, dict) else value)


def _act(conversation: Conversation, message: dict[str, Any], text: str) -> bool:
    """Record the commands of a reply. One with no fence, or several, is sent back and runs nothing."""
    conversation.abandon_calls()
    calls = [
        (call.get("id"), parsed(dig(call, "function", "arguments"))) for call in objects(message.get("tool_calls"))
    ]
    closed = "".join(text.replace("\r\n", "\n").rpartition("\n```")[:2])
    if not calls and len(fences := _FENCE.findall(closed)) == 1:
        calls = [(None, {"command": fences[0].strip()})]
    for call_id, arguments in calls:
        conversation.call(call_id, SHELL, arguments)
    return bool(calls)


def _observe(conversation: Conversation, call_id: Any, text: str, submitted: bool) -> None:
    if found := _RETURN_CODE.match(text):
        conversation.result(call_id, _output(text[found.end() :]), ok=found[1] == "0")
    elif found := _TIMED_OUT.match(text):
        conversation.result(call_id, f"Error: the command timed out\n{_output(found[1])}", ok=False)
    else:
        conversation.result(call_id, text, ok=submitted, blocked=None if submitted else "host")


def _output(text: str) -> str:
    text = text.strip()
    if text.startswith("<warning>") and "<output_head>" in text:
        return f"{_between(text, 'output_head')}\n[…]\n{_between(text, 'output_tail')}"
    return _between(text, "output") if "<output>" in text else text


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip("\n")


def _task(prompt: str, template: Any) -> str:
    """Return the task without the instructions that the template wraps it in."""
    parts = re.split(r"\{\{\s*task\s*\}\}", template) if isinstance(template, str) else []
    if len(parts) != 2:
        return (_between(prompt, "pr_description") or prompt).strip()
    after = re.split(r"\{[{%]", parts[1])[0].strip()[:200]
    task = prompt.removeprefix(parts[0])
    return (task.rpartition(after)[0] if after and after in task else task).strip()
