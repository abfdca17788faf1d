"""Checkpoints: what successes always do before a call, and what sets failures apart.

Order alone can be chance. So a checkpoint is either bound by a value that the two calls share, or it tells
failed Runs from good ones more sharply than chance would.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hugskill.grouping import chance_of_split
from hugskill.lessons import cel
from hugskill.lessons.pitfalls.guards import selector_for
from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.lessons.procedures.choices import heard
from hugskill.lessons.procedures.flows import result_fields
from hugskill.lessons.procedures.shared_steps import Trace
from hugskill.lessons.procedures.states import STATE_NAME, is_state
from hugskill.ontology.constraints import cel_text
from hugskill.text import as_text, code
from hugskill.traces.achievements import is_named, only_reads
from hugskill.traces.steps import Step, Words

_CHANCE = 0.05
_CHANCE_WITH_FAILURES = 0.1
_LOOKUPS = 2
_STATES = 4


class Checkpoint(NamedTuple):
    """A call, `prior`, that good Runs always make before the `goal`."""

    goal: Words
    prior: Words
    is_shell: tuple[bool, bool]
    ours: str = ""
    """The goal's argument that binds them."""
    theirs: str = ""
    """Its twin, as `args.name` or `result.path` of the earlier call."""
    state: tuple[str, Any] | None = None
    """A field of the earlier call's result, and the value that it must have."""

    @property
    def summary(self) -> str:
        """The checkpoint as one sentence, without its full stop."""
        goal, prior = (code(" ".join(name)) for name in (self.goal, self.prior))
        same = f" for the same {code(self.ours)}" if self.theirs.startswith("args") else ""
        if self.state:
            return f"Call {goal} only when {prior}{same} gave {code(self.state[0])}: {code(as_text(self.state[1]))}"
        if self.theirs.startswith("result"):
            return f"Give {goal} only a {code(self.ours)} that {prior} has returned"
        return f"Before {goal}, {'run' if self.is_shell[1] else 'call'} {prior}{same}"

    @property
    def spec(self) -> dict[str, Any]:
        """The Rule that enforces it, without an id, a mode or wording."""
        spec, after = selector_for([self.goal], self.is_shell[0]), selector_for([self.prior], self.is_shell[1])
        if self.ours:
            root, _, path = self.theirs.partition(".")
            spec["when"] = cel.any_value("args", self.ours)
            after["where"] = cel.any_value(
                f"prior.{root}", path, lambda value: f"{value} == {cel.field('args', self.ours)}"
            )
        if self.state:
            wanted = cel_text(self.state[1]) if isinstance(self.state[1], str) else json.dumps(self.state[1])
            after["latest"] = cel.any_value("prior.result", self.state[0], lambda value: f"{value} == {wanted}")
        return {**spec, "after": after}

    def prior_of(self, trace: Trace, step: Step) -> Step | None:
        """Return the newest earlier call that is bound to this one."""
        value = step.call.args.get(self.ours)
        earlier = (other for other in reversed(trace.all(self.prior)) if other.number < step.number)
        return next((other for other in earlier if not self.ours or (self.theirs, value) in _values(other)), None)


def _values(step: Step) -> list[tuple[str, Any]]:
    own = [(f"args.{name}", value) for name, value in step.call.args.items() if "." not in name]
    return own + [(f"result.{path}", value) for path, value in result_fields(step) if "*" not in path]


