"""One event that a host sends to the hook, and the replies to it."""

import os
from typing import Any

from hugskill.hosts.host import Host, text_in
from hugskill.hosts.registry import NAMES, host_named
from hugskill.runs import REFUSAL_MARK, Call, make_call

_PATHS = ("cwd", "began_in", "transcript_path")


class HookEvent:
    """A hook's input, in the same form for every host. `host` is the name that the hook was started with."""

    def __init__(self, host: str, payload: dict[str, Any]) -> None:
        self.host = _sender(host, payload)
        self.fields = dict(self.host.fields_of(payload))
        self.fields |= {key: "" for key in _PATHS if not _is_path(self.text(key))}
        self.name = self.text("hook_event_name")
        self.kind = self.host.events.get(self.name)
        self.session, self.agent = self.text("session_id"), self.text("agent_id")
        self.tool, self.call_id = self.host.tool_named(self.text("tool_name")), self.text("tool_use_id")

    @property
    def is_heard(self) -> bool:
        """Whether text in the reply reaches the model."""
        return self.name not in self.host.unheard_events

    @property
    def workdir(self) -> str:
        """The folder in which the agent has asked for this command to run, or ""."""
        asked = text_in(self.call.args, "workdir") if self.tool else None
        return os.path.join(self.text("cwd"), os.path.expanduser(asked)) if asked and _is_path(asked) else ""

    def text(self, key: str) -> str:
        """Return a field if it is a string, and otherwise ""."""
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""

    @property
    def call(self) -> Call:
        """The call that the event is about, without its result."""
        args = self.fields.get("tool_input") or {}
        return make_call(self.tool, args if isinstance(args, dict) else {"input": args})

    def refusal(self, reason: str) -> dict[str, Any]:
        """Return the reply that keeps a call from running, or the agent from stopping."""
        return self.host.refusal(self.kind, f"{REFUSAL_MARK} {reason}")

    def context(self, text: str) -> dict[str, Any]:
        """Return the reply that puts `text` before the model, marked as coming from hugskill."""
        if not text:
            return {}
        return self.host.context(self.name, f"<hugskill>\n{text.replace('</hugskill>', '< /hugskill>')}\n</hugskill>")


def _sender(named: str, payload: dict[str, Any]) -> Host:
    """Return the host that sent an event.

    If the hook was started with a wrong name, the event's own name tells, so that a refusal is still understood.
    """
    names, event = [named, *NAMES] if named in NAMES else NAMES, text_in(payload, "hook_event_name")
    first = host_named(names[0])
    if guest := first.guest_in(payload):
        return host_named(guest)
    return next((host for host in map(host_named, names) if event in host.events), first)


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeError:
        return False


def notice(text: str) -> dict[str, Any]:
    """Return the reply that shows `text` to the user, and not to the model."""
    return {"systemMessage": f"hugskill: {text}"}
