"""Programs that are not installed, and what agents did without them."""

import re
from collections.abc import Iterator

from hugskill.friction.clusters import Friction, Occurrence
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, answer_of, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.pitfalls.belonging import was_installed_since
from hugskill.lessons.pitfalls.guards import selector_for
from hugskill.lessons.remedies import GO_WITHOUT, RUN
from hugskill.ontology.constraints import cel_text
from hugskill.text import code, listed
from hugskill.traces.achievements import is_housekeeping
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import Step, Words

_NEXT_CALLS = 5


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield the Frictions about a missing program that has not been installed since, each with a drafter."""
    for friction in mining.unclaimed(Trouble.MISSING):
        last = friction.occurrences[-1]
        if not was_installed_since(last.setback.detail, last.case, mining.project.cases):
            yield friction, _not_installed if friction.cause[1:] else _needed_by_a_script


def _next_steps(one: Occurrence) -> list[Step]:
    return [step for step in one.within(_NEXT_CALLS) if not step.error]


def _stand_ins(one: Occurrence) -> list[Step]:
    """Return the next call that worked on the same thing without the program."""
    program, given = one.setback.detail, {value for value in one.step.values if len(value) > 2}
    others = (step for step in _next_steps(one) if program not in re.findall(r"[\w.+-]+", step.call.command))
    others = (step for step in others if not is_housekeeping(step) or step.head == one.step.head)
    return [step for step in others if not step.edits and (given & set(step.values) or step.head == one.step.head)][:1]


def _not_installed(friction: Friction) -> Advice:
    program, occurrences = friction.cause[1], friction.occurrences
    # An agent that merely gives up shows no way to do without it, and the program may be all that is wanted.
    if len(by_sessions(occurrences, lambda one: [one.session for _ in _stand_ins(one)])) < 2:
        raise NoLesson("No two sessions got the job done without it. Install it, or show them another way.")
    other, sessions = by_sessions(occurrences, lambda one: [step.stem for step in _stand_ins(one)])[0]
    is_a_runner = all(one.step.stem[0] != program for one in occurrences)
    instead = f"; use {code(' '.join(other))} in its place" if sessions > 1 and not is_a_runner else ""
    in_front = f"args.command.matches({cel_text(f'(^|[;&|(] *){as_pattern(program)} ')})"
    return Advice(
        f"Run commands without {code(program)}" if is_a_runner else f"Do not use {code(program)}{instead}",
        f"It is not installed: {answer_of(occurrences)}.",
        Fix(GO_WITHOUT, (program,)),
        [{"command": "*", "when": in_front} if is_a_runner else selector_for([(program,)], is_shell=True)],
        is_absolute=True,
        is_of_the_system=True,
        is_portable=True,
    )


def _needed_by_a_script(friction: Friction) -> Advice:
    """Draft a lesson about the command that installs what the project's own scripts need."""

    def preparations(one: Occurrence) -> Iterator[Words]:
        failed = {other.step.head for other in one.case.setbacks if other.cause == friction.cause}
        work = [step for step in one.later[:40] if step.command and not step.only_looks and not step.error]
        if (again := next((at for at, step in enumerate(work) if step.head in failed), None)) is not None:
            yield from (step.head for step in work[:again] if step.stem == one.step.stem)

    ranked = by_sessions(friction.occurrences, preparations)
    if not ranked or ranked[0][1] < max(2, len(friction.sessions) / 2):
        raise NoLesson("No one command has put it right in most of the sessions.")
    programs = [code(name) for name, _ in by_sessions(friction.occurrences, lambda one: [one.setback.detail])[:3]]
    return Advice(
        f"In a fresh checkout or worktree, run {code(' '.join(ranked[0][0]))} before the project's scripts",
        f"Until then they lack {listed(programs)}: {answer_of(friction.occurrences)}.",
        Fix(RUN, ranked[0][0]),
    )
