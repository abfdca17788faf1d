"""When a step is taken: in one state of an earlier result, or when the user asks for it.

A condition must hold in every success that took the step, and be rarer in the others than chance would explain.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple, TypeVar

from hugskill.english import content_words, stem_of
from hugskill.grouping import chance_of_split, grouped
from hugskill.lessons.procedures.choices import heard, speaks_of
from hugskill.lessons.procedures.needs import share_a_subject
from hugskill.lessons.procedures.precedents import Precedents
from hugskill.lessons.procedures.shared_steps import SHARED, Trace
from hugskill.lessons.procedures.states import STATE_NAME, State, StateReader
from hugskill.traces.achievements import only_reads, words_in
from hugskill.traces.steps import Step, Words

_CHANCE = 0.05
_USUALLY = 0.8
_VALUES = 4
"""A state has at most this many values, or twice as many if its field is named like one. A city has more."""

Sign = TypeVar("Sign", bound=Hashable)


class Tally(NamedTuple):
    """How many independent successes took a step and how many did not, and how many of those met its condition."""

    took: int
    skipped: int
    skipped_despite: int

    @property
    def chance(self) -> float:
        """How often chance would put so few of the Runs that met the condition among those that skipped the step."""
        return chance_of_split(self.took, self.took, self.skipped_despite, self.skipped)

    @property
    def is_enough(self) -> bool:
        """Whether Runs that met the condition usually took the step."""
        return self.took >= _USUALLY * (self.took + self.skipped_despite)


class Condition(NamedTuple):
    """What held whenever a success took a step: a state, or else that the user had asked for it."""

    tally: Tally
    state: State | None = None
    asked_for: Words = ()
    """The step that the user asked for, if there is no state."""
    is_borrowed: bool = False
    """Whether the step has it only because a later step with this condition needs it. The tally is that step's."""


class _Split(NamedTuple):
    """Successes, by whether they took a step."""

    takers: list[Trace]
    independent_takers: list[Trace]
    skippers: list[Trace]


class ConditionSearch:
    """Finds the conditions of one procedure's steps. `learning` are the Runs of its own family."""

    def __init__(self, learning: Sequence[Trace], precedents: Precedents, reader: StateReader) -> None:
        self.learning, self.precedents, self.reader = learning, precedents, reader

    def conditions(self, name: Words, earlier: Sequence[Words]) -> list[Condition]:
        """Return the conditions of a step that follows these others, the least likely to be chance first.

        A state must hold across the project's successes. A request must be shown by the family's own, since across
        families it would only tell one kind of task from another.
        """
        own, everywhere = self._split(name, self.learning), self._split(name, self.precedents.successes)
        # Runs of the family must have been able to see the state when they chose.
        lookups = [
            lookup
            for lookup in earlier
            if sum(lookup in trace.names[: trace.names.index(name)] for trace in own.takers) >= SHARED * len(own.takers)
        ]
        found = []
        # A lookup of the step's own subject is where one would look first, so the others do not count against it.
        for group in grouped(lookups, lambda lookup: share_a_subject(lookup, name)).values():
            searches = [self._by_state(name, lookup, everywhere) for lookup in group]
            tried = sum(tried for _, tried in searches)
            found += [one for some, _ in searches for one in some if one.tally.chance * tried < _CHANCE]
        # A state in which many Runs skip the step may only mark a kind of task, unless its words say otherwise.
        found = [one for one in found if one.tally.is_enough or not all(_obscurity(one, name))]
        found.sort(key=lambda condition: (condition.tally.chance, _obscurity(condition, name), condition.state))
        return [*found, *self._by_request(name, own)]

    def _split(self, name: Words, traces: Sequence[Trace]) -> _Split:
        takers = [trace for trace in traces if trace.all(name)]
        skippers = self.precedents.independent(trace for trace in traces if name not in trace.names)
        return _Split(takers, self.precedents.independent(takers), skippers)

    def _by_state(self, name: Words, lookup: Words, split: _Split) -> tuple[list[Condition], int]:
        """Return the states of one lookup in which alone the step was taken, and how many states were tried."""
        if not split.skippers:
            return [], 0
        readings = {
            trace.case.id: reading
            for trace in (*split.takers, *split.skippers)
            if (reading := self.reader.read(trace, lookup, _first(trace, name)))
        }
        # A state decides nothing if most Runs took the step without having seen it.
        if 2 * sum(trace.case.id in readings for trace in split.takers) < len(split.takers):
            return [], 0
        plausible = _plausible({state for reading in readings.values() for state in reading.of_any})
        signs = {
            case_id: {(state, is_own) for is_own, states in enumerate(reading) for state in states & plausible}
            for case_id, reading in readings.items()
        }
        tallies, tried = self._tallies(signs, split)
        return [Condition(tally, state) for (state, _), tally in tallies.items()], tried

    def _by_request(self, name: Words, split: _Split) -> Iterator[Condition]:
        """Yield the condition that the user asks for a change, in a sentence with all the words of its name.

        No other words are tried. Among all that users say, some word goes with any step by coincidence.
        """
        if only_reads(name):
            return
        words = " ".join(words_in(name))
        signs = {
            trace.case.id: {words} if speaks_of(heard(trace, _first(trace, name)), words) else set()
            for trace in (*split.takers, *split.skippers)
        }
        tallies, _ = self._tallies(signs, split)
        yield from (Condition(tally, asked_for=name) for tally in tallies.values() if tally.chance < _CHANCE)

    def _tallies(self, signs: Mapping[str, Set[Sign]], split: _Split) -> tuple[dict[Sign, Tally], int]:
        """Count the signs that every taker had. Return them with the number of signs that could have been found.

        Signs that the same Runs have are one candidate, and a sign that too few or all of them have is none.
        """
        takers, independent, skippers = (
            [signs[trace.case.id] for trace in group if trace.case.id in signs] for group in split
        )
        if len(independent) < self.precedents.least or not skippers:
            return {}, 0
        runs = [*independent, *skippers]
        seen = Counter(sign for run in runs for sign in run)
        possible = [sign for sign, times in seen.items() if self.precedents.least <= times < len(runs)]
        tallies = {
            sign: Tally(len(independent), len(skippers), seen[sign] - len(independent))
            for sign in possible
            if all(sign in run for run in takers)
        }
        return tallies, len({tuple(sign in run for run in runs) for sign in possible})


def _plausible(states: Set[State]) -> set[State]:
    """Return the states that could decide a step: phrases, fields with few values, and comparisons that go both ways.

    Two amounts that always compare alike only show which kind of record was looked up.
    """
    values = Counter(state.field for state in states if not state.comparison)
    outcomes = Counter((state.field, state.value) for state in states if state.comparison)

    def is_plausible(state: State) -> bool:
        if state.comparison:
            return outcomes[state.field, state.value] > 1
        return not state.field or values[state.field] <= _VALUES * (2 if STATE_NAME.search(state.field) else 1)

    return set(filter(is_plausible, states))


def _first(trace: Trace, name: Words) -> Step | None:
    return next(iter(trace.all(name)), None)


def _obscurity(condition: Condition, name: Words) -> tuple[bool, bool]:
    """Rank states that fit equally well: first one that shares a word with the step, then one called a status."""
    _, field, value, _ = condition.state or State((), "", "")
    is_related = bool(set(content_words(f"{field} {value}")) & set(map(stem_of, words_in(name))))
    return not is_related, not STATE_NAME.search(field)
