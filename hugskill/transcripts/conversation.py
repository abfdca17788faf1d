"""Assemble Runs from the turns of a conversation, whatever format they came in."""

from collections import Counter, OrderedDict, deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from hugskill.runs import Call, Run, Usage, UserMessage, make_call, total_of
from hugskill.text import parsed
from hugskill.transcripts.fields import name_of
from hugskill.transcripts.marks import users_words, without_context
from hugskill.transcripts.skill_loads import loaded_by
from hugskill.transcripts.tasks import Turn, acceptance_in, starts_new_task
from hugskill.transcripts.tool_results import STILL_RUNNING


@dataclass
class _Task:
    text: str
    time: str | None
    calls: list[Call] = field(default_factory=list)
    said: list[UserMessage] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    reply: str = ""
    """What the agent has said since its last call."""
    is_answered: bool = False
    """Whether the model ended its turn, if only with an empty message."""
    model: str | None = None
    asked_by: str | None = None
    ended: str | None = None
    made: list[tuple[object, str | None]] = field(default_factory=list)
    """For each call, the model message that made it, and when."""
    usage: dict[str, Usage] = field(default_factory=dict)

    @property
    def is_a_run(self) -> bool:
        return bool(self.calls or self.reply or self.is_answered)


class Conversation:
    """Builds Runs from turns that are given to it in order. With `split`, a new task begins a new Run."""

    def __init__(self, split: bool) -> None:
        self._split = split
        self.system_prompt = ""
        self._tasks: list[_Task] = []
        self._waiting: OrderedDict[int, tuple[str | None, _Task, int]] = OrderedDict()
        """The unanswered calls by their numbers, oldest first."""
        self._numbers: dict[str | None, deque[int]] = {}
        """Those numbers for each id."""
        self._calls_made = 0
        self._answered: dict[str, tuple[_Task, int]] = {}
        self._running: dict[str | None, tuple[_Task, int]] = {}
        """The commands that have not exited, by the host's name for each process."""
        self._last_time: str | None = None
        self._cut_short = False
        self._cleared = False
        self._now: str | None = None
        self._cwd: str | None = None
        self._message: object = None
        self._tokens: dict[object, int] = {}
        self._spent_in: dict[str, dict[str, Usage]] = {}
        """For each message, the usage of the task in which it began."""

    def move_to(self, time: str | None, cwd: str | None) -> None:
        """Say when the next turns were taken, and in which working directory."""
        self._now, self._cwd = time or self._now, cwd or self._cwd

    def begin_message(self, name: object) -> None:
        """Say which message of the model the next calls belong to."""
        self._message = name

    def spend(self, name: str, usage: Usage) -> None:
        """Say what the current message cost. Its calls share that.

        `name` is the same in every copy of the transcript. A host may record a message several times as it is
        written, so the highest counts are kept.
        """
        spent = self._spent_in.setdefault(name, self._current(self._now).usage)
        known = spent.get(name, usage)
        spent[name] = usage = usage if known == usage else Usage(*map(max, usage, known))
        self._tokens[self._message] = usage.fresh

    def spend_in_all(self, name: str, usage: Usage) -> None:
        """Say what the whole conversation cost, where a host counts no finer. The first task bears it, and no call."""
        self._current(None)
        self._tasks[0].usage[name] = usage

    def user(self, text: str, time: str | None = None, author: str | None = None) -> None:
        """Take a message in the user's role. One with an `author` is no person's: it can set a task, and no more."""
        if not (text := users_words(text)):
            return
        may_split = self._split and author != "agent"
        if not self._tasks or self._cleared or (may_split and starts_new_task(self._turn(text, time))):
            if self._tasks and not (author or self._cleared or self._cut_short):
                # The first words of "Perfect. Now the docs" are about the task before.
                self.remark(acceptance_in(text))
            self._tasks.append(_Task(text, time, asked_by=author))
        elif not self._tasks[-1].text:
            self._tasks[-1].text, self._tasks[-1].asked_by = text, author
        elif not author:
            self.remark(text)
        self._tasks[-1].ended = time or self._tasks[-1].ended
        self._cut_short = self._cleared = False
        self._last_time = time or self._last_time

    def invoke(self, skills: list[str], request: str, time: str | None, author: str | None = None) -> None:
        """Take a message in which the user called Skills by name."""
        self.user(" ".join([*(f"/{name}" for name in skills), request.strip()]).strip(), time, author)
        for name in skills:
            self.skill(name)

    def remark(self, text: str) -> None:
        """Take something that the user said within the current task."""
        if text := users_words(text):
            task = self._current(None)
            task.said.append(UserMessage(len(task.calls) - 1, text))

    def interrupt(self) -> None:
        """Note that the user cut the agent short."""
        self._cut_short = True

    def clear(self) -> None:
        """Note that the user emptied the agent's context, so that whatever comes next is a new task."""
        self._cleared = True

    def agent(self, text: str, time: str | None = None, model: str | None = None) -> None:
        """Take what the agent said."""
        task = self._current(time)
        task.reply = text.strip() or task.reply
        task.model = model or task.model
        task.ended = time or task.ended
        self._last_time = time or self._last_time

    def end_turn(self) -> None:
        """Note that the model has answered. The task is then a Run, even if the answer is empty."""
        self._current(None).is_answered = True

    def skill(self, name: str) -> None:
        """Note that a Skill was put before the agent."""
        self._current(None).skills.append(name)

    def call(self, call_id: Any, tool: str, arguments: Any) -> None:
        """Take a call. Until its result comes nothing shows that it ran, so it counts as blocked by the host."""
        args = parsed(arguments) or {}
        task = self._current(None)
        name = None if call_id is None else str(call_id)
        self._calls_made += 1
        self._waiting[self._calls_made] = name, task, len(task.calls)
        self._numbers.setdefault(name, deque()).append(self._calls_made)
        call = make_call(tool, args if isinstance(args, dict) else {"input": args})
        task.calls.append(call._replace(ok=False, blocked="host", cwd=self._cwd))
        task.made.append((self._message, self._now))
        task.reply = ""

    def chat_calls(self, calls: list[dict[str, Any]], late_results: bool = False) -> None:
        """Take the `tool_calls` of a chat message. Without `late_results`, earlier calls can no longer be answered."""
        if calls and not late_results:
            self.abandon_calls()
        for call in calls:
            function = call["function"] if isinstance(call.get("function"), dict) else call
            self.call(call.get("id"), name_of(function.get("name")) or "unknown", function.get("arguments"))

    def result(self, call_id: Any, result: str, ok: bool, blocked: str | None = None) -> None:
        """Answer the oldest unanswered call with this id. Ids can repeat, or be missing."""
        fitting = [self._numbers[name][0] for name in (str(call_id), None) if name in self._numbers]
        number = next(iter(self._waiting), 0) if call_id is None else min(fitting, default=0)
        if number:
            name, task, index = self._waiting.pop(number)
            self._numbers[name].popleft()
            if not self._numbers[name]:
                del self._numbers[name]
            self._answered[str(call_id)] = task, index
            self.revise(call_id, result, ok, blocked)

    def revise(self, call_id: Any, result: str, ok: bool, blocked: str | None = None) -> None:
        """Replace the result of the call that was last answered under this id."""
        if place := self._answered.get(str(call_id)):
            task, index = place
            call = task.calls[index] = task.calls[index]._replace(
                result=without_context(result), ok=ok, blocked=blocked, seconds=self._since(task.made[index][1])
            )
            task.skills += loaded_by(call) if call.worked else []

    def refuse(self, call_id: Any, result: str, reason: str = "") -> None:
        """Answer a call that the user rejected or cut short, with what they typed as they did so."""
        self.result(call_id, result, False, "user")
        if reason.strip():
            self.remark(reason.strip())
        else:
            self.interrupt()

    def tool_of(self, call_id: Any) -> str | None:
        """Return the tool of the call that was last answered under this id."""
        place = self._answered.get(str(call_id))
        return place[0].calls[place[1]].tool if place else None

    def leave_running(self, call_id: Any, process: str | None) -> None:
        """Note that the command which was last answered under this id has not exited."""
        if place := self._answered.get(str(call_id)):
            self._running[process] = place
            self.follow(process, "", None)

    def follow(self, process: str | None, output: str, exit_code: int | None) -> bool:
        """Add to the result of a command that was left running, and end it if it has exited. False if there is none."""
        if process not in self._running:
            return False
        task, index = self._running[process] if exit_code is None else self._running.pop(process)
        call, output = task.calls[index], without_context(output).rstrip()
        before = str(call.result).removesuffix(STILL_RUNNING).rstrip()
        # Some hosts give only what is new, and some all of the output again.
        parts = ("" if output.startswith(before) else before, output, STILL_RUNNING if exit_code is None else "")
        task.calls[index] = call._replace(result="\n".join(filter(None, parts)), ok=not exit_code)
        return True

    def abandon_calls(self) -> None:
        """Stop waiting for the results of the calls made so far."""
        self._waiting.clear()
        self._numbers.clear()

    def runs(self, template: Run) -> list[Run]:
        """Return the Runs so far. The fields that turns do not give come from `template`."""
        tasks = [task for task in self._tasks if task.is_a_run]
        for idle in (task for task in self._tasks if tasks and not task.is_a_run):
            # A task that was cut short before the agent acted is no Run, and has still cost something.
            tasks[-1].usage.update(idle.usage)
        return [
            template._replace(
                id=f"{template.id}#{number}" if template.id and number > 1 else template.id,
                task=task.text or template.task,
                time=task.time or template.time,
                calls=self._with_tokens(task),
                user_messages=tuple(task.said),
                skills=tuple(dict.fromkeys(task.skills)),
                model=task.model or template.model,
                output=task.reply or None,
                asked_by=task.asked_by or template.asked_by,
                ended=task.ended,
                system_prompt=self.system_prompt or template.system_prompt,
                usage=total_of(task.usage.values()) if task.usage else None,
                usage_by_message=task.usage,
            )
            for number, task in enumerate(tasks, 1)
        ]

    def _with_tokens(self, task: _Task) -> tuple[Call, ...]:
        sharing = Counter(message for message, _ in task.made)
        return tuple(
            call._replace(tokens=self._tokens[message] // sharing[message]) if message in self._tokens else call
            for call, (message, _) in zip(task.calls, task.made, strict=True)
        )

    def _since(self, time: str | None) -> float | None:
        if not time or not self._now or self._now < time:
            return None
        return round((datetime.fromisoformat(self._now) - datetime.fromisoformat(time)).total_seconds(), 1)

    def _current(self, time: str | None) -> _Task:
        if not self._tasks:
            self._tasks.append(_Task("", time))
        return self._tasks[-1]

    def _turn(self, text: str, time: str | None) -> Turn:
        task = self._tasks[-1]
        return Turn(text, task.reply, bool(task.calls), self._cut_short, self._last_time, time)
