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

EventKind = Literal["start", "delegate", "prompt", "before", "after", "compact", "stop", "end"]
"""A session or a sub-agent starts, a prompt is sent, a call will run or has run, the agent's context is shortened, the
agent answers, or it all ends."""

HOOK_SECONDS = 60
"""How long a host is told to wait for the hook."""
OFF = ("off", "0", "false", "no")
PLUGIN = "hugskill@hugskill"
_TAIL_BYTES = 4_000_000
USER_WIDE = "--user-wide"
"""Tells the hook that it was set up for all of a user's folders, and is to act only in the connected ones."""
SERVER_BY_NAME = {"command": "hugskill", "args": ["mcp"]}
"""The MCP server for settings in a project. A team may share those, so they hold no path of one machine."""


class Part(NamedTuple):
    """One value in a settings file: an item of the list at `keys`, or else the value at `keys`."""

    keys: tuple[str, ...]
    value: Any
    is_item: bool = False
    only_extends: bool = False
    """Whether the item is wanted only in a list that has others, as one of the plugins that a user allows."""


class Wire:
    """One thing that `connect` adds to one of a host's settings files, or a file of hugskill's own with this `text`."""

    # A NamedTuple would compile the quoted `Path`, and starting the compiler costs every hook over a millisecond.
    def __init__(
        self,
        path: "Path",
        what: Literal["hooks", "MCP server", "skills folder", "plugin"],
        parts: list[Part],
        is_for_all_projects: bool = False,
        text: str | None = None,
    ) -> None:
        self.path, self.what, self.parts, self.is_for_all_projects = path, what, parts, is_for_all_projects
        self.text = text


class Obstacle(NamedTuple):
    """Something in a host's settings that keeps the hook from running. If it is not certain, it may do so."""

    detail: str
    fix: str
    is_certain: bool = True


SettingsReader = Callable[..., Any]
"""Returns what a settings file has under some keys, or None: `setting(path, "hooks", "enabled")`."""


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
    file_tools: frozenset[str] = frozenset()
    """Those with which it reads and writes files. A Rule that names only other hosts' never fires in it."""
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

    def former_wires(self) -> list[Wire]:
        """Return what an earlier hugskill added to the host's settings, and `connect` now takes out."""
        return []

    def obstacles(self, root: "Path", setting: SettingsReader) -> Iterator[Obstacle]:
        """Yield whatever keeps the host from running a hook that is set up for the project at `root`."""
        yield from ()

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
    """Where in a project `connect` installs it. A hook for all folders stands down for one that is there."""
    shell_tool = "Bash"
    delegating_tool: str | None = None
    """The tool that starts a sub-agent, in a host whose events do not say which agent they are from."""
    follows_cd = False
    """Whether the folder that it reports after a command is the one to which the command has moved."""
    project_variable: str | None = None
    """The environment variable that tells a hook in which folder the session began."""
    unheard_events: tuple[str, ...] = ()
    """The events at which the hook can add no text for the model, and cannot send a final answer back."""
    forgets_after: tuple[str, ...] = ("clear", "compact")
    """The sources of a session's start after which the model no longer has what the hook told it."""
    answers_escape = ""
    """Says which final answers cannot be sent back, if there are any."""
    own_tags: str | None = None
    """A pattern for the names of the elements that the host adds to what a person typed."""
    relayed_prompt: str | None = None
    """A pattern for the start of a prompt that is a notification, or another agent's message."""
    gives_bare_output = False
    """Whether the hook gets only what a command printed, with nothing that says whether it worked."""

    def guest_in(self, payload: Mapping[str, Any]) -> str | None:
        """Return the name of another host that has sent this event, because it reads this host's settings."""
        return None

    def user_hooks_file(self) -> str | None:
        """Return the user's own settings file in which `connect` installs the hook, if it uses one."""
        return None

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

    def answer_in(self, fields: Mapping[str, Any]) -> str:
        """Return the final answer that a `stop` event is about."""
        return text_in(fields, "last_assistant_message") or ""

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


def home_path(variable: str, default: str) -> str:
    """Return the folder that an environment variable names, or else the folder `default` in the user's home."""
    return os.path.expanduser(os.environ.get(variable) or os.path.join("~", default))


def home_folder(variable: str, default: str) -> "Path":
    """Return `home_path` as a Path."""
    from pathlib import Path

    return Path(home_path(variable, default))


def records_with(text: str, log: str) -> list[Any]:
    """Return the records near the end of a file of JSON lines that hold `text` as a string, the newest first."""
    import json

    from hugskill.text import parsed

    if not text or not os.path.isfile(log):
        return []
    with open(log, "rb") as file:
        file.seek(max(0, os.path.getsize(log) - _TAIL_BYTES))
        return [parsed(line.decode(errors="replace")) for line in file if json.dumps(text).encode() in line][::-1]


def session_in(store: "str | Path", fields: Mapping[str, Any]) -> str:
    """Return the path that names an event's session in a database of many."""
    from urllib.parse import quote

    session = text_in(fields, "session_id")
    return f"{store}/{quote(session, safe='', errors='replace')}" if session else ""


def hooks_that_run(command: str, host: Host, timeout: int = HOOK_SECONDS) -> list[Part]:
    """Return the hooks that run a command at each event, in the form that Claude Code began."""
    handler = {"type": "command", "command": command, "timeout": timeout}
    return [Part(("hooks", event), {"hooks": [dict(handler)]}, is_item=True) for event in host.hooked_events]


def hooks_by_name(host: Host) -> list[Part]:
    """Return the hooks for settings in a project, which call `hugskill` by name."""
    return hooks_that_run(f"hugskill hook {host.name}", host)


def by_path(*words: str) -> list[str]:
    """Return a hugskill command that needs no PATH. With -P, Python imports nothing from the folder that it runs in."""
    return [sys.executable, "-P", "-m", "hugskill", *words]


def user_wide_line(host: Host) -> str:
    """Return the hook as a line for a shell. Some hosts refuse every call if it fails, as when hugskill is removed."""
    import shlex

    return f"{shlex.join(by_path('hook', host.name, USER_WIDE))} || true"


def server_by_path(hub: "Path") -> dict[str, Any]:
    """Return the MCP server for settings in the user's home, with the full paths of this Python and of the hub."""
    command, *args = by_path("--hub", str(hub), "mcp")
    return {"command": command, "args": args}


def plugin_source(host: Host, *files: str) -> str:
    """Return a plugin's source from files in `plugins/`, with the command that runs this hugskill's hook."""
    import json
    from importlib.resources import files as package_files

    text = "\n".join((package_files("hugskill.hosts.plugins") / name).read_text(encoding="utf-8") for name in files)
    return text.replace('["hugskill", "hook"]', json.dumps(by_path("hook", host.name, USER_WIDE)))
