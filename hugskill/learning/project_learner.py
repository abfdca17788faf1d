"""Run the miners on one project, and turn what they find into drafts."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hugskill.attribution.weighing import Attributor
from hugskill.friction.clusters import frictions_of
from hugskill.grouping import connected
from hugskill.learning import composer
from hugskill.learning.already_stated import unless_stated
from hugskill.learning.bypasses import as_a_bypass, hazard_in
from hugskill.learning.masking import without_personal_data
from hugskill.learning.mining import mine_project
from hugskill.learning.placement import gathered, learned_home
from hugskill.learning.prior import PriorDecisions
from hugskill.lessons.drafts import Candidate, Declined, Draft
from hugskill.lessons.kind import Found
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.project import Project
from hugskill.lessons.proof import benefit_of
from hugskill.lessons.registry import kind_of
from hugskill.library.skills import PAGE, Skill, parse_skill
from hugskill.ranking.search import Index
from hugskill.replay.benefits import Benefit, RecallComparison, enough_cases
from hugskill.replay.evidence import try_guard
from hugskill.traces.setbacks import Trouble


@dataclass
class ProjectDrafts:
    """All that came of mining one project. It is kept, and used again while it `stands`."""

    drafts: list[Draft] = field(default_factory=list)
    declined: list[Declined] = field(default_factory=list)
    noise: Counter[str] = field(default_factory=Counter)
    """The failed calls that are not worth a line each, by kind."""
    refusals: dict[str, str | None] = field(default_factory=dict)
    """For the key of each lesson that was found, why it was not wanted, if it was not."""
    frictions: list[dict[str, Any]] = field(default_factory=list)
    """Those that more than one session had, as JSON."""
    portable: list[Candidate] = field(default_factory=list)
    """The proven lessons that could hold for every project."""
    proven: set[str] = field(default_factory=set)
    """The names of the mined drafts that need no more evidence."""

    def stands(self, prior: PriorDecisions, taken: set[str]) -> bool:
        """Say whether it would come out the same after what people have done since."""
        is_named_alike = all(prior.opened.get(key, one.name) == one.name for one in self.drafts for key in one.keys)
        own = {key for draft in self.drafts for key in draft.keys}
        others = taken | {name for key, name in prior.opened.items() if key not in own}
        is_free = not any(draft.name in others for draft in self.drafts if not draft.is_patch)
        return is_named_alike and is_free and all(prior.refused.get(key) == why for key, why in self.refusals.items())


class ProjectLearner:
    """Learns from one project.

    `taken` are the names that the drafts of other projects have, and `shared` the keys of its lessons that are
    proposed for the whole hub.
    """

    def __init__(self, project: Project, prior: PriorDecisions, taken: set[str], shared: Collection[str] = ()) -> None:
        self.project, self.prior, self._taken, self._shared = project, prior, taken, shared
        self.result = ProjectDrafts()
        self._proven: list[tuple[Draft, list[Candidate]]] = []
        self._indexed: tuple[list[Skill], Index] | None = None

    def run(self) -> ProjectDrafts:
        """Mine the project, and make drafts of what is found."""
        project, result = self.project, self.result
        frictions = frictions_of(project.cases, project.evidence.sessions)
        recurring = (one for one in frictions if len(one.sessions) > 1 and one.trouble is not Trouble.UNMATCHED)
        result.frictions = [friction.to_json() for friction in recurring]
        return self.take(list(mine_project(project, Attributor(project), frictions, result.noise)))

    def take(self, found: Sequence[Found]) -> ProjectDrafts:
        """Drop what is not wanted of these lessons, prove the rest, and group them into drafts."""
        result, found = self.result, [without_personal_data(item, self.project.evidence) for item in found]
        candidates = list(self._wanted(item for item in found if not isinstance(item, Draft)))
        groups = [composer.in_order(group) for group in gathered(connected(candidates, self._links))]
        for group in sorted(groups, key=lambda group: -sum(candidate.seen.saving for candidate in group)):
            self._draft(group)
        for draft in (item for item in found if isinstance(item, Draft)):
            if reason := self._refusal(draft.keys):
                result.declined.append(Declined(draft.title, reason))
            else:
                result.drafts.append(draft)
        return result

    def _refusal(self, keys: Collection[str]) -> str | None:
        self.result.refusals |= {key: self.prior.refused.get(key) for key in keys}
        return self.prior.refusal(keys)

    def _wanted(self, found: Iterable[Candidate | Declined]) -> Iterator[Candidate]:
        """Yield the candidates that are not refused, harmful or stated already, and decline the others."""
        for item in found:
            if isinstance(item, Declined):
                self.result.declined.append(item)
            elif name := self._replaced_in(item):
                self.result.declined.append(Declined.covered(item.lesson.summary, name, item.seen))
            elif reason := self._refusal(item.lesson.keys) or self._turned_down(item) or self._harm_in(item):
                self._decline(item, reason)
            elif warning := as_a_bypass(self.project, item):
                self.result.declined.append(warning)
            elif item.lesson.keys.isdisjoint(self._shared):
                for kept in unless_stated(
                    self.project, replace(item, home=item.home or learned_home(self.project, item))
                ):
                    if isinstance(kept, Declined):
                        self.result.declined.append(kept)
                    else:
                        yield kept

    def _replaced_in(self, candidate: Candidate) -> str | None:
        """Return the Skill with a drafted lesson that is this one, or that has taken its place."""
        project, keys = self.project, candidate.lesson.keys
        having = (name for name in project.pages for one in project.lessons(name) if one.model and one.keys & keys)
        return next(having, None)

    def _turned_down(self, candidate: Candidate) -> str | None:
        """Return why a narrower or reworded form of the lesson was refused. One that is in the library was not."""
        merged = {key for name in self.project.pages for lesson in self.project.lessons(name) for key in lesson.keys}
        return self._refusal(candidate.aliases - merged)

    def _harm_in(self, candidate: Candidate) -> str | None:
        """Return why a lesson would fail its check on all the Cases, and take its neighbours with it."""
        evidence, rules = self.project.evidence, rules_of(candidate.guard) if candidate.guard else []
        judge = kind_of(candidate.lesson).harm
        rules = [rule._replace(projects=frozenset([self.project.name])) for rule in rules]
        harm = judge(rules, evidence.trial(rules), evidence, self.project.config) if rules else None
        return f"Its guard does harm: {harm}." if harm else hazard_in(candidate)

    def _decline(self, candidate: Candidate, reason: str) -> None:
        self.result.declined.append(Declined(candidate.lesson.summary, reason, candidate.seen))

    def _open_name(self, candidate: Candidate) -> str | None:
        return next((self.prior.opened[key] for key in sorted(candidate.lesson.keys) if key in self.prior.opened), None)

    def _links(self, candidate: Candidate) -> set[object]:
        skill = candidate.home or self._open_name(candidate)
        return {*(() if candidate.home else candidate.subjects), *([("skill", skill)] if skill else [])}

    def _name(self, candidates: list[Candidate]) -> str:
        if home := next((candidate.home for candidate in candidates if candidate.home), None):
            page = composer.compose(self.project, home, candidates).changes.get(self.project.pages[home].folder + PAGE)
            if (
                not page
                or page.data.count(b"\n") <= self.project.config.max_skill_lines
                or not any(
                    candidate.sections for candidate in candidates if not kind_of(candidate.lesson).only_describes
                )
            ):
                return home
        taken = (
            {skill.name for skill in self.project.library.skills}
            | {draft.name for draft in self.result.drafts}
            | self._taken
        )
        kept = next(filter(None, map(self._open_name, candidates)), None)
        return (
            kept
            if kept and kept not in taken
            else composer.name_for(self.project.name, candidates, taken | set(self.prior.opened.values()))
        )

    def _draft(self, candidates: list[Candidate]) -> None:
        """Draft the proven candidates of a group. One that is short of evidence must not hold up its neighbours."""
        whole = composer.compose(self.project, self._name(candidates), candidates)
        weighed = list(zip(candidates, self._benefits(whole, candidates), strict=True))
        proven = [(candidate, benefit) for candidate, benefit in weighed if not benefit.shortfall]
        # Only what more Runs could still prove is opened without proof.
        kept = proven or [(candidate, benefit) for candidate, benefit in weighed if benefit.can_wait]
        chosen = [candidate for candidate, _ in kept]
        for candidate, benefit in (pair for pair in weighed if pair not in kept):
            opening = "It does not hold" if candidate.lesson.model and not benefit.can_wait else "It waits"
            self._decline(candidate, f"{opening}: {benefit.shortfall}.")
        if not chosen:
            return
        draft = whole if len(chosen) == len(candidates) else composer.compose(self.project, self._name(chosen), chosen)
        is_recalled = bool(proven) and kind_of(chosen[0].lesson).is_method
        if is_recalled and (crowded := self._crowded_out(draft)):
            self._decline(chosen[0], f"Recall could not tell it from {crowded}, which would save more.")
            if chosen[1:]:
                self._draft(chosen[1:])
            return
        witnesses = enough_cases([benefit for _, benefit in kept]) if chosen[0].lesson.model else ()
        self.result.drafts.append(replace(draft, witnesses=tuple(witnesses)))
        self.result.proven.update([draft.name] if proven else [])
        self.result.portable += [
            candidate for candidate in chosen if proven and candidate.is_portable and not candidate.metadata
        ]
        if is_recalled:
            self._proven.append((draft, chosen))

    def _crowded_out(self, newcomer: Draft) -> str | None:
        return next(
            (
                draft.name
                for draft, candidates in self._proven
                if self._benefits(draft, candidates[:1], newcomer)[0].shortfall
            ),
            None,
        )

    def _index_of(self, pages: list[Skill]) -> Index:
        """Return a search index of these pages. The last is kept, since each proven draft is tried on the same."""
        if self._indexed is None or self._indexed[0] != pages:
            self._indexed = pages, Index.of(pages)
        return self._indexed[1]

    def _benefits(self, draft: Draft, candidates: list[Candidate], *beside: Draft) -> list[Benefit]:
        """Prove a draft's lessons.

        Recall is tried with every proven draft merged, so that one does not undo the next.
        """
        drafts = [*(other for other, _ in self._proven), *beside, draft]
        pages: dict[str, Skill] = dict(self.project.pages)
        pages |= {
            other.name: parse_skill(path, file)
            for other in drafts
            for path, file in other.changes.items()
            if file and path.endswith(PAGE)
        }
        needs_recall = any(kind_of(lesson).needs_recall for lesson in draft.lessons)
        recall = RecallComparison(
            self.project.library.index, self._index_of([*pages.values()] if needs_recall else []), draft.name
        )
        trials = [
            try_guard(rules_of(candidate.guard), self.project.cases) if candidate.guard else None
            for candidate in candidates
        ]
        return [
            benefit_of(lesson, trial, self.project.evidence, self.project.config, recall)
            for lesson, trial in zip(draft.lessons, trials, strict=False)
        ]
