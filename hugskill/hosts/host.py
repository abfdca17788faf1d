"""What hugskill needs to know about an agent host. Each host's own file overrides what is different there.

The hook loads these files on every call of an agent, so they import nothing that is slow to load, not even pathlib.
"""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from hugskill.runs import Call

if TYPE_CHECKING:
    from pathlib import Path

EventKind = Literal["start", "delegate", "prompt", "before", "after", "stop", "end"]
"""A session or a sub-agent starts, a prompt is sent, a call will run or has run, the agent answers, or it all ends."""

HOOK_SECONDS = 60
"""How long a host is told to wait for the hook."""
PLUGIN = "hugskill@hugskill"
SERVER_BY_NAME = {"command": "hugskill", "args": ["mcp"]}
"""The MCP server for settings in a project. A team may share those, so they hold no path of one machine."""


class Part(NamedTuple):
    """One value in a settings file: an item of the list at `keys`, or else the value at `keys`."""

    keys: tuple[str, ...]
    value: Any
    is_item: bool = False


class Wire:
    """One thing that `connect` adds to one of a host's settings files."""

    # A NamedTuple would compile the quoted `Path`, and starting the compiler costs every hook over a millisecond.
    def __init__(
        self,
        path: "Path",
        what: Literal["hooks", "MCP server", "skills folder"],
        parts: list[Part],
        is_for_all_projects: bool = False,
    ) -> None:
        self.path, self.what, self.parts, self.is_for_all_projects = path, what, parts, is_for_all_projects


class SessionStart(NamedTuple):
    """The folder and the git branch in which a session began."""

    cwd: str | None = None
    branch: str | None = None


class Reply(NamedTuple):
    """What a host printed for one question: the model's text, or else an error."""

    text: str = ""
    error: str = ""
    model: str = ""


StartReader = Callable[["Path"], SessionStart]
"""Reads from a log where its session began."""


