"""Codex: settings in the project, hooks that get no exit code, and one rollout file for each session."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hugskill.hosts.host import (
    PLUGIN,
    SERVER_BY_NAME,
    Host,
    Obstacle,
    Part,
    Reply,
    SessionStart,
    SettingsReader,
    Wire,
    home_folder,
    home_path,
    hooks_by_name,
    hooks_that_run,
    records_with,
    text_in,
    user_wide_line,
)
from hugskill.text import parsed

if TYPE_CHECKING:
    from pathlib import Path

_EXIT_CODE_HEADER = r"(?m)^(?:Exit code:?|Process exited with code) (-?\d+)$"
_FEATURES_WITH_TOOLS = (
    "apps browser_use computer_use goals hooks image_generation multi_agent plugins shell_tool sleep_tool tool_suggest"
    " unified_exec view_image"
)


class Codex(Host):
    """OpenAI's Codex CLI."""

    name = "codex"
    file_tools = frozenset({"apply_patch"})
    own_tools = frozenset(
        "apply_patch close_agent grep_files list_dir list_mcp_resources read_mcp_resource request_user_input send_input"
        " spawn_agent tool_search update_plan view_image wait_agent web_search write_stdin".split()
    )
    replay_preset: Mapping[str, Any] = {
        "command": "codex exec --json --skip-git-repo-check -s workspace-write".split(),
        "transcripts": "home/.codex/sessions",
    }

    by_hand = "In Codex, trust this project, and approve the hooks with /hooks. Until then it skips them silently."
    by_hand_with_plugin = "In Codex, approve the plugin's hooks with /hooks. Until then it skips them silently."
    needs_hugskill_on_path = True
    hooked_events = (
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "SessionEnd",
    )
    hooks_file: str = ".codex/hooks.json"
    gives_bare_output = True
    log_pattern = "**/rollout-*.jsonl*"
    program = "codex"
    how_to_log_in = "Run `codex login`."

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the hooks and the MCP server to the files that a team shares, and the hooks to the user's own too.

        Those serve a worktree in which the project's file is not committed.
        """
        from pathlib import Path

        return [
            Wire(root / self.hooks_file, "hooks", hooks_by_name(self)),
            Wire(Path(self.user_hooks_file()), "hooks", hooks_that_run(user_wide_line(self), self), True),
            Wire(root / ".codex/config.toml", "MCP server", [Part(("mcp_servers", "hugskill"), SERVER_BY_NAME)]),
        ]

    def user_hooks_file(self) -> str:
        """Return `~/.codex/hooks.json`, or that file under CODEX_HOME."""
        return os.path.join(home_path("CODEX_HOME", ".codex"), "hooks.json")

    def plugin_switches(self, root: "Path") -> "list[tuple[Path, tuple[str, ...]]]":
        """Name the user's config."""
        return [(self.transcripts_folder().parent / "config.toml", ("plugins", PLUGIN, "enabled"))]

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Look for the user's trust in the project, and their approval of the hook before a call."""
        config = self.transcripts_folder().parent / "config.toml"
        for path in (config, root / ".codex/config.toml"):
            if False in (setting(path, "features", "hooks"), setting(path, "features", "codex_hooks")):
                yield Obstacle(f"{path} switches the feature `hooks` off.", "Remove that.")
        has_plugin = setting(config, "plugins", PLUGIN, "enabled")
        if not has_plugin and setting(config, "projects", str(root), "trust_level") != "trusted":
            yield Obstacle("Codex does not trust this project.", "Start it here, and say so.", config.exists())
        states = (setting(config, "hooks", "state") or {}).items()
        approved = [key for key, state in states if ":pre_tool_use:" in key and state.get("enabled", True)]
        fix = "Give it with /hooks in Codex."
        if not any((PLUGIN if has_plugin else str(root / self.hooks_file)) in key for key in approved):
            yield Obstacle("Codex has no approval of the hook.", fix, config.exists())
        elif not has_plugin and not any(self.user_hooks_file() in key for key in approved):
            yield Obstacle("Codex has no approval of the hook that serves worktrees.", fix, is_certain=False)

    def exit_code(self, fields: Mapping[str, Any], output: str) -> int | None:
        """Look for the exit code in the rollout, which has it by now, and then in the header of the output."""
        call_id = text_in(fields, "tool_use_id") or ""
        for record in records_with(call_id, self.transcript_of(fields)):
            is_its_item = text_in(record, "payload", "item", "id") == call_id
            if is_its_item and isinstance(code := record["payload"]["item"].get("exit_code"), int):
                return code
        header = re.search(_EXIT_CODE_HEADER, output[:200])
        return int(header[1]) if header else None

    def question_command(self, output_of: Callable[[list[str]], str]) -> list[str]:
        """Switch off each source of tools, since it has no one switch. It refuses a feature that it does not know.

        Some models keep `apply_patch`, which the read-only sandbox refuses.
        """
        known = output_of(["features", "list"]).split()
        features = (f"--disable={name}" for name in _FEATURES_WITH_TOOLS.split() if name in known)
        listing = parsed(output_of(["mcp", "list", "--json"]))
        servers = (text_in(server, "name") for server in (listing if isinstance(listing, list) else ()))
        settings = ['web_search="disabled"', *(f"mcp_servers.{name}.enabled=false" for name in servers)]
        switches = "exec --json --ephemeral --skip-git-repo-check -s read-only".split()
        return [*switches, *features, *(f"--config={setting}" for setting in settings)]

    def reply_in(self, records: list[Any]) -> Reply:
        """Read the agent's last message, or why the turn failed. Its events do not name the model."""
        for record in reversed(records):
            if text_in(record, "type") == "turn.failed":
                return Reply(error=text_in(record, "error", "message") or "")
            if text_in(record, "item", "type") == "agent_message":
                return Reply(text_in(record, "item", "text") or "")
        return Reply()

    def transcripts_folder(self) -> "Path":
        """Return `~/.codex/sessions`, or that folder under CODEX_HOME."""
        return home_folder("CODEX_HOME", ".codex") / "sessions"

    def start_in(self, record: Any) -> SessionStart:
        """Read the folder and the branch from the rollout's header."""
        return SessionStart(text_in(record, "payload", "cwd"), text_in(record, "payload", "git", "branch") or None)


HOST = Codex()
