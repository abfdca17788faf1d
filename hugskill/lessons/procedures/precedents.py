"""The Runs from which a procedure's needs and conditions may be drawn."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.lessons.procedures.families import Family
from hugskill.lessons.procedures.shared_steps import Trace
from hugskill.traces.achievements import only_reads
from hugskill.traces.steps import Step, leaves

_LONGEST_ID = 80


class Precedents(NamedTuple):
    """A project's Runs, of whatever family, without the sessions that are held out to test one procedure."""

    runs: list[Trace]
    successes: list[Trace]
    session: Callable[[Case], str]
    least: int
    """How many independent Runs a finding needs."""

    def independent(self, traces: Iterable[Trace]) -> list[Trace]:
        """Return one Run of each session, and one of those that did the same things to the same records.

        A job that was run five times agrees with itself in every detail, and would make any detail look like a rule.
        """
        sessions: dict[str, Trace] = {}
        for trace in traces:
            sessions.setdefault(self.session(trace.case), trace)
        jobs: dict[Hashable, Trace] = {}
        for trace in sessions.values():
            jobs.setdefault(trace.case.once(("job", tuple(trace.names)), partial(_job, trace)), trace)
        return list(jobs.values())


def precedents_of(
    family: Family, traces: Sequence[Trace], successes: Sequence[Trace], session: Callable[[Case], str], least: int
) -> Precedents:
    """Return the Runs that a family's procedure may be drawn from."""
    held_out = {session(trace.case) for trace in family.traces[len(family.learning) :]}
    runs, won = ([trace for trace in group if session(trace.case) not in held_out] for group in (traces, successes))
    return Precedents(runs, won, session, least)


def is_record_id(value: object) -> bool:
    """Say whether a value is an id and nothing more, unlike a sentence that mentions one."""
    return isinstance(value, str) and len(value) < _LONGEST_ID and " " not in value and is_identifier(value)


def ids_given(step: Step) -> set[str]:
    """Return the ids of records among a step's arguments."""
    values = step.command.argv if step.command else (value for _, value in leaves(step.call.args))
    return set(filter(is_record_id, values))


def _job(trace: Trace) -> Hashable:
    steps = [(name, step) for name, step in zip(trace.names, trace.steps, strict=True) if step]
    changes = [(name, step) for name, step in steps if not only_reads(name)]
    records = {record for _, step in changes for record in ids_given(step)}
    records = records or {record for _, step in steps for record in ids_given(step)}
    return (frozenset(name for name, _ in changes), frozenset(records)) if records else trace.case.id
