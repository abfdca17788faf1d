"""How Runs knew which of several records to act on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod
from statistics import mean
from typing import Any

from hugskill.lessons.procedures.flows import given, result_fields
from hugskill.lessons.procedures.precedents import ids_given, is_record_id
from hugskill.lessons.procedures.shared_steps import SHARED, Trace
from hugskill.lessons.procedures.states import STATE_NAME, State, fields_told, is_state
from hugskill.text import as_text, parsed
from hugskill.traces.achievements import only_reads
from hugskill.traces.steps import Step, Words

_CHANCE = 0.02
_ENOUGH = 4
"""How many Runs must have had several records to pick from."""

Record = dict[str, Any]


def field_that_picks(lookup: Words, traces: Sequence[Trace]) -> str | None:
    """Return the field by which Runs that repeated a lookup knew the record to act on.

    In most such Runs, the record that was acted on is the only one in which that field has a value that the user gave.
    """
    fitting = [fields for trace in traces if (fields := _fields_that_pick(lookup, trace)) is not None]
    runs = Counter(field for fields in fitting for field in fields)
    return min((field for field, seen in runs.items() if seen >= max(_ENOUGH, SHARED * len(fitting))), default=None)


def _fields_that_pick(lookup: Words, trace: Trace) -> set[str] | None:
    """Return the fields that set apart the records which a Run acted on, or None if it had no choice."""
    changes = [step for name, step in zip(trace.names, trace.steps, strict=True) if step and not only_reads(name)]
    changed = {record for step in changes for record in ids_given(step)}
    picked = [call for call in trace.all(lookup) if ids_given(call) & changed]
    passed = [call for call in trace.all(lookup) if not ids_given(call) & changed]
    if not picked or not passed:
        return None
    fields = {field for call in picked for field in fields_told(trace, call)}
    # A user who gives the id that the lookup takes leaves nothing to pick.
    fields -= {field for call in picked for field, value in result_fields(call) if value in ids_given(call)}
    return fields.difference(*(fields_told(trace, call) for call in passed))


def state_that_picks(name: Words, argument: str, lookup: Words, traces: Sequence[Trace]) -> State | None:
    """Return the state of the one record in a lookup's list whose id Runs gave to a step, if that is no chance.

    Most lists must have had a record in that state, and no Run may have passed it over.
    """
    choices = [
        choice
        for trace in traces
        for step in trace.all(name)
        if (choice := _choice(trace, step, given(step, name).get(argument, []), lookup))
    ]
    states = {state for chosen, _ in choices for state in _states(chosen)}
    chances = {}
    for state in sorted(states, key=lambda state: (not STATE_NAME.search(state[0]), state)):
        shares = [mean(state in _states(record) for record in records) for _, records in choices]
        taken = sum(state in _states(chosen) for chosen, _ in choices)
        if sum(map(bool, shares)) == taken >= max(_ENOUGH, SHARED * len(choices)):
            chances[state] = prod(filter(None, shares))
    best = min(chances, key=chances.__getitem__, default=None)
    return State(lookup, best[0], best[1]) if best and chances[best] * len(states) < _CHANCE else None


def _choice(trace: Trace, step: Step, values: list[Any], lookup: Words) -> tuple[Record, list[Record]] | None:
    """Return the one record with an id, and the list in which a lookup last showed it before a step."""
    if len(values) != 1 or not is_record_id(values[0]):
        return None
    for call in reversed(trace.before(step, lookup)):
        for records in _lists(parsed(call.call.result)):
            if len(having := [record for record in records if values[0] in record.values()]) == 1:
                return having[0], records
    return None


def _lists(result: Any) -> Iterator[list[Record]]:
    """Yield each list of records that a result is, or has as a field."""
    for value in result.values() if isinstance(result, dict) else [result]:
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            yield value


def _states(record: Record) -> set[tuple[str, str]]:
    return {(field, as_text(value)) for field, value in record.items() if is_state(field, value)}
