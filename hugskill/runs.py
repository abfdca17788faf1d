"""A Run: one task as an agent carried it out."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

Outcome = Literal["success", "failure", "unknown"]
"""How a Run ended. An agent's own claim of success is no outcome."""
SHELL = "shell"
REFUSAL_MARK = "[hugskill]"
"""Opens each refusal of the hook, so that a transcript shows who blocked the call."""
BLOCKERS = ("user", "host", "hugskill")
PLATFORMS = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}
CLIPPED = " characters clipped by hugskill]"
"""The end of the mark that stands where a Case dropped the middle of a long string."""
REFLECT_SKILL = "hugskill-reflect"
"""The Skill with which an agent reflects inside a session."""

_REFLECT_COMMAND = r"\bhugskill(?: +--hub[ =]\S+)? +reflect\b"
_SHELL_TOOLS = frozenset(
    "bash exec exec_command execute_bash execute_command local_shell run_command run_shell_command"
    " run_terminal_cmd shell shell_command terminal".split()
)
_ALSO_RUN_COMMANDS = ("Monitor", "PowerShell")
"""Tools of Claude Code, in this spelling only."""


class _Exchange(NamedTuple):
    tool: str
    args: dict[str, Any]
    result: Any = None
    ok: bool = True
    blocked: str | None = None
    """Who kept the call from running. A blocked call is no evidence of benefit or harm."""


class Call(_Exchange):
    """One call of a tool, with its result.

    As a tuple it is the five fields above. Where it ran and what it cost are notes on it, which make no two
    calls differ.
    """

    cwd: str | None = None
    """The working directory, where that was not the Run's `root`. Inside the checkout it is relative to that."""
    tokens: int | None = None
    """Its share of the model message that made it: new input and output, without what was read from the cache."""
    seconds: float | None = None

    def _replace(self, **changes: Any) -> "Call":
        """Return a copy with these fields or notes changed."""
        copy = tuple.__new__(Call, map(changes.pop, self._fields, self))
        copy.__dict__ = self.__dict__ | changes
        return copy

    @property
    def worked(self) -> bool:
        """Whether it ran and succeeded."""
        return self.ok and not self.blocked

    @property
    def failed(self) -> bool:
        """Whether it ran and did not succeed."""
        return not self.ok and not self.blocked

    @property
    def command(self) -> str:
        """The command line of a shell call, and "" for any other."""
        command = self.args.get("command") if self.tool == SHELL else None
        return command if isinstance(command, str) else ""


class UserMessage(NamedTuple):
    """What a person said during a Run, after the call with this number. Before the first call it is -1."""

    after_call: int
    text: str


class Usage(NamedTuple):
    """The tokens of some model messages, as their host recorded them. No token is in two fields."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    messages: int = 1

    @property
    def fresh(self) -> int:
        """All but what was read from the cache, which costs a fraction of the rest."""
        return self.input_tokens + self.output_tokens + self.cache_write_tokens


def total_of(usages: Iterable[Usage]) -> Usage:
    """Add up the tokens and the messages."""
    return Usage(*map(sum, zip(Usage(messages=0), *usages, strict=True)))


class Run(NamedTuple):
    """One task as an agent carried it out: the request, the calls, and what the person said on the way."""

    task: str
    calls: tuple[Call, ...]
    id: str | None = None
    project: str | None = None
    time: str | None = None
    """When it began, as ISO 8601 in UTC with milliseconds, so that text order is time order."""
    outcome: Outcome = "unknown"
    skills: tuple[str, ...] = ()
    user_messages: tuple[UserMessage, ...] = ()
    session: str | None = None
    parent: str | None = None
    host: str | None = None
    model: str | None = None
    output: Any = None
    offered: tuple[str, ...] = ()
    """The Skills and Notes that recall put before the agent."""
    cwd: str | None = None
    """Where the agent worked. It names the project, and is kept only as `root`, `platform` and `machine`."""
    branch: str | None = None
    """The git branch. It ties a worktree that is gone to its project, and is not kept."""
    root: str | None = None
    """The top folder of the checkout, with `~` for the home folder."""
    platform: str | None = None
    """`linux`, `macos` or `windows`."""
    machine: str | None = None
    """A short hash of the home folder's path, which tells teammates' machines apart."""
    asked_by: str | None = None
    """Who wrote the task, if no person did: `script`, `agent` or `host`."""
    ended: str | None = None
    """When its last turn was taken, in the form of `time`."""
    system_prompt: str | None = None
    """What a team's own agent was told first. No Case keeps it, and a clone keeps one for each project."""
    usage: Usage | None = None
    """What all its model messages cost, where the transcript says."""
    usage_by_message: Mapping[str, Usage] = {}
    """The same by each message's id, so that one which several transcripts hold can count once. No Case keeps it."""

    @property
    def is_replay(self) -> bool:
        """Whether hugskill itself made this Run, or an agent reflected in it. It is then no evidence."""
        return (
            (self.host or "").startswith("hugskill") or REFLECT_SKILL in self.skills or any(map(_reflects, self.calls))
        )


def _reflects(call: Call) -> bool:
    is_a_tool = names_of(call.tool)[-1] in ("reflect_brief", "reflect_drafts")
    return is_a_tool or ("hugskill" in call.command and bool(re.search(_REFLECT_COMMAND, call.command)))


def tool_name(name: str) -> str:
    """Return `shell` for any host's shell tool, and any other name as it is."""
    return SHELL if name.lower() in _SHELL_TOOLS else name


def names_of(tool: str) -> tuple[str, ...]:
    """Return what a Rule may call a tool. Hosts put `mcp__<server>__` before the names of a server's tools."""
    return (tool, tool.split("__", 2)[-1]) if tool.startswith("mcp__") and tool.count("__") > 1 else (tool,)


def make_call(tool: str, args: dict[str, Any]) -> Call:
    """Return a call in which any host's shell tool is `shell`, with its command line in `args.command`."""
    key = "command" if "command" in args else "cmd"
    command = args.get(key)
    if (tool_name(tool) != SHELL and tool not in _ALSO_RUN_COMMANDS) or not isinstance(command, str | list):
        return Call(tool, args)
    if isinstance(command, list):
        import shlex

        command = shlex.join(map(str, command))
    rest = {"workdir" if name == "dir_path" else name: args[name] for name in args if name != key}
    return Call(SHELL, {"command": command, **rest})


def relative_to(root: str, path: str) -> str:
    """Return a path as seen from the root of a checkout, with "" for the root itself. One outside it stays as it is."""
    if path == root:
        return ""
    return path[len(root) + 1 :].replace("\\", "/") if root and path.startswith((f"{root}/", f"{root}\\")) else path
