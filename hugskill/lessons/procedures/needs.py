"""The steps that another step cannot do without: those that always come before it, and those that find its values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hugskill.grouping import chance_of_split, grouped
from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.lessons.procedures.choices import heard, holds
from hugskill.lessons.procedures.flows import given, result_fields
from hugskill.lessons.procedures.precedents import Precedents, ids_given, is_record_id
from hugskill.lessons.procedures.shared_steps import Path, Trace, presence
from hugskill.text import as_text
from hugskill.traces.achievements import only_reads, words_in
from hugskill.traces.steps import Step, Words

_CHANCE = 0.02
_ENOUGH_TO_TRUST = 6
_NOW_AND_THEN = 0.1
"""The share of the Runs that make a step which must have found its id in a lookup, for that to be listed."""
_WORD = re.compile(r"[\w#-]+")
_READ = 20_000
"""How many characters of a result are searched for ids."""


class Supply(NamedTuple):
    """A lookup that finds an id for a later step, where neither the user nor the procedure's own steps gave it."""

    lookup: Words
    field: str
    """Where the id is in the lookup's result, or "" if the result is plain text."""
    step: Words
    argument: str


def needed_before(name: Words, precedents: Precedents) -> list[Words]:
    """Return the steps that came before this one in every success, for a reason other than chance."""
    makers = [trace for trace in precedents.successes if name in trace.names]
    runs = precedents.independent(makers)
    if len(runs) < precedents.least:
        return []
    always = set.intersection(*(set(trace.names[: trace.names.index(name)]) for trace in makers))
    others = precedents.independent(trace for trace in precedents.successes if name not in trace.names)
    elsewhere, tried = presence(others), len(presence(runs)) - 1

    def is_needed(prior: Words) -> bool:
        is_rare = chance_of_split(len(runs), len(runs), elsewhere[prior], len(others)) * tried < _CHANCE
        if _are_related(prior, name, runs):
            return is_rare or only_reads(prior) or len(runs) >= _ENOUGH_TO_TRUST
        # Two changes can go together because one kind of task wants both. A needless change does harm.
        return is_rare and (only_reads(prior) or elsewhere[prior] <= len(runs))

    return [prior for prior in dict.fromkeys(makers[0].names) if prior in always and is_needed(prior)]


def depends_on(name: Words, prior: Words, precedents: Precedents) -> bool:
    """Say whether a step must be left out whenever an earlier one is.

    That takes more than `needed_before`, since a mistake here would keep an agent from a step: the two must have a
    subject or a record in common, or many Runs must show the need.
    """
    runs = precedents.independent(trace for trace in precedents.successes if name in trace.names)
    return prior in needed_before(name, precedents) and (
        len(runs) >= _ENOUGH_TO_TRUST or _are_related(prior, name, runs)
    )


def share_a_subject(one: Words, other: Words) -> bool:
    """Say whether two names have a word in common after their first, as `get_lock_state` and `release_lock` do."""
    return bool(set(words_in(one)[1:]) & set(words_in(other)[1:]))


def _are_related(prior: Words, name: Words, runs: Sequence[Trace]) -> bool:
    """Say whether two steps have a subject in common, or a record in each of these Runs."""
    return share_a_subject(prior, name) or all(_share_a_record(trace, prior, name) for trace in runs)


def _share_a_record(trace: Trace, prior: Words, name: Words) -> bool:
    """Say whether a step is about a record that an earlier call was given or returned."""
    return any(
        (ids_given(step) or _ids_returned(step)) & (ids_given(earlier) | _ids_returned(earlier))
        for step in trace.all(name)[:1]
        for earlier in trace.before(step, prior)
    )


def _ids_returned(step: Step) -> set[str]:
    return set(filter(is_identifier, _WORD.findall(as_text(step.call.result)[:_READ])))


def supplies_for(name: Words, path: Path, precedents: Precedents) -> list[Supply]:
    """Return the lookups outside a path in which Runs found the ids that they gave to one of its steps.

    An id cannot be guessed, so this is no coincidence, and a Run shows it whatever its outcome. One success must have
    made the lookup too.
    """
    makers = [trace for trace in precedents.runs if name in trace.names]
    found = {trace.case.id: set(_supplies_in(trace, name, path)) for trace in makers}
    winners = [trace for trace in precedents.successes if name in trace.names]
    proven = {prior for trace in winners for prior in trace.names[: trace.names.index(name)]}
    options = sorted({supply for some in found.values() for supply in some if supply.lookup in proven})
    least = max(precedents.least, _NOW_AND_THEN * len(precedents.independent(makers)))
    supplies = []
    for (lookup, argument), variants in grouped(options, lambda item: (item.lookup, item.argument)).items():
        showing = precedents.independent(trace for trace in makers if found[trace.case.id].intersection(variants))
        if len(showing) >= least:
            fields = Counter(supply.field for trace in showing for supply in variants if supply in found[trace.case.id])
            supplies.append((len(showing), Supply(lookup, fields.most_common(1)[0][0], name, argument)))
    return [supply for _, supply in sorted(supplies, key=lambda item: -item[0])]


def _supplies_in(trace: Trace, name: Words, path: Path) -> Iterator[Supply]:
    for step in trace.all(name)[:1]:
        earlier = [
            (other_name, other)
            for other_name, other in zip(trace.names, trace.steps, strict=True)
            if other and other.number < step.number
        ]
        for argument, values in given(step, name).items():
            for value in filter(is_record_id, values):
                showing = [pair for pair in earlier if holds(as_text(pair[1].call.result), value)]
                if not showing or any(other_name in path[: path.index(name)] for other_name, _ in showing):
                    continue
                lookup, first = showing[0]
                # A user who picks from what the agent found repeats an id, but did not give it.
                is_news = value not in ids_given(first) and not holds(heard(trace, first).lower(), value.lower())
                if is_news and only_reads(lookup) and lookup not in path:
                    field = next((field for field, found in result_fields(first) if found == value), "")
                    yield Supply(lookup, field, name, argument)
