"""Which calls a Rule speaks of: the one that it judges, and earlier ones."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from hugskill.ontology.conditions import Condition, Unevaluable
from hugskill.ontology.history import Moment, PastCall
from hugskill.runs import SHELL, Call, names_of
from hugskill.shell import Command, parse
from hugskill.shell.command import resolve
from hugskill.text import listed

Position = tuple[int, int]
"""The number of a call, and of a command within it."""
View = dict[str, Any]


def is_glob(name: str) -> bool:
    """Say whether a name is a pattern."""
    return "*" in name or "?" in name or "[" in name


def commands_of(call: Call) -> tuple[Command, ...]:
    """Return the commands of a shell call, or raise Unevaluable if its line cannot be read."""
    if not isinstance(call.args.get("command"), str):
        raise Unevaluable("the shell call has no `command` string")
    try:
        commands = parse(call.command)
    except RecursionError:
        raise Unevaluable("the command line is too long, or nested too deeply, to read") from None
    if not isinstance(folder := call.args.get("workdir"), str) or not folder:
        return commands
    return tuple(command._replace(cwd=resolve(folder, command.cwd)) for command in commands)


class Selector:
    """Selects calls of any of `tools`, shell commands that match any of `commands`, and with `edits` any edit."""

    __slots__ = ("_only_tool", "commands", "edits", "exact", "tools", "where")

    def __init__(
        self,
        tools: Iterable[str] = (),
        commands: Iterable[tuple[str, ...]] = (),
        exact: bool = False,
        edits: bool = False,
        where: Condition | None = None,
    ) -> None:
        self.commands, self.exact, self.edits, self.where = tuple(commands), exact, edits, where
        self.tools = tuple(tool for tool in tools if tool != SHELL or not self.commands)
        is_simple = len(self.tools) == 1 and not (self.commands or edits or is_glob(self.tools[0]))
        self._only_tool = self.tools[0] if is_simple else None

    def __str__(self) -> str:
        names = [
            *self.tools,
            *(f"`{' '.join(words)}`" for words in self.commands),
            *(["an edit"] if self.edits else []),
        ]
        return listed(names, "or")

    def has_tool(self, tool: str) -> bool:
        """Say whether it selects calls of this tool."""
        return any(
            own == name or (is_glob(name) and fnmatchcase(own, name)) for name in self.tools for own in names_of(tool)
        )

    def has_command(self, command: Command) -> bool:
        """Say whether it selects this command."""
        return any(command.matches(words, self.exact) for words in self.commands) or bool(
            self.edits and _activity().command_edits(command)
        )

    def binds(self, moment: Moment, prior: View) -> bool:
        """Say whether an earlier call meets `where`, which ties it to the call being judged."""
        if self.where is None:
            return True
        moment.scope["prior"] = prior
        return self.where.holds(moment.scope, moment.history.recorded)

    def earlier(self, moment: Moment, failed_too: bool = False) -> Iterator[tuple[Position, View]]:
        """Yield the matching calls that worked, newest first. `where` is for the caller to apply."""
        if self._only_tool:
            for entry in reversed(moment.history.by_name.get(self._only_tool, ())):
                if (entry.call.ok and moment.is_sound(entry)) or (failed_too and entry.call.tool == SHELL):
                    yield (entry.number, 0), entry.view
            return
        import heapq

        current = PastCall(moment.history.length, moment.call)
        yield from self._commands(current, moment.before)
        lists = [
            reversed(entries)
            for tool, entries in moment.history.by_tool.items()
            if self.edits or self.has_tool(tool) or (tool == SHELL and self.commands)
        ]
        for entry in heapq.merge(*lists, key=lambda entry: -entry.number):
            call = entry.call
            # A command line can do part of its work before it fails.
            if not (call.ok and moment.is_sound(entry)) and not (failed_too and call.tool == SHELL):
                continue
            if self.has_tool(call.tool) or (self.edits and not call.command and _activity().edits(call)):
                yield (entry.number, 0), entry.view
            elif call.command and self._may_be_in(call.command):
                yield from self._commands(entry, _readable_commands(call))

    def _may_be_in(self, line: str) -> bool:
        """Say whether a line could run one of these programs. That saves parsing the many that plainly do not."""
        programs = (words[0].rpartition("/")[2] for words in self.commands)
        return (
            self.edits
            or any(mark in line for mark in "$\\{'\"")
            or any(name in line or is_glob(name) for name in programs)
        )

    def _commands(self, entry: PastCall, commands: tuple[Command, ...]) -> Iterator[tuple[Position, View]]:
        for at in range(len(commands) - 1, -1, -1):
            if self.has_command(commands[at]):
                yield (entry.number, at), {**entry.view, "cmd": commands[at].to_json()}


def _activity() -> Any:
    """Import `traces.activity` when it is needed. Few Rules speak of edits, and a hook should not pay for it."""
    from hugskill.traces import activity

    return activity


def _readable_commands(call: Call) -> tuple[Command, ...]:
    try:
        return commands_of(call)
    except Unevaluable:
        return ()
