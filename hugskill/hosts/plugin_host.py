"""The hook's protocol with the plugins in `plugins/`, which pass a host's events on to it."""

from collections.abc import Mapping
from typing import Any

from hugskill.hosts.host import EventKind, Host
from hugskill.runs import Call


class PluginHost(Host):
    """A host in which a plugin of hugskill's runs the hook.

    A finished call comes as its `result` and a `status` of `ok`, `error` or `blocked`. No event stands for the start
    or the end of a session, which may last as long as a server does.
    """

    def finished(self, call: Call, fields: Mapping[str, Any]) -> Call:
        """Read the result, and the status that says whether the call worked or was blocked."""
        if fields.get("status") == "blocked":
            return call._replace(ok=False, blocked="host")
        result = fields.get("result")
        return call._replace(result="" if result == "(no output)" else result, ok=fields.get("status") != "error")

    def refusal(self, kind: EventKind | None, reason: str) -> dict[str, Any]:
        """Return the reply that blocks a call, or sends an answer back."""
        return {"decision": "block", "reason": reason}

    def context(self, event: str, text: str) -> dict[str, Any]:
        """Return the reply that adds `text` to the prompt or the result."""
        return {"context": text}
