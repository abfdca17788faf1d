"""The calls of a Codex rollout, named and shaped as Codex gives them to a hook."""

import re
from typing import Any

from hugskill.runs import SHELL, tool_name
from hugskill.shell import parse
from hugskill.text import parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, name_of, text_of
from hugskill.transcripts.readers.codex_output import Ending, ending_of, has_failed, text_in
from hugskill.transcripts.tool_results import STILL_RUNNING

CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call", "tool_call")
OUTPUTS = (*(f"{kind}_output" for kind in CALLS), "tool_search_output", "function_result", "tool_result")
HOSTED = ("web_search_call", "image_generation_call")
_COMMANDS = ("CommandExecution", "exec_command_end")
_PATCHES = ("FileChange", "patch_apply_end")
ENDS = (*_COMMANDS, *_PATCHES, "McpToolCall", "mcp_tool_call_end")
_SCRIPT_FLAG = re.compile(r"(?:^|[/\\])(?:(?:ba|z|da)?sh|pwsh|powershell)(?:\.exe)? (?:-\w+ )?-(?:l?c|Command)$")
_TUNING = ("login", "yield_time_ms", "max_output_tokens", "tty", "type")
_SHELL_PROGRAM = re.compile(r"(?:.*/)?(?:(?:ba|z|da|k|fi|a)?sh|pwsh|nix-shell)")


class Calls:
    """Adds a rollout's calls to a Conversation.

    What a poll of a running command brings goes to that command's result. What is typed into a running shell is a
    shell call.
    """

    def __init__(self, conversation: Conversation, items: list[dict[str, Any]]) -> None:
        self._conversation = conversation
        self._events = {_id_of(item): item for item in items if item.get("type") in ENDS}
        self._called = {_id_of(item) for item in items if item.get("type") in (*CALLS, *HOSTED)}
        self._answered = {_id_of(item) for item in items if item.get("type") in OUTPUTS}
        self._polls: dict[str | None, dict[str, Any]] = {}
        self._running: dict[str | None, tuple[str | None, str]] = {}
        self._shells: dict[str | None, str] = {}
        """The calls that opened a shell, each with what has been typed into it since the last line's end."""
        self._typed: set[str | None] = set()

    def call(self, item: dict[str, Any]) -> None:
        """Take an item that makes a call."""
        tool, args = _request(item)
        if tool == "write_stdin" and name_of(dig(args, "session_id")) in self._running:
            self._polls[_id_of(item)] = args
            if not args.get("chars"):
                return
            if command := self._entered(self._running[name_of(args["session_id"])][0], text_of(args["chars"])):
                tool, args = SHELL, {"command": command}
                self._typed.add(_id_of(item))
        elif tool == SHELL and _opens_a_shell(text_of(args.get("command") or args.get("cmd"))):
            self._shells[_id_of(item)] = ""
        self._conversation.call(_id_of(item), tool, args)
        if item["type"] in HOSTED:
            self._conversation.result(_id_of(item), "", item.get("status") != "failed")

    def output(self, item: dict[str, Any]) -> None:
        """Take an item that holds a call's output."""
        call_id = _id_of(item)
        event = self._events.get(call_id, {}) if call_id else {}
        ending = ending_of(next((item[key] for key in ("output", "result", "tools") if key in item), ""), event)
        if poll := self._polls.pop(call_id, None):
            self._follow(poll, ending)
            if not poll.get("chars"):
                return
            # A shell does not say how the commands that are typed into it end.
            is_unknown = call_id in self._typed and not ending.blocked
            text = f"{ending.text}\n{STILL_RUNNING}" if is_unknown else ending.text
            ending = ending._replace(text=text, ok=not ending.blocked)
        elif ending.process:
            self._running[ending.process] = call_id, ending.text
            ending = ending._replace(text=f"{ending.text}\n{STILL_RUNNING}")
        self._conversation.result(call_id, ending.text, ending.ok, ending.blocked)
        if ending.blocked == "user":
            self._conversation.interrupt()

    def end(self, event: dict[str, Any]) -> None:
        """Take an event that reports a call's end.

        It is all that shows a call made from a script, or one whose output is not written yet.
        """
        call_id = _id_of(event)
        if call_id not in self._called:
            if event.get("source") in ("user_shell", "unified_exec_interaction"):
                return
            self._called.add(call_id)
            self._conversation.call(call_id, *_reported(event))
        if call_id not in self._answered:
            blocked = "host" if event.get("status") == "declined" else None
            self._conversation.result(call_id, text_in(event), not blocked and not has_failed(event), blocked)

    def finish(self) -> None:
        """Fill in the results of the commands that exited with nobody polling them."""
        for call_id, text in self._running.values():
            event = self._events.get(call_id, {})
            if event.get("exit_code") in range(126):
                self._conversation.revise(call_id, text_in(event) or text, not has_failed(event))

    def _entered(self, opener: str | None, chars: str) -> str:
        """Return the whole lines that these keys complete in a shell, or "" if they go to some other program."""
        if opener not in self._shells:
            return ""
        typed = (self._shells[opener] + chars).rpartition("\x03")[2].replace("\r\n", "\n").replace("\r", "\n")
        lines, _, self._shells[opener] = typed.rpartition("\n")
        return lines.strip()

    def _follow(self, poll: dict[str, Any], ending: Ending) -> None:
        process = name_of(poll["session_id"])
        if ending.blocked or process not in self._running:
            return
        call_id, before = self._running.pop(process)
        text = before + ending.text
        if ending.process:
            self._running[process] = call_id, text
        # A server that the agent stops with Ctrl-C has neither failed nor shown that it would pass.
        is_open = bool(ending.process) or "\x03" in text_of(poll.get("chars"))
        self._conversation.revise(call_id, f"{text}\n{STILL_RUNNING}" if is_open else text, is_open or ending.ok)


