"""hugskill's plugin for Hermes. `hugskill connect` writes this file, and `hugskill disconnect` removes it.

It runs in Hermes' own Python, so it imports nothing of hugskill, and starts the hook for each event.
"""

import json
import logging
import subprocess
import sys
import threading
from typing import Any

COMMAND = ["hugskill", "hook"]
_SUMMARY = "[CONTEXT COMPACTION"

_first_ids: dict[str, str] = {}
_parents: dict[str, str] = {}
_sessions_by_task: dict[str, str] = {}
_for_next_result: dict[str, str] = {}
_reviews: set[str] = set()
_summaries: dict[str, int] = {}


def register(ctx: Any) -> None:
    """Tell Hermes which events the plugin wants."""
    ctx.register_hook("pre_llm_call", _on_prompt)
    ctx.register_hook("pre_api_request", _on_request)
    ctx.register_hook("pre_tool_call", _before_call)
    ctx.register_hook("post_tool_call", _after_call)
    ctx.register_hook("transform_tool_result", _add_to_result)
    ctx.register_hook("pre_verify", _before_answer)
    ctx.register_hook("post_llm_call", _after_answer)
    ctx.register_hook("subagent_start", _on_sub_agent)


def _session_of(event: dict[str, Any]) -> str:
    """Return an event's session. A call from inside `execute_code` names only its task.

    A session that got a new id when it was compacted keeps its first one here.
    """
    session = event.get("session_id") or _sessions_by_task.get(event.get("task_id") or "", "")
    return _first_ids.get(session, session)


def _send(name: str, event: dict[str, Any], **fields: Any) -> dict[str, Any]:
    """Send one event to the hook, and return its reply. A sub-agent shares the history of the first session."""
    from agent.runtime_cwd import resolve_agent_cwd
    from hermes_constants import get_hermes_home
    from tools.approval import get_current_session_key
    from tools.terminal_tool import get_session_cwd

    own = root = _session_of(event)
    while root in _parents:
        root = _parents[root]
    own = "review" if event.get("task_id") in _reviews else own
    began = str(resolve_agent_cwd())
    fields |= {"hook_event_name": name, "session_id": root, "agent_id": "" if own == root else own}
    cwd = get_session_cwd(get_current_session_key(default="") or event.get("task_id")) or began
    fields |= {"began_in": began, "cwd": cwd, "home": str(get_hermes_home())}
    try:
        data = json.dumps(fields, default=str).encode()
        done = subprocess.run(COMMAND, input=data, capture_output=True, timeout=60, check=True)
        reply: dict[str, Any] = json.loads(done.stdout or b"{}")
    except (OSError, ValueError, subprocess.SubprocessError):
        reply = {"systemMessage": "hugskill: its hook does not run, so no Rule holds. Run `hugskill doctor`."}
    if "systemMessage" in reply:
        logging.getLogger(__name__).warning(reply["systemMessage"])
        print(reply["systemMessage"], file=sys.stderr)
    return reply


def _call_in(event: dict[str, Any]) -> dict[str, Any]:
    return {"tool_name": event["tool_name"], "tool_input": event["args"], "tool_use_id": event.get("tool_call_id")}


def _on_prompt(**event: Any) -> str | None:
    # After some turns Hermes reviews the session by itself, under the same id and with a prompt that nobody typed.
    if threading.current_thread().name == "bg-review":
        _reviews.add(event["task_id"])
    _sessions_by_task[event["task_id"]] = _session_of(event)
    message = event["user_message"]
    if isinstance(message, list):
        message = "\n".join(block.get("text", "") for block in message if isinstance(block, dict))
    source = "" if event.get("is_first_turn") else "resume"
    return _send("pre_llm_call", event, prompt=message, source=source).get("context")


def _on_request(**event: Any) -> None:
    """Notice that the context was compacted, for which Hermes has no event: the request has a new summary."""
    texts = (message.get("content") for message in event.get("request_messages") or () if isinstance(message, dict))
    summary = next((hash(text) for text in texts if isinstance(text, str) and _SUMMARY in text), 0)
    session = _first_ids[event["session_id"]] = _sessions_by_task.get(event["task_id"], _session_of(event))
    if summary != _summaries.setdefault(session, summary):
        _summaries[session] = summary
        _send("compacted", event)


def _before_call(**event: Any) -> dict[str, str] | None:
    reply = _send("pre_tool_call", event, **_call_in(event))
    return {"action": "block", "message": reply["reason"]} if reply.get("decision") == "block" else None


def _after_call(**event: Any) -> None:
    """Report a finished call. The reply waits for the next result that the model will read and that can be changed."""
    reply = _send("transform_tool_result", event, **_call_in(event), result=event["result"], status=event["status"])
    if "context" in reply:
        session = _session_of(event)
        _for_next_result[session] = f"{_for_next_result.get(session, '')}\n{reply['context']}".strip()


def _add_to_result(**event: Any) -> str | None:
    """Add what waits to a result. One that is JSON stays so, since Hermes parses it."""
    result, is_read_by_code = event["result"], not event["session_id"]
    if is_read_by_code or not isinstance(result, str) or not (context := _for_next_result.pop(_session_of(event), "")):
        return None
    try:
        return json.dumps({**json.loads(result), "hugskill": context}, ensure_ascii=False)
    except (TypeError, ValueError):
        return f"{result}\n\n{context}"


def _before_answer(**event: Any) -> dict[str, Any]:
    return _send("pre_verify", event, last_assistant_message=event["final_response"])


def _after_answer(**event: Any) -> None:
    _send("post_llm_call", event, last_assistant_message=event["assistant_response"])


def _on_sub_agent(**event: Any) -> None:
    parent = _session_of({"session_id": event["parent_session_id"]})
    if parent and parent != event["child_session_id"]:
        _parents[event["child_session_id"]] = parent
