"""OpenCode: one plugin and one database for all of a user's projects."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hugskill.hosts.host import (
    EventKind,
    Obstacle,
    Part,
    SettingsReader,
    Wire,
    home_folder,
    mcp_name,
    plugin_source,
    session_in,
    text_in,
)
from hugskill.hosts.plugin_host import PluginHost

if TYPE_CHECKING:
    from pathlib import Path

_WITH_UNDERSCORES = frozenset(
    "apply_patch list_mcp_resource_templates list_mcp_resources plan_enter plan_exit read_mcp_resource".split()
)


class OpenCode(PluginHost):
    """The OpenCode coding agent."""

    name = "opencode"
    file_tools = frozenset({"apply_patch", "edit", "read", "write"})
    own_tools = frozenset(
        "codesearch invalid list lsp multiedit plan_enter plan_exit question webfetch websearch".split()
    )
    by_hand = "Restart OpenCode."
    needs_hugskill_on_path = True
    settings_may_have_comments = True
    events: Mapping[str, EventKind] = {
        "chat.message": "prompt",
        "tool.execute.before": "before",
        "tool.execute.after": "after",
        "tool.error": "after",
        "session.compacted": "compact",
        "session.idle": "stop",
    }
    hooked_events = tuple(events)
    unheard_events = ("tool.execute.before", "tool.error", "session.idle")
    answers_escape = "OpenCode cannot be made to mend a final answer."
    shell_tool = "bash"
    store_pattern: str = "opencode*.db"
    shares_one_transcript = True

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the plugin to the user's own, and the MCP server to the project's config."""
        plugin = home_folder("XDG_CONFIG_HOME", ".config") / "opencode/plugins/hugskill.js"
        config = next(root.glob("opencode.jsonc"), root / "opencode.json")
        server = Part(("mcp", "hugskill"), {"type": "local", "command": ["hugskill", "mcp"]})
        return [
            Wire(plugin, "plugin", [], is_for_all_projects=True, text=plugin_source(self, "ask.js", "opencode.js")),
            Wire(config, "MCP server", [server]),
        ]

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Look for the variable that keeps plugins from loading."""
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            yield Obstacle("OPENCODE_PURE keeps plugins from loading.", "Unset it.")

    def fields_of(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Take off the quotes that `opencode run` puts round a prompt."""
        prompt = text_in(payload, "prompt") or ""
        is_quoted = prompt.startswith('"') and prompt.endswith('"') and '"' not in prompt[1:-1].replace('\\"', "")
        return {**payload, "prompt": prompt[1:-1].replace('\\"', '"')} if is_quoted else payload

    def transcript_of(self, fields: Mapping[str, Any]) -> str:
        """Return the session's place in the database. Each release channel has one, and the newest is in use."""
        store = max(self.transcripts_folder().glob(self.store_pattern), key=os.path.getmtime, default=None)
        return session_in(store, fields) if store else ""

    def tool_named(self, name: str) -> str:
        """Read `SERVER_TOOL`. Few of its own tools have an underscore."""
        server, _, tool = name.partition("_")
        is_own = not server or not tool or name in _WITH_UNDERSCORES or name.startswith("mcp__")
        return name if is_own else mcp_name(server, tool)

    def transcripts_folder(self) -> "Path":
        """Return `~/.local/share/opencode`, or that folder under XDG_DATA_HOME."""
        return home_folder("XDG_DATA_HOME", ".local/share") / "opencode"


HOST = OpenCode()
