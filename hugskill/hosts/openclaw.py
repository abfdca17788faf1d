"""OpenClaw: one config for all of a user's projects. hugskill reaches it through Skills and MCP, with no hooks."""

import os
from typing import TYPE_CHECKING

from hugskill.hosts.host import Host, Part, Wire, home_folder, server_by_path

if TYPE_CHECKING:
    from pathlib import Path


class OpenClaw(Host):
    """The OpenClaw assistant, whose tools and logs are those of the pi coding agent."""

    name = "openclaw"
    own_tools = frozenset(
        "edit find grep ls memory_get memory_search read session_status sessions_history sessions_list sessions_spawn"
        " web_fetch write".split()
    )

    by_hand = (
        "Restart OpenClaw. hugskill installs no hooks in it, so Rules hold only where the agent calls the MCP tool"
        " check_call."
    )
    settings_may_have_comments = True
    log_pattern = "*/sessions/*.jsonl*"
    store_pattern = "*/agent/openclaw-agent.sqlite"

    def tool_named(self, name: str) -> str:
        """Read `SERVER__TOOL`."""
        return f"mcp__{name}" if "__" in name.strip("_") and not name.startswith("mcp__") else name

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the MCP server to the user's config."""
        from pathlib import Path

        config = Path(os.environ.get("OPENCLAW_CONFIG_PATH") or _state_folder() / "openclaw.json")
        server = Part(("mcp", "servers", "hugskill"), server_by_path(hub))
        return [Wire(config, "MCP server", [server], is_for_all_projects=True)]

    def transcripts_folder(self) -> "Path":
        """Return `~/.openclaw/agents`, or that folder under OPENCLAW_STATE_DIR."""
        return _state_folder() / "agents"


def _state_folder() -> "Path":
    return home_folder("OPENCLAW_STATE_DIR", ".openclaw")


HOST = OpenClaw()
