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
from hugskill.traces.changes import Fix
from hugskill.traces.complaints import COMPILING
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import Words


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    yield from ((friction, _refused) for friction in mining.unclaimed(Trouble.REFUSED))
    complaints = mining.unclaimed(Trouble.RULE)
    checks = {one.step.head for other in complaints if other.cause[1] == COMPILING for one in other.occurrences}
    late = (friction for friction in complaints if friction.cause[1].startswith(f"{COMPILING}/"))
    yield from ((friction, partial(_checked_too_late, checks)) for friction in late)


def _refused(friction: Friction) -> Advice:
    steps = [one.step for one in friction.occurrences]
    words = common_start(step.command.argv if step.command else step.stem for step in steps)[:4]
    what = f"{'run' if steps[0].command else 'call'} {code(' '.join(words))}" if words else "make a call"
    is_always = bool(words) and words[-1] in friction.occurrences[0].setback.said and steps[0].command
    return Advice(
        f"Do not {what}" if is_always else f"Before you {what}, mind what this project's hook refuses",
        f"A hook here keeps refusing {'it' if is_always else 'such calls'}: {answer_of(friction.occurrences)}.",
        Fix(GO_WITHOUT, words or friction.cause[1:]),
    )


def _checked_too_late(checks: set[Words], friction: Friction) -> Advice:
    """A check that is known to make such complaints, and that sessions ran only after the hook had refused them."""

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
