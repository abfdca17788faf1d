"""What a lesson has shown on Cases that it was not drawn from. Each kind in `lessons` says what it must show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from hugskill.cases.case import Case
from hugskill.library.lessons import Lesson
from hugskill.ranking.search import Index
from hugskill.traces.achievements import SKILL, follows, name_of
from hugskill.traces.steps import Words

Basis = Literal["replayed", "attested", "unproven"]
"""What a lesson rests on: a replay on held-out Cases, people's own words, or nothing yet."""
_TOP = 3


class RecallComparison(NamedTuple):
    """Recall without a change and with it, and the name of the Skill that holds the lesson."""

    before: Index
    after: Index
    name: str

    def finds(self, case: Case, index: Index, by_description: bool = False) -> bool:
        """Say whether the Skill is among the top three for a Case's task."""
        hits = index.search(case.run.task, _TOP, case.project, by_description)
        return any(hit.doc.name == self.name for hit in hits)


@dataclass(frozen=True)
class Benefit:
    """What one lesson has shown. It passes if it has no `shortfall`."""

    lesson: Lesson
    learned_from: int
    """Independent sessions that it was drawn from."""
    helped: tuple[str, ...]
    """The Cases that show its benefit, one a session."""
    account: str
    shortfall: str | None
    can_wait: bool
    """Whether it lacks only more Cases, and none speaks against it."""
    witnesses: int = 1
    """How many of the helped Cases another clone needs in order to show the same."""
    also: tuple[str, ...] = ()
    """The other Cases that it needs."""
    proof: Basis = "unproven"

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        fields = {name: getattr(self.lesson, name) for name in ("id", "kind", "summary", "text", "guard")}
        shown = {"helped_cases": list(self.helped), "account": self.account, "proof": self.proof}
        drafted = {"model": self.lesson.model, "quotes": list(self.lesson.quotes)} if self.lesson.model else {}
        return {**fields, **drafted, "learned_from": self.learned_from, **shown}


def enough_cases(benefits: Sequence[Benefit]) -> list[str]:
    """Choose few Cases that between them show every one of these benefits."""
    chosen: list[str] = []
    for benefit in benefits:
        chosen += [case_id for case_id in benefit.also if case_id not in chosen]
        spare = sorted(
            (case_id for case_id in benefit.helped if case_id not in chosen),
            key=lambda case_id: -sum(case_id in other.helped for other in benefits),
        )
        chosen += spare[: max(0, benefit.witnesses - len(set(chosen).intersection(benefit.helped)))]
    return chosen


def names_in(case: Case) -> list[Words]:
    """Return the names of the steps that worked in a Case."""
    return [name_of(step) for step in case.steps if not step.error]


def keeps_to(case: Case, steps: Iterable[Words]) -> bool:
    """Say whether a Case took these steps in order.

    A transcript may not say when a Skill was loaded, so Skills and calls are each checked for their own order.
    """
    path = list(steps)
    skills, calls = ([step for step in path if step[0].startswith(SKILL) == wanted] for wanted in (True, False))
    return follows(((SKILL + name,) for name in case.run.skills), skills) and follows(names_in(case), calls)
