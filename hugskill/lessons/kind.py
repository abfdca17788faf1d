"""What a kind of lesson provides, and what it is given to work with."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction
from hugskill.git.tree import SKILLS
from hugskill.lessons.drafts import Candidate, Declined, Draft
from hugskill.lessons.project import Project
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.ontology.rules import Rule
from hugskill.replay.benefits import RecallComparison, keeps_to
from hugskill.replay.evidence import CallRef, Evidence, GuardResult, false_flags
from hugskill.replay.quotes import Lines
from hugskill.text import count
from hugskill.traces.recovery import Failure
from hugskill.traces.setbacks import Trouble

Found = Candidate | Draft | Declined
"""A lesson for a Skill, a whole change, or the reason why there is neither."""

_ATTESTING_SESSIONS = 2


@dataclass
class Mining:
    """What the miners of one project work on, and what they have found so far.

    It leaves out the failures that attribution puts down to something that a Skill cannot mend, such as an outage.
    """

    project: Project
    frictions: list[Friction]
    failures: list[tuple[Case, Failure]]
    spoken: list[Case]
    """The Cases in which what people said can teach a Skill."""
    failed: dict[str, set[str]]
    """The ids of the failed Runs that each owner may learn from."""
    noise: Counter[str]
    """The failed calls that are not worth a line each, by kind."""
    candidates: list[Candidate] = field(default_factory=list)
    claimed: set[CallRef] = field(default_factory=set)
    """The calls that a lesson explains. One failure is evidence for one lesson."""
    composed: set[str] = field(default_factory=set)
    """The Cases that followed a Workflow or a playbook. What they did is no new procedure."""

    def unclaimed(self, *troubles: Trouble) -> list[Friction]:
        """Return the Frictions of these kinds, without the calls that are explained already."""
        rests = (
            Friction(friction.cause, [one for one in friction.occurrences if one.call_ref not in self.claimed])
            for friction in self.frictions
            if friction.trouble in troubles
        )
        return [friction for friction in rests if friction.occurrences]


class ProofInputs(NamedTuple):
    """What a lesson is proven on. It is the same whoever wrote the lesson."""

    lesson: Lesson
    trial: GuardResult | None
    """That of its guard, if it has one."""
    cases: list[Case]
    held_out: list[Case]
    """Those of the Cases that belong to no session which it was drawn from."""
    evidence: Evidence
    recall: RecallComparison


class Instructions(NamedTuple):
    """A project's CLAUDE.md or AGENTS.md, as it is searched for one lesson."""

    text: str
    closest: list[str]
    """The passages that are most like the lesson, the best first."""


class Proof(NamedTuple):
    """What the held-out Cases showed: those that the lesson `helped`, and an `account` of that for the reviewer."""

    helped: list[Case]
    account: str
    lack: str | None
    """What is missing for a pass, if anything is."""
    can_wait: bool = True
    """Whether more Cases could still prove it."""
    also: tuple[Case, ...] = ()
    """Further Cases to put on the branch, because the proof cannot be repeated in another clone without them."""


def _is_its_task(lesson: Lesson, case: Case) -> bool:
    if lesson.triggers:
        return any(map(lesson.explains, case.failures))
    return lesson.is_asked_in(case.run.task) and keeps_to(case, [lesson.goal])


@dataclass(frozen=True)
class LessonKind:
    """One kind of lesson: how it is mined, proven and quoted. `lessons.registry` lists the kinds."""

    name: str
    """As it is stored in lessons.yaml."""
    reason: str
    """Why such a lesson is proposed, for its reviewer."""
    benefit: Callable[[ProofInputs], Proof]
    quote: Callable[[Lesson, Case], Lines]
    mine: Callable[[Mining], Iterable[Found]] = lambda mining: ()
    """Some kinds have no miner, since they come out of another kind's or from a model."""
    harm: Callable[[list[Rule], GuardResult, Evidence, Config], str | None] = false_flags
    sessions_needed: Callable[[Lesson, Config], int] = lambda lesson, config: config.min_sessions
    """How many independent sessions it must be drawn from."""
    is_stated: Callable[[Project, Lesson, Instructions], bool] = lambda project, lesson, instructions: False
    """Whether a project's CLAUDE.md or AGENTS.md says it already. Most kinds give `Candidate.names` instead."""
    folder: str = SKILLS
    """Where in the library a new page for it goes."""
    only_describes: bool = False
    """Whether it changes a Skill's description alone, which is all that a host shows before the Skill is loaded."""
    witnesses: int = 1
    """How many Cases it takes to show its benefit."""
    is_attested: bool = False
    """Whether people's own words prove it, rather than a replay."""
    needs_recall: bool = False
    """Whether it helps only if recall finds it from a task."""
    is_method: bool = False
    """Whether it gives the steps of a task, and so names and describes its Skill."""
    is_about: Callable[[Lesson, Case], bool] = _is_its_task
    """Whether a Case is one that it is meant for."""
    is_drafted: bool = False
    """Whether it proves what a model wrote. Such a lesson is found in the Cases by its quotes."""


def fewer_sessions(config: Config) -> int:
    """Return how many sessions are enough where the error names its own cause."""
    return max(min(2, config.min_sessions), config.min_sessions - 1)


def attested(said: list[Case], needed: int = _ATTESTING_SESSIONS) -> Proof:
    """Prove something by people having said it. `said` has one Case of each session."""
    lack = None if len(said) >= needed else f"users must have said it in {needed} independent sessions"
    return Proof(said, f"users said it in {count(len(said), 'independent session')}", lack)
