"""What each kind of lesson must show on Cases that it was not drawn from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from hugskill.library.cases import Case
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.recall.search import Index
from hugskill.replay.evidence import Evidence, Trial
from hugskill.text import count
from hugskill.traces.actions import SKILL, follows, is_named, name_of
from hugskill.traces.helpers import helpers_in
from hugskill.traces.preferences import preferences_in, relation
from hugskill.traces.remarks import Correction, corrections_in
from hugskill.traces.steps import Words

MOST_CASES = 10
"""How many Cases a Proposal may bring."""
RECALLED = ("procedure", "workflow", "description")
"""The kinds of lesson that help only if recall finds them."""
_TOP = 3
_CORRECTED_SESSIONS = 2


class Shelf(NamedTuple):
    """Recall without a change and with it, and the name of the Skill that holds the lesson."""

    before: Index
    after: Index
    name: str

    def finds(self, case: Case, index: Index, by_description: bool = False) -> bool:
        hits = index.search(case.run.task, _TOP, case.project, by_description)
        return any(hit.doc.name == self.name for hit in hits)


@dataclass(frozen=True)
class Benefit:
    lesson: Lesson
    learned_from: int
    """Independent sessions that it was drawn from."""
    helped: tuple[str, ...]
    """The Cases that show its benefit, one a session."""
    account: str
    shortfall: str | None
    can_wait: bool
    """Whether it lacks only more Cases, and none speaks against it."""

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self.lesson, name) for name in ("id", "kind", "summary", "guard")}
        return {**fields, "learned_from": self.learned_from, "helped_cases": list(self.helped), "account": self.account}


def enough_cases(benefits: Sequence[Benefit]) -> list[str]:
    """Few Cases that between them show every one of these benefits."""
    chosen: list[str] = []
    for benefit in benefits:
        needed = 2 if benefit.lesson.kind in ("procedure", "workflow", "correction", "note", "contrast") else 1
        spare = sorted(
            (case_id for case_id in benefit.helped if case_id not in chosen),
            key=lambda case_id: -sum(case_id in other.helped for other in benefits),
        )
        chosen += spare[: max(0, needed - len(set(chosen).intersection(benefit.helped)))]
    return chosen


class _Showing(NamedTuple):
    helped: list[Case]
    account: str
    lack: str | None
    can_wait: bool = True


def benefit_of(lesson: Lesson, trial: Trial | None, evidence: Evidence, config: Config, shelf: Shelf) -> Benefit:
    """`trial` is that of the lesson's guard, if it has one."""
    # A clone may lack some of the Cases that a lesson was drawn from. Each of those stands for its own session.
    drawn = {evidence.sessions.get(case_id, case_id) for case_id in lesson.learned_from}
    cases = evidence.cases_of(lesson.project)
    held_out = [case for case in cases if evidence.sessions[case.id] not in drawn]
    match lesson.kind:
        case "correction":
            showing = _said_again(lesson, evidence, cases)
        case "note":
            showing = _said(stated_in(lesson.said, lesson.project, evidence))
        case "procedure" | "workflow":
            showing = _followed(lesson, evidence, held_out, shelf)
        case "checkpoint":
            showing = _obeyed(lesson, trial, held_out)
        case "tool":
            showing = _written_again(lesson, held_out)
        case "contrast":
            showing = _set_apart(trial, evidence, held_out)
        case "description":
            showing = _found(lesson, held_out, shelf)
        case _:
            showing = _avoided(lesson, trial if lesson.kind == "pitfall" else None, held_out)
    lack = showing.lack
    if not lesson.said and len(drawn) < config.min_sessions:
        lack = f"it rests on {count(len(drawn), 'independent session')}, and needs {config.min_sessions}"
    return Benefit(
        lesson,
        len(drawn),
        tuple(case.id for case in _one_each(showing.helped, evidence)),
        showing.account,
        lack,
        showing.can_wait,
    )


def _one_each(cases: Iterable[Case], evidence: Evidence) -> list[Case]:
    first: dict[str, Case] = {}
    for case in cases:
        first.setdefault(evidence.sessions[case.id], case)
    return list(first.values())


def _avoided(lesson: Lesson, trial: Trial | None, held_out: list[Case]) -> _Showing:
    if trial:
        flagged = Counter(case_id for case_id, _ in trial.failed)
        calls = [case for case in held_out for _ in range(flagged[case.id])]
    else:
        calls = [
            case
            for case in held_out
            for failure in case.failures
            if lesson.explains(failure) and lesson.fix in failure.remedies
        ]
    effect = "its guard flags" if trial else "the same fix got past"
    needed = "this mistake" if trial else "this error and this fix"
    lack = None if calls else f"no held-out Case shows that it helps; it needs one more session with {needed}"
    return _Showing(calls, f"{effect} {count(len(calls), 'failed call')} in held-out Cases", lack)


