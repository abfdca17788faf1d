"""GitHub Copilot CLI: a folder of events for each session."""

from typing import TYPE_CHECKING, Any

from hugskill.hosts.host import Host, SessionStart, home_folder, mcp_name, text_in

if TYPE_CHECKING:
    from pathlib import Path


class Copilot(Host):
    """GitHub's Copilot CLI."""

    name = "copilot"
    own_tools = frozenset(
        "ask_user create exit_plan_mode fetch_copilot_cli_documentation glob list_agents list_bash read_agent read_bash"
        " report_intent rg skill sql stop_bash store_memory task task_complete update_todo view write_agent"
        " write_bash".split()
    )
    log_pattern = "*/events.jsonl"

    def tool_named(self, name: str) -> str:
        """Read `SERVER-TOOL`. A server's name often has a hyphen, and a tool's seldom."""
        server, _, tool = name.rpartition("-")
        return mcp_name(server, tool) if server and not name.startswith("mcp__") else name

    def transcripts_folder(self) -> "Path":
        """Return `~/.copilot/session-state`, or that folder under COPILOT_HOME."""
        return home_folder("COPILOT_HOME", ".copilot") / "session-state"

    def start_in(self, record: Any) -> SessionStart:
        """Read the folder and the branch from `session.start`."""
        return SessionStart(text_in(record, "data", "context", "cwd"), text_in(record, "data", "context", "branch"))


HOST = Copilot()
