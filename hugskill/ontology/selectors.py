"""Which calls a Rule speaks of: the one that it judges, and earlier ones."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from hugskill.ontology.conditions import Condition, Unevaluable
from hugskill.ontology.history import Moment, PastCall
from hugskill.runs import CLIPPED, SHELL, Call, names_of
from hugskill.shell import Command, flow_of, parse
from hugskill.shell.command import resolve
from hugskill.text import listed

Position = tuple[int, int]
"""The number of a call, and of a command within it."""
View = dict[str, Any]
_CHANGE_THE_SHELL = (".", "cd", "export", "pushd", "set", "source", "unset")
"""These are followed by `;` or a new line as a matter of course."""
_HIDDEN = "The exit status of `{:.80}` was hidden, and its output does not show that it worked. Run it by itself."
_UNGUARDED = "This line would go on even if `{:.80}` failed. Run that first, by itself."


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


def newest_first(lists: Iterable[list[PastCall]]) -> Iterator[PastCall]:
    """Merge the calls of several tools."""
    import heapq

    return iter(heapq.merge(*map(reversed, lists), key=lambda entry: -entry.number))


class Selector:
    """Selects calls of any of `tools`, shell commands that match any of `commands`, and with `edits` any edit."""

    __slots__ = ("_only_tool", "commands", "edits", "exact", "targets", "tools", "where")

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
        self.targets: tuple[Any, ...] = ()
        """What a `TargetSelector` selects by. It is empty in any other."""
        is_simple = len(self.tools) == 1 and not (self.commands or edits or is_glob(self.tools[0]))
        self._only_tool = self.tools[0] if is_simple else None

    def __str__(self) -> str:
        names = [
            *self.tools,
            *(f"`{' '.join(words)}`" for words in self.commands),
            *(["an edit"] if self.edits else []),
        ]
        return listed(names, "or")

    @property
    def filed_under(self) -> frozenset[str]:
        """The names and patterns of the tools whose calls it may select, edits aside."""
        return frozenset({*self.tools, *([SHELL] if self.commands else [])})

    def may_select(self, tool: str) -> bool:
        """Say whether it may select a call of this tool, edits aside."""
        return self.has_tool(tool) or (tool == SHELL and bool(self.commands))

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

    def _match(self, command: Command) -> Command | None:
        """Return this command if it is selected, or else a selected one that an unknown program seems to run."""
        if self.has_command(command):
            return command
        # Several words of a Rule in a row, such as `git push`, are seldom anything but that command.
        patterns = [words for words in self.commands if len(words) > 1 and words[0] in command.args]
        if not patterns or self.exact:
            return None
        from hugskill.shell.runners import perhaps_run_by

        return next((inner for inner in perhaps_run_by(command) if any(map(inner.matches, patterns))), None)

    def moments(self, whole: Moment) -> Iterator[Moment]:
        """Yield a Moment for each command of a shell call that it selects."""
        commands = commands_of(whole.call)
        for at, command in enumerate(commands):
            found = self._match(command)
            if found and not (whole.history.recorded and CLIPPED[:-1] in " ".join(command.argv)):
                scope = {**whole.scope, "cmd": found.to_json()}
                yield Moment(whole.history, whole.call, scope, whole.is_sound, commands[:at])

    def binds(self, moment: Moment, prior: View) -> bool:
        """Say whether an earlier call meets `where`, which ties it to the call being judged."""
        if self.where is None:
            return True
        moment.scope["prior"] = prior
        return self.where.holds(moment.scope, moment.history.recorded)

    def earlier(
        self, moment: Moment, failed_too: bool = False, proven: bool = False
    ) -> Iterator[tuple[Position, View]]:
        """Yield the matching calls that worked, newest first. `where` is for the caller to apply.

        `proven` leaves out a command whose failure may have been hidden, by a pipe or the like.
        """
        if self._only_tool:
            for entry in reversed(moment.history.by_name.get(self._only_tool, ())):
                if (entry.call.ok and moment.is_sound(entry)) or (failed_too and entry.call.tool == SHELL):
                    yield (entry.number, 0), entry.view
            return
        for position, view in self._commands(PastCall(moment.history.length, moment.call), moment.before):
            if not proven or _is_waited_for(moment, position[1]):
                yield position, view
            else:
                moment.hint = moment.hint or _UNGUARDED.format(view["cmd"]["text"])
        by_tool = moment.history.by_tool
        for entry in newest_first(by_tool[tool] for tool in by_tool if self.edits or self.may_select(tool)):
            call = entry.call
            # A command line can do part of its work before it fails.
            if not (call.ok and moment.is_sound(entry)) and not (failed_too and call.tool == SHELL):
                continue
            if self.has_tool(call.tool) or (self.edits and not call.command and _is_an_edit(call)):
                yield (entry.number, 0), entry.view
            elif call.command and self._may_be_in(call.command):
                for position, view in self._commands(entry, _readable_commands(call)):
                    if not proven or entry.has_worked(position[1]):
                        yield position, view
                    else:
                        moment.hint = moment.hint or _HIDDEN.format(view["cmd"]["text"])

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
            if found := self._match(commands[at]):
                yield (entry.number, at), {**entry.view, "cmd": found.to_json()}


def _is_waited_for(moment: Moment, at: int) -> bool:
    """Say whether the command being judged runs only if this earlier one on its line has worked."""
    if moment.before[at].program in _CHANGE_THE_SHELL:
        return True
    return flow_of(moment.call.command).waits_for(len(moment.before), at)


def _activity() -> Any:
    """Import `traces.activity` when it is needed. Few Rules speak of edits, and a hook should not pay for it."""
    from hugskill.traces import activity

    return activity


def _is_an_edit(call: Call) -> bool:
    from hugskill.ontology.host_tools import files_in

    return _activity().edits(call) or any(use.writes for use in files_in(call))


def _readable_commands(call: Call) -> tuple[Command, ...]:
    try:
        return commands_of(call)
    except Unevaluable:
        return ()
