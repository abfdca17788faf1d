"""Run the engines on one project, behind the attribution gate, and turn what they find into drafts."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from hugskill.attribution.weighing import Attribution
from hugskill.friction.clusters import frictions_of
from hugskill.grouping import connected
from hugskill.learning import composer
from hugskill.learning.already_stated import unless_stated
from hugskill.learning.bypasses import as_a_bypass, hazard_in
from hugskill.learning.mining import find_pieces
from hugskill.learning.placement import gathered
from hugskill.lessons.drafts import Declined, Draft, Piece
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.project import Scene
from hugskill.lessons.proof import benefit_of
from hugskill.lessons.registry import kind_of
from hugskill.lessons.subjects import COMMANDS, subjects_of
from hugskill.library.skills import PAGE, Skill, parse_skill
from hugskill.ranking.search import Index
from hugskill.replay.benefits import Benefit, Shelf, enough_cases, most_cases
from hugskill.replay.evidence import try_guard
from hugskill.traces.setbacks import Trouble


class Past(NamedTuple):
    """What people have done about lessons so far, by their keys."""

    refused: Mapping[str, str]
    """Why one is not to be proposed again."""
    opened: Mapping[str, str]
    """The name of the Skill in which an open Proposal has it."""

    def refusal(self, keys: Iterable[str]) -> str | None:
        reasons = (self.refused[key] for key in sorted(keys) if key in self.refused)
        return next((f"{reason} `hugskill learn --again` proposes it anew." for reason in reasons), None)


@dataclass
class Harvest:
    drafts: list[Draft] = field(default_factory=list)
    declined: list[Declined] = field(default_factory=list)
    noise: Counter[str] = field(default_factory=Counter)
    """The failed calls that are not worth a line each, by kind."""
    refusals: dict[str, str | None] = field(default_factory=dict)
    """For the key of each lesson that was found, why it was not wanted, if it was not."""
    frictions: list[dict[str, Any]] = field(default_factory=list)
    """Those that more than one session had, as JSON."""
    portable: list[Piece] = field(default_factory=list)
    """The proven lessons that could hold for every project."""

    def stands(self, past: Past, taken: set[str]) -> bool:
        """Whether it would come out the same after what people have done since."""
        is_named_alike = all(past.opened.get(key, one.name) == one.name for one in self.drafts for key in one.keys)
        own = {key for draft in self.drafts for key in draft.keys}
        others = taken | {name for key, name in past.opened.items() if key not in own}
        is_free = not any(draft.name in others for draft in self.drafts if not draft.is_patch)
        return is_named_alike and is_free and all(past.refused.get(key) == why for key, why in self.refusals.items())


class Learner:
    """Learns from one project.

    `taken` are the names that the drafts of other projects have, and `shared` the keys of its lessons that are
    proposed for the whole hub.
    """

    def __init__(self, scene: Scene, past: Past, taken: set[str], shared: Collection[str] = ()) -> None:
        self.scene, self.past, self._taken, self._shared = scene, past, taken, shared
        self.harvest = Harvest()
        self._proven: list[tuple[Draft, list[Piece]]] = []

    def run(self) -> Harvest:
        scene, harvest = self.scene, self.harvest
        frictions = frictions_of(scene.cases, scene.evidence.sessions)
        recurring = (one for one in frictions if len(one.sessions) > 1 and one.trouble is not Trouble.UNMATCHED)
        harvest.frictions = [friction.to_json() for friction in recurring]
        found = list(find_pieces(scene, Attribution(scene), frictions, harvest.noise))
        pieces = list(self._wanted(item for item in found if not isinstance(item, Draft)))
        groups = [composer.in_order(group) for group in gathered(connected(pieces, self._links))]
        for group in sorted(groups, key=lambda group: -sum(piece.seen.saving for piece in group)):
            self._draft(group)
        for draft in (item for item in found if isinstance(item, Draft)):
            if reason := self._refusal(draft.keys):
                harvest.declined.append(Declined(draft.title, reason))
            else:
                harvest.drafts.append(draft)
        return harvest

    def _refusal(self, keys: Collection[str]) -> str | None:
        self.harvest.refusals |= {key: self.past.refused.get(key) for key in keys}
        return self.past.refusal(keys)

    def _wanted(self, found: Iterable[Piece | Declined]) -> Iterator[Piece]:
        for item in found:
            if isinstance(item, Declined):
                self.harvest.declined.append(item)
            elif reason := self._refusal(item.lesson.keys) or self._turned_down(item) or self._harm_in(item):
                self._decline(item, reason)
            elif warning := as_a_bypass(self.scene, item):
                self.harvest.declined.append(warning)
            elif item.lesson.keys.isdisjoint(self._shared):
                for kept in unless_stated(self.scene, replace(item, home=item.home or self._learned_home(item))):
                    if isinstance(kept, Declined):
                        self.harvest.declined.append(kept)
                    else:
                        yield kept

    def _turned_down(self, piece: Piece) -> str | None:
        """Why a narrower or reworded form of the lesson was refused. One that is in the library was not."""
        merged = {key for name in self.scene.pages for lesson in self.scene.lessons(name) for key in lesson.keys}
        return self._refusal(piece.aliases - merged)

    def _harm_in(self, piece: Piece) -> str | None:
        """Why a lesson would fail its check on all the Cases, and take its neighbours with it."""
        evidence, rules = self.scene.evidence, rules_of(piece.guard) if piece.guard else []
        judge = kind_of(piece.lesson).harm
        rules = [rule._replace(projects=frozenset([self.scene.project])) for rule in rules]
        harm = judge(rules, evidence.trial(rules), evidence, self.scene.config) if rules else None
        return f"Its guard does harm: {harm}." if harm else hazard_in(piece)

    def _learned_home(self, piece: Piece) -> str | None:
        """The project's Skill that has a lesson on the same subject, or else the one about all its commands."""
        own = {name: page for name, page in self.scene.skills.items() if page.projects and not page.only_guards}
        subjects = {name: {one for lesson in self.scene.lessons(name) for one in subjects_of(lesson)} for name in own}
        general = (name for name in own if piece.lesson.triggers and own[name].listed("topic") == [COMMANDS])
        return next((name for name in own if piece.subjects & subjects[name]), None) or next(general, None)

    def _decline(self, piece: Piece, reason: str) -> None:
        self.harvest.declined.append(Declined(piece.lesson.summary, reason, piece.seen))

    def _open_name(self, piece: Piece) -> str | None:
        return next((self.past.opened[key] for key in sorted(piece.lesson.keys) if key in self.past.opened), None)

    def _links(self, piece: Piece) -> set[object]:
        skill = piece.home or self._open_name(piece)
        return {*(() if piece.home else piece.subjects), *([("skill", skill)] if skill else [])}

    def _name(self, pieces: list[Piece]) -> str:
        if home := next((piece.home for piece in pieces if piece.home), None):
            page = composer.compose(self.scene, home, pieces).changes.get(self.scene.pages[home].folder + PAGE)
            if (
                not page
                or page.data.count(b"\n") <= self.scene.config.max_skill_lines
                or not any(piece.sections for piece in pieces if piece.lesson.kind != "description")
            ):
                return home
        taken = (
            {skill.name for skill in self.scene.library.skills}
            | {draft.name for draft in self.harvest.drafts}
            | self._taken
        )
        kept = next(filter(None, map(self._open_name, pieces)), None)
        return (
            kept
            if kept and kept not in taken
            else composer.name_for(self.scene.project, pieces, taken | set(self.past.opened.values()))
        )

    def _draft(self, pieces: list[Piece]) -> None:
        """A lesson that is short of evidence must not hold up its proven neighbours."""
        whole = composer.compose(self.scene, self._name(pieces), pieces)
        weighed = list(zip(pieces, self._benefits(whole, pieces), strict=True))
        proven = [(piece, benefit) for piece, benefit in weighed if not benefit.shortfall]
        # Only what more Runs could still prove is opened without proof.
        kept = proven or [(piece, benefit) for piece, benefit in weighed if benefit.can_wait]
        while len(enough_cases(benefits := [benefit for _, benefit in kept])) > most_cases(benefits):
            kept.pop()
        chosen = [piece for piece, _ in kept]
        for piece, benefit in (pair for pair in weighed if pair not in kept):
            self._decline(piece, f"It waits: {benefit.shortfall or 'the related Proposal comes first'}.")
        if not chosen:
            return
        draft = whole if len(chosen) == len(pieces) else composer.compose(self.scene, self._name(chosen), chosen)
        is_recalled = bool(proven) and kind_of(chosen[0].lesson).is_method
        if is_recalled and (crowded := self._crowded_out(draft)):
            self._decline(chosen[0], f"Recall could not tell it from {crowded}, which would save more.")
            if chosen[1:]:
                self._draft(chosen[1:])
            return
        self.harvest.drafts.append(draft)
        self.harvest.portable += [piece for piece in chosen if proven and piece.is_portable and not piece.metadata]
        self._proven += [(draft, chosen)] * is_recalled

    def _crowded_out(self, newcomer: Draft) -> str | None:
        return next(
            (draft.name for draft, pieces in self._proven if self._benefits(draft, pieces[:1], newcomer)[0].shortfall),
            None,
        )

    def _benefits(self, draft: Draft, pieces: list[Piece], *beside: Draft) -> list[Benefit]:
        """Recall is tried with every proven draft merged, so that approving one does not undo the next."""
        drafts = [*(other for other, _ in self._proven), *beside, draft]
        pages: dict[str, Skill] = dict(self.scene.pages)
        pages |= {
            other.name: parse_skill(path, file)
            for other in drafts
            for path, file in other.changes.items()
            if file and path.endswith(PAGE)
        }
        needs_recall = any(kind_of(lesson).needs_recall for lesson in draft.lessons)
        shelf = Shelf(self.scene.library.index, Index.of(pages.values() if needs_recall else ()), draft.name)
        trials = [try_guard(rules_of(piece.guard), self.scene.cases) if piece.guard else None for piece in pieces]
        return [
            benefit_of(lesson, trial, self.scene.evidence, self.scene.config, shelf)
            for lesson, trial in zip(draft.lessons, trials, strict=False)
        ]
