"""Go through a history in order, as if hugskill had been on from the start and each proven lesson merged at once.

A session meets only the lessons that were drawn from sessions which had ended before it began. Its calls are as
they were recorded, so this shows what would have been flagged and told, and not what the agent would then have done.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, NamedTuple

from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction, frictions_of
from hugskill.hook.compiling import BUDGET
from hugskill.hook.cues import tips_of
from hugskill.hook.tips import Tip
from hugskill.insights.costs import by_kind, is_a_loss
from hugskill.insights.delivery import Told, told_in
from hugskill.insights.past import Past, PastSession, Taught, unexplained
from hugskill.lessons.kind import fewer_sessions
from hugskill.ontology.recorded_runs import flags_in
from hugskill.ontology.rules import RuleSet
from hugskill.replay.evidence import CallRef
from hugskill.text import one_line
from hugskill.traces.setbacks import Trouble
from hugskill.traces.splitting import did_fail, shows_no_outcome

_ROUNDS = 16
"""How many times the miners run at most. A hub that learns after every session knows each lesson a little sooner."""


@dataclass
class Tally:
    """What the backtest counts, for one session or for many."""

    sessions: int = 0
    lost: int = 0
    """The calls that went wrong, other than by failing tests and builds."""
    repeats: int = 0
    """The calls that had a Friction whose lesson was known by then."""
    flagged: int = 0
    """Those of them that a guard would have held."""
    shown: int = 0
    """Those whose lesson the agent would have read beforehand, or from the guard in place of the error."""
    false_holds: int = 0
    """The calls that a guard would have held although they worked."""
    working_calls: int = 0
    repeat_tokens: int = 0
    """What the repeats cost, by the host's records and without what was read from the cache."""
    added_tokens: int = 0
    """An estimate of what the hook would have put into prompts."""
    reread_tokens: int = 0
    """An estimate of how much of that later messages would have read again from the cache."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))


@dataclass(eq=False)
class Known:
    """A lesson that would have been known, from which session on, and what came of it."""

    taught: Taught
    after_sessions: int
    time: str
    repeats: int = 0
    flagged: int = 0
    false_holds: int = 0
    is_retired: bool = False
    worked_since: set[str] = field(default_factory=set)
    """The sessions in which its guard has flagged a working call, since it last flagged a failing one."""

    @property
    def seconds(self) -> float:
        """When it became known, in seconds since 1970, or 0 if the transcripts have no times."""
        return datetime.fromisoformat(self.time).timestamp() if self.time else 0

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        lesson = self.taught.lesson
        counts = {name: getattr(self, name) for name in ("after_sessions", "repeats", "flagged", "false_holds")}
        about = {"project": lesson.project, "summary": lesson.summary, "guard": bool(self.taught.rules)}
        return {**about, "time": self.time or None, **counts, "retired": self.is_retired}


class FalseHold(NamedTuple):
    """A call that worked, and the lesson whose guard would have held it."""

    call: str
    lesson: str


@dataclass
class Backtest:
    """What hugskill would have known, flagged and held."""

    timeline: list[tuple[str, Tally]] = field(default_factory=list)
    """When each session began, and its counts."""
    known: list[Known] = field(default_factory=list)
    holds: list[FalseHold] = field(default_factory=list)

    def __add__(self, other: "Backtest") -> "Backtest":
        return Backtest(self.timeline + other.timeline, self.known + other.known, self.holds + other.holds)

    @property
    def total(self) -> Tally:
        """The counts of all sessions."""
        return sum((tally for _, tally in self.timeline), Tally())

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        lessons, holds = [one.to_json() for one in self.known], [one._asdict() for one in self.holds]
        return {**vars(self.total), "lessons": lessons, "held": holds}


def backtest(past: Past) -> Backtest:
    """Go through one project's sessions."""
    result, learner, rounds = Backtest(), _Learner(past), _rounds(len(past.sessions))
    budget = past.config.hooks.get("budget", BUDGET)
    in_force: list[Known] = []
    tips: list[Tip] = []
    for at, session in enumerate(past.sessions):
        if at in rounds:
            earlier = [one for one in past.sessions[:at] if one.ended <= session.began]
            learned = learner.more(earlier, [one.taught for one in result.known])
            result.known += [Known(one, at, session.began) for one in learned]
        if in_force != (now := [one for one in result.known if not one.is_retired]):
            in_force, tips = now, tips_of((one.taught.skill, [one.taught.lesson]) for one in now)
        result.timeline.append((session.began, _meet(session, in_force, told_in(session, tips, budget), result)))
    return result


