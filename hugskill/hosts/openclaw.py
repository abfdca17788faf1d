"""OpenClaw: one config and one plugin for all of a user's projects, and a database for each of its agents."""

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
    plugin_source,
    server_by_path,
    session_in,
    text_in,
)
from hugskill.hosts.plugin_host import PluginHost

if TYPE_CHECKING:
    from pathlib import Path

_STORE = "agent/openclaw-agent.sqlite"
_PACKAGE = {"name": "hugskill", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_MANIFEST = {
    "id": "hugskill",
    "description": "Brings a hub's lessons to the agent, and holds it to the Rules.",
    "activation": {"onStartup": True},
    "contracts": {"agentToolResultMiddleware": ["openclaw"]},
    "configSchema": {"type": "object", "additionalProperties": False},
}
_ENTRY = ("plugins", "entries", "hugskill")


class OpenClaw(PluginHost):
    """The OpenClaw assistant, whose tools and logs are those of the pi coding agent."""

    name = "openclaw"
    file_tools = frozenset({"apply_patch", "edit", "read", "write"})
    own_tools = frozenset(
        "edit find grep ls memory_get memory_search read session_status sessions_history sessions_list sessions_spawn"
        " tool_describe tool_search_code web_fetch write".split()
    )

    by_hand = "Restart OpenClaw's gateway. Lessons reach the agents whose workspace is in this project."
    settings_may_have_comments = True
    events: Mapping[str, EventKind] = {
        "before_prompt_build": "prompt",
        "before_tool_call": "before",
        "tool_result": "after",
        "after_tool_call": "after",
        "after_compaction": "compact",
        "before_agent_finalize": "stop",
    }
    hooked_events = tuple(events)
    unheard_events = ("before_tool_call", "after_tool_call")
    answers_escape = "OpenClaw does not mend a final answer in a turn that has run commands."
    shell_tool = "exec"
    log_pattern = "*/sessions/*.jsonl*"
    store_pattern = f"*/{_STORE}"

    def tool_named(self, name: str) -> str:
        """Read `SERVER__TOOL`."""
        return f"mcp__{name}" if "__" in name.strip("_") and not name.startswith("mcp__") else name

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the plugin, with leave to read prompts, and the MCP server to the user's config."""
        import json

        plugin = _state_folder() / "extensions/hugskill"
        entry = Part(_ENTRY, {"enabled": True, "hooks": {"allowConversationAccess": True}})
        allowed = Part(("plugins", "allow"), "hugskill", is_item=True, only_extends=True)
        server = Part(("mcp", "servers", "hugskill"), server_by_path(hub))
        return [
            Wire(plugin / "index.js", "plugin", [], True, plugin_source(self, "ask.js", "openclaw.js")),
            Wire(plugin / "package.json", "plugin", [], True, json.dumps(_PACKAGE, indent=2) + "\n"),
            Wire(plugin / "openclaw.plugin.json", "plugin", [], True, json.dumps(_MANIFEST, indent=2) + "\n"),
            Wire(_config(), "MCP server", [server], is_for_all_projects=True),
            Wire(_config(), "plugin", [entry, allowed], is_for_all_projects=True),
        ]

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Look for the switches of plugins, and for an agent whose workspace is in the project."""
        config = _config()
        access = [(*_ENTRY, "hooks", name) for name in ("allowConversationAccess", "allowPromptInjection")]
        for keys in (("plugins", "enabled"), (*_ENTRY, "enabled"), *access):
            if setting(config, *keys) is False:
                yield Obstacle(f"{config} sets {'.'.join(keys)} to false.", "Set it to true.")
        if "hugskill" in (setting(config, "plugins", "deny") or ()):
            yield Obstacle(f"{config} has the plugin in plugins.deny.", "Take it out.")
        agents = [*(setting(config, "agents", "entries") or {}).values(), *(setting(config, "agents", "list") or ())]
        named = [text_in(agent, "workspace") for agent in (*agents, setting(config, "agents", "defaults"))]
        usual = os.environ.get("OPENCLAW_WORKSPACE_DIR") or _state_folder() / "workspace"
        folders = [os.path.realpath(os.path.expanduser(folder)) for folder in (*filter(None, named), usual)]
        if not any(f"{folder}/".startswith(f"{root}/") for folder in folders):
            detail = "None of its agents has a workspace in this project."
            yield Obstacle(detail, f"Connect {folders[0]}, or set a `workspace` in {config}.", any(named))

    def transcript_of(self, fields: Mapping[str, Any]) -> str:
        """Return the session's place in its agent's database."""
        return session_in(self.transcripts_folder() / (text_in(fields, "owner") or "main") / _STORE, fields)

    def transcripts_folder(self) -> "Path":
        """Return `~/.openclaw/agents`, or that folder under OPENCLAW_STATE_DIR."""
        return _state_folder() / "agents"


def _config() -> "Path":
    from pathlib import Path

    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or _state_folder() / "openclaw.json").expanduser()


def _state_folder() -> "Path":
    return home_folder("OPENCLAW_STATE_DIR", ".openclaw")


HOST = OpenClaw()
