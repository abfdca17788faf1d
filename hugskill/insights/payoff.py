"""Whether each merged lesson has paid: how often its Friction came before the merge and after it."""

from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from hugskill.cases.case import Case, records_in
from hugskill.git.store import Store
from hugskill.git.tree import CASES, Tree
from hugskill.grouping import chance_of_split
from hugskill.hook.cues import tips_of
from hugskill.hook.tips import Tip, for_a_call
from hugskill.insights.past import Past, PastSession, Taught
from hugskill.ledger import decisions
from hugskill.ledger.shared_counts import Counts
from hugskill.lessons.project import Library
from hugskill.lessons.registry import kind_of
from hugskill.library.lessons import LESSONS
from hugskill.replay.overrides import holds_in

Verdict = Literal["better", "worse", "no clear change", "too few"]
_CHANCE = 0.05
_EXPECTED = 5
"""Unless the old rate would have given this many sessions with the Friction since, a like rate shows nothing."""


class Payoff(NamedTuple):
    """One merged lesson, with the sessions that had the chance of its Friction before the merge and after it."""

    lesson: str
    skill: str
    project: str
    summary: str
    merged: str
    counts: Counts
    private: Counts
    """The part of `counts` that only this clone knows, which is what it shares."""
    teammates: int
    """How many teammates have added their counts."""
    is_overridden: bool

    @property
    def verdict(self) -> Verdict:
        """Whether the rate has changed by more than chance would, by Fisher's exact test."""
        counts = self.counts
        before, after = (counts.met_before, counts.chances_before), (counts.met_after, counts.chances_after)
        if not counts.chances_before or not counts.chances_after:
            return "too few"
        if chance_of_split(*before, *after) < _CHANCE:
            return "better"
        if chance_of_split(*after, *before) < _CHANCE:
            return "worse"
        expected = counts.chances_after * counts.met_before / counts.chances_before
        return "no clear change" if expected >= _EXPECTED else "too few"

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        counts = self.counts
        return {
            **{name: getattr(self, name) for name in ("lesson", "skill", "project", "summary", "merged", "teammates")},
            "before": {"sessions": counts.chances_before, "with_friction": counts.met_before},
            "after": {"sessions": counts.chances_after, "with_friction": counts.met_after},
            "verdict": self.verdict,
            "guard": {**counts.holds._asdict(), "keeps_being_overridden": self.is_overridden},
        }


class Merged(NamedTuple):
    """A lesson of the library, and when it was merged."""

    taught: Taught
    time: str


def merged_lessons(store: Store, library: Library) -> list[Merged]:
    """Return the library's lessons that are about a Friction: of calls, or of what people have to say."""
    team = Store(store.repo, library.tree.commit)
    approvals = [event for event in decisions.merges_and_reverts(team) if event.action == "approved"]
    found = []
    for skill in library.skills:
        for lesson in library.lessons.get(skill.folder, ()):
            kind = kind_of(lesson)
            if lesson.cause or lesson.triggers or kind.is_attested or (kind.is_drafted and lesson.kind != "companion"):
                # A lesson that was rolled back and merged again counts from its last merge.
                times = [event.time for event in approvals if event.lessons & lesson.keys]
                commits = [] if times else store.repo.log(team.pinned or "", paths=[skill.folder + LESSONS])
                rules = tuple(rule for rule in library.rules.rules if rule.id == lesson.guard)
                found.append(Merged(Taught(lesson, skill, rules), times[-1] if times else commits[-1].time))
    return found


def published_in(base: Tree) -> Container[str]:
    """Return the ids of the Cases that the base has whole. No clone counts one of which it has only excerpts."""
    return records_in(base, shards=[CASES])


def payoffs(
    merged: Sequence[Merged], past: Past, team: dict[str, list[Counts]], published: Container[str]
) -> Iterator[Payoff]:
    """Yield the payoff of these lessons of one project. Those that say the same count as one.

    A payoff's `private` counts leave out the sessions of the `published` Cases, which every clone counts by itself.
    """
    for summary in dict.fromkeys(one.taught.lesson.summary for one in merged):
        same = [one for one in merged if one.taught.lesson.summary == summary]
        lesson, skill = same[0].taught.lesson, same[0].taught.skill
        counted = list(_counted(past, same, published))
        private = Counts().plus(*(counts for counts, is_shared in counted if not is_shared))
        theirs = team.get(lesson.id, [])
        counts = Counts().plus(*(counts for counts, _ in counted), *theirs)
        is_warning = any(rule.mode == "warn" for rule in same[0].taught.rules)
        is_overridden = is_warning and counts.holds.is_overridden(past.config)
        yield Payoff(
            lesson.id, skill.name, lesson.project, summary, same[0].time, counts, private, len(theirs), is_overridden
        )


def _counted(past: Past, same: list[Merged], published: Container[str]) -> Iterator[tuple[Counts, bool]]:
    """Yield the counts of each session, and whether the whole team has that session."""
    tips = [tip._replace(is_on_its_page=True) for tip in tips_of((one.skill, [one.lesson]) for one, _ in same)]
    cued = [tip for tip in tips if tip.programs or tip.folders or tip.suffixes]
    for session in past.sessions:
        yield _counts_in(session, same, cued, past), any(case.id in published for case in session.cases)


def _counts_in(session: PastSession, same: list[Merged], tips: list[Tip], past: Past) -> Counts:
    """Count one session for one lesson. One with no time cannot be placed, unless the lesson was drawn from it."""
    taught, merged = same[0]
    lesson = taught.lesson
    cases = [case for case in session.cases if lesson.holds_in(case.run)]
    is_a_source = any(case.id in lesson.learned_from for case in cases)
    holds = holds_in(lesson.guard, cases, past.evidence) if lesson.guard else (0, 0, 0)
    has_met = any(_has_met(one.taught, case) for one in same for case in cases)
    had_the_chance = has_met or holds[0] or any(_had_the_chance(tips, case) for case in cases)
    if not had_the_chance or not (session.began or is_a_source):
        return Counts(0, 0, 0, 0, *holds)
    is_after = not is_a_source and datetime.fromisoformat(session.began) >= datetime.fromisoformat(merged)
    return Counts(0, 0, 1, has_met, *holds) if is_after else Counts(1, has_met, 0, 0, *holds)


def _has_met(taught: Taught, case: Case) -> bool:
    kind = kind_of(taught.lesson)
    return bool(kind.quote(taught.lesson, case) if kind.is_attested else taught.met_in(case))


def _had_the_chance(tips: list[Tip], case: Case) -> bool:
    """Say whether a Case ran a program that a lesson names, wrote its kind of file, or worked in its folder.

    Any Case has the chance of a lesson that names none of these.
    """
    return any(not tips or for_a_call(tips, call, only_writing=True) for call in case.run.calls)
