"""Facts about what surrounds a call: ignored folders, time limits, and what the host lacks."""

from collections.abc import Iterator
from functools import partial

from hugskill.friction.clusters import Friction, Occurrence, sessions_in
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, answer_of, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.pitfalls.guards import selector_for
from hugskill.lessons.remedies import ALLOW_TIME, GO_WITHOUT, following, time_allowed
from hugskill.ontology.constraints import cel_text
from hugskill.text import code
from hugskill.traces import paths
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield the Frictions about ignored paths, time-outs and unknown names, each with a drafter."""
    yield from (
        (friction, partial(_ignored, mining, friction.occurrences[-1]))
        for friction in mining.unclaimed(Trouble.IGNORED)
    )
    yield from ((friction, _slow) for friction in mining.unclaimed(Trouble.SLOW))
    yield from ((friction, _unknown) for friction in mining.unclaimed(Trouble.UNKNOWN))


def _ignored(mining: Mining, last: Occurrence, friction: Friction) -> Advice:
    path = friction.cause[1]
    # Git also takes a file there that it tracks already, but then mostly among others.
    for case in (case for case in mining.project.cases if case.order > last.case.order):
        for step in (step for step in case.steps if step.head[:2] == ("git", "add") and not step.error):
            added = [place.path for place in paths.places_of(step, case.run.root)]
            if step.command and not step.command.flags and added and all(paths.is_within(one, path) for one in added):
                raise NoLesson("It has stopped being true: git has since added a file there.")
    below = cel_text(f"(^|/){as_pattern(path)}(/|$)")
    unforced = '!("-f" in cmd.flags) && !("--force" in cmd.flags)'
    return Advice(
        f"Leave {code(path)} out of {code('git add')}",
        f"It is in {code('.gitignore')}, so git refuses to add it.",
        Fix(GO_WITHOUT, (path,)),
        [{"command": "git add", "when": f"{unforced} && cmd.paths.exists(p, p.matches({below}))"}],
        names=(path, "ignore"),
    )


def _slow(friction: Friction) -> Advice:
    head, fix = friction.cause[1:], Fix(ALLOW_TIME, friction.cause[1:])
    worked = [step for one in friction.occurrences if (step := following(fix, one.case, one.setback))]
    if not worked:
        raise NoLesson("No session got it to finish by giving it more time.")
    limits = [(time_allowed(step), step) for step in worked if time_allowed(step) < float("inf")]
    how = "in the background"
    if limits:
        args = max(limits, key=lambda pair: pair[0])[1].call.args
        name = "timeout_ms" if "timeout_ms" in args else "timeout"
        how = f"with {code(name)} set to {code(str(args[name]))}"
    unlimited = " && ".join(
        f'!("{name}" in args)' for name in ("timeout", "timeout_ms", "run_in_background", "background")
    )
    return Advice(
        f"Run {code(' '.join(head))} {how}",
        f"It needs more time than it gets otherwise: {answer_of(friction.occurrences)}.",
        fix,
        [{**selector_for([head], is_shell=True), "when": unlimited}],
    )


def _unknown(friction: Friction) -> Advice:
    _, tool, name = friction.cause
    args = friction.occurrences[0].step.call.args
    key = next((key for key, value in args.items() if value == name), None)
    if not key:
        summary, guard = f"Do not call the tool {code(name)}", selector_for([(tool,)], is_shell=False)
    else:
        summary = f"Do not call {code(tool)} with {code(key)} set to {code(name)}"
        guard = {"tool": tool, "when": f"{cel_text(key)} in args && args[{cel_text(key)}] == {cel_text(name)}"}
    return Advice(
        summary + _in_its_place(friction, key),
        f"There is no such {'tool' if not key else key.removesuffix('_type')} here: {answer_of(friction.occurrences)}.",
        Fix(GO_WITHOUT, (name,)),
        [guard],
        is_absolute=True,
        is_portable=True,
    )


def _in_its_place(friction: Friction, key: str | None) -> str:
    """Return what most sessions did next, if that plainly stands for it: another name, or a command with this one."""
    name = friction.cause[2]

    def stand_ins(one: Occurrence) -> Iterator[str]:
        for step in (step for step in one.within(8) if not step.error):
            if (
                key
                and step.stem == one.step.stem
                and isinstance(other := step.call.args.get(key), str)
                and (name in other or other in name)
            ):
                yield f"; use {code(other)}"
            elif step.command and name in step.head:
                yield f"; run {code(' '.join(step.head[-2:]))} yourself"

    ranked = by_sessions(friction.occurrences, stand_ins)
    return ranked[0][0] if ranked and ranked[0][1] >= max(2, len(sessions_in(friction.occurrences)) / 2) else ""