def names_in(case: Case) -> list[Words]:
    return [name_of(step) for step in case.steps if not step.error]


def keeps_to(case: Case, steps: Iterable[Words]) -> bool:
    """A transcript may not say when a Skill was loaded, so Skills and calls are each checked for their own order."""
    path = list(steps)
    skills, calls = ([step for step in path if step[0].startswith(SKILL) == wanted] for wanted in (True, False))
    return follows(((SKILL + name,) for name in case.run.skills), skills) and follows(names_in(case), calls)


def _followed(lesson: Lesson, evidence: Evidence, held_out: list[Case], shelf: Shelf) -> _Showing:
    successes = (case for case in held_out if case.outcome == "success" and lesson.is_asked_in(case.run.task))
    made = _one_each((case for case in successes if keeps_to(case, [lesson.goal])), evidence)
    followed = [case for case in made if keeps_to(case, lesson.steps)]
    recalled = [case for case in made if shelf.finds(case, shelf.after)]
    both = [case for case in followed if case in recalled]
    account = (
        f"of {count(len(made), 'held-out successful Run')}, {len(followed)} made its steps in order and {len(recalled)}"
        " recall it in the top three"
    )
    if len(made) < 2:
        return _Showing(both, account, f"it needs {count(2 - len(made), 'more successful Run')} to be tested on")
    is_shown = len(both) >= 2 and 2 * min(len(followed), len(recalled)) > len(made)
    return _Showing(both, account, None if is_shown else f"{account}, and most must do both", can_wait=False)


def _obeyed(lesson: Lesson, trial: Trial | None, held_out: list[Case]) -> _Showing:
    stopped = {case_id for case_id, _ in (*trial.worked, *trial.failed)} if trial else set()
    good = (case for case in held_out if case.outcome != "failure")
    made = [case for case in good if any(is_named(step, lesson.goal) and not step.error for step in case.steps)]
    obeyed = [case for case in made if case.id not in stopped]
    lack = None if trial and 2 * len(obeyed) > len(made) else "it needs held-out good Runs that obey it"
    return _Showing(obeyed, f"{len(obeyed)} of {count(len(made), 'held-out good Run')} obey it", lack, can_wait=False)


def _written_again(lesson: Lesson, held_out: list[Case]) -> _Showing:
    again = [case for case in held_out if any((helper.shape,) == lesson.goal for helper in helpers_in(case.steps))]
    lack = None if again else "it needs one more session in which an agent writes it"
    return _Showing(again, f"{count(len(again), 'held-out Run')} wrote it again", lack)


def _set_apart(trial: Trial | None, evidence: Evidence, held_out: list[Case]) -> _Showing:
    flagged = {case_id for case_id, _ in (*trial.worked, *trial.failed)} if trial else set()
    failed = _one_each((case for case in held_out if case.outcome == "failure" and case.id in flagged), evidence)
    lack = "it needs two held-out failed Runs that its guard flags" if trial else "only agent replay can test it"
    return _Showing(failed, f"it flags {count(len(failed), 'held-out failed Run')}", None if len(failed) > 1 else lack)


def _said_again(lesson: Lesson, evidence: Evidence, cases: list[Case]) -> _Showing:
    rule = Correction(0, lesson.said)
    return _said(
        _one_each((case for case in cases if any(map(rule.says_the_same, corrections_in(case.run)))), evidence)
    )


def stated_in(preference: str, project: str, evidence: Evidence) -> list[Case]:
    """One Case of each session in which a user stated it."""
    cases = evidence.cases_of(project)
    return _one_each(
        (case for case in cases if any(relation(text, preference) == "same" for text in preferences_in(case.run))),
        evidence,
    )


def _said(said: list[Case]) -> _Showing:
    lack = None if len(said) >= _CORRECTED_SESSIONS else "users must have said it in two independent sessions"
    return _Showing(said, f"users said it in {count(len(said), 'independent session')}", lack)


def _found(lesson: Lesson, held_out: list[Case], shelf: Shelf) -> _Showing:
    """A host shows its agent only the descriptions, so those alone must do the finding."""
    needed = (
        case for case in held_out if shelf.name not in case.run.skills and any(map(lesson.explains, case.failures))
    )
    missed = [case for case in needed if not shelf.finds(case, shelf.before, by_description=True)]
    found = [case for case in missed if shelf.finds(case, shelf.after, by_description=True)]
    lack = None if 2 * len(found) > len(missed) else "it needs held-out tasks that missed the Skill and now find it"
    return _Showing(
        found, f"recall now finds it for {len(found)} of {count(len(missed), 'held-out task')} that missed it", lack
    )
