"""GitHub Copilot CLI sessions: JSON Lines of `{type, data}`, in which the events of sub-agents lie among the others."""

import re
from collections import Counter
from typing import Any

from hugskill.grouping import grouped
from hugskill.hosts.copilot import HOST
from hugskill.hosts.host import mcp_name
from hugskill.runs import Run, Usage, total_of
from hugskill.text import digest
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, name_of, objects, optional_time, text_of, usage_of, without_cached
from hugskill.transcripts.marks import is_denial
from hugskill.transcripts.records import split_before
from hugskill.transcripts.tags import without_elements

Event = dict[str, Any]

_TURNS = ("session.start", "user.message", "assistant.message", "tool.execution_start", "tool.execution_complete")
_FAMILIES = frozenset(
    "agent assistant command elicitation exit_plan_mode external_tool hook human_response instruction mcp model"
    " permission sandbox session skill subagent system tool tool_search user_input workflow".split()
)
"""What the types of its events begin with. Those that `_Thread` does not take are bookkeeping."""
_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_HOST_ELEMENTS = "system_reminder|system_notification|reminder|current_datetime"
_GUIDANCE = re.compile(r'\n*Tool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:')
_EXITED = re.compile(r"<(?:shellId: (\S+) completed|exited) with exit code (-?\d{1,12})>")
_RUNNING = re.compile(r"<command (?:with \w+: (\S+) is still running|started in .{0,30} with \w+: ([^\s>]+)).*>")
_TYPED_ANSWER = "User responded: "


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record is one of Copilot's events."""
    return value.get("type") in _TURNS and isinstance(value.get("data"), dict)


