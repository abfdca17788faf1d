"""OpenCode: one database for all of a user's projects."""

from typing import TYPE_CHECKING

from hugskill.hosts.host import Host, home_folder, mcp_name

if TYPE_CHECKING:
    from pathlib import Path

_WITH_UNDERSCORES = ("apply_patch", "plan_enter", "plan_exit")


class OpenCode(Host):
    """The OpenCode coding agent."""

    name = "opencode"
    own_tools = frozenset("codesearch list lsp multiedit plan_enter plan_exit question webfetch websearch".split())
    store_pattern = "opencode*.db"
    shares_one_transcript = True

    def tool_named(self, name: str) -> str:
        """Read `SERVER_TOOL`. Few of its own tools have an underscore."""
        server, _, tool = name.partition("_")
        is_own = not server or not tool or name in _WITH_UNDERSCORES or name.startswith("mcp__")
        return name if is_own else mcp_name(server, tool)

    def transcripts_folder(self) -> "Path":
        """Return `~/.local/share/opencode`, or that folder under XDG_DATA_HOME."""
        return home_folder("XDG_DATA_HOME", ".local/share") / "opencode"


HOST = OpenCode()
