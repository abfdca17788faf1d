"""Turn a Friction into a fact or a convention, and prove such a lesson. The drafters supply only the advice."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction, Occurrence, sessions_in
from hugskill.grouping import grouped, learning_share
from hugskill.lessons import remedies
from hugskill.lessons.drafts import Candidate, Declined, Frequency, NoLesson
from hugskill.lessons.kind import Mining, Proof, ProofInputs, fewer_sessions
from hugskill.lessons.mends import mends_for
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.project import Project
from hugskill.lessons.reach import Reach, reaches_of
from hugskill.lessons.subjects import TOPICS, topic_of
from hugskill.library.lessons import Lesson, Trigger
from hugskill.ontology.rules import literal
from hugskill.replay.evidence import has_started_to_work
from hugskill.replay.quotes import Lines
from hugskill.text import code, count, digest, one_line
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Setback, endings_of

T = TypeVar("T")
Spec = dict[str, Any]
_EXAMPLE = 200


class Advice(NamedTuple):
    """What a drafter makes of the earliest sessions of a Friction."""

    summary: str
    """What to do, in one sentence without its full stop."""
    detail: str
    fix: Fix
    guards: Sequence[Spec] = ()
    """Guards to try, widest first. The first that spares the calls which worked is taken."""
    is_absolute: bool = False
    """Whether it says that some call never works. Without a guard that bears this out, it is untrue."""
    is_of_the_system: bool = False
    is_of_one_home: bool = False
    """Whether it comes of how one person has set up their machine."""
    names_its_place: bool = False
    """Whether the summary says where it holds."""
    is_portable: bool = False
    names: tuple[str, ...] = ()
    swaps: tuple[tuple[str, str], ...] = ()
    """How to mend a line of the project's instructions that leads to the mistake."""


Drafter = Callable[[Friction], Advice]
"""It is given only the sessions that a lesson may be drawn from, and can raise NoLesson."""


def drawn(mining: Mining, kind: str, friction: Friction, drafter: Drafter) -> Iterator[Candidate | Declined]:
    """Yield the lesson of a Friction, or why there is none. One that only a single session had yields nothing."""
    project, sessions = mining.project, friction.sessions
    call_refs, needed = frozenset(one.call_ref for one in friction.occurrences), fewer_sessions(project.config)
    if len(sessions) < 2:
        return
    if name := _taught_in(project, friction):
        yield Declined.covered(friction.summary, name, _seen(friction, None))
        return
    try:
        if len(sessions) <= needed:
            raise NoLesson(f"It needs {count(needed + 1 - len(sessions), 'more independent session')}.")
        earliest = set(sessions[: learning_share(len(sessions), needed)])
        learning = friction._replace(occurrences=[one for one in friction.occurrences if one.session in earliest])
        yield _candidate(project, kind, friction, learning, drafter(learning))
    except NoLesson as why:
        yield Declined(friction.summary, str(why), _seen(friction, None), call_refs=call_refs)


def _taught_in(project: Project, friction: Friction) -> str | None:
    known = (
        (name, lesson)
        for name, page in project.skills.items()
        for lesson in project.library.lessons.get(page.folder, ())
    )
    last = friction.occurrences[-1]
    return next(
        (name for name, one in known if one.cause and last.setback.shows(one.cause) and one.holds_in(last.case.run)),
        None,
    )


def _candidate(project: Project, kind: str, friction: Friction, learning: Friction, advice: Advice) -> Candidate:
    reach, guard = _guarded(project, friction, advice)
    steps = (one.step for one in learning.occurrences if one.step.command and advice.is_absolute)
    lesson = Lesson(
        kind,
        project.name,
        advice.summary if advice.names_its_place else reach.worded(advice.summary),
        tuple({one.session: one.case.id for one in learning.occurrences}.values()),
        triggers=tuple(dict.fromkeys(Trigger(step.head, step.error.signature) for step in steps if step.error))[:4]
        if advice.fix.kind != remedies.USE_PATH
        else (),
        fix=advice.fix,
        last_seen=max(one.case.run.time or "" for one in friction.occurrences),
        cause=friction.cause,
        detail=advice.detail,
        platform=reach.platform,
        machine=reach.machine,
        files=endings_of(one.setback for one in learning.occurrences),
    )
    topic = topic_of(friction.cause)
    return Candidate(
        lesson,
        replace(_seen(friction, advice.fix), mends=mends_for(project, advice.swaps)),
        {"Pitfalls": f"- **{lesson.summary}.** {lesson.detail}".rstrip()},
        topic,
        TOPICS[topic][1],
        frozenset([topic]),
        guard and {**guard, "message": literal(lesson.detail), "fix": literal(f"{lesson.summary}.")},
        call_refs=frozenset(one.call_ref for one in friction.occurrences),
        aliases=frozenset(digest(project.name, one.setback.cause) for one in friction.occurrences),
        names=advice.names,
        is_portable=advice.is_portable,
    )


