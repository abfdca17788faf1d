"""GitHub Copilot CLI: hooks that are close to Claude Code's, and a folder of events for each session."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hugskill.connections import text_at, upwards
from hugskill.hosts.host import (
    HOOK_SECONDS,
    SERVER_BY_NAME,
    EventKind,
    Host,
    Obstacle,
    Part,
    SessionStart,
    SettingsReader,
    Wire,
    home_folder,
    home_path,
    mcp_name,
    records_with,
    text_in,
    user_wide_line,
)
from hugskill.runs import SHELL, Call
from hugskill.text import parsed

if TYPE_CHECKING:
    from pathlib import Path

_OWN_NAMES = {
    "Agent": "task",
    "AskUserQuestion": "ask_user",
    "Edit": "edit",
    "Glob": "glob",
    "Grep": "grep",
    "Read": "view",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "Write": "create",
}
"""Its hooks call its tools by Claude Code's names, and its transcripts by these."""
_ENDING = r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$"


class Copilot(Host):
    """GitHub's Copilot CLI."""

    name = "copilot"
    file_tools = frozenset({"apply_patch", "create", "edit", "view"})
    own_tools = frozenset(
        "ask_user create exit_plan_mode fetch_copilot_cli_documentation glob list_agents list_bash read_agent read_bash"
        " report_intent rg skill sql stop_bash store_memory task task_complete update_todo view write_agent"
        " write_bash".split()
    )
    instruction_files = ("AGENTS.md", ".github/copilot-instructions.md")
    by_hand = "Restart Copilot CLI, and trust this folder when it asks."
    needs_hugskill_on_path = True
    settings_may_have_comments = True
    events: Mapping[str, EventKind] = {**Host.events, "PreCompact": "compact"}
    hooked_events = tuple(
        "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PreCompact Stop SessionEnd".split()
    )
    project_variable = "COPILOT_PROJECT_DIR"
    relayed_prompt = r"\s*<system_notification>"
    log_pattern = "*/events.jsonl"

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add a file of hooks to the user's own, and the MCP server to the file that Claude Code reads too."""
        import json
        from pathlib import Path

        handler = {"type": "command", "bash": user_wide_line(self), "timeoutSec": HOOK_SECONDS}
        hooks = json.dumps({"version": 1, "hooks": {event: [handler] for event in self.hooked_events}}, indent=2)
        return [
            Wire(Path(self.user_hooks_file()), "hooks", [], is_for_all_projects=True, text=hooks + "\n"),
            Wire(root / ".mcp.json", "MCP server", [Part(("mcpServers", "hugskill"), SERVER_BY_NAME)]),
        ]

    def user_hooks_file(self) -> str:
        """Return `~/.copilot/hooks/hugskill.json`, or that file under COPILOT_HOME."""
        return os.path.join(home_path("COPILOT_HOME", ".copilot"), "hooks", "hugskill.json")

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Look for the switch in its own settings, and in those of Claude Code that it reads."""
        home, names = self.transcripts_folder().parent, ("settings.json", "settings.local.json")
        in_project = (root / folder / name for folder in (".github/copilot", ".claude") for name in names)
        for path in (home / "config.json", home / "settings.json", *in_project):
            if setting(path, "disableAllHooks"):
                yield Obstacle(f"{path} sets disableAllHooks.", "Remove that.")

    def fields_of(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Give a tool its own name, and put a sub-agent's events into the session that started it."""
        fields, tool = dict(payload), text_in(payload, "tool_name") or ""
        is_patch = tool == "Edit" and not text_in(payload, "tool_input", "path")
        fields["tool_name"] = "apply_patch" if is_patch else _OWN_NAMES.get(tool, tool)
        if "-" in tool and (names := [name for name in _servers(payload) if tool.startswith(f"{name}-")]):
            server = max(names, key=len)
            fields["tool_name"] = mcp_name(server, tool.removeprefix(f"{server}-"))
        if parent := text_in(payload, "parent_agent_id"):
            fields["session_id"] = parent
            # Its start has no name, and its end has that of the session's own last answer.
            name = text_in(payload, "hook_event_name")
            fields["hook_event_name"] = "SubagentStop" if name == "Stop" else name or "SubagentStart"
        return fields

    def finished(self, call: Call, fields: Mapping[str, Any]) -> Call:
        """Read the result. A command has worked only if that ends with the exit code 0."""
        text = text_in(fields, "tool_result", "text_result_for_llm")
        if text is None:
            return super().finished(call, fields)
        if call.tool != SHELL:
            return call._replace(result=text, ok=text_in(fields, "tool_result", "result_type") == "success")
        ending = re.search(_ENDING, text)
        return call._replace(result=text[: ending.start()] if ending else text, ok=bool(ending and ending[1] == "0"))

    def answer_in(self, fields: Mapping[str, Any]) -> str:
        """Read the answer from the transcript, since the event lacks it."""
        messages = records_with("assistant.message", self.transcript_of(fields))
        own = (one for one in messages if text_in(one, "type") == "assistant.message" and not text_in(one, "agentId"))
        return text_in(next(own, None), "data", "content") or ""

    def context(self, event: str, text: str) -> dict[str, Any]:
        """Return the reply that puts `text` before the model."""
        return {"additionalContext": text}

    def transcript_of(self, fields: Mapping[str, Any]) -> str:
        """Return the session's file, which few events name."""
        session = os.path.basename(text_in(fields, "session_id") or "")
        own = os.path.join(home_path("COPILOT_HOME", ".copilot"), "session-state", session, "events.jsonl")
        return super().transcript_of(fields) or (own if os.path.exists(own) else "")

    def tool_named(self, name: str) -> str:
        """Read `SERVER-TOOL`. Of a server that is not known, the name is likelier to have a hyphen than the tool's."""
        server, _, tool = name.rpartition("-")
        return mcp_name(server, tool) if server and not name.startswith("mcp__") else name

    def transcripts_folder(self) -> "Path":
        """Return `~/.copilot/session-state`, or that folder under COPILOT_HOME."""
        return home_folder("COPILOT_HOME", ".copilot") / "session-state"

    def start_in(self, record: Any) -> SessionStart:
        """Read the folder and the branch from `session.start`."""
        return SessionStart(text_in(record, "data", "context", "cwd"), text_in(record, "data", "context", "branch"))


def _servers(payload: Mapping[str, Any]) -> Iterator[str]:
    """Yield the names of the MCP servers that the user and the project have, and that of its own."""
    folders = upwards(text_in(payload, "cwd") or ".")
    in_project = (f"{folder}/{name}" for folder in folders for name in (".mcp.json", ".github/mcp.json"))
    yield "github-mcp-server"
    for path in (f"{home_path('COPILOT_HOME', '.copilot')}/mcp-config.json", *in_project):
        if "\0" not in path and isinstance(config := parsed(text_at(path)), dict):
            yield from config.get("mcpServers") or config


HOST = Copilot()
