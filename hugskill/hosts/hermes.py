"""Hermes: one config, one plugin and one database for all of a user's projects."""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hugskill.connections import text_at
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
)
from hugskill.hosts.plugin_host import PluginHost
from hugskill.runs import SHELL, Call
from hugskill.text import parsed

if TYPE_CHECKING:
    from pathlib import Path

_STORE = "state.db"
_COMMON_NAMES = {
    "user_message": "prompt",
    "assistant_response": "last_assistant_message",
    "tool_call_id": "tool_use_id",
}
_SHELL_HOOKS = ("pre_llm_call", "pre_tool_call", "post_tool_call", "post_llm_call")
_MANIFEST = "name: hugskill\ndescription: Brings a hub's lessons to the agent, and holds it to the Rules.\n"


class Hermes(PluginHost):
    """Nous Research's Hermes Agent. The hook also answers its shell hooks, which its TUI never fires."""

    name = "hermes"
    file_tools = frozenset({"patch", "read_file", "write_file"})
    own_tools = frozenset(
        "clarify delegate_task memory patch process read_file read_terminal search_files session_search skill_manage"
        " skill_view skills_list todo web_extract write_file".split()
    )

    by_hand = "Restart Hermes, and its gateway if you run one. For the gateway, set terminal.cwd to this project."
    events: Mapping[str, EventKind] = {
        "pre_llm_call": "prompt",
        "pre_tool_call": "before",
        "post_tool_call": "after",
        "transform_tool_result": "after",
        "compacted": "compact",
        "pre_verify": "stop",
        "post_llm_call": "stop",
    }
    hooked_events = tuple(events)
    unheard_events = ("pre_tool_call", "post_tool_call", "post_llm_call")
    answers_escape = "Hermes can be made to mend a final answer only in a turn that has edited code."
    shell_tool = "terminal"
    relayed_prompt = r"\s*\[(?:IMPORTANT: Background process|ASYNC DELEGATION|SYSTEM:)"
    store_pattern = _STORE
    shares_one_transcript = True

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the plugin, the project's Skills folder and the MCP server to the user's config."""
        config, plugin = self.transcripts_folder() / "config.yaml", self.transcripts_folder() / "plugins/hugskill"
        skills = Part(("skills", "external_dirs"), str(root / self.skills_folder), is_item=True)
        server = Part(("mcp_servers", "hugskill"), server_by_path(hub))
        return [
            Wire(plugin / "__init__.py", "plugin", [], True, plugin_source(self, "hermes.py")),
            Wire(plugin / "plugin.yaml", "plugin", [], True, _MANIFEST),
            Wire(config, "plugin", [Part(("plugins", "enabled"), "hugskill", is_item=True)], True),
            Wire(config, "skills folder", [skills]),
            Wire(config, "MCP server", [server], is_for_all_projects=True),
        ]

    def former_wires(self) -> list[Wire]:
        """Name the shell hooks. Beside the plugin they would have each event handled twice."""
        hooks = [Part(("hooks", event), {"command": "hugskill hook hermes"}, is_item=True) for event in _SHELL_HOOKS]
        return [Wire(self.transcripts_folder() / "config.yaml", "hooks", hooks, is_for_all_projects=True)]

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Look for the list of plugins that are off, and for a gateway that works in another folder."""
        config = self.transcripts_folder() / "config.yaml"
        if "hugskill" in (setting(config, "plugins", "disabled") or ()):
            yield Obstacle(f"{config} has the plugin in plugins.disabled.", "Run `hermes plugins enable hugskill`.")
        folder = os.path.realpath(os.path.expanduser(str(setting(config, "terminal", "cwd") or "/")))
        if (config.parent / "gateway_state.json").exists() and not f"{folder}/".startswith(f"{root}/"):
            detail = "Its gateway starts outside this project, and Rules hold there only for commands that run in it."
            yield Obstacle(detail, f"Set terminal.cwd in {config}, if the gateway is to work here.", is_certain=False)

    def projects_in(self, settings: Mapping[str, Any]) -> list[str]:
        """Return the projects whose Skills folders the config lists."""
        folders = (settings.get("skills") or {}).get("external_dirs") or []
        return [os.path.dirname(os.path.dirname(os.path.normpath(str(folder)))) for folder in folders]

    def fields_of(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Lift a shell hook's fields out of `extra`, and give them the names that other hosts use."""
        extra = payload.get("extra")
        fields = {**extra, **payload} if isinstance(extra, dict) else payload
        return {_COMMON_NAMES.get(name, name): value for name, value in fields.items()}

    def finished(self, call: Call, fields: Mapping[str, Any]) -> Call:
        """Unwrap an MCP server's result. A command that went to the background says 0 before it has ended."""
        call = super().finished(call, fields)
        if call.tool.startswith("mcp__") and isinstance(value := parsed(call.result), dict) and "result" in value:
            return call._replace(result=value["result"])
        return call._replace(ok=False) if call.tool == SHELL and call.args.get("background") else call

    def transcripts_folder(self) -> "Path":
        """Return HERMES_HOME or `~/.hermes`, or the home of the profile that is in use there."""
        home = home_folder("HERMES_HOME", "AppData/Local/hermes" if sys.platform == "win32" else ".hermes")
        profile = text_at(f"{home}/active_profile").strip()
        return home / "profiles" / profile if profile and os.path.isdir(home / "profiles" / profile) else home

    def transcript_of(self, fields: Mapping[str, Any]) -> str:
        """Return the session's place in the database. The plugin says which home that is in."""
        return session_in(f"{fields.get('home') or self.transcripts_folder()}/{_STORE}", fields)


HOST = Hermes()
