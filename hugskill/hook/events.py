"""What a host sends to a hook, and what it takes as an answer."""

import os
from typing import Any

from hugskill.runs import Call, make_call

HOSTS = ("claude-code", "codex", "hermes")
MARK = "[hugskill]"
"""Opens each refusal, so that a transcript shows who blocked the call."""

_KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "Stop": "stop",
    "SubagentStop": "end",
    "SessionEnd": "end",
    "pre_llm_call": "prompt",
    "pre_tool_call": "before",
    "post_tool_call": "after",
    "post_llm_call": "stop",
}


class HookEvent:
    def __init__(self, host: str, payload: dict[str, Any]) -> None:
        extra = payload.get("extra")
        self.host, self.fields = host, {**(extra if isinstance(extra, dict) else {}), **payload}
        self.fields |= {key: "" for key in ("cwd", "transcript_path") if not _is_path(self.text(key))}
        self.name = self.text("hook_event_name")
        self.kind = _KINDS.get(self.name)
        self.session, self.agent = self.text("session_id"), self.text("agent_id")
        self.tool, self.call_id = self.text("tool_name"), self.text("tool_use_id", "tool_call_id")

    def text(self, *keys: str) -> str:
        return next((value for key in keys if isinstance(value := self.fields.get(key), str)), "")

    @property
    def call(self) -> Call:
        args = self.fields.get("tool_input") or {}
        return make_call(self.tool, args if isinstance(args, dict) else {"input": args})

    @property
    def _is_hermes(self) -> bool:
        return self.name.islower() or (not self.name and self.host == "hermes")

    def refusal(self, reason: str) -> dict[str, Any]:
        """Keep a call from running, or the agent from stopping. Codex takes any other key for consent."""
        text = f"{MARK} {reason}"
        if self._is_hermes or self.kind == "stop":
            return {"decision": "block", "reason": text}
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": decision}

    def context(self, text: str) -> dict[str, Any]:
        """Words for the model."""
        if not text:
            return {}
        wrapped = f"<hugskill>\n{text.replace('</hugskill>', '< /hugskill>')}\n</hugskill>"
        if self._is_hermes:
            return {"context": wrapped}
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": wrapped}}


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeError:
        return False


def notice(text: str) -> dict[str, Any]:
    """Words for the user."""
    return {"systemMessage": f"hugskill: {text}"}
