"""Gemini CLI: hooks in the user's settings, and a folder of chats for each project."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hugskill.connections import text_at
from hugskill.hosts.host import (
    HOOK_SECONDS,
    SERVER_BY_NAME,
    EventKind,
    Host,
    Obstacle,
    Part,
    SessionStart,
    SettingsReader,
    StartReader,
    Wire,
    home_folder,
    home_path,
    hooks_that_run,
    mcp_name,
    records_with,
    text_in,
    user_wide_line,
)
from hugskill.runs import SHELL, Call

if TYPE_CHECKING:
    from pathlib import Path

_WRAPPED = r"(?s)\s*<untrusted_context>\n(.*)\n</untrusted_context>\s*"
_STATUS_LINES = r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)+$"
_BAD_STATUS = r"\n(?:Exit Code: (?!0\b|\(none)|Signal: (?!\(none))"
_DID_NOT_END = r"Command (?:moved to|is running in) background|Command was (?:automatically )?cancelled"


class Gemini(Host):
    """Google's Gemini CLI."""

    name = "gemini"
    file_tools = frozenset({"read_file", "read_many_files", "replace", "write_file"})
    own_tools = frozenset(
        "activate_skill enter_plan_mode get_internal_docs google_web_search grep_search invoke_agent list_directory"
        " complete_task list_background_processes read_background_output"
        " read_many_files replace save_memory search_file_content update_topic write_todos".split()
    )
    instruction_files = ("GEMINI.md",)
    by_hand = "Restart Gemini CLI, and trust this folder when it asks. Until then it runs no hooks."
    needs_hugskill_on_path = True
    settings_may_have_comments = True
    events: Mapping[str, EventKind] = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before",
        "AfterTool": "after",
        "AfterAgent": "stop",
        "SessionEnd": "end",
    }
    hooked_events = tuple(events)
    unheard_events = ("BeforeTool",)
    forgets_after = ("clear", "resume")
    project_variable = "GEMINI_PROJECT_DIR"
    shell_tool = "run_shell_command"
    delegating_tool = "invoke_agent"
    own_tags = "hook_context"

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Add the hooks to the user's settings, since a project's are not read when Gemini starts in a subfolder."""
        from pathlib import Path

        hooks = hooks_that_run(user_wide_line(self), self, timeout=HOOK_SECONDS * 1000)
        return [
            Wire(Path(self.user_hooks_file()), "hooks", hooks, is_for_all_projects=True),
            Wire(root / ".gemini/settings.json", "MCP server", [Part(("mcpServers", "hugskill"), SERVER_BY_NAME)]),
        ]

    def user_hooks_file(self) -> str:
        """Return `~/.gemini/settings.json`."""
        return os.path.join(home_path("GEMINI_CLI_HOME", ""), ".gemini", "settings.json")

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Look for the switches of hooks, and for the user's trust in the folder."""
        system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or "/etc/gemini-cli/settings.json"
        for path in (system, root / ".gemini/settings.json", self.user_hooks_file()):
            if setting(path, "hooksConfig", "enabled") is False:
                yield Obstacle(f"{path} sets hooksConfig.enabled to false.", "Remove that.")
            if any("hugskill" in str(name) for name in setting(path, "hooksConfig", "disabled") or ()):
                yield Obstacle(f"{path} has the hook in hooksConfig.disabled.", "Take it out.")
        asks = setting(self.user_hooks_file(), "security", "folderTrust", "enabled") is not False
        if asks and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true":
            own = self.transcripts_folder().parent / "trustedFolders.json"
            levels = setting(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or own) or {}
            places = {
                os.path.dirname(path) if level == "TRUST_PARENT" else path: level for path, level in levels.items()
            }
            nearest = max((path for path in places if root.is_relative_to(path)), key=len, default=None)
            if nearest is None or places[nearest] == "DO_NOT_TRUST":
                yield Obstacle("Gemini does not trust this folder.", "Use /permissions in it here.", bool(levels))

    def fields_of(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Name an MCP server's tool by the two names that the event has apart."""
        server, tool = (text_in(payload, "mcp_context", key) for key in ("server_name", "tool_name"))
        return {**payload, "tool_name": mcp_name(server, tool)} if server and tool else payload

    def answer_in(self, fields: Mapping[str, Any]) -> str:
        """Return the last message alone. The event joins all of the turn's, with any answer that was sent back."""
        joined = text_in(fields, "prompt_response") or ""
        messages = (
            one for one in records_with("gemini", self.transcript_of(fields)) if text_in(one, "type") == "gemini"
        )
        last = (text_in(next(messages, None), "content") or "").strip()
        return last if last and joined.rstrip().endswith(last) else joined

    def finished(self, call: Call, fields: Mapping[str, Any]) -> Call:
        """Take the result out of its wrapping. That a command failed shows only in the lines after its output."""
        response = fields.get("tool_response")
        content = response.get("llmContent") if isinstance(response, dict) else response
        parts = content if isinstance(content, list) else [content]
        texts = (part if isinstance(part, str) else text_in(part, "text") or "" for part in parts)
        text = "\n".join(inner[1] if (inner := re.fullmatch(_WRAPPED, one)) else one for one in texts)
        is_ok = not (isinstance(response, dict) and response.get("error"))
        if call.tool != SHELL:
            return call._replace(result=text, ok=is_ok)
        status = re.search(_STATUS_LINES, text[-2000:])
        lines = status[0] if status else ""
        has_failed = re.search(_BAD_STATUS, lines) or re.match(_DID_NOT_END, text)
        is_ok = is_ok and not has_failed and not call.args.get("is_background")
        output = text.removesuffix(lines).removeprefix("Output: ")
        return call._replace(result="" if output == "(empty)" else output, ok=is_ok)

    def refusal(self, kind: EventKind | None, reason: str) -> dict[str, Any]:
        """Return the reply that keeps a call from running, or sends an answer back."""
        return {"decision": "deny", "reason": reason}

    def tool_named(self, name: str) -> str:
        """Read `mcp_SERVER_TOOL`. Gemini itself takes a server's name to end at the first underscore."""
        server, _, tool = name.removeprefix("mcp_").partition("_")
        return mcp_name(server, tool) if name.startswith("mcp_") and server and tool else name

    def transcripts_folder(self) -> "Path":
        """Return `~/.gemini/tmp`. GEMINI_CLI_HOME stands for the home folder."""
        return home_folder("GEMINI_CLI_HOME", "") / ".gemini" / "tmp"

    def logs(self, roots: "list[Path]", start_of: StartReader) -> "Iterator[tuple[Path, SessionStart]]":
        """Yield each chat with the folder that a file beside it names. Older versions name it only by its hash."""
        from hashlib import sha256

        hashes = {sha256(bytes(root)).hexdigest(): str(root) for root in roots}
        for folder in sorted(self.transcripts_folder().glob("*")):
            start = SessionStart(text_at(f"{folder}/.project_root").strip() or hashes.get(folder.name))
            yield from ((log, start) for log in sorted(folder.glob("chats/**/*.json*")))


HOST = Gemini()
