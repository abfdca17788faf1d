"""Claude Code: settings in the project, and a folder of logs for each working directory."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hugskill.hosts.host import (
    OFF,
    PLUGIN,
    SERVER_BY_NAME,
    Host,
    Obstacle,
    Part,
    Reply,
    SessionStart,
    SettingsReader,
    StartReader,
    Wire,
    home_folder,
    home_path,
    hooks_that_run,
    text_in,
    user_wide_line,
)

if TYPE_CHECKING:
    from pathlib import Path

OWN_TAGS = (
    "system-reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-\\w+|bash-\\w+"
    "|user-prompt-submit-hook|task-notification|command-message"
)
NOTIFICATION = "<task-notification>"
FROM_AN_AGENT = r"(?:.{0,80}\n)?<(?:teammate|agent|cross-session)-message\b"
_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
_LONGEST_FOLDER_NAME = 200
"""Claude Code cuts a longer name here, and adds a hash."""


class ClaudeCode(Host):
    """Claude Code, whose hook protocol is the default one."""

    name = "claude-code"
    file_tools = frozenset({"Edit", "MultiEdit", "NotebookEdit", "Read", "Write"})
    own_tools = frozenset(
        "Agent AskUserQuestion BashOutput Edit EnterPlanMode ExitPlanMode Glob Grep KillShell LS MultiEdit NotebookEdit"
        " Read Skill Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WebFetch"
        " WebSearch Write str_replace_based_edit_tool str_replace_editor".split()
    )
    skills_folder = ".claude/skills"
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md")
    worktrees_folder = ".claude/worktrees"
    replay_preset: Mapping[str, Any] = {
        "command": "claude -p --output-format stream-json --verbose --permission-mode default".split(),
        "args": ["--allowedTools", "Bash,Edit,Glob,Grep,Read,Skill,Write"],
        "skills": skills_folder,
        "index": instruction_files[0],
        "transcripts": "home/.claude/projects",
        "set": {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"},
    }

    by_hand = "Restart Claude Code, and accept the project's MCP server when it asks."
    needs_hugskill_on_path = True
    hooked_events = (
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
        "SessionEnd",
    )
    hooks_file: str = ".claude/settings.json"
    follows_cd = True
    project_variable = "CLAUDE_PROJECT_DIR"
    own_tags = OWN_TAGS
    relayed_prompt = rf"\s*{NOTIFICATION}|{FROM_AN_AGENT}"
    lines_to_start = 50
    program = "claude"
    how_to_log_in = "Start `claude`, and use /login."

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the hooks and the MCP server to the files that a team shares, and the hooks to the user's own too.

        Claude Code reads a project's hooks only in the folder where it starts, which may be a subfolder or a worktree.
        Copilot CLI reads them as well, and would refuse every call of a teammate who has no hugskill.
        """
        from pathlib import Path

        return [
            Wire(root / self.hooks_file, "hooks", hooks_that_run(f"hugskill hook {self.name} || true", self)),
            Wire(Path(self.user_hooks_file()), "hooks", hooks_that_run(user_wide_line(self), self), True),
            Wire(root / ".mcp.json", "MCP server", [Part(("mcpServers", "hugskill"), SERVER_BY_NAME)]),
        ]

    def plugin_switches(self, root: "Path") -> "list[tuple[Path, tuple[str, ...]]]":
        """Name the user's settings, and those that only this clone has. A project's shared ones install nothing."""
        files = (self.transcripts_folder().parent / "settings.json", root / ".claude/settings.local.json")
        return [(path, ("enabledPlugins", PLUGIN)) for path in files]

    def user_hooks_file(self) -> str:
        """Return `~/.claude/settings.json`, or that file under CLAUDE_CONFIG_DIR."""
        return os.path.join(home_path("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Look for the switches in each level of settings, the strongest first."""
        managed = [f"{folder}/managed-settings.json" for folder in _MANAGED_FOLDERS]
        levels = [*managed, root / ".claude/settings.local.json", root / self.hooks_file, self.user_hooks_file()]
        # In a subfolder the project's shared file is not read, so it cannot make up for a weaker one.
        for path in levels:
            if setting(path, "disableAllHooks"):
                yield Obstacle(f"{path} sets disableAllHooks.", "Remove that.")
            if str(setting(path, "env", "HUGSKILL_HOOKS")).lower() in OFF:
                yield Obstacle(f"{path} sets HUGSKILL_HOOKS to off.", "Remove that.")
        for path in (path for path in managed if setting(path, "allowManagedHooksOnly")):
            yield Obstacle(f"{path} sets allowManagedHooksOnly.", "Ask whoever manages this machine to add the hooks.")

    def guest_in(self, payload: Mapping[str, Any]) -> str | None:
        """Know Copilot CLI by the time on its events, and by its transcript where it names one."""
        transcript = text_in(payload, "transcript_path")
        return "copilot" if "timestamp" in payload and (not transcript or transcript.endswith("events.jsonl")) else None

    def question_command(self, output_of: Callable[[list[str]], str]) -> list[str]:
        """Switch off its tools, MCP servers and Skills, and replace its long prompt about coding."""
        switches = "-p --strict-mcp-config --no-session-persistence --disable-slash-commands --output-format json"
        return [*switches.split(), "--tools", "", "--system-prompt", "Answer the message as it asks."]

    def reply_in(self, records: list[Any]) -> Reply:
        """Read its result. With `verbose` in the user's settings, that is the last of a list of messages."""
        messages = [one for record in records for one in (record if isinstance(record, list) else [record])]
        for message in (one for one in messages if text_in(one, "type") == "result"):
            text, usage = text_in(message, "result") or "", message.get("modelUsage") or {}
            if message.get("is_error"):
                return Reply(error=text or text_in(message, "subtype") or "")
            return Reply(text, model=max(usage, key=lambda name: usage[name].get("outputTokens", 0), default=""))
        return Reply()

    def transcripts_folder(self) -> "Path":
        """Return `~/.claude/projects`, or that folder under CLAUDE_CONFIG_DIR."""
        return home_folder("CLAUDE_CONFIG_DIR", ".claude") / "projects"

    def logs(self, roots: "list[Path]", start_of: StartReader) -> "Iterator[tuple[Path, SessionStart]]":
        """Yield the logs of the folders that are named like a root, or whose working directory is gone.

        Several paths give the same folder name, so the records decide where a session began.
        """
        home = self.transcripts_folder()
        names = {re.sub("[^A-Za-z0-9]", "-", str(root)): str(root) for root in roots}
        for folder in sorted(home.glob("*")):
            cwds = (start_of(log).cwd for log in folder.glob("*.jsonl"))
            is_near = folder.name.startswith(tuple(name[:_LONGEST_FOLDER_NAME] for name in names))
            if is_near or not os.path.isdir(next(filter(None, cwds), home)):
                for log in sorted(folder.rglob("*.jsonl")):
                    # A sub-agent's file lies in a folder that is named after its session, and goes with that.
                    session = folder / f"{log.relative_to(folder).parts[0].removesuffix('.jsonl')}.jsonl"
                    start = start_of(session if session.exists() else log)
                    yield log, start if start.cwd else SessionStart(names.get(folder.name))

    def start_in(self, record: Any) -> SessionStart:
        """Read the folder and the branch, which every message has."""
        return SessionStart(text_in(record, "cwd"), text_in(record, "gitBranch") or None)

    def files_of(self, transcript: "Path") -> "list[Path]":
        """Add the logs of the session's sub-agents."""
        return [transcript, *sorted(transcript.with_suffix("").glob("subagents/*.jsonl"))]


HOST = ClaudeCode()
