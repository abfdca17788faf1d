"""From Cases to drafts of Skills, with a reason for everything that was passed over."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from hugskill.engines.drafts import Declined, Draft, Known, Seen
from hugskill.engines.pitfalls import drafting, wording
from hugskill.engines.pitfalls.guards import rules_of
from hugskill.engines.pitfalls.mistakes import Mistake, Sighting, connected, find_mistakes, grouped
from hugskill.engines.pitfalls.pitfall import NoLesson, Pitfall, draw
from hugskill.library.cases import Case
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson, read_lessons
from hugskill.library.skills import folder_of
from hugskill.library.tree import SKILLS, Tree
from hugskill.ontology.packs import is_guard
from hugskill.ontology.rules import RuleSet
from hugskill.progress import Progress, no_progress
from hugskill.replay.evidence import Evidence, benefit_of, try_guard
from hugskill.replay.trace import flags
from hugskill.text import count
from hugskill.traces import symptoms

_PASSED_OVER = {
    "code": ("failing tests or faulty code", "The code was wrong, not the way it was run."),
    "search": ("searches that found nothing", "Finding nothing is an answer, not a mistake."),
    "protocol": ("errors of the host's own tools", "They are about the host, and no project can teach them."),
    "outage": ("outages and rate limits", "The fault was outside."),
    "silent": ("failures with no message", "Nothing says that they failed in the same way."),
    "once": ("one-off errors", "Each was seen in one session, with no fix that would carry over."),
    "blocked": ("blocked calls", "They never ran, so they are no evidence."),
}
_LESSONS_AT_ONCE = 6
"""A Proposal brings at most ten Cases, and each lesson needs a held-out one."""


class _Found(NamedTuple):
    pitfall: Pitfall
    lesson: Lesson
    seen: Seen
    shortfall: str | None


@dataclass
class Miner:
    evidence: Evidence
    config: Config
    base: Tree
    rules: RuleSet
    known: Known
    drafts: list[Draft] = field(default_factory=list)
    declined: list[Declined] = field(default_factory=list)
    _noise: Counter[str] = field(default_factory=Counter)

    def run(self, progress: Progress = no_progress) -> "Miner":
        merged = {
            _name(folder): lessons for folder, lessons in read_lessons(self.base).items() if folder.startswith(SKILLS)
        }
        for project, cases in progress(
            sorted(grouped(self.evidence.cases.values(), lambda case: case.project).items()), "Learning"
        ):
            own = {
                name: lessons
                for name, lessons in merged.items()
                if any(lesson.project == project for lesson in lessons)
            }
            found = [item for mistake in find_mistakes(self._sightings(cases, own)) if (item := self._study(mistake))]
            found.sort(key=lambda item: -item.seen.sessions)
            for related in connected(found, partial(self._links, merged=own)):
                self._draft(related, own)
        self.drafts.sort(key=lambda draft: -sum(seen.sessions for seen in draft.seen))
        self.declined.sort(key=lambda item: (-item.seen.sessions, -item.seen.calls) if item.seen else (0, 0))
        for kind, (what, why) in _PASSED_OVER.items():
            if self._noise[kind]:
                self.declined.append(Declined(f"{count(self._noise[kind], 'call')}: {what}", why))
        return self

    def _sightings(self, cases: list[Case], merged: dict[str, list[Lesson]]) -> list[Sighting]:
        """The failures that could hold a lesson which the library lacks."""
        guards = RuleSet(filter(is_guard, self.rules.rules))
        guarded = {
            (cases[flag.run].id, flag.number): _name(folder_of(flag.finding.path or "") or "")
            for flag in flags(guards, [case.run for case in cases])
        }

        def skill_with(sighting: Sighting) -> str | None:
            teaching = (
                name for name, lessons in merged.items() if any(lesson.explains(sighting.failure) for lesson in lessons)
            )
            return next(teaching, None) or guarded.get((sighting.case.id, sighting.failure.step.number))

        self._noise["blocked"] += sum(bool(call.blocked) for case in cases for call in case.run.calls)
        sightings = [
            Sighting(case, self.evidence.sessions[case.id], failure) for case in cases for failure in case.failures
        ]
        # Failures that an edit or a plain retry ended stay in: they speak against any other fix.
        kinds = grouped(
            sightings,
            lambda sighting: None if sighting.failure.noise in ("code", "cleared") else sighting.failure.noise,
        )
        self._noise.update({kind: len(group) for kind, group in kinds.items() if kind})
        skills = grouped(kinds.get(None, []), skill_with)
        for name, group in skills.items():
            if name:
                self.declined.append(
                    Declined(wording.complaint(group), f"The Skill {name} already covers it.", wording.seen(group))
                )
        return skills.get(None, [])

    def _study(self, mistake: Mistake) -> _Found | None:
        if 2 * sum(sighting.failure.is_about_code for sighting in mistake) > len(mistake):
            self._noise["code"] += len(mistake)
            return None
        try:
            pitfall = draw(mistake, self.evidence, self.config)
        except NoLesson as why:
            if _is_near_miss(mistake):
                self.declined.append(Declined(wording.complaint(mistake), str(why), wording.seen(mistake)))
            else:
                self._noise["once"] += len(mistake)
            return None
        lesson, seen = drafting.lesson_of(pitfall, "draft"), wording.seen(mistake, pitfall.fix)
        if reason := next((self.known.refused[key] for key in sorted(lesson.keys) if key in self.known.refused), None):
            self.declined.append(Declined(lesson.summary, f"{reason} `hugskill learn --again` proposes it anew.", seen))
            return None
        cases = self.evidence.in_scope(frozenset([lesson.project]))
        trial = try_guard(rules_of(pitfall.guard.spec), cases) if pitfall.guard else None
        return _Found(pitfall, lesson, seen, benefit_of(lesson, trial, self.evidence, self.config).shortfall)

    def _links(self, item: _Found, merged: dict[str, list[Lesson]]) -> set[object]:
        homes = {self._home([item], merged), self._open_name([item])} - {None}
        return {*drafting.subjects_of(item.lesson), *(("skill", name) for name in homes)}

    def _home(self, related: list[_Found], merged: dict[str, list[Lesson]]) -> str | None:
        subjects = {subject for item in related for subject in drafting.subjects_of(item.lesson)}
        return next(
            (
                name
                for name, lessons in merged.items()
                if any(subjects & drafting.subjects_of(lesson) for lesson in lessons)
            ),
            None,
        )

    def _open_name(self, related: list[_Found]) -> str | None:
        return next(
            (self.known.open[key] for item in related for key in sorted(item.lesson.keys) if key in self.known.open),
            None,
        )

    def _draft(self, related: list[_Found], merged: dict[str, list[Lesson]]) -> None:
        """A lesson that is short of evidence must not hold up its proven neighbours."""
        chosen = ([item for item in related if not item.shortfall] or related)[:_LESSONS_AT_ONCE]
        for item in related:
            if not any(item is other for other in chosen):
                reason = (
                    f"It waits: {item.shortfall}."
                    if item.shortfall
                    else "It waits until the related Proposal is decided."
                )
                self.declined.append(Declined(item.lesson.summary, reason, item.seen))
        pitfalls, home = [item.pitfall for item in chosen], self._home(related, merged)
        taken = {_name(folder) for path in self.base.paths(SKILLS) if (folder := folder_of(path))} | {
            draft.name for draft in self.drafts
        }
        kept = self._open_name(related)
        name = home or (
            kept if kept and kept not in taken else drafting.name_for(pitfalls, taken | set(self.known.open.values()))
        )
        changes = (
            drafting.patched_skill(self.base, name, merged[name], pitfalls)
            if home
            else drafting.new_skill(name, pitfalls)
        )
        lessons = tuple(drafting.lesson_of(pitfall, name) for pitfall in pitfalls)
        self.drafts.append(
            Draft(name, drafting.title_for(pitfalls), changes, lessons, tuple(item.seen for item in chosen), bool(home))
        )


def _is_near_miss(mistake: Mistake) -> bool:
    """Within a single session, only a plain error that came back or had a clear fix is worth a mention."""
    if len({sighting.session for sighting in mistake}) > 1:
        return True
    failure = mistake[0].failure
    is_fixed = any(remedy.sure and fix.kind != "value" for fix, remedy in failure.remedies.items())
    is_typo = symptoms.is_absence(failure.error.line) and any("/" in word for word in failure.step.stem[1:])
    return symptoms.names_a_fault(failure.error.line) and ((is_fixed and not is_typo) or len(mistake) > 1)


def _name(folder: str) -> str:
    return folder.rstrip("/").rpartition("/")[2]
