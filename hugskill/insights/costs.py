"""Where a history's sessions lost calls, tokens and time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction, Occurrence, joined
from hugskill.grouping import grouped
from hugskill.insights.past import Taught
from hugskill.lessons import remedies
from hugskill.lessons.drafts import Declined
from hugskill.library.lessons import Lesson
from hugskill.runs import Call
from hugskill.text import code, one_line
from hugskill.traces.complaints import COMPILING, FORMATTING
from hugskill.traces.setbacks import Setback, Trouble
from hugskill.traces.splitting import call_steps
from hugskill.traces.steps import Step

LONGEST_CALL = 600
"""The most seconds that one call counts for. A longer one has mostly waited for a person."""
_EXAMPLE = 160
_ORDINARY = "failing tests and builds"
_KINDS = {
    "paths that were not there": (Trouble.ABSENT, Trouble.ASTRAY, Trouble.IGNORED),
    "files too large to read": (Trouble.TOO_LARGE,),
    "complaints of linters and hooks": (Trouble.RULE, Trouble.REFUSED, Trouble.DENIED),
    "programs and options that do not exist": (Trouble.MISSING, Trouble.REJECTED, Trouble.UNQUOTED, Trouble.UNKNOWN),
    "commands that ran out of time": (Trouble.SLOW,),
    "misuse of the agent's own tools": (Trouble.PROTOCOL,),
    "other errors": (Trouble.ERROR,),
}
_KIND_OF = {trouble: kind for kind, troubles in _KINDS.items() for trouble in troubles}
_BLOCKED = {"user": "calls that a person refused", "hugskill": "calls that hugskill held"}


class Spent(NamedTuple):
    """What some calls cost. The tokens and the seconds are 0 where the transcripts do not give them."""

    calls: int = 0
    tokens: int = 0
    seconds: int = 0

    @classmethod
    def on(cls, calls: Iterable[Call]) -> "Spent":
        """Add up these calls."""
        made = list(calls)
        # A call that was refused took no time. It only waited for the person.
        seconds = sum(min(call.seconds or 0, LONGEST_CALL) for call in made if not call.blocked)
        return cls(len(made), sum(call.tokens or 0 for call in made), round(seconds))

    def plus(self, *others: "Spent") -> "Spent":
        """Add up what different calls cost."""
        return Spent(*map(sum, zip(self, *others, strict=True)))


class Loss(NamedTuple):
    """One Friction: what it has cost, an example, and its lesson if there is one."""

    project: str
    summary: str
    sessions: int
    spent: Spent
    example: dict[str, str]
    """The call that `failed`, its `error` and what `worked`, or the call that was `refused` and what was `said`."""
    lesson: str | None
    skill: str | None
    """The Skill that has the lesson, if it is merged."""
    why_none: str | None
    """Why the miners drew no lesson from it, if they say."""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        fields = self._asdict()
        return {**fields.pop("spent")._asdict(), **fields}


def by_kind(cases: Iterable[Case]) -> dict[str, Spent]:
    """Return what the calls that went wrong have cost, by kind. Each call counts once."""
    kinds = grouped(_gone_wrong(cases), lambda one: one[0])
    return {kind: Spent.on(call for _, call in same) for kind, same in kinds.items()}


def _gone_wrong(cases: Iterable[Case]) -> Iterator[tuple[str, Call]]:
    for case in cases:
        first = {one.step.number: one for one in reversed(case.setbacks) if one.trouble is not Trouble.UNMATCHED}
        for number, call in enumerate(case.run.calls):
            if setback := first.get(number):
                yield _ORDINARY if is_ordinary(setback) else _KIND_OF[setback.trouble], call
            elif call.blocked == "hugskill" or _refused_step(call):
                yield _BLOCKED[call.blocked or ""], call


def _refused_step(call: Call) -> Step | None:
    """Return the work that a person refused in a call. To send back a plan or pass over a question is only talk."""
    steps = call_steps(call._replace(blocked=None, ok=True, result=None)) if call.blocked == "user" else []
    return _main_step(steps) if steps and (call.command or not steps[0].only_looks) else None


def refusals_of(project: str, cases: Iterable[Case], sessions: Mapping[str, str]) -> Iterator[Loss]:
    """Yield the commands and tools that people have refused, each with the last reason that one of them gave."""
    refused = [
        (step, case, number)
        for case in cases
        for number, call in enumerate(case.run.calls)
        # Each refused edit has a reason of its own, so those are no one Friction.
        if (step := _refused_step(call)) and not (step.edits and not step.command)
    ]
    for head, same in grouped(refused, lambda one: one[0].head).items():
        reasons = [
            (step, said.text) for step, case, at in same for said in case.run.user_messages if said.after_call == at
        ]
        step, reason = reasons[-1] if reasons else (same[-1][0], "")
        example = {
            label: one_line(text, _EXAMPLE) for label, text in (("refused", step.text), ("said", reason)) if text
        }
        spent = Spent.on(case.run.calls[number] for _, case, number in same)
        spread = len({sessions[case.id] for _, case, _ in same})
        yield Loss(project, f"A person refuses {code(' '.join(head))}", spread, spent, example, None, None, None)


def is_a_loss(kind: str) -> bool:
    """Say whether a kind of failure is a loss. To run a test and see it fail is part of the work."""
    return kind != _ORDINARY


def is_ordinary(setback: Setback) -> bool:
    """Say whether a setback is only code that does not work yet."""
    return setback.trouble is Trouble.CODE or setback.cause[1:] == (COMPILING,)


def by_command(cases: Iterable[Case]) -> dict[str, Spent]:
    """Return what the shell calls cost, by command. A line with several goes by the last that does any work.

    A command's time is its median for each call, since a few calls that waited for a person would outweigh the rest.
    """
    lines = (
        steps
        for case in cases
        for steps in grouped((step for step in case.steps if step.command), lambda step: step.number).values()
        if not all(step.only_looks or step.stem == ("cd",) for step in steps)
    )
    return {
        name: Spent.on(calls)._replace(
            seconds=round(len(calls) * min(median(call.seconds or 0 for call in calls), LONGEST_CALL))
        )
        for name, same in grouped(lines, lambda steps: " ".join(_main_step(steps).head)).items()
        for calls in [[steps[0].call for steps in same]]
    }


def _main_step(steps: list[Step]) -> Step:
    own = [step for step in steps if step.stem != ("cd",)] or steps
    return next((step for step in reversed(own) if not step.only_looks), own[0])


def losses_of(
    project: str, frictions: list[Friction], merged: Sequence[Taught], mined: Sequence[Taught], declined: list[Declined]
) -> list[Loss]:
    """Return a project's Frictions with their lessons. Those that one lesson explains are one."""
    losses, explained = [], set[tuple[str, int, tuple[str, ...]]]()
    everything = joined((), frictions).occurrences
    for same in grouped([*merged, *mined], lambda one: one.lesson.summary).values():
        own = [one for one in everything if _key(one) not in explained and any(_explains(it, one) for it in same)]
        if own:
            explained.update(map(_key, own))
            losses.append(
                _loss(
                    project,
                    Friction(same[0].lesson.cause or own[0].setback.cause, own),
                    same[0],
                    same[0] in merged,
                    None,
                )
            )
    reasons = {call_ref: item.reason for item in declined for call_ref in item.call_refs}
    for friction in (one for one in frictions if one.trouble is not Trouble.UNMATCHED):
        if own := [one for one in friction.occurrences if _key(one) not in explained and not is_ordinary(one.setback)]:
            losses.append(_loss(project, Friction(friction.cause, own), None, False, reasons.get(own[-1].call_ref)))
    return losses


