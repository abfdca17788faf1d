"""Run the engines behind the attribution gate, and turn what they find into drafts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from hugskill.engines import composer
from hugskill.engines.attribution.gate import Attribution
from hugskill.engines.drafts import Declined, Draft, Piece
from hugskill.engines.forge import forge_tools
from hugskill.engines.grouping import connected
from hugskill.engines.health import Examiner
from hugskill.engines.memory import learned_notes, upkeep
from hugskill.engines.pieces import find_pieces
from hugskill.engines.pitfalls.guards import rules_of
from hugskill.engines.pitfalls.miner import subjects_of
from hugskill.engines.scene import Library, Scene
from hugskill.engines.stated import unless_stated
from hugskill.library.config import Config
from hugskill.library.skills import PAGE, Skill, parse_skill
from hugskill.progress import Progress, no_progress
from hugskill.recall.search import Index
from hugskill.replay.benefits import MOST_CASES, Benefit, Shelf, benefit_of, enough_cases
from hugskill.replay.evidence import Evidence, try_guard
from hugskill.text import count

_PASSED_OVER = {
    "code": ("failing tests or faulty code", "The code was wrong, not the way it was run."),
    "search": ("searches that found nothing", "Finding nothing is an answer, not a mistake."),
    "protocol": ("errors of the host's own tools", "They are about the host, and no project can teach them."),
    "environment": ("outages, rate limits and other faults of the environment", "The fault was outside."),
    "model": ("malformed or cut-off output of the model", "No Skill can mend that."),
    "knowledge": ("missing knowledge", "A person said so."),
    "user": ("changed or unsupported requests", "A person said so."),
    "unclear": ("unclear causes", "A person said so."),
    "orchestration": ("Skills in the wrong order, left out or in a loop", "They count for a Workflow."),
    "silent": ("failures with no message", "Nothing says that they failed in the same way."),
    "once": ("one-off errors", "Each was seen in one session, with no fix that would carry over."),
    "blocked": ("blocked calls", "They never ran, so they are no evidence."),
}


@dataclass
class Learner:
    evidence: Evidence
    config: Config
    library: Library
    refused: Mapping[str, str]
    """By a lesson's key, why it is not to be proposed again."""
    opened: Mapping[str, str]
    """By a lesson's key, the name of the Skill in which an open Proposal has it."""
    drafts: list[Draft] = field(default_factory=list)
    declined: list[Declined] = field(default_factory=list)
    _proven: list[tuple[Scene, Draft, list[Piece]]] = field(default_factory=list)

    def run(self, progress: Progress = no_progress) -> "Learner":
        noise: Counter[str] = Counter()
        for project in progress(sorted({case.project for case in self.evidence.cases.values()}), "Learning"):
            scene = Scene(project, self.evidence, self.config, self.library)
            pieces = list(self._wanted(scene, find_pieces(scene, Attribution(scene), noise)))
            groups = [composer.in_order(group) for group in connected(pieces, self._links)]
            for group in sorted(groups, key=lambda group: -sum(piece.seen.saving for piece in group)):
                self._draft(scene, group)
            self.take(forge_tools(scene))
        self._tend()
        self.drafts.sort(key=lambda draft: -draft.saving)
        self.declined.sort(
            key=lambda item: (
                not item.seen,
                not (item.seen and item.seen.calls),
                -(item.seen.sessions if item.seen else 0),
            )
        )
        self.declined += [
            Declined(f"{count(noise[kind], 'call')}: {what}", why)
            for kind, (what, why) in _PASSED_OVER.items()
            if noise[kind]
        ]
        return self

    def _tend(self) -> None:
        """The memory engine goes last, so that a patch to a Skill is tried before its retirement."""
        examiner = Examiner(self.evidence, self.config, self.library)
        self.take(
            [*learned_notes(self.evidence, self.library), *upkeep(examiner, {draft.name for draft in self.drafts})]
        )

    def take(self, found: Iterable[Draft | Declined]) -> None:
        """Drafts that come whole, unless people have turned them down."""
        for item in found:
            if isinstance(item, Declined):
                self.declined.append(item)
            elif reason := self._refusal(item.keys):
                self.declined.append(Declined(item.title, reason))
            else:
                self.drafts.append(item)

    def _refusal(self, keys: Iterable[str]) -> str | None:
        reasons = (self.refused[key] for key in sorted(keys) if key in self.refused)
        return next((f"{reason} `hugskill learn --again` proposes it anew." for reason in reasons), None)

    def _wanted(self, scene: Scene, found: Iterable[Piece | Declined]) -> Iterator[Piece]:
        for item in found:
            if isinstance(item, Declined):
                self.declined.append(item)
            elif reason := self._refusal(item.lesson.keys):
                self._decline(item, reason)
            else:
                learned = (
                    name
                    for name in scene.skills
                    if any(item.subjects & subjects_of(lesson) for lesson in scene.lessons(name))
                    and not scene.skills[name].only_guards
                )
                for kept in unless_stated(scene, replace(item, home=item.home or next(learned, None))):
                    if isinstance(kept, Declined):
                        self.declined.append(kept)
                    else:
                        yield kept

    def _decline(self, piece: Piece, reason: str) -> None:
        self.declined.append(Declined(piece.lesson.summary, reason, piece.seen))

    def _open_name(self, piece: Piece) -> str | None:
        return next((self.opened[key] for key in sorted(piece.lesson.keys) if key in self.opened), None)

    def _links(self, piece: Piece) -> set[object]:
        skill = piece.home or self._open_name(piece)
        return {*(() if piece.home else piece.subjects), *([("skill", skill)] if skill else [])}

    def _name(self, scene: Scene, pieces: list[Piece]) -> str:
        if home := next((piece.home for piece in pieces if piece.home), None):
            page = composer.compose(scene, home, pieces).changes.get(scene.pages[home].folder + PAGE)
            if (
                not page
                or page.data.count(b"\n") <= self.config.max_skill_lines
                or not any(piece.sections for piece in pieces if piece.lesson.kind != "description")
            ):
                return home
        taken = {skill.name for skill in self.library.skills} | {draft.name for draft in self.drafts}
        kept = next(filter(None, map(self._open_name, pieces)), None)
        return (
            kept
            if kept and kept not in taken
            else composer.name_for(scene.project, pieces, taken | set(self.opened.values()))
        )

    def _draft(self, scene: Scene, pieces: list[Piece]) -> None:
        """A lesson that is short of evidence must not hold up its proven neighbours."""
        whole = composer.compose(scene, self._name(scene, pieces), pieces)
        weighed = list(zip(pieces, self._benefits(scene, whole, pieces), strict=True))
        proven = [(piece, benefit) for piece, benefit in weighed if not benefit.shortfall]
        # Only what more Runs could still prove is opened without proof.
        kept = proven or [(piece, benefit) for piece, benefit in weighed if benefit.can_wait]
        while len(enough_cases([benefit for _, benefit in kept])) > MOST_CASES:
            kept.pop()
        chosen = [piece for piece, _ in kept]
        for piece, benefit in (pair for pair in weighed if pair not in kept):
            self._decline(piece, f"It waits: {benefit.shortfall or 'the related Proposal comes first'}.")
        if not chosen:
            return
        draft = whole if len(chosen) == len(pieces) else composer.compose(scene, self._name(scene, chosen), chosen)
        is_recalled = bool(proven) and chosen[0].lesson.kind in ("procedure", "workflow")
        if is_recalled and (crowded := self._crowded_out(scene, draft)):
            self._decline(chosen[0], f"Recall could not tell it from {crowded}, which would save more.")
            if chosen[1:]:
                self._draft(scene, chosen[1:])
            return
        self.drafts.append(draft)
        self._proven += [(scene, draft, chosen)] * is_recalled

    def _crowded_out(self, scene: Scene, newcomer: Draft) -> str | None:
        earlier = ((draft, pieces) for place, draft, pieces in self._proven if place is scene)
        return next(
            (
                draft.name
                for draft, pieces in earlier
                if self._benefits(scene, draft, pieces[:1], newcomer)[0].shortfall
            ),
            None,
        )

    def _benefits(self, scene: Scene, draft: Draft, pieces: list[Piece], *beside: Draft) -> list[Benefit]:
        """Recall is tried with every proven draft merged, so that approving one does not undo the next."""
        drafts = [*(other for _, other, _ in self._proven), *beside, draft]
        pages: dict[str, Skill] = dict(scene.pages)
        pages |= {
            other.name: parse_skill(path, file)
            for other in drafts
            for path, file in other.changes.items()
            if file and path.endswith(PAGE)
        }
        needs_recall = any(lesson.kind in ("procedure", "workflow", "description") for lesson in draft.lessons)
        shelf = Shelf(self.library.index, Index.of(pages.values() if needs_recall else ()), draft.name)
        trials = [try_guard(rules_of(piece.guard), scene.cases) if piece.guard else None for piece in pieces]
        return [
            benefit_of(lesson, trial, self.evidence, self.config, shelf)
            for lesson, trial in zip(draft.lessons, trials, strict=False)
        ]
