"""Find the step in which an agent did what a fact or a convention says, after it had met the cause.

Miners use this to draft a lesson, and the proof uses it on whatever a stored lesson says.
"""

from typing import Final

from hugskill.cases.case import Case
from hugskill.traces import paths
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Setback, Trouble
from hugskill.traces.steps import Step, steps_after

USE_PATH: Final = "path"
"""Open this path, or something in this folder."""
READ_A_PART: Final = "part"
RUN: Final = "run"
"""Run a command with these words."""
GO_WITHOUT: Final = "without"
"""Run the same program, or another in its place, without what was refused."""
FROM_THE_ROOT: Final = "root"
IN_FOLDER: Final = "folder"
ALLOW_TIME: Final = "time"
QUOTE: Final = "quote"
OBEY: Final = "obey"
"""Change the code until the check no longer complains."""

_NEXT_CALLS = 6


def following(fix: Fix, case: Case, setback: Setback) -> Step | None:
    """Return the first later step of the Run that did what `fix` says, and worked."""
    met = {other.step.number for other in case.setbacks if other.shows(setback.cause)}
    if fix.kind == GO_WITHOUT and setback.trouble is Trouble.UNKNOWN:
        # Any call goes on without what does not exist, but a command of that name shows what stands in for it.
        near = steps_after(case.steps, setback.step.number, _NEXT_CALLS)
        steps = sorted(near, key=lambda step: fix.words[0] not in step.head)
    else:
        steps = steps_after(case.steps, setback.step.number)
    later = (step for step in steps if step.number not in met)
    # A check that still fails, for another rule, has been satisfied in this one.
    return next(
        (step for step in later if (not step.error or fix.kind == OBEY) and _does(fix, step, setback, case)), None
    )


def _does(fix: Fix, step: Step, setback: Setback, case: Case) -> bool:
    failed, root = setback.step, case.run.root
    if fix.kind == USE_PATH:
        shown = (path for path in paths.paths_shown(step, root) if not paths.is_within(path, setback.cause[-1]))
        return any(paths.is_within(path, fix.words[0]) for path in shown)
    if fix.kind == RUN:
        return runs(step, fix.words)
    if fix.kind == READ_A_PART:
        large = {place.path for place in paths.places_of(failed, root)}
        return any(place.path in large for place in paths.places_of(step, root)) and not step.edits
    if fix.kind == FROM_THE_ROOT:
        is_rooted = not paths.locate(root, *paths.folders_of(step))
        same = _is_the_same_work(step, setback) or setback.detail in " ".join(step.values)
        return same and (is_rooted or any(value.startswith(root or "/") for value in step.values))
    if fix.kind == IN_FOLDER:
        return step.head == failed.head and paths.locate(root, *paths.folders_of(step)) == fix.words[0]
    if fix.kind == ALLOW_TIME:
        return step.head == failed.head and time_allowed(step) > time_allowed(failed)
    if fix.kind == QUOTE:
        marks = set("*?[") & set(setback.detail)
        return step.stem == failed.stem and any(
            marks & set(word) for word in (step.command.args if step.command else ())
        )
    if fix.kind == OBEY:
        return step.head == failed.head
    is_soon = step.number <= failed.number + _NEXT_CALLS
    return fix.kind == GO_WITHOUT and is_soon and _is_the_same_work(step, setback)


def _is_the_same_work(step: Step, setback: Setback) -> bool:
    """Say whether a step goes on with what failed: by its program, on the same thing, or by hand for a missing tool."""
    failed = setback.step
    if not failed.command or setback.trouble in (Trouble.REFUSED, Trouble.DENIED):
        return (
            setback.trouble is Trouble.UNKNOWN or bool(step.command) or step.stem == failed.stem or not step.only_looks
        )
    given = {value for value in failed.values if len(value) > 2}
    return step.stem == failed.stem or bool(given.intersection(step.values))


def runs(step: Step, words: tuple[str, ...]) -> bool:
    """Say whether a step is a command with these words, or a call of this tool."""
    return step.command.matches(words) if step.command else step.stem == words


def time_allowed(step: Step) -> float:
    """Return the seconds that a call was given: 0 for the host's default, and no end in the background."""
    args = step.call.args
    if args.get("run_in_background") or args.get("background"):
        return float("inf")
    limit = args.get("timeout_ms") or args.get("timeout")
    if not isinstance(limit, int | float):
        return 0
    # Hosts differ in the unit. Nobody gives a command less than a second, or more than a few hours.
    return limit / 1000 if limit >= 10_000 else limit
