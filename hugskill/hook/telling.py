"""Tell the agent of an event the lessons that apply, each once until the host empties its context."""

import marshal
import os
import time
from collections.abc import Callable, Iterable, Sequence

from hugskill.hook import tips
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import EMPTIED, TOLD, marks_of
from hugskill.hook.tips import Tip
from hugskill.runs import Call

_OPENED, _AFTER_ITS_ERROR = "opened", "error-"


class Teller:
    """The lessons that hold where an event takes place, and which of them its agent has been told.

    Each agent of a session has a folder of marks, since a sub-agent sees nothing of what another was told.
    """

    def __init__(self, scope: Scope) -> None:
        self._scope, self._budget = scope, scope.book.fields["budget"]
        self._marks = marks_of(scope.event.agent)
        by_project = scope.book.fields["tips"]
        data = by_project.get(scope.project, by_project[""]) if by_project else None
        self._tips = [Tip._make(row) for row in marshal.loads(data)] if data else []

    def on_a_prompt(self, prompt: str) -> str:
        """Return the lessons that open the agent's context, unless it has had them, and those about this prompt."""
        from hugskill.english import content_words

        return self._told(lambda untold: tips.for_a_prompt(untold, set(content_words(prompt))))

    def on_a_call(self, call: Call) -> str:
        """Return the lessons about a call, and the opening ones if a start or a compaction could not bring them."""
        is_sub_agent = bool(self._scope.event.agent)
        return self._told(lambda untold: tips.for_a_call(untold, call, is_sub_agent), may_open=is_sub_agent)

    def on_a_result(self, call: Call) -> list[str]:
        """Return a line for each lesson about the error of a finished call, even if the agent has heard it before."""
        from hugskill.hook.known_errors import for_an_error, worded_fix
        from hugskill.transcripts.homes import hide_homes

        marks = self._set_marks()
        # A check's own complaint says all that its convention would say again.
        fresh = [tip for tip in self._tips if (tip.id if tip.suffixes else _AFTER_ITS_ERROR + tip.id) not in marks]
        found = for_an_error(fresh, call._replace(cwd=self._scope.folder), hide_homes(self._scope.checkout))
        chosen = [
            tip for tip in tips.within(self._in_force(found), self._budget) if self._mark(_AFTER_ITS_ERROR + tip.id)
        ]
        self._claim(chosen)
        return list(map(worded_fix, chosen))

    def _told(self, choose: Callable[[list[Tip]], list[Tip]], may_open: bool = True) -> str:
        if not self._tips:
            return ""
        marks = self._set_marks()
        untold = [tip for tip in self._tips if tip.id not in marks]
        is_opening = (may_open or EMPTIED in marks) and _OPENED not in marks and self._mark(_OPENED)
        opening = tips.at_the_start(self._in_force(untold), self._budget) if is_opening else []
        cued = self._in_force([tip for tip in choose(untold) if tip not in opening])
        return tips.worded(self._claim(tips.within([*opening, *cued], self._budget)))

    def _in_force(self, found: Sequence[Tip]) -> list[Tip]:
        """Leave out the lessons that are for another machine, and those of stale Skills, and mark them as done with."""
        if not found:
            return []
        from hugskill.recall.indexing import stale_skills
        from hugskill.transcripts.homes import this_machine

        here, stale = this_machine(), stale_skills(self._scope.store)
        kept = [
            tip
            for tip in found
            if tip.skill not in stale
            and all(ours in ("", theirs) for ours, theirs in zip(tip.place, here, strict=True))
        ]
        for tip in (tip for tip in found if tip not in kept):
            self._mark(tip.id)
        return kept

    def _claim(self, chosen: Iterable[Tip]) -> list[Tip]:
        """Mark lessons as told, and return those that no parallel call has told meanwhile."""
        claimed = [tip for tip in chosen if self._mark(tip.id)]
        if claimed:
            self._scope.session.append(TOLD, [time.time(), list(dict.fromkeys(tip.skill for tip in claimed))])
        return claimed

    def _mark(self, name: str) -> bool:
        return self._scope.session.mark(f"{self._marks}/{name}")

    def _set_marks(self) -> set[str]:
        try:
            return set(os.listdir(f"{self._scope.session.folder}/{self._marks}"))
        except FileNotFoundError:
            return set()
