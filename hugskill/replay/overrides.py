"""What agents did after a guard had warned them. One that they keep overriding only costs a turn."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.library.config import Config
from hugskill.replay.evidence import Evidence
from hugskill.runs import Call
from hugskill.text import as_text
from hugskill.traces.splitting import did_fail

_SOON = 3
"""Within this many calls, the same call again is an answer to the warning."""
_NEWEST = 40
"""How many Cases with a warning are read for one guard. What agents do lately counts."""


class Holds(NamedTuple):
    """In how many sessions a guard held a call, the agent made it again all the same, and it then worked."""

    held: int = 0
    overridden: int = 0
    worked: int = 0

    def is_overridden(self, config: Config) -> bool:
        """Say whether agents override the guard in most sessions, and in enough to learn from."""
        return self.overridden >= config.min_sessions and 2 * self.overridden > self.held

    @property
    def account(self) -> str:
        """The counts as a clause."""
        return (
            f"agents overrode it in {self.overridden} of the {self.held} sessions that it warned,"
            f" and the call then worked in {self.worked}"
        )


def holds_of(guard: str, evidence: Evidence) -> Holds:
    """Count what came of a guard's latest warnings."""
    return holds_in(guard, warned_by(guard, evidence), evidence)


def warned_by(guard: str, evidence: Evidence) -> list[Case]:
    """Return the newest Cases in which a guard held a call."""
    return evidence.load([card.id for card in evidence.cards.values() if guard in card.held_by][-_NEWEST:])


def holds_in(guard: str, cases: Iterable[Case], evidence: Evidence) -> Holds:
    """Count what came of a guard's warnings in these Cases."""
    answers = [(evidence.sessions[case.id], again) for case in cases for again in answers_to(guard, case)]
    return Holds(
        len({session for session, _ in answers}),
        len({session for session, again in answers if again}),
        len({session for session, again in answers if again and not did_fail(again)}),
    )


def answers_to(guard: str, case: Case) -> Iterator[Call | None]:
    """Yield for each call that a guard held the same call made again, or None if the agent heeded the warning."""
    calls = case.run.calls
    for number, call in enumerate(calls):
        if call.blocked == "hugskill" and f"{guard}: " in as_text(call.result):
            soon = calls[number + 1 : number + 1 + _SOON]
            yield next((later for later in soon if not later.blocked and _subject(later) == _subject(call)), None)


def _subject(call: Call) -> object:
    return call.tool, " ".join(call.command.split()) or call.args