def _opens_a_shell(line: str) -> bool:
    """Say whether a command line ends in a shell that reads what is typed, as `bash -i` and `ssh host` do."""
    if "sh" not in line and "su" not in line:
        return False
    try:
        commands = [command for command in parse(line) if not command.via]
    except RecursionError:
        return False
    if not commands:
        return False
    last = commands[-1]
    words = [word for word in last.argv if not word.startswith("-")]
    is_login = words[:1] in (["ssh"], ["su"]) or words in (["sudo"], ["sudo", "su"])
    return is_login or any(map(_SHELL_PROGRAM.fullmatch, words[-1:])) or words[-1:] == ["shell"]


def _id_of(item: dict[str, Any]) -> str | None:
    return name_of(item.get("call_id") or item.get("id"))


def _request(item: dict[str, Any]) -> tuple[str, Any]:
    tool = name_of(item.get("name") or dig(item, "function", "name")) or item["type"].removesuffix("_call")
    if (namespace := name_of(item.get("namespace")) or "").startswith("mcp__"):
        tool = f"{namespace.rstrip('_')}__{tool.lstrip('_')}"
    given = item.get("arguments") or item.get("input") or item.get("action") or dig(item, "function", "arguments")
    args = parsed(given)
    if tool == "apply_patch":
        patch = (args.get("input") or args.get("patch") or args.get("command")) if isinstance(args, dict) else args
        return tool, {"command": text_of(patch)}
    return _shell(args) if isinstance(args, dict) and tool_name(tool.rpartition(".")[2]) == SHELL else (tool, args)


def _shell(args: dict[str, Any]) -> tuple[str, Any]:
    kept = {name: value for name, value in args.items() if name not in _TUNING and value is not None}
    argv = kept.get("command")
    if isinstance(argv, list) and argv[:1] == ["apply_patch"]:
        return "apply_patch", {"command": text_of(argv[1:])}
    if isinstance(argv, list) and _SCRIPT_FLAG.search(" ".join(map(str, argv[:-1]))):
        kept["command"] = text_of(argv[-1])
    return SHELL, kept


def _reported(event: dict[str, Any]) -> tuple[str, Any]:
    if event["type"] in _COMMANDS:
        return _shell({"command": event.get("command")})
    if event["type"] in _PATCHES:
        changes = event["changes"] if isinstance(event.get("changes"), dict) else {}
        files = [f"*** {str(dig(change, 'type')).title()} File: {path}" for path, change in changes.items()]
        return "apply_patch", {"command": "\n".join(["*** Begin Patch", *files, "*** End Patch"])}
    asked = event.get("invocation") or event
    return f"mcp__{dig(asked, 'server')}__{dig(asked, 'tool')}", dig(asked, "arguments")
