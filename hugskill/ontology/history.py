"""What came before a call, indexed so that calls to other tools cost nothing."""

from collections.abc import Callable, Iterable
from typing import Any

from hugskill.runs import Call, names_of
from hugskill.shell import Command, flow_of
from hugskill.text import parsed


class PastCall:
    """An earlier call of the session, with its place in it."""

    __slots__ = ("_view", "call", "number", "sound")

    def __init__(self, number: int, call: Call) -> None:
        self.number = number
        self.call = call
        self._view: dict[str, Any] | None = None
        self.sound: dict[object, bool] = {}
        """For each set of Rules, whether the result has the shape that they demand."""

    @property
    def view(self) -> dict[str, Any]:
        """What a condition sees as `prior`."""
        if self._view is None:
            self._view = {"tool": self.call.tool, "args": self.call.args, "result": parsed(self.call.result)}
        return self._view

    def has_worked(self, at: int) -> bool:
        """Say whether one command of this shell call worked, given that the call as a whole did."""
        if flow_of(self.call.command).shows_status(at):
            return True
        from hugskill.ontology.hidden_failures import has_worked

        return has_worked(self.call, at)


class History:
    """The calls of a session so far. `recorded` says that long strings and lists in them may be clipped."""

    def __init__(
        self, project: str | None = None, task: str = "", calls: Iterable[Call] = (), recorded: bool = False
    ) -> None:
        self.project = project
        self.recorded = recorded
        self.roots: tuple[str, ...] = ()
        """The top folder of the checkout that the calls run in, and of any other that is the project's too."""
        self.length = 0
        self.by_tool: dict[str, list[PastCall]] = {}
        """The calls that ran."""
        self.by_name: dict[str, list[PastCall]] = {}
        """The same, under each name that a Rule may use."""
        self.refused: dict[str, list[Call]] = {}
        """The calls that hugskill blocked."""
        self.scope: dict[str, Any] = {"project": project or ""}
        self.locate(None, None)
        self.begin(task)
        for call in calls:
            self.add(call)

    def locate(self, platform: str | None, machine: str | None) -> None:
        """Say where the session runs, as far as that is known."""
        self.scope |= {"platform": platform or "", "machine": machine or ""}

    def begin(self, task: str) -> None:
        """Start the session's next task."""
        self.scope |= {"task": task, "user": task, "user_messages": []}

    def hear(self, text: str) -> None:
        """Take in what the user has said within the current task."""
        self.scope["user"] = text
        self.scope["user_messages"].append(text)

    def add(self, call: Call) -> None:
        """Take in the session's next call."""
        if call.blocked == "hugskill":
            self.refused.setdefault(call.tool, []).append(call)
        elif not call.blocked:
            self.keep(call.tool, [PastCall(self.length, call)])
        self.length += 1

    def keep(self, tool: str, entries: list[PastCall]) -> None:
        """Index calls of one tool that have run."""
        self.by_tool.setdefault(tool, []).extend(entries)
        for name in names_of(tool):
            known = self.by_name.setdefault(name, [])
            is_ordered = not known or known[-1].number < entries[0].number
            known.extend(entries)
            if not is_ordered:
                known.sort(key=lambda entry: entry.number)


class Moment:
    """One call, or one command of a shell call, at the point where a Rule judges it."""

    __slots__ = ("before", "call", "hint", "history", "is_sound", "prior", "scope")

    def __init__(
        self,
        history: History,
        call: Call,
        scope: dict[str, Any],
        is_sound: Callable[[PastCall], bool],
        before: tuple[Command, ...] = (),
    ) -> None:
        self.history, self.call, self.scope, self.is_sound = history, call, scope, is_sound
        self.before = before
        """The commands that come earlier on the same command line."""
        self.prior: dict[str, Any] | None = None
        """The earlier call that a message may speak of."""
        self.hint = ""
        """What the agent needs to be told besides the Rule's message, such as why an earlier run did not count."""