class Host:
    """An agent host. The defaults are the hook protocol and the folders that most hosts have in common."""

    name: str
    """What the commands and stored Runs call it."""
    own_tools: frozenset[str] = frozenset()
    """The tools that come with the host. How to use them is nothing that a project can teach."""
    replay_preset: Mapping[str, Any] = {}
    """The settings that `agent.preset` stands for, if agent replay can start this host."""

    def tool_named(self, name: str) -> str:
        """Return a tool's name as Rules know it. That of an MCP server's tool is `mcp__SERVER__TOOL` in every host."""
        return name

    # Where it reads Skills and instructions, relative to a project.

    skills_folder = ".agents/skills"
    instruction_files: tuple[str, ...] = ("AGENTS.md",)
    """The first is the one that lists the exported Skills."""
    worktrees_folder: str | None = None

    # Connecting a project.

    by_hand: str
    """What the user still has to do after `connect`."""
    by_hand_with_plugin = "Start a new session. The plugin brings the hooks and the MCP server."
    needs_hugskill_on_path = False
    settings_may_have_comments = False
    """Whether a settings file that is not plain JSON is left for the user to edit, and is no error."""

    def is_installed(self) -> bool:
        """Say whether its program is on the PATH, or it has left sessions on this machine."""
        from shutil import which

        return bool(which(self.program or self.name)) or self.transcripts_folder().is_dir()

    def plugin_switches(self, root: "Path") -> "list[tuple[Path, tuple[str, ...]]]":
        """Return each settings file and key that can switch hugskill's plugin on. The last that is set decides."""
        return []

    def wires(self, root: "Path", hub: "Path") -> list[Wire]:
        """Return what `connect` adds to the host's settings for the project at `root`."""
        raise NotImplementedError

    def hook_switches(self, root: "Path") -> "list[tuple[Path, str]]":
        """Return each settings file and key with which a user can switch all hooks off."""
        return []

    def projects_in(self, settings: Mapping[str, Any]) -> list[str] | None:
        """Return the folders of all projects that a user-wide settings file serves, or None if it does not say."""
        return None

    # The hook.

    events: Mapping[str, EventKind] = {
        "SessionStart": "start",
        "SubagentStart": "delegate",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "PostToolUseFailure": "after",
        "Stop": "stop",
        "SubagentStop": "end",
        "SessionEnd": "end",
    }
    hooked_events: tuple[str, ...] = ()
    """The events for which `connect` installs the hook."""
    hooks_file: str | None = None
    """Where in a project `connect` installs it. The plugin's hook stands down for one that is there."""
    project_variable: str | None = None
    """The environment variable that tells a hook in which folder the session began."""
    can_resend_answer = True
    """Whether the hook can keep the agent from stopping, so that it mends a final answer that breaks a Rule."""
    adds_to_calls = True
    """Whether what the hook says before or after a call reaches the model."""
    own_tags: str | None = None
    """A pattern for the names of the elements that the host adds to what a person typed."""
    relayed_prompt: str | None = None
    """A pattern for the start of a prompt that is a notification, or another agent's message."""
    gives_bare_output = False
    """Whether the hook gets only what a command printed, with nothing that says whether it worked."""

    def fields_of(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Return a hook's input under the field names that `hook.events.HookEvent` reads."""
        return payload

    def finished(self, call: Call, fields: Mapping[str, Any]) -> Call:
        """Return the call with the result that an `after` event reports."""
        if fields.get("hook_event_name") == "PostToolUseFailure":
            error = fields.get("error")
            blocked = "user" if fields.get("is_interrupt") else None
            return call._replace(result=error if isinstance(error, str) else "", ok=False, blocked=blocked)
        return call._replace(result=fields.get("tool_response"))

    def exit_code(self, fields: Mapping[str, Any], output: str) -> int | None:
        """Find the exit code that belongs to a bare output, if the host keeps it anywhere."""
        return None

    def refusal(self, kind: EventKind | None, reason: str) -> dict[str, Any]:
        """Return the reply that keeps a call from running, or the agent from stopping.

        It has no other keys, since some hosts take a reply with a key that they do not know for consent.
        """
        if kind == "stop":
            return {"decision": "block", "reason": reason}
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decision}

    def context(self, event: str, text: str) -> dict[str, Any]:
        """Return the reply that puts `text` before the model."""
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    # Asking it one question, with no terminal and no tools.

    program: str | None = None
    """The name of its program, if `reflect` can start it."""
    how_to_log_in = ""

    def question_command(self, output_of: Callable[[list[str]], str]) -> list[str]:
        """Return the arguments with which it answers its standard input, and keeps no transcript.

        `output_of` runs the program with other arguments, to find out what the installed version has.
        """
        raise NotImplementedError

    def reply_in(self, records: list[Any]) -> Reply:
        """Read the answer from the lines of JSON that `question_command` has printed."""
        raise NotImplementedError

    # Its transcripts. The module of the same name in `transcripts/readers` reads them.

    log_pattern: str | None = None
    """The glob of its files of JSON lines, below `transcripts_folder`."""
    store_pattern: str | None = None
    """The glob of the SQLite databases in which it keeps sessions, below `transcripts_folder`."""
    lines_to_start = 1
    """How many lines of a log are searched for the folder in which the session began."""
    shares_one_transcript = False
    """Whether the transcript that a hook names also holds the sessions of other projects."""

    def transcripts_folder(self) -> "Path":
        """Return the folder in which the host keeps its transcripts on this machine."""
        raise NotImplementedError

    def logs(self, roots: "list[Path]", start_of: StartReader) -> "Iterator[tuple[Path, SessionStart]]":
        """Yield each log with where its session began. A host may leave out those that cannot be below `roots`."""
        if self.log_pattern:
            yield from ((log, start_of(log)) for log in sorted(self.transcripts_folder().glob(self.log_pattern)))

    def start_in(self, record: Any) -> SessionStart:
        """Return where a session began, as far as one record of its log says."""
        return SessionStart(text_in(record, "cwd"))

    def transcript_of(self, fields: Mapping[str, Any]) -> str:
        """Return the path of the transcript that a hook's event will be written to, or "" if there is none."""
        return text_in(fields, "transcript_path") or ""

    def files_of(self, transcript: "Path") -> "list[Path]":
        """Return every file of the session whose transcript a hook named."""
        return [transcript]


def mcp_name(server: str, tool: str) -> str:
    """Return the name that Runs and Rules have for an MCP server's tool."""
    return f"mcp__{server}__{tool}"


def text_in(record: Any, *keys: str) -> str | None:
    """Return the string that these keys lead to in nested objects, or None if there is none."""
    for key in keys:
        record = record.get(key) if isinstance(record, Mapping) else None
    return record if isinstance(record, str) else None


def home_folder(variable: str, default: str) -> "Path":
    """Return the folder that an environment variable names, or else the folder `default` in the user's home."""
    from pathlib import Path

    return Path(os.path.expanduser(os.environ.get(variable) or Path.home() / default))


def hooks_by_name(host: Host) -> list[Part]:
    """Return the hooks for settings in a project, which call `hugskill` by name."""
    handler = {"type": "command", "command": f"hugskill hook {host.name}", "timeout": HOOK_SECONDS}
    return [Part(("hooks", event), {"hooks": [handler]}, is_item=True) for event in host.hooked_events]


def server_by_path(hub: "Path") -> dict[str, Any]:
    """Return the MCP server for settings in the user's home, with the full paths of this Python and of the hub."""
    return {"command": sys.executable, "args": ["-m", "hugskill", "--hub", str(hub), "mcp"]}