def read(records: list[Event], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of each session in the records, and those of its sub-agents."""
    sessions = split_before(records, lambda record: record.get("type") == "session.start")
    return [run for events in sessions for run in _read(events, unknown)]


def _read(events: list[Event], unknown: Counter[str]) -> list[Run]:
    header = events[0].get("data") if events[0].get("type") == "session.start" else None
    session, (cwd, branch) = name_of(dig(header, "sessionId")), HOST.start_in(events[0])
    template = Run("", (), session, session=session, host=HOST.name, cwd=cwd, branch=branch)
    template = template._replace(model=name_of(dig(header, "selectedModel")))
    runs = []
    for agent, own in grouped(events, _agent_of).items():
        thread = _Thread(own, "agent" if agent else "script" if _is_unattended(own) else None)
        for event in own:
            thread.take(event, unknown)
        if agent:
            runs += thread.conversation.runs(template._replace(id=f"{session}/agent-{agent}", parent=session))
            continue
        if not thread.has_usage_records and (rest := _unrecorded_usage(events)):
            thread.conversation.spend_in_all(f"{session} in all", rest)
        runs += thread.conversation.runs(template)
    return runs


def _agent_of(event: Event) -> str:
    """Return the sub-agent whose event this is, or "". Early versions know one only by the call that started it."""
    return name_of(event.get("agentId") or dig(event, "data", "parentToolCallId")) or ""


def _is_unattended(events: list[Event]) -> bool:
    prompts = [text_of(dig(event, "data", "content")) for event in events if event.get("type") == "system.message"]
    return bool(prompts) and all("non-interactive mode" in prompt[:500] for prompt in prompts)


def _unrecorded_usage(events: list[Event]) -> Usage | None:
    """Return the input that a session cost, which early versions count only when it ends."""
    ends = [dig(event, "data", "modelMetrics") for event in events if event.get("type") == "session.shutdown"]
    models = ends[-1].values() if ends and isinstance(ends[-1], dict) else ()
    counts = [usage for model in models if (usage := usage_of(dig(model, "usage"), *_TOKENS))]
    return without_cached(total_of(counts))._replace(output_tokens=0, messages=0) if counts else None


class _Thread:
    """Feeds the events of the main agent, or those of one sub-agent, to a Conversation."""

    def __init__(self, events: list[Event], author: str | None) -> None:
        self.conversation = Conversation(split=author != "agent")
        self.has_usage_records = any(event.get("type") == "session.usage_record" for event in events)
        self._author = author
        self._model: str | None = None
        self._called: set[str | None] = set()
        """The ids of the calls that have no result yet. One that the user made is put here to be passed over."""
        self._permissions: dict[str | None, Any] = {}
        self._hooks_reasons: set[str] = set()

    def take(self, event: Event, unknown: Counter[str]) -> None:
        kind, time = name_of(event.get("type")) or "untyped", optional_time(event.get("timestamp"))
        data, conversation = event["data"] if isinstance(event.get("data"), dict) else {}, self.conversation
        has_moved = kind in ("session.resume", "session.context_changed")
        conversation.move_to(time, name_of(dig(data, "context", "cwd") or data.get("cwd")) if has_moved else None)
        if kind == "user.message":
            self._user(data, time)
        elif kind == "assistant.message":
            self._assistant(data, time)
        elif kind == "tool.execution_start":
            self._call(data)
        elif kind == "tool.execution_complete":
            self._result(data)
        elif kind == "tool.user_requested":
            self._called.add(name_of(data.get("toolCallId")))
        elif kind == "permission.completed":
            self._permissions[name_of(data.get("toolCallId"))] = data.get("result")
        elif kind == "session.usage_record" and (usage := usage_of(data.get("usage"), *_TOKENS)):
            conversation.begin_message(name := name_of(event.get("id")) or digest(event))
            conversation.spend(name, without_cached(usage))
        elif kind == "system.notification" and type(code := dig(data, "kind", "exitCode")) is int:
            conversation.follow(name_of(dig(data, "kind", "shellId")), "", code)
        elif kind == "skill.invoked" and (skill := name_of(data.get("name"))):
            conversation.skill(skill)
        elif kind == "session.model_change":
            self._model = name_of(data.get("newModel"))
        elif kind == "hook.end":
            self._hooks_reasons.add(text_of(dig(data, "output", "reason")).strip())
        elif kind == "abort":
            conversation.interrupt()
        elif kind == "session.context_cleared":
            conversation.clear()
        elif kind.partition(".")[0] not in _FAMILIES:
            unknown[kind] += 1

    def _user(self, data: Event, time: str | None) -> None:
        text, source = without_elements(text_of(data.get("content")), _HOST_ELEMENTS).strip(), data.get("source")
        if text in self._hooks_reasons or text.startswith("<skill-context") or data.get("isAutopilotContinuation"):
            return
        relayed_by = None if source in (None, "user") else "agent" if str(source).startswith("agent") else "host"
        self.conversation.user(text, time, relayed_by or self._author)

    def _assistant(self, data: Event, time: str | None) -> None:
        self.conversation.agent(text_of(data.get("content")), time, name_of(data.get("model")) or self._model)
        if not self.has_usage_records:
            name = name_of(data.get("apiCallId") or data.get("messageId")) or digest(time, data)
            self.conversation.begin_message(name)
            if usage := usage_of(data, *_TOKENS):
                self.conversation.spend(name, without_cached(usage))
        for request in objects(data.get("toolRequests")):
            self._call(request)
        if not data.get("toolRequests"):
            self.conversation.end_turn()

    def _call(self, data: Event) -> None:
        """Take a call, which is recorded both when the model asks for it and when it starts."""
        if (call_id := name_of(data.get("toolCallId"))) in self._called:
            return
        self._called.add(call_id)
        server, tool = name_of(data.get("mcpServerName")), name_of(data.get("mcpToolName"))
        name = HOST.tool_named(name_of(data.get("toolName") or data.get("name")) or "unknown")
        self.conversation.call(call_id, mcp_name(server, tool) if server and tool else name, data.get("arguments"))

    def _result(self, data: Event) -> None:
        conversation, call_id = self.conversation, name_of(data.get("toolCallId"))
        self._called.discard(call_id)
        said = dig(data, "result", "content") or dig(data, "error", "message") or data.get("error")
        text = _GUIDANCE.split(text_of(said), maxsplit=1)[0]
        if data.get("success") is False:
            self._failure(call_id, text, dig(data, "error", "code"))
            return
        output, _, ending = text.rstrip().rpartition("\n")
        if exited := _EXITED.fullmatch(ending):
            # It may be a poll, which brings the end of an earlier command.
            was_a_poll = conversation.follow(exited[1], output, int(exited[2]))
            conversation.result(call_id, output, was_a_poll or int(exited[2]) == 0)
        elif running := _RUNNING.fullmatch(ending):
            conversation.result(call_id, output, True)
            if not conversation.follow(process := running[1] or running[2], output, None):
                conversation.leave_running(call_id, process)
        else:
            conversation.result(call_id, text, not dig(data, "shellExecution", "exitCode"))
            if conversation.tool_of(call_id) == "ask_user" and text.startswith(_TYPED_ANSWER):
                conversation.remark(text.removeprefix(_TYPED_ANSWER))

    def _failure(self, call_id: str | None, text: str, code: Any) -> None:
        permission = self._permissions.pop(call_id, None)
        verdict = str(dig(permission, "kind"))
        if is_denial(text):
            self.conversation.result(call_id, text, False, "hugskill")
        elif code == "rejected" or verdict.endswith("-by-user"):
            reason = text_of(dig(permission, "feedback")) or text.partition("feedback:")[2]
            self.conversation.refuse(call_id, text, reason)
        else:
            is_denied = code == "denied" or verdict.startswith("denied")
            self.conversation.result(call_id, text, False, "host" if is_denied else None)