def _rounds(sessions: int) -> set[int]:
    """Return before which sessions to learn. The rounds are closer together at first, when most is new."""
    if sessions <= 2 * _ROUNDS:
        return set(range(sessions))
    return {round(sessions * (number / (_ROUNDS + 1)) ** 1.5) for number in range(1, _ROUNDS + 1)}


class _Learner:
    """Mines a growing past. It passes over what a lesson explains already, and what has not come up again."""

    def __init__(self, past: Past) -> None:
        self._past = past
        self._tried: Counter[tuple[str, ...]] = Counter()

    def more(self, sessions: list[PastSession], known: list[Taught]) -> list[Taught]:
        """Return the lessons that these sessions prove, and that are not known yet."""
        past = self._past
        cases = sorted((case for session in sessions for case in session.cases), key=lambda case: case.order)
        frictions = self._due(unexplained(frictions_of(cases, past.evidence.sessions), known))
        taught = past.learn(cases, frictions)[0] if frictions else []
        keys = {key for one in known for key in one.lesson.keys}
        return [one for one in taught if keys.isdisjoint(one.lesson.keys)]

    def _due(self, frictions: list[Friction]) -> list[Friction]:
        """Return the Frictions that enough sessions have had for a lesson, and more than when they were last mined.

        The miners join paths into folders and rules into families, so these are taken or left together.
        """
        families: dict[tuple[str, ...], list[Friction]] = {}
        for friction in (one for one in frictions if one.trouble is not Trouble.PROTOCOL):
            families.setdefault(_family_of(friction), []).append(friction)
        due = []
        for family, members in families.items():
            sessions = len({session for friction in members for session in friction.sessions})
            if sessions > max(fewer_sessions(self._past.config), self._tried[family]):
                self._tried[family] = sessions
                due += members
        return due


def _family_of(friction: Friction) -> tuple[str, ...]:
    if friction.trouble in (Trouble.ABSENT, Trouble.UNMATCHED):
        return (Trouble.ABSENT,)
    return friction.cause if friction.trouble in (Trouble.ERROR, Trouble.CODE) else friction.cause[:1]


def _meet(session: PastSession, known: list[Known], told: Told, result: Backtest) -> Tally:
    """Count what the known lessons would have made of one session."""
    cases = {case.id: case for case in session.cases}
    repeats, flagged, shown, held = set[CallRef](), set[CallRef](), set[CallRef](), set[CallRef]()
    for one in known:
        lesson = one.taught.lesson
        # Lessons that say the same are told as one, under the id of any of them.
        twins = [other.taught.lesson.id for other in known if other.taught.lesson.summary == lesson.summary]
        met = {(case.id, number) for case in session.cases for number in one.taught.met_in(case)}
        failed, worked = _flagged(one, session, met)
        repeats, flagged, held = repeats | met | failed, flagged | failed, held | worked
        shown |= failed | {
            (name, number) for name, number in met for tip in twins if told.had_read(cases[name], tip, number)
        }
        one.repeats, one.flagged = one.repeats + len(met | failed), one.flagged + len(failed)
        one.false_holds += len(worked)
        result.holds += [FalseHold(_text_of(cases[name], number), lesson.summary) for name, number in sorted(worked)]
        # As in a hub, a guard goes once its call has started to work.
        one.worked_since = set() if failed else one.worked_since | ({session.id} if worked else set())
        one.is_retired = len(one.worked_since) > 1
    return Tally(
        sessions=1,
        lost=sum(spent.calls for kind, spent in by_kind(session.cases).items() if is_a_loss(kind)),
        repeats=len(repeats),
        flagged=len(flagged),
        shown=len(shown),
        false_holds=len(held),
        working_calls=sum(map(_working_calls, session.cases)),
        repeat_tokens=sum(cases[name].run.calls[number or 0].tokens or 0 for name, number in repeats),
        added_tokens=told.tokens,
        reread_tokens=told.reread,
    )


def _flagged(one: Known, session: PastSession, met: Iterable[CallRef]) -> tuple[set[CallRef], set[CallRef]]:
    """Return the calls of a session that a lesson's guard flags: those that went wrong, and those that worked."""
    flags = flags_in(RuleSet(one.taught.rules), session.cases) if one.taught.rules else ()
    calls = {(session.cases[flag.run].id, flag.number): flag.call for flag in flags}
    failed = {ref for ref, call in calls.items() if ref in met or did_fail(call)}
    return failed, {ref for ref, call in calls.items() if ref not in failed and not shows_no_outcome(call)}


def _working_calls(case: Case) -> int:
    troubled = {setback.step.number for setback in case.setbacks}
    return sum(call.worked and number not in troubled for number, call in enumerate(case.run.calls))


def _text_of(case: Case, number: int | None) -> str:
    steps = [step for step in case.steps if step.number == number]
    return one_line(steps[0].call.command or steps[0].text, 160) if steps else ""