class Search:
    """Finds the checkpoints of one goal.

    `good` are the Runs to draw from, `bad` the failed ones, and `others` all that are not held out.
    """

    def __init__(self, goal: Words, good: Sequence[Trace], bad: Sequence[Trace], others: Sequence[Trace]) -> None:
        self.goal, self.good, self.others = goal, good, others
        self.calls = [(trace, step) for trace in good for step in trace.all(goal)]
        # A call that the tool refused is a failure too, whatever came of its Run.
        self.bad_calls = [(trace, step) for trace in bad for step in trace.all(goal)]
        self.bad_calls += [
            (trace, failure.step)
            for trace in others
            for failure in trace.case.failures
            if is_named(failure.step, goal) and not failure.noise
        ]

    def found(self) -> Iterator[Checkpoint]:
        """Yield the checkpoints that a shared value binds, or that set failures apart."""
        bound = self._bound()
        stated = [checkpoint._replace(state=state) for checkpoint in bound if (state := self._state(checkpoint))][:1]
        yield from stated
        # A condition on a record says all that is needed about that record.
        plain = [checkpoint for checkpoint in bound if all(checkpoint.ours != other.ours for other in stated)]
        lookups = [checkpoint for checkpoint in plain if only_reads(checkpoint.prior) and not only_reads(self.goal)][
            :_LOOKUPS
        ]
        yield from (
            checkpoint
            for checkpoint in plain
            if checkpoint in lookups or self._sets_failures_apart(checkpoint, len(bound))
        )
        priors = self._always_before()
        for prior in (prior for prior in priors if all(prior != checkpoint.prior for checkpoint in bound)):
            is_shell = self.calls[0][1].command is not None, self.good[0].all(prior)[0].command is not None
            if self._sets_failures_apart(checkpoint := Checkpoint(self.goal, prior, is_shell), len(priors)):
                yield checkpoint

    def _always_before(self) -> list[Words]:
        firsts = [set(trace.names[: trace.names.index(self.goal)]) for trace in self.good]
        return sorted(set.intersection(*firsts))

    def _bound(self) -> list[Checkpoint]:
        """Return for each earlier tool the best way in which it always shares a record's id with the goal."""
        trace, step = self.calls[0]
        found: dict[Words, Checkpoint] = {}
        for ours in step.call.args if not step.command else ():
            values = [other.call.args.get(ours) for _, other in self.calls]
            if "." in ours or not _name_records(ours, values):
                continue
            for prior in self._always_before():
                places = dict.fromkeys(
                    place
                    for other in trace.all(prior)
                    if not other.command
                    for place, value in _values(other)
                    if value == values[0]
                )
                options = (Checkpoint(self.goal, prior, (False, False), ours, place) for place in places)
                if self._can_be_told(ours):
                    options = (option for option in options if option.theirs.startswith("args"))
                best = next((option for option in options if all(option.prior_of(*call) for call in self.calls)), None)
                if best and (prior not in found or self._merit(best) > self._merit(found[prior])):
                    found[prior] = best
        return sorted(found.values(), key=self._merit, reverse=True)

    def _can_be_told(self, name: str) -> bool:
        """Say whether users sometimes give this value themselves, so that no call need have returned it."""
        return any(
            as_text(step.call.args.get(name)) in heard(trace) for trace in self.others for step in trace.all(self.goal)
        )

    def _merit(self, checkpoint: Checkpoint) -> tuple[bool, int]:
        """Rank a checkpoint: best is a lookup of the record itself, and of the one that varies most."""
        return checkpoint.theirs.startswith("args"), len(
            {as_text(step.call.args.get(checkpoint.ours)) for _, step in self.calls}
        )

    def _sets_failures_apart(self, checkpoint: Checkpoint, tried: int) -> bool:
        failed = {trace.case.id for trace, _ in self.bad_calls}
        broke = {trace.case.id for trace, step in self.bad_calls if not checkpoint.prior_of(trace, step)}
        return (
            len(broke) > 1
            and chance_of_split(len(broke), len(failed), 0, len(self.good)) * tried < _CHANCE_WITH_FAILURES
        )

    def _state(self, checkpoint: Checkpoint) -> tuple[str, Any] | None:
        """Return a field that had one value whenever a good Run went on to the goal, and often another elsewhere."""
        if not checkpoint.theirs.startswith("args"):
            return None
        went_on = _records([checkpoint.prior_of(*call) for call in self.calls], checkpoint)
        stopped = _records([step for trace in self.others for step in trace.all(checkpoint.prior)], checkpoint)
        stopped = {record: states for record, states in stopped.items() if record not in went_on}
        failed = _records([checkpoint.prior_of(*call) for call in self.bad_calls], checkpoint)
        varying = Counter(
            path for path, _ in {state for states in (*went_on.values(), *stopped.values()) for state in states}
        )
        # A state has a few values that recur. A city or a colour has many.
        few = min(_STATES, max(2, (len(went_on) + len(stopped)) // 2))
        fields = {
            path for path, values in varying.items() if 1 < values <= (_STATES * 2 if STATE_NAME.search(path) else few)
        }
        tried = len(fields)
        options = []
        for state in set.intersection(*went_on.values()):
            chance = chance_of_split(
                len(went_on), len(went_on), sum(state in states for states in stopped.values()), len(stopped)
            )
            is_borne_out = sum(state not in states for states in failed.values()) > 1
            if only_reads(self.goal) and not is_borne_out:
                continue
            if state[0] in fields and chance * tried < (_CHANCE_WITH_FAILURES if is_borne_out else _CHANCE):
                options.append((chance, state))
        return min(options, key=lambda option: (option[0], option[1][0]))[1] if options else None


def _records(steps: Sequence[Step | None], checkpoint: Checkpoint) -> dict[str, set[tuple[str, Any]]]:
    """Return the states that lookups gave.

    The same answer about the same record counts once, however often it recurs.
    """
    found = {}
    for step in filter(None, steps):
        states = {(path, value) for path, value in result_fields(step) if "[" not in path and is_state(path, value)}
        found[as_text([step.call.args.get(checkpoint.theirs.removeprefix("args.")), sorted(map(str, states))])] = states
    return found


def _name_records(name: str, values: list[Any]) -> bool:
    """Say whether an argument says which record, as against how much or in what way."""
    if not all(
        isinstance(value, str | int) and not isinstance(value, bool) and len(str(value)) < 100 for value in values
    ):
        return False
    is_called_so = bool(re.search(r"(?i:^id$|_id$|number$|_key$)|[a-z]Id$", name))
    return (
        is_called_so
        or all(map(is_identifier, values))
        or (isinstance(values[0], str) and len(set(values)) >= max(3, 0.7 * len(values)))
    )
