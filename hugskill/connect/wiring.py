"""What each host needs in which settings file, and what only the user can do.

Files in a project may be shared by a team, so they name `hugskill` by itself. Those in a home name it in full.
"""

import os
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from hugskill.connect.settings_files import Part
from hugskill.errors import BadInput
from hugskill.export.connected_projects import SKILL_FOLDERS

_TIMEOUT = 60
_EVENTS = {
    "claude-code": "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop SessionEnd",
    "codex": "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop",
    "hermes": "pre_llm_call pre_tool_call post_tool_call post_llm_call",
}
BY_HAND = {
    "claude-code": "Restart Claude Code, and accept the project's MCP server when it asks.",
    "codex": "In Codex, trust this project, and approve the hooks with /hooks. Until then it skips them silently.",
    "hermes": "Restart Hermes, and accept each hook when it asks.",
    "openclaw": "Restart OpenClaw. It runs no hooks, so Rules hold only where the agent calls the MCP tool check_call.",
}


class Wire(NamedTuple):
    path: Path
    what: str
    parts: list[Part]
    is_for_all_projects: bool = False


def check_host(host: str) -> None:
    if host not in SKILL_FOLDERS:
        raise BadInput(f"{host} is not a host.", f"Use one of: {', '.join(SKILL_FOLDERS)}.")


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def wires(host: str, root: Path, hub: Path) -> list[Wire]:
    program = [sys.executable, "-m", "hugskill"]
    own_server = {"command": program[0], "args": [*program[1:], "--hub", str(hub), "mcp"]}
    if host == "openclaw":
        home = Path(os.environ.get("OPENCLAW_STATE_DIR") or Path.home() / ".openclaw")
        config = Path(os.environ.get("OPENCLAW_CONFIG_PATH") or home / "openclaw.json")
        return [Wire(config, "MCP server", [Part(("mcp", "servers", "hugskill"), own_server)], True)]
    events = _EVENTS[host].split()
    if host == "hermes":
        config = Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes") / "config.yaml"
        command = shlex.join([*program, "hook", host])
        hooks = [Part(("hooks", event), {"command": command, "timeout": _TIMEOUT}, True) for event in events]
        return [
            Wire(config, "hooks", hooks, True),
            Wire(config, "skills folder", [Part(("skills", "external_dirs"), str(root / SKILL_FOLDERS[host]), True)]),
            Wire(config, "MCP server", [Part(("mcp_servers", "hugskill"), own_server)], True),
        ]
    handler = {"type": "command", "command": f"hugskill hook {host}", "timeout": _TIMEOUT}
    hooks = [Part(("hooks", event), {"hooks": [handler]}, True) for event in events]
    server = {"command": "hugskill", "args": ["mcp"]}
    if host == "codex":
        return [
            Wire(root / ".codex/hooks.json", "hooks", hooks),
            Wire(root / ".codex/config.toml", "MCP server", [Part(("mcp_servers", "hugskill"), server)]),
        ]
    return [
        Wire(root / ".claude/settings.json", "hooks", hooks),
        Wire(root / ".mcp.json", "MCP server", [Part(("mcpServers", "hugskill"), server)]),
    ]
