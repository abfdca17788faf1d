"""How each Skill is doing, from the Cases: used, confirmed, drifting or passed over."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

from hugskill.attribution.weighing import Attributor
from hugskill.cases.cards import Card
from hugskill.cases.case import Case
from hugskill.git.store import Store
from hugskill.ledger.shared_counts import Counts, teammates_counts
from hugskill.lessons.project import Library, Project
from hugskill.lessons.registry import kind_of
from hugskill.library.config import Config
from hugskill.library.notes import FADED
from hugskill.library.skills import Skill, folder_of
from hugskill.library.teachings import teachings_of
from hugskill.ontology.rules import Rule
from hugskill.replay.evidence import Evidence, false_flags, has_started_to_work
from hugskill.replay.overrides import holds_of
from hugskill.replay.snapshot import Snapshot

_FAILURES_IN_A_ROW = 3
_PASSES_THAT_HALVE = 8
_NEWEST = 200
"""How many Cases are read for one Skill."""


@dataclass(frozen=True)
class Health:
    """How one Skill is doing: how often it was offered and loaded, and how those Runs ended."""

    name: str
    offered: int
    loaded: int
    succeeded: int
    failed: int
    last_confirmed: str | None
    strength: float
    stale: str | None
    """Why, if it is."""
    mistakes: list[dict[str, Any]]
    """Each learned mistake, with the sessions in which it has come back."""
    is_faded: bool = False
    overridden: list[dict[str, Any]] = field(default_factory=list)
    """Its guards that agents keep overriding, with the sessions of this clone and of teammates who share counts."""

    @property
    def is_fading(self) -> bool:
        """Whether it has been passed over so often that `learn` will propose to let it fade."""
        return self.strength < FADED and not self.is_faded

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        fields = asdict(self)
        return {**fields, "faded": fields.pop("is_faded"), "status": self.status}

    @property
    def status(self) -> Literal["ok", "fading", "overridden", "stale", "faded"]:
        """Its state in one word."""
        if self.is_faded or self.stale:
            return "faded" if self.is_faded else "stale"
        return "overridden" if self.overridden else "fading" if self.is_fading else "ok"


class Examiner:
    """Works out the Health of Skills from the hub's Cases."""

    def __init__(self, evidence: Evidence, config: Config, library: Library) -> None:
        self.evidence, self.config, self.library = evidence, config, library
        self._gates: dict[str, Attributor] = {}
        self._met: dict[str, list[Card]] = {}
        for card in evidence.cards.values():
            for name in {*card.skills, *card.offered}:
                self._met.setdefault(name, []).append(card)
        self._guards: dict[str, list[Rule]] = {}
        for rule in library.rules.rules:
            self._guards.setdefault(folder_of(rule.path or "") or "", []).append(rule)

    def health(self, skill: Skill) -> Health:
        """Return the Health of one Skill."""
        met = self._met.get(skill.name, [])
        loaded = [card for card in met if skill.name in card.skills]
        good = [card for card in loaded if card.outcome == "success"]
        # Being retrieved renews nothing, and time alone costs nothing: a rare lesson that works stays.
        since = [card for card in met if not good or card.order > good[-1].order]
        passed_over = self._passed_over(skill, [card for card in since if skill.name not in card.skills][-_NEWEST:])
        strength = 1.0 if skill.is_pinned else 0.5 ** (passed_over / _PASSES_THAT_HALVE / (1 + len(good)) ** 0.5)
        return Health(
            skill.name,
            sum(skill.name in card.offered for card in met),
            len(loaded),
            len(good),
            sum(card.outcome == "failure" for card in loaded),
            good[-1].time or None if good else None,
            round(strength, 3),
            next(self._drift(skill, [card for card in since if skill.name in card.skills]), None),
            list(self._mistakes(skill)),
            skill.is_faded,
            list(self._overridden(skill)),
        )

    @cached_property
    def _team(self) -> dict[str, list[Counts]]:
        return teammates_counts(self.library.tree.repo)

    def _overridden(self, skill: Skill) -> Iterator[dict[str, Any]]:
        lessons = self.library.lessons.get(skill.folder, ())
        for guard in dict.fromkeys(rule.id for rule in self._guards.get(skill.folder, ()) if rule.mode == "warn"):
            theirs = next((self._team.get(lesson.id, []) for lesson in lessons if lesson.guard == guard), [])
            holds = Counts(0, 0, 0, 0, *holds_of(guard, self.evidence)).plus(*theirs).holds
            if holds.is_overridden(self.config):
                yield {"guard": guard, **holds._asdict()}

    def _passed_over(self, skill: Skill, cards: list[Card]) -> int:
        """Count the sessions that were offered a Skill, and neither loaded it nor did what it says."""
        if skill.is_reminder or not cards:
            return 0
        archive, sessions, advises = self.evidence.archive, self.evidence.sessions, teachings_of(skill.body).advises
        cases = archive.each(card.id for card in cards)
        return archive.memo.of(
            ("passed over", skill.name),
            (skill.body, [(card.stamp, sessions[card.id]) for card in cards]),
            lambda: len({sessions[case.id] for case in cases if not any(map(advises, case.steps))}),
        )

    def _drift(self, skill: Skill, uses: list[Card]) -> Iterator[str]:
        """Yield why a Skill is stale.

        `uses` are those since it last succeeded; ones that a later lesson answers do not count.
        """
        lessons = self.library.lessons.get(skill.folder, [])
        answered = max((lesson.last_seen for lesson in lessons), default="")
        failed = [card for card in uses if card.outcome == "failure" and (not answered or card.time > answered)]
        suspects = self.evidence.load(card.id for card in failed[-_NEWEST:] if len(failed) >= _FAILURES_IN_A_ROW)
        if len({self.evidence.sessions[case.id] for case in suspects if self._is_to_blame(case)}) >= _FAILURES_IN_A_ROW:
            yield f"its last {len(failed)} uses failed"
        pitfalls = {lesson.guard for lesson in lessons if kind_of(lesson).harm is false_flags}
        for rule in self._guards.get(skill.folder, ()):
            if (rule.id in pitfalls or not lessons) and has_started_to_work(self.evidence.trial([rule]), self.evidence):
                yield f"the call that {rule.id} guards against has started to work"

    def _is_to_blame(self, case: Case) -> bool:
        if case.project not in self._gates:
            self._gates = {case.project: Attributor(Project(case.project, self.evidence, self.config, self.library))}
        return self._gates[case.project].leaves_to("skill", case)

    def _mistakes(self, skill: Skill) -> Iterator[dict[str, Any]]:
        for lesson in (lesson for lesson in self.library.lessons.get(skill.folder, ()) if lesson.fix):
            later = [card for card in self.evidence.whole(lesson.project) if card.time > lesson.last_seen]
            again = {self.evidence.sessions[card.id] for card in later if card.shows(lesson)}
            theirs = Counts().plus(*self._team.get(lesson.id, ()))
            yield {
                "summary": lesson.summary,
                "sessions_since": len({self.evidence.sessions[card.id] for card in later}) + theirs.chances_after,
                "came_back": len(again) + theirs.met_after,
            }


def health(store: Store) -> list[Health]:
    """Return the Health of every merged Skill."""
    snapshot = Snapshot.of(store)
    library = Library(snapshot.base, snapshot.ontology.loaded)
    examiner = Examiner(snapshot.evidence, snapshot.config, library)
    return [examiner.health(skill) for skill in library.skills]