def _key(one: Occurrence) -> tuple[str, int, tuple[str, ...]]:
    return one.case.id, one.step.number, one.setback.cause


def _explains(taught: Taught, one: Occurrence) -> bool:
    if taught.lesson.cause and not taught.lesson.model:
        return taught.lesson.holds_in(one.case.run) and one.setback.shows(taught.lesson.cause)
    return one.step.number in taught.met_in(one.case)


def _loss(project: str, friction: Friction, taught: Taught | None, is_merged: bool, why_none: str | None) -> Loss:
    calls = {one.call_ref: one.step.call for one in friction.occurrences}
    # Of the latest, the shortest call reads best.
    shown = min(
        friction.occurrences[-5:], key=lambda one: (one.setback.trouble is Trouble.UNMATCHED, len(_as_typed(one.step)))
    )
    worked = _what_worked(taught.lesson, shown) if taught else None
    example = {
        "failed": _as_typed(shown.step),
        "error": shown.setback.said,
        "worked": _as_typed(worked) if worked else "",
    }
    root = f"{shown.case.run.root}/" if shown.case.run.root else "\0"
    return Loss(
        project,
        _summary_of(friction, shown),
        len(friction.sessions),
        Spent.on(calls.values()),
        {label: one_line(text.replace(root, ""), _EXAMPLE) for label, text in example.items() if text},
        taught.lesson.text if taught else None,
        taught.skill.name if taught and is_merged else None,
        why_none,
    )


def _what_worked(lesson: Lesson, one: Occurrence) -> Step | None:
    """Return the later step that did as a lesson says. To obey a check or go without a tool is no one step."""
    fix = lesson.fix
    if not fix or fix.kind == remedies.OBEY or (fix.kind == remedies.GO_WITHOUT and not one.step.command):
        return None
    own = (failure.remedies.get(fix) for failure in one.case.failures if failure.step.number == one.step.number)
    remedy = next(filter(None, own), None)
    return remedy.step if remedy and not remedy.setup else remedies.following(fix, one.case, one.setback)


def _as_typed(step: Step) -> str:
    """Return a step with the rest of its command line, unless that is too long to show."""
    return step.call.command if 0 < len(step.call.command) <= _EXAMPLE else step.text


def _summary_of(friction: Friction, shown: Occurrence) -> str:
    """Name a Friction by its cause. The example gives the particulars."""
    if friction.trouble is Trouble.RULE and friction.cause[1].startswith(COMPILING):
        return f"{code(' '.join(shown.step.head))} is the first to find that the code does not compile"
    if friction.trouble is Trouble.SLOW:
        return f"A command line with {code(' '.join(shown.step.head))} runs out of time"
    if friction.trouble is Trouble.RULE:
        checks = grouped(friction.occurrences, lambda one: " ".join(one.step.head))
        about = "about formatting" if friction.cause[1] == FORMATTING else f"under {code(friction.cause[1])}"
        return f"{code(max(checks, key=lambda name: len(checks[name])))} complains {about}"
    if friction.cause == (Trouble.ABSENT, ""):
        return "The project's own folder is not there, as when a worktree has been removed"
    if friction.trouble is Trouble.ASTRAY:
        return "A path is not found, because an earlier call has changed the directory"
    return Friction(friction.cause, [shown]).summary
