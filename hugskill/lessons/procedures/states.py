"""The states that a Run's results show, such as a record's `status`, an amount over its limit or a line of a report."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any, Literal, NamedTuple

from hugskill.english import stem_of
from hugskill.grouping import grouped
from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.lessons.procedures.choices import heard, holds
from hugskill.lessons.procedures.flows import result_fields
from hugskill.lessons.procedures.shared_steps import Trace
from hugskill.text import as_text, parsed
from hugskill.traces.achievements import words_in
from hugskill.traces.steps import Step, Words

STATE_NAME = re.compile(r"(?i)status|state$|phase|stage")
_WORD_OR_TWO = re.compile(r"[^\W\d]+(?:[ -][^\W\d]+)?")
_PHRASE_END = re.compile(r"\n| \| |[.;!](?:\s|$)")
_AMOUNT = re.compile(r"-?\d+(?:\.\d+)?")
_MOST_AMOUNTS = 20
_LONGEST_PHRASE = 60
_LONGEST_REPORT = 1000


class State(NamedTuple):
    """A value in a step's result. In plain text it is a phrase, and has no field."""

    step: Words
    field: str
    value: str
    comparison: Literal["", "less than", "equal to", "greater than"] = ""
    """If there is one, `value` names another field of the same result."""


class Reading(NamedTuple):
    """The states that one step's results showed in a Run, which may have looked at several records."""

    of_any: frozenset[State]
    of_its_own: frozenset[State]
    """Those of the record that the Run was about: the one with the most of what the user said, or else the last."""


def is_state(field: str, value: Any) -> bool:
    """Say whether a field's value could be a state: a truth value, or a word or two that is no name and no code."""
    is_word = (
        isinstance(value, str)
        and len(value) < 24
        and bool(_WORD_OR_TWO.fullmatch(value))
        and not (value.isupper() and len(value) < 4)
    )
    return "*" not in field and "name" not in field and (isinstance(value, bool) or is_word)


class StateReader:
    """Reads states out of results. It parses each result once, however many steps are tested against it."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int, Words], tuple[list[State], int]] = {}

    def read(self, trace: Trace, name: Words, before: Step | None) -> Reading | None:
        """Return what the calls of one name showed before a step, or in the whole Run. It is None if there are none."""
        calls = trace.before(before, name) if before else trace.all(name)
        shown = [
            (state, as_text(call.call.args), (likeness, call.number))
            for call in calls
            for states, likeness in [self._of(trace, name, call)]
            for state in states
        ]
        own: set[State] = set()
        for group in grouped(shown, lambda item: item[0].field).values():
            _, record, _ = max(group, key=lambda item: item[2])
            own.update(state for state, other, _ in group if other == record)
        return Reading(frozenset(state for state, _, _ in shown), frozenset(own)) if calls else None

    def _of(self, trace: Trace, name: Words, call: Step) -> tuple[list[State], int]:
        """Return a call's states, and how many numbers and ids in its result the user had given."""
        key = (trace.case.id, call.number, name)
        if key not in self._known:
            self._known[key] = list(_states(name, call)), len(fields_told(trace, call))
        return self._known[key]


def fields_told(trace: Trace, call: Step) -> set[str]:
    """Return the top-level fields of a result that hold a number, an id or an address that the user had given."""
    said = heard(trace, call)
    return {
        field
        for field, value in result_fields(call)
        if field.isidentifier() and isinstance(value, str) and re.search(r"\d{3}|@", value) and holds(said, value)
    }


def _states(name: Words, call: Step) -> Iterator[State]:
    result = parsed(call.call.result)
    if not isinstance(result, str):
        yield from (
            State(name, field, as_text(value)) for field, value in result_fields(call) if is_state(field, value)
        )
        yield from _comparisons(name, call)
    elif len(result) <= _LONGEST_REPORT:
        for phrase in map(str.strip, _PHRASE_END.split(result)):
            is_particular = is_identifier(phrase) or re.search(r"\d\d", phrase)
            if len(phrase) <= _LONGEST_PHRASE and re.search(r"[^\W\d]{2}", phrase) and not is_particular:
                yield State(name, "", phrase)


def _comparisons(name: Words, call: Step) -> Iterator[State]:
    """Yield how a result's top-level amounts compare, where two share a word as `seats_taken` and `seat_limit` do."""
    amounts = {
        field: float(value)
        for field, value in result_fields(call)
        if field.isidentifier() and _AMOUNT.fullmatch(as_text(value))
    }
    words = {field: set(map(stem_of, words_in((field,)))) for field in sorted(amounts)[:_MOST_AMOUNTS]}
    for one, other in combinations(words, 2):
        if words[one] & words[other] and "id" not in words[one] | words[other]:
            gap = amounts[one] - amounts[other]
            yield State(name, one, other, "less than" if gap < 0 else "greater than" if gap > 0 else "equal to")
