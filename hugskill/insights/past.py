"""A project's past as sessions in order, and what the miners can prove from any part of it."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.learning.mining import mine_calls
from hugskill.learning.prior import PriorDecisions
from hugskill.learning.project_learner import ProjectLearner
from hugskill.lessons.drafted.errors import meetings
from hugskill.lessons.drafts import Declined, Draft
from hugskill.lessons.project import Library, Project
from hugskill.lessons.registry import kind_of
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.library.skills import GUARDS, PAGE, Skill, parse_skill
from hugskill.ontology.packs import parse_pack
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.replay.evidence import Evidence

_MOST_CASES = 3000


class PastSession(NamedTuple):
    """The Cases of one independent session, with its sub-agents', oldest first."""

    id: str
    cases: list[Case]

    @property
    def began(self) -> str:
        """When it began, or "" if its transcript has no times."""
        return self.cases[0].run.time or ""

    @property
    def ended(self) -> str:
        """When its last turn was taken, as far as its transcript says."""
        return max(case.run.ended or case.run.time or "" for case in self.cases)


class Taught(NamedTuple):
    """A lesson with its Skill, and the Rules of its guard if it has one."""

    lesson: Lesson
    skill: Skill
    rules: tuple[Rule, ...]

    def met_in(self, case: Case) -> set[int]:
        """Return the numbers of the calls in which a Case had the lesson's Friction."""
        lesson = self.lesson
        if not lesson.holds_in(case.run):
            return set()
        if kind_of(lesson).is_drafted:
            return {setback.step.number for setback in meetings(lesson, case)}
        if lesson.cause:
            return {setback.step.number for setback in case.setbacks if setback.shows(lesson.cause)}
        return {failure.step.number for failure in case.failures if lesson.explains(failure)}


class Past:
    """The newest Cases of one project, held in memory so that each is analysed once however often it is mined."""

    def __init__(self, project: str, cases: list[Case], evidence: Evidence, config: Config) -> None:
        self.project, self.cases, self.config = project, cases, config
        self.is_whole = len(cases) == len(evidence.whole(project))
        self.evidence = evidence.only(cases)
        by_session = grouped(cases, lambda case: self.evidence.sessions[case.id])
        self.sessions = [PastSession(*item) for item in by_session.items()]

    @classmethod
    def of(cls, project: str, evidence: Evidence, config: Config) -> "Past":
        """Load a project's newest Cases."""
        cards = evidence.whole(project)[-_MOST_CASES:]
        return cls(project, list(evidence.archive.each(card.id for card in cards)), evidence, config)

    def among(self, ids: Container[str]) -> "Past":
        """Return the part of this past that is in these Cases."""
        return Past(self.project, [case for case in self.cases if case.id in ids], self.evidence, self.config)

    def learn(self, cases: Sequence[Case], frictions: list[Friction]) -> tuple[list[Taught], list[Declined]]:
        """Return what an empty hub would prove about these Frictions from these Cases alone, and what it would not."""
        project = Project(self.project, self.evidence.only(cases), self.config, Library(Tree(), RuleSet(())))
        result = ProjectLearner(project, PriorDecisions({}, {}), set()).take(list(mine_calls(project, frictions)))
        taught = [one for draft in result.drafts if draft.name in result.proven for one in _taught_by(draft)]
        return taught, result.declined


def unexplained(frictions: list[Friction], known: Sequence[Taught]) -> list[Friction]:
    """Return Frictions without the calls that these lessons are about."""
    cases = {one.case.id: one.case for friction in frictions for one in friction.occurrences}
    explained = {(name, number) for name, case in cases.items() for one in known for number in one.met_in(case)}
    rests = (
        Friction(friction.cause, [one for one in friction.occurrences if one.call_ref not in explained])
        for friction in frictions
    )
    return [friction for friction in rests if friction.occurrences]


def _taught_by(draft: Draft) -> Iterator[Taught]:
    files = {path.rpartition("/")[2]: (path, file) for path, file in draft.changes.items() if file}
    skill = parse_skill(*files[PAGE])
    rules = parse_pack(*files[GUARDS]).rules if GUARDS in files else ()
    return (Taught(one, skill, tuple(rule for rule in rules if rule.id == one.guard)) for one in draft.lessons)
