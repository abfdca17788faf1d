"""Cursor: Skills and the MCP server, with no hooks. It is built from Cursor's manual, and was never run."""

from typing import TYPE_CHECKING

from hugskill.hosts.host import SERVER_BY_NAME, Host, Part, Wire, home_folder

if TYPE_CHECKING:
    from pathlib import Path


class Cursor(Host):
    """The Cursor editor, and its agent for the terminal."""

    name = "cursor"
    by_hand = "Restart Cursor, and switch the MCP server on when it asks. It gets no hooks, so Rules do not hold there."
    needs_hugskill_on_path = True
    settings_may_have_comments = True

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the MCP server to the file that a team shares."""
        return [Wire(root / ".cursor/mcp.json", "MCP server", [Part(("mcpServers", "hugskill"), SERVER_BY_NAME)])]

    def transcripts_folder(self) -> "Path":
        """Return `~/.cursor/projects`. `learn` does not look there, since its transcripts hold no results."""
        return home_folder("CURSOR_CONFIG_DIR", ".cursor") / "projects"


HOST = Cursor()
