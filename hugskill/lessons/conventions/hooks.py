"""What a project's own hooks keep refusing: a call before it runs, or a commit that was not checked first."""

from collections.abc import Iterator
from functools import partial

from hugskill.friction.clusters import Friction, Occurrence
from hugskill.grouping import common_start
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, answer_of, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.remedies import GO_WITHOUT, RUN
from hugskill.text import code
from hugskill.traces import paths
from hugskill.traces.changes import Fix
from hugskill.traces.complaints import COMPILING
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import Words


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield each Friction that comes from a hook, with the function that drafts its lesson."""
    yield from ((friction, _refused) for friction in mining.unclaimed(Trouble.REFUSED))
    yield from ((friction, partial(_denied, mining)) for friction in mining.unclaimed(Trouble.DENIED))
    complaints = mining.unclaimed(Trouble.RULE)
    checks = {one.step.head for other in complaints if other.cause[1] == COMPILING for one in other.occurrences}
    late = (friction for friction in complaints if friction.cause[1].startswith(f"{COMPILING}/"))
    yield from ((friction, partial(_checked_too_late, checks)) for friction in late)


def _refused(friction: Friction) -> Advice:
    """Draft the lesson of a hook that says why. Its message is the lesson, and the calls show when to think of it."""
    occurrences = friction.occurrences
    if any(map(_was_only_a_reminder, occurrences)):
        raise NoLesson("The hook lets the same call through at the second try, so it only reminds.")
    steps, said = [one.step for one in occurrences], occurrences[0].setback.said
    if steps[0].command:
        heads = [
            head for head, _ in by_sessions(occurrences, lambda one: [one.step.head[:1]]) if head[0] in said.lower()
        ]
        words = heads[0] if heads else common_start(step.head for step in steps)
        occasion = f"run {code(' '.join(words))}" if words else "run a command"
    else:
        files = [place.path for one in occurrences for place in paths.places_of(one.step, one.case.run.root)]
        folder = "/".join(common_start(tuple(path.split("/")[:-1]) for path in files)[:1]) if files else ""
        words = steps[0].stem
        occasion = f"call {code(words[0])}" + (f" on a file in {code(f'{folder}/')}" if folder else "")
    return Advice(
        f"Before you {occasion}, heed what a hook here keeps answering",
        f"It refuses the call with {code(said, 300)}.",
        Fix(GO_WITHOUT, words or friction.cause[1:]),
    )


def _was_only_a_reminder(one: Occurrence) -> bool:
    refused = {other.step.number for other in one.case.setbacks if other.trouble is Trouble.REFUSED}
    again = (step for step in one.later if step.number not in refused and step.stem == one.step.stem)
    return any(step.call.args == one.step.call.args for step in again)


def _denied(mining: Mining, friction: Friction) -> Advice:
    """Draft the lesson of a hook that gives no reason.

    A command is to blame only if it has mostly been refused since.
    """
    head, first = friction.cause[1:], friction.occurrences[0].case.order
    whole = next(one for one in mining.frictions if one.cause == friction.cause)
    cases = (case for case in mining.project.cases if case.order >= first)
    ran = {mining.project.session(case) for case in cases if any(step.head == head for step in case.steps)}
    if len(ran) >= len(whole.sessions):
        raise NoLesson("A hook refuses some such calls and gives no reason, and more of them run than not.")
    return Advice(
        f"Leave {code(' '.join(head))} to the user" + (" if a hook refuses it" if ran else ""),
        f"A hook of this project {'often ' if ran else ''}denies it, so ask, and do not look for a way round.",
        Fix(GO_WITHOUT, head),
    )


def _checked_too_late(checks: set[Words], friction: Friction) -> Advice:
    """Advise running a check before the commit, if sessions ran it only after the hook had refused them."""

    def run_after(one: Occurrence) -> Iterator[Words]:
        for step in one.later:
            if step.head[-2:] == one.step.head[-2:] and not step.error:
                return
            if step.head in checks:
                yield step.head

    hooked = friction.cause[1].partition("/")[2]
    if not (ranked := by_sessions(friction.occurrences, run_after)):
        raise NoLesson("The code did not compile, and no session shows a command that would have said so earlier.")
    check = ranked[0][0]
    return Advice(
        f"Run {code(' '.join(check))} before {code(hooked)}",
        f"Its hook refuses code that does not pass that, as with {answer_of(friction.occurrences)}.",
        Fix(RUN, check),
        names=(" ".join(check), hooked.split()[-1]),
    )