def _guarded(project: Project, friction: Friction, advice: Advice) -> tuple[Reach, Spec | None]:
    """Return the widest reach in which a guard flags the Friction's calls and spares working ones, with the guard."""
    reaches = list(reaches_of([one.case for one in friction.occurrences], advice.is_of_the_system))
    reaches = reaches[-1:] if advice.is_of_one_home else reaches
    call_refs = {one.call_ref for one in friction.occurrences}
    for reach in reaches if advice.is_absolute else reaches[:1]:
        for spec in (reach.narrowed({**spec, "forbid": True}) for spec in advice.guards):
            trial = project.evidence.trial_in(project.name, rules_of(spec))
            if has_started_to_work(trial, project.evidence) and advice.is_absolute and reach is reaches[-1]:
                raise NoLesson("It has stopped being true: the same call has since worked, and not failed again.")
            if call_refs.intersection(trial.failed) and trial.false_share <= project.config.max_false_flags:
                return reach, spec
    if advice.is_absolute:
        raise NoLesson("The same call often works, and nothing in it shows when it will not.")
    return reaches[0], None


def _seen(friction: Friction, fix: Fix | None) -> Frequency:
    pairs = [(one, fix and remedies.following(fix, one.case, one.setback)) for one in friction.occurrences[:40]]
    one, worked = min(
        pairs, key=lambda pair: (not pair[1], len(pair[0].step.text) + len(pair[1].text if pair[1] else ""))
    )
    example = {"failed": one.step.text, "error": one.setback.said, "worked": worked.text if worked else ""}
    shown = {label: one_line(text, _EXAMPLE) for label, text in example.items() if text}
    return Frequency(one.case.project, len(friction.sessions), friction.calls, example=shown, tokens=friction.tokens)


def by_sessions(occurrences: Iterable[Occurrence], values: Callable[[Occurrence], Iterable[T]]) -> list[tuple[T, int]]:
    """Return each value with the number of sessions that gave it, the commonest first and then the earliest."""
    pairs = dict.fromkeys((value, one.session) for one in occurrences for value in values(one))
    return Counter(value for value, _ in pairs).most_common()


def answer_of(occurrences: Sequence[Occurrence]) -> str:
    """Return what the tool said most often, as a code span."""
    same = max(grouped(occurrences, lambda one: one.setback.said).values(), key=lambda same: len(sessions_in(same)))
    return code(same[0].setback.said, 140)


def _meetings(lesson: Lesson, case: Case) -> list[Setback]:
    return [setback for setback in case.setbacks if setback.shows(lesson.cause)] if lesson.cause else []


def same_answer(inputs: ProofInputs) -> Proof:
    """Prove a fact or a convention: a held-out session met the same cause, and the advice has worked after it."""
    lesson, fix = inputs.lesson, inputs.lesson.fix
    met = inputs.evidence.one_each(case for case in inputs.held_out if _meetings(lesson, case))
    cured = (
        case
        for case in (*met, *inputs.cases)
        if fix and any(remedies.following(fix, case, setback) for setback in _meetings(lesson, case))
    )
    witness = next(cured, None)
    account = f"{count(len(met), 'held-out session')} got the same answer"
    if not met:
        return Proof(met, account, "it needs one more session that gets the same answer")
    if not witness:
        return Proof(met, account, "what it says to do has not yet worked in a session that met it")
    if inputs.trial and has_started_to_work(inputs.trial, inputs.evidence):
        return Proof(met, account, "the call that it warns of has since started to work", can_wait=False)
    return Proof(met, f"{account}, and its advice has worked", None, also=(witness,))


def quote_answer(lesson: Lesson, case: Case) -> Lines:
    """Quote the call that met the lesson's cause in a Case, its error, and the call that then worked."""
    for setback in _meetings(lesson, case)[:1]:
        worked = remedies.following(lesson.fix, case, setback) if lesson.fix else None
        return [("failed", setback.step.text), ("error", setback.said), *([("worked", worked.text)] if worked else [])]
    return []
