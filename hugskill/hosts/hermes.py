"""Hermes: one config and one database for all of a user's projects, and a hook protocol of its own."""

import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hugskill.hosts.host import HOOK_SECONDS, EventKind, Host, Part, Wire, home_folder, server_by_path
from hugskill.runs import Call

if TYPE_CHECKING:
    from pathlib import Path

_STORE = "state.db"
_COMMON_NAMES = {
    "user_message": "prompt",
    "assistant_response": "last_assistant_message",
    "tool_call_id": "tool_use_id",
}


class Hermes(Host):
    """Nous Research's Hermes Agent."""

    name = "hermes"
    own_tools = frozenset(
        "clarify delegate_task memory patch process read_file read_terminal search_files session_search skill_manage"
        " skill_view skills_list todo web_extract write_file".split()
    )

    by_hand = "Restart Hermes, and accept each hook when it asks."
    events: Mapping[str, EventKind] = {
        "pre_llm_call": "prompt",
        "pre_tool_call": "before",
        "post_tool_call": "after",
        "post_llm_call": "stop",
    }
    hooked_events = tuple(events)
    can_resend_answer = False
    adds_to_calls = False
    store_pattern = _STORE
    shares_one_transcript = True

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the hooks, the project's Skills folder and the MCP server to the user's config."""
        import shlex

        config = self.transcripts_folder() / "config.yaml"
        hook = {"command": shlex.join([sys.executable, "-m", "hugskill", "hook", self.name]), "timeout": HOOK_SECONDS}
        hooks = [Part(("hooks", event), dict(hook), is_item=True) for event in self.hooked_events]
        skills = Part(("skills", "external_dirs"), str(root / self.skills_folder), is_item=True)
        server = Part(("mcp_servers", "hugskill"), server_by_path(hub))
        return [
            Wire(config, "hooks", hooks, is_for_all_projects=True),
            Wire(config, "skills folder", [skills]),
            Wire(config, "MCP server", [server], is_for_all_projects=True),
        ]

    def projects_in(self, settings: Mapping[str, Any]) -> list[str]:
        """Return the projects whose Skills folders the config lists."""
        folders = (settings.get("skills") or {}).get("external_dirs") or []
        return [os.path.dirname(os.path.dirname(os.path.normpath(str(folder)))) for folder in folders]

    def fields_of(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Lift the fields out of `extra`, and give them the names that other hosts use."""
        extra = payload.get("extra")
        fields = {**extra, **payload} if isinstance(extra, dict) else payload
        return {_COMMON_NAMES.get(name, name): value for name, value in fields.items()}

    def finished(self, call: Call, fields: Mapping[str, Any]) -> Call:
        """Read the result, and the status that says whether the call worked or was blocked."""
        if fields.get("status") == "blocked":
            return call._replace(ok=False, blocked="host")
        return call._replace(result=fields.get("result"), ok=fields.get("status") != "error")

    def refusal(self, kind: EventKind | None, reason: str) -> dict[str, Any]:
        """Return the reply that blocks a call."""
        return {"decision": "block", "reason": reason}

    def context(self, event: str, text: str) -> dict[str, Any]:
        """Return the reply that adds `text` to the prompt."""
        return {"context": text}

    def transcripts_folder(self) -> "Path":
        """Return `~/.hermes`, or HERMES_HOME."""
        return home_folder("HERMES_HOME", ".hermes")

    def transcript_of(self, fields: Mapping[str, Any]) -> str:
        """Return the database, which no event names."""
        return str(self.transcripts_folder() / _STORE)


HOST = Hermes()
