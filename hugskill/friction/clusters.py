"""Put the setbacks of a project's Cases together by cause, and add up what each cause has cost."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hugskill.cases.case import Case
from hugskill.grouping import grouped
from hugskill.replay.evidence import CallRef
from hugskill.text import code
from hugskill.traces.setbacks import Setback, Trouble
from hugskill.traces.steps import Step, Words, steps_after


class Occurrence(NamedTuple):
    """One setback, with the Case and the independent session that had it."""

    case: Case
    session: str
    setback: Setback

    @property
    def step(self) -> Step:
        """The step that had the setback."""
        return self.setback.step

    @property
    def call_ref(self) -> CallRef:
        """The Case's id and the number of the call."""
        return self.case.id, self.step.number

    @property
    def later(self) -> list[Step]:
        """The steps of the Run's later calls."""
        return steps_after(self.case.steps, self.step.number)

    def within(self, calls: int) -> list[Step]:
        """Return the steps of the next so many calls."""
        return steps_after(self.case.steps, self.step.number, calls)


class Friction(NamedTuple):
    """One thing that keeps costing sessions something. It need not have a known fix."""

    cause: Words
    occurrences: list[Occurrence]
    """Oldest first."""

    @property
    def trouble(self) -> Trouble:
        """The kind of its cause."""
        return Trouble(self.cause[0])

    @property
    def sessions(self) -> list[str]:
        """The independent sessions that had it, oldest first."""
        return sessions_in(self.occurrences)

    @property
    def calls(self) -> int:
        """How many calls it cost."""
        return len({one.call_ref for one in self.occurrences})

    @property
    def tokens(self) -> int:
        """The tokens that those calls cost, where the transcripts give them."""
        return sum({one.call_ref: one.step.call.tokens or 0 for one in self.occurrences}.values())

    @property
    def seconds(self) -> int:
        """The time that those calls took, where the transcripts give it."""
        return round(sum({one.call_ref: one.step.call.seconds or 0 for one in self.occurrences}.values()))

    @property
    def summary(self) -> str:
        """One line that says what keeps happening."""
        step, said = self.occurrences[0].step, self.occurrences[0].setback.said
        call = code(" ".join(step.head))
        match self.trouble:
            case Trouble.ABSENT | Trouble.UNMATCHED:
                return f"Nothing is found at {code(self.cause[1] or '.')}"
            case Trouble.TOO_LARGE:
                return f"{code(self.cause[1])} is too large to read whole"
            case Trouble.RULE:
                return f"{call} complains under {code(self.cause[1])}: {code(said)}"
        return f"{call} fails with {code(said)}"

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {
            "project": self.occurrences[0].case.project,
            "summary": self.summary,
            "sessions": len(self.sessions),
            "calls": self.calls,
            "tokens": self.tokens,
            "seconds": self.seconds,
        }


def frictions_of(cases: Iterable[Case], sessions: Mapping[str, str]) -> list[Friction]:
    """Group one project's setbacks by cause, the most widespread first. `cases` come oldest first."""
    occurrences = (Occurrence(case, sessions[case.id], setback) for case in cases for setback in case.setbacks)
    frictions = [Friction(*item) for item in grouped(occurrences, lambda one: one.setback.cause).items()]
    return sorted(frictions, key=lambda friction: -len(friction.sessions))


def joined(cause: Words, frictions: Iterable[Friction]) -> Friction:
    """Join several Frictions into one with a wider cause, such as a folder for its files."""
    occurrences = (one for friction in frictions for one in friction.occurrences)
    return Friction(cause, sorted(occurrences, key=lambda one: (one.case.order, one.step.number)))


def sessions_in(occurrences: Iterable[Occurrence]) -> list[str]:
    """Return the independent sessions of these occurrences, in order."""
    return list(dict.fromkeys(one.session for one in occurrences))
