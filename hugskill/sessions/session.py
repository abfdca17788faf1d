"""One task of an agent that a team has built itself."""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Self

from hugskill.cases.cards import Card
from hugskill.errors import BadInput, HugskillError
from hugskill.git.store import Store
from hugskill.hook.judging import worded
from hugskill.ontology.gate import output_call
from hugskill.ontology.history import History
from hugskill.runs import BLOCKERS, REFUSAL_MARK, Call, Outcome, Run, Usage, UserMessage, total_of
from hugskill.sessions import guarding, keeping
from hugskill.sessions.adviser import Adviser
from hugskill.sessions.referee import LOG, Referee, Ruling, cause_of
from hugskill.sessions.rules_in_force import RulesInForce
from hugskill.sessions.values import call_of, plain
from hugskill.text import as_text
from hugskill.transcripts.fields import outcome_of, text_of, time_of, usage_of
from hugskill.transcripts.homes import hide_homes
from hugskill.transcripts.marks import users_words, without_context
from hugskill.transcripts.skill_loads import loaded_by

_TRIES = 2


class Session:
    """One task of your own agent. It gives the context, checks calls, and keeps the Run as a private Case.

    `Hub.session` makes it. Use it in `with` or `async with`, or else call `close`. Threads and tasks can share it.
    """

    case: Card | None
    """The Case, once the session has ended."""

    def __init__(self, store: Store, in_force: RulesInForce, start: Run, keep: Callable[[Run], Card]) -> None:
        self._store, self._in_force, self._run, self._keep = store, in_force, start, keep
        self._adviser = Adviser(store, in_force, start.project or "", start.cwd or "")
        history = History(start.project, hide_homes(start.task))
        history.locate(start.platform, start.machine)
        history.roots = tuple(map(hide_homes, self._adviser.roots))
        self._referee = Referee(store, in_force, history)
        self._cwd = hide_homes(self._adviser.folder) or None
        self._lock = threading.RLock()
        self._calls: list[Call] = []
        self._context: str | None = None
        self._unseen: list[str] = []
        """What the context offers, for as long as the program has not read it."""
        self._put_off: list[str] = []
        self._answers_sent_back = 0
        self._outer: Session | None = None
        self._is_entered = self._has_ended = False
        self.case = None

    @property
    def context(self) -> str:
        """The Skills, Notes and lessons for this task, as text for the prompt. It is empty if there are none."""
        with self._lock:
            self._prepare()
            self._unseen = []
            return self._context or ""

    @property
    def outcome(self) -> Outcome:
        """Set it to `success` or `failure` if a check or the user has shown which. An exception makes it `failure`."""
        return self._run.outcome

    @outcome.setter
    def outcome(self, outcome: Outcome | bool) -> None:
        with self._lock:
            if self._has_ended:
                raise BadInput("This session has ended.", "Use `hub.outcome(session.case.id, outcome)`.")
            self._run = self._run._replace(outcome=outcome_of(outcome))

    def check(self, tool: str, args: Any = None) -> Ruling:
        """Say whether a call may run, given the calls before it. One that may not is kept in the Run as blocked."""
        call = self._call(tool, args)
        with self._lock:
            self._require_open()
            ruling = self._referee.rule_on(call)
            if not ruling.allowed:
                self._add(call._replace(result=ruling.message, ok=False, blocked="hugskill"))
            return ruling

    def record(
        self,
        tool: str,
        args: Any = None,
        result: Any = None,
        ok: bool = True,
        blocked: str | None = None,
        seconds: float | None = None,
    ) -> str:
        """Add a finished call to the Run, and return what the model should read after its result, often nothing.

        That is a Rule that the result breaks, the fix for a known error, or a lesson about the tool. `result` can be
        an exception. `blocked` is `user` or `host`, for a call that they kept from running.
        """
        if blocked not in (None, *BLOCKERS):
            raise BadInput(f"`blocked` is {blocked!r}.", "Give user or host, or leave it out.")
        call = self._call(tool, args)._replace(blocked=blocked, seconds=_amount(seconds))
        return self._worded(*self._record(call, result, ok))

    def relay(self, tool: str, args: Any, result: Any, ok: bool = True, seconds: float | None = None) -> Any:
        """Do `record`, and return the result with those words in it: after a text, or as the key `hugskill` of a dict.

        Any other result stays as it is, and its lessons come with the next. One that breaks a Rule becomes text.
        """
        call = self._call(tool, args)._replace(seconds=_amount(seconds))
        warning, lessons = self._record(call, result, ok)
        if not warning and type(result) not in (str, dict):
            with self._lock:
                self._put_off += [f"About the earlier call of {tool}: {lesson}" for lesson in lessons if lesson]
            return result
        if not (words := self._worded(warning, lessons)):
            return result
        if type(result) is dict:
            return {**result, "hugskill": words}
        return f"{result if type(result) is str else as_text(plain(result))}\n{words}"

    def user_said(self, text: str) -> str:
        """Add a later message of the user, for Rules and for learning. Return more context for it, often nothing."""
        with self._lock:
            self._require_open()
            self._prepare()
            # A refused answer goes back to the model in the user's role, and is still not the user's words.
            if not (said := UserMessage(len(self._calls) - 1, users_words(text_of(plain(text))))).text:
                return ""
            self._run = self._run._replace(user_messages=(*self._run.user_messages, said))
            self._referee.history.hear(said.text)
            self._answers_sent_back = 0
            return self._context_for(said.text)

    def check_output(self, output: Any) -> Ruling:
        """Judge the agent's final answer by the Rules about output, and keep it in the Run."""
        call = output_call(plain(output))
        with self._lock:
            self._require_open()
            self._run = self._run._replace(output=call.result)
            ruling = self._referee.rule_on(call)
            # An agent that cannot meet a Rule must not be kept going round for ever, and it cannot hurry a sign-off.
            if ruling.allowed or self._answers_sent_back >= (1 if ruling.decision == "review" else _TRIES):
                return ruling
            self._answers_sent_back += 1
            return replace(ruling, retry=True)

    def load(self, name: str, level: str = "full") -> str:
        """Return the text of a merged Skill or Workflow, and note in the Run that the agent has loaded it."""
        from hugskill.recall.loading import load

        with self._lock:
            self._require_open()
            shown = load(self._store, name, level)
            self._note_loaded([shown.name])
            return shown.text

    def spend(
        self, input_tokens: int = 0, output_tokens: int = 0, cache_read_tokens: int = 0, cache_write_tokens: int = 0
    ) -> None:
        """Add what one message of the model cost. Count no token twice: `input_tokens` are those not cached."""
        counts = Usage(input_tokens, output_tokens, cache_read_tokens, cache_write_tokens)._asdict()
        with self._lock:
            self._require_open()
            if usage := usage_of(counts, *Usage._fields[:-1]):
                self._run = self._run._replace(usage=total_of(filter(None, [self._run.usage, usage])))

    def bind(self, function: guarding.Function) -> guarding.Function:
        """Return a function whose guarded tools use this session in any thread, as a thread pool needs."""
        return guarding.bound(self, function)

    def close(self) -> Card:
        """End the session, and keep its Run. Leaving `with` does this.

        If the hub cannot keep it, the error names a file with the redacted Run.
        """
        with self._lock:
            if not self._has_ended:
                offered = tuple(name for name in self._adviser.offered if name not in self._unseen)
                ended = max(time_of(time.time()) or "", self._run.time or "")
                self._run = self._run._replace(calls=tuple(self._calls), offered=offered, ended=ended)
                self._has_ended = True
                self._adviser.close()
            try:
                self.case = self.case or self._keep(self._run)
            except Exception as error:
                hint = ""
                with suppress(OSError):
                    hint = f"Once that is mended, run `hugskill ingest {keeping.set_aside(self._run)}`."
                raise HugskillError(f"The Run was not kept. {cause_of(error)} {hint}".strip()) from error
            return self.case

    def __enter__(self) -> Self:
        self._prepare()
        return self._entered()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        guarding.CURRENT.set(self._outer)
        self._leave(error)

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._prepare)
        return self._entered()

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        guarding.CURRENT.set(self._outer)
        # The Run is kept even if this task is cancelled meanwhile.
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self._leave, error))

    def _entered(self) -> Self:
        self._require_open()
        if self._is_entered:
            raise BadInput("This session has been entered already.", "In another thread, use `session.bind`.")
        self._is_entered, self._outer = True, guarding.CURRENT.get()
        guarding.CURRENT.set(self)
        return self

    def _leave(self, error: BaseException | None) -> None:
        """Keep the Run. An interruption says nothing of how the task would have ended, and an exception does."""
        if isinstance(error, Exception) and not guarding.is_a_pause(error) and not self._has_ended:
            self.outcome = "failure" if self.outcome == "unknown" else self.outcome
        try:
            self.close()
        except Exception as failure:
            if error is None:
                raise
            LOG.warning("hugskill: %s", failure)
            error.add_note(f"hugskill: {failure}")

    def _prepare(self) -> None:
        """Load the Rules as they are now, and work out the context."""
        with self._lock:
            if self._context is None and not self._has_ended:
                with self._faults_logged():
                    self._in_force.now()
                self._context = self._context_for(self._run.task)
                self._unseen = self._adviser.offered

    def _context_for(self, prompt: str) -> str:
        with self._faults_logged():
            return _marked(self._adviser.on_a_prompt(prompt))
        return ""

    def _call(self, tool: str, args: Any) -> Call:
        call = call_of(tool, args)
        return call._replace(cwd=self._cwd) if self._cwd else call

    def _record(self, call: Call, result: Any, ok: bool) -> tuple[str, list[str]]:
        """Add a call to the Run. Return the warning about its result, if it breaks a Rule, and the lessons."""
        value = plain(result)
        call = call._replace(
            result=without_context(value) if isinstance(value, str) else value,
            ok=bool(ok) and not call.blocked and not isinstance(result, BaseException),
        )
        warning, lessons = "", list[str]()
        with self._lock:
            self._require_open()
            if isinstance(value, str) and value.startswith(REFUSAL_MARK) and self._was_refused(call):
                # A loop that records whatever it gave the model records the refusal too, which `check` has kept.
                return warning, lessons
            self._referee.finish(call)
            if not call.blocked:
                with self._faults_logged():
                    misfits = self._referee.misfits_in(call)
                    warning = f"Do not rely on this result.\n{worded(misfits)}" if misfits else ""
                    lessons = self._adviser.on_a_result(call)
                    self._note_loaded(loaded_by(call) if call.ok else [])
            self._add(call)
        return warning, lessons

    def _was_refused(self, call: Call) -> bool:
        return any(call.args == earlier.args for earlier in self._referee.history.refused.get(call.tool, ()))

    def _worded(self, warning: str, lessons: list[str]) -> str:
        """Return the words that follow a result, with the lessons that an earlier result had no room for."""
        with self._lock:
            earlier, self._put_off = self._put_off, []
        return _marked("\n".join(filter(None, [warning, *lessons, *earlier])))

    def _add(self, call: Call) -> None:
        self._calls.append(call)
        self._referee.history.add(call)

    def _note_loaded(self, names: list[str]) -> None:
        self._run = self._run._replace(skills=tuple(dict.fromkeys([*self._run.skills, *names])))

    def _require_open(self) -> None:
        if self._has_ended:
            raise BadInput("This session has ended.", "Finish its calls inside the `with`, or open a new session.")

    @contextmanager
    def _faults_logged(self) -> Iterator[None]:
        """Log what goes wrong in giving advice, which is never worth stopping the agent for."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self._referee.report(f"The agent goes without advice. {cause_of(error)}")


def _amount(seconds: float | None) -> float | None:
    return seconds if isinstance(seconds, int | float) and 0 <= seconds < math.inf else None


def _marked(text: str) -> str:
    """Mark words as hugskill's, so that they are not taken for the user's or a tool's when a transcript is read."""
    return text and f"<hugskill>\n{text.replace('</hugskill>', '< /hugskill>')}\n</hugskill>"
