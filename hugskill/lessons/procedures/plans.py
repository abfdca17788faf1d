"""Complete a family's path into a plan: the steps that it needs, those that only some Runs take, and when."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hugskill.lessons.procedures.conditions import Condition, ConditionSearch
from hugskill.lessons.procedures.families import Family
from hugskill.lessons.procedures.needs import Supply, depends_on, needed_before, supplies_for
from hugskill.lessons.procedures.precedents import Precedents
from hugskill.lessons.procedures.shared_steps import Path, Trace, presence, support
from hugskill.lessons.procedures.states import StateReader
from hugskill.traces.achievements import only_reads
from hugskill.traces.steps import Words

_FEWEST = 2
"""How many of a family's own Runs must take a conditional step. Its condition may rest on other Runs too."""
_EVERY_RUN = 5
"""How many Runs must all have taken a step that has no fixed place."""
_ELSEWHERE = 0.25


class Plan(NamedTuple):
    """All the steps of a procedure as its Skill lists them."""

    steps: Path
    path: Path
    """Those that most of its Runs take in this order. Held-out Runs are tested against these."""
    conditions: dict[Words, Condition]
    supplies: list[Supply]
    """The steps that are taken only to find a value which is still missing."""
    follows: dict[Words, Words]
    """For a step that needs one which is not always taken, that earlier step."""
    floating: Path = ()
    """The steps that every Run took, though at no fixed place. They are not among `steps`."""
    precedents: Precedents | None = None
    """The Runs of any family that it was drawn from."""

    @classmethod
    def bare(cls, path: Path) -> "Plan":
        """Return the plan that is a path and nothing more."""
        return cls(path, path, {}, [], {})


class Planner:
    """Makes the plan of one family. `is_particular` says whether a step is more than what any agent does anyway."""

    def __init__(
        self, family: Family, precedents: Precedents, reader: StateReader, is_particular: Callable[[Words], bool]
    ) -> None:
        self.family, self.precedents, self.is_particular = family, precedents, is_particular
        self.search = ConditionSearch(family.learning, precedents, reader)
        self.steps = list(family.path)
        self.conditions: dict[Words, Condition] = {}

    def plan(self) -> Plan:
        """Return the family's plan."""
        for name in self.family.path:
            self._add_needs(name, self.precedents)
        required = tuple(self.steps)
        supplies = [supply for name in required for supply in supplies_for(name, required, self.precedents)]
        for name in required:
            self._add_condition(name)
        self._add_optional_steps()
        supplies = [supply for supply in supplies if supply.lookup not in self.steps]
        for supply in supplies:
            if supply.lookup not in self.steps:
                latest = min(self.steps.index(other.step) for other in supplies if other.lookup == supply.lookup)
                self.steps.insert(self._place(supply.lookup, latest, self.precedents.runs), supply.lookup)
        steps, path = tuple(self.steps), self._path(required)
        return Plan(steps, path, self.conditions, supplies, self._follows(), self._floating(), self.precedents)

    def _add_needs(self, name: Words, precedents: Precedents) -> list[Words]:
        """Put before a step all that it needs in these Runs, and all that those need. Return the added steps."""
        added = []
        for prior in needed_before(name, precedents):
            if prior not in self.steps and self.is_particular(prior):
                self.steps.insert(self._place(prior, self.steps.index(name), self.family.learning), prior)
                added += [prior, *self._add_needs(prior, self.precedents)]
        return added

    def _add_condition(self, name: Words) -> None:
        """Note the state in which alone a required step is taken. Steps in a row keep to one where they can."""
        at = self.steps.index(name)
        found = [condition for condition in self.search.conditions(name, self.steps[:at]) if condition.state]
        previous = self.conditions.get(self.steps[at - 1]) if at else None
        same = [condition for condition in found if previous and condition.state == previous.state]
        if found and self.is_particular(name):
            self.conditions[name] = (same or found)[0]

    def _add_optional_steps(self) -> None:
        """Add each step that some of the Runs take, if Runs take it when a condition holds and at no other time."""
        learning = self.family.learning
        runs = presence(learning)
        for name in sorted(runs, key=lambda name: (_mean_place(name, learning), name)):
            if name in self.steps or runs[name] < _FEWEST or not self.is_particular(name):
                continue
            at = self._place(name, len(self.steps), learning)
            # A lookup after the goal starts some other task.
            if only_reads(name) and at > self.steps.index(self.family.goal):
                continue
            found = self.search.conditions(name, self.steps[:at])
            if condition := next((condition for condition in found if condition.tally.is_enough), None):
                self._add_optional_step(name, at, condition)

    def _add_optional_step(self, name: Words, at: int, condition: Condition) -> None:
        """Add a step with those that it needs, unless every Run would then have to make a change for its sake."""
        before = list(self.steps)
        self.steps.insert(at, name)
        # What other kinds of task can do without may still be needed in this one.
        own = self.precedents._replace(successes=self.family.learning)
        needs = [*self._add_needs(name, self.precedents), *self._add_needs(name, own)]
        # A step that comes before the state is known cannot depend on it.
        early = self.steps[: self.steps.index(condition.state.step)] if condition.state else []
        if any(prior in early and not only_reads(prior) for prior in needs):
            self.steps = before
        else:
            self.conditions[name] = condition
            self.conditions |= {prior: condition._replace(is_borrowed=True) for prior in needs if prior not in early}

    def _place(self, name: Words, latest: int, traces: Sequence[Trace]) -> int:
        """Return the place, up to the latest allowed, at which a step is in the order of most of these Runs."""
        follows: Counter[Words] = Counter()
        for trace in (trace for trace in traces if name in trace.names):
            before = set(trace.names[: trace.names.index(name)])
            follows.update({other: 1 if other in before else -1 for other in set(trace.names)})
        return max(range(latest, -1, -1), key=lambda at: sum(follows[other] for other in self.steps[:at]))

    def _path(self, required: Path) -> Path:
        """Return the family's path with each needed step that its Runs take at one place."""
        path, learning = self.family.path, self.family.learning
        for name in required:
            longer = tuple(other for other in required if other in path or other == name)
            if support(longer, learning) == support(path, learning):
                path = longer
        return path

    def _follows(self) -> dict[Words, Words]:
        """Tie each step to the last conditional one that it needs, so that it is never taken without that one."""
        follows: dict[Words, Words] = {}
        for at, name in enumerate(self.steps):
            optional = [prior for prior in self.steps[:at] if prior in self.conditions or prior in follows]
            for prior in (prior for prior in optional if depends_on(name, prior, self.precedents)):
                ours, theirs = self.conditions.get(name), self.conditions.get(prior)
                if prior in follows or not (
                    ours and theirs and (ours.state, ours.asked_for) == (theirs.state, theirs.asked_for)
                ):
                    follows[name] = prior
        return follows

    def _floating(self) -> Path:
        """Return the other steps that every Run took. A change must also be rare in other kinds of task."""
        traces = self.family.traces
        elsewhere = presence([trace for trace in self.precedents.successes if not self.family.holds(trace)])
        return tuple(
            name
            for name, runs in sorted(presence(traces).items())
            if name not in self.steps
            and runs == len(traces) >= _EVERY_RUN
            and (only_reads(name) or not self.is_particular(name) or elsewhere[name] <= _ELSEWHERE * runs)
        )


def _mean_place(name: Words, traces: Sequence[Trace]) -> float:
    places = [trace.names.index(name) for trace in traces if name in trace.names]
    return sum(places) / len(places)
