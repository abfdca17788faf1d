"""Tell one session's agent the Skills, Notes and lessons that the hook would, each only once."""

import os
import tempfile
import time
from contextlib import closing

from hugskill.git.store import Store
from hugskill.hook import session_log
from hugskill.hook.events import HookEvent
from hugskill.hook.scope import Scope
from hugskill.hook.telling import Teller
from hugskill.progress import no_progress
from hugskill.ranking.stages import tokens_in
from hugskill.recall.recalling import Recaller
from hugskill.runs import Call
from hugskill.sessions.rules_in_force import RulesInForce

_PROMPT_READ = 20_000


class _Place(Scope):
    """The Scope of a session that knows its hub and its project, and so need not look for them."""

    def __init__(self, store: Store, project: str, cwd: str, log_folder: str) -> None:
        self.event, self.cwd, self.connection, self.hub = HookEvent("", {"cwd": cwd}), cwd, None, str(store.repo.root)
        self.store, self.project, self.session = store, project, session_log.Session(log_folder, "own")


class Adviser:
    """Chooses the words for one session's prompts and results. Its caller lets only one thread in at a time."""

    def __init__(self, store: Store, in_force: RulesInForce, project: str, cwd: str) -> None:
        # It holds only the names of what was told, and ends with the session.
        self._folder = tempfile.TemporaryDirectory(prefix="hugskill-", ignore_cleanup_errors=True)
        self._in_force, self._place = in_force, _Place(store, project, cwd, self._folder.name)
        self._recalled: list[str] = []
        self._opened: float | None = None

    @property
    def folder(self) -> str:
        """The working directory, relative to the root of its checkout."""
        return self._place.folder

    @property
    def roots(self) -> list[str]:
        """The top folder of the checkout, and its real path if a link leads there."""
        return list(dict.fromkeys([self._place.checkout, os.path.realpath(self._place.checkout)]))

    @property
    def offered(self) -> list[str]:
        """The names of the Skills and Notes that were given so far, in whole or as single lessons."""
        told = (name for _, names in self._place.session.values(session_log.TOLD) for name in names)
        return list(dict.fromkeys([*self._recalled, *told]))

    def on_a_prompt(self, prompt: str) -> str:
        """Return what fits a prompt. The first is also the session's start, and has the budgets of both events."""
        prompt, teller, now = prompt[:_PROMPT_READ], self._teller(), time.time()
        events, fields = [prompt] if self._opened else ["", prompt], self._place.book.fields
        lessons = "\n\n".join(filter(None, map(teller.on_a_prompt, events)))
        budget = max(0, len(events) * fields["budget"] - tokens_in(lessons))
        # One recall serves both, so that a pinned Skill which fits the task comes whole. No folder of Skills has it.
        recaller, known = Recaller(self._place.store, None, no_progress), {*fields["all tips"], *self._recalled}
        with closing(recaller.index.db):
            recalled, names = recaller.unasked(prompt, self._place.project, budget, known, self._opened)
        self._recalled += names
        self._opened = self._opened or now
        return "\n\n".join(filter(None, [recalled, lessons]))

    def on_a_result(self, call: Call) -> list[str]:
        """Return the fixes for a finished call's error, and the lessons about its program and its files."""
        if not self._in_force.recent().book.fields["tips"]:
            return []
        teller = self._teller()
        return [*teller.on_a_result(call), teller.on_a_call(call)]

    def close(self) -> None:
        """Delete the record of what was told."""
        self._folder.cleanup()

    def _teller(self) -> Teller:
        self._place.book = self._in_force.recent().book
        return Teller(self._place)
