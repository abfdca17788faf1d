"""Attribute Runs, and keep what a person says instead."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hugskill.attribution.owners import Attribution
from hugskill.attribution.weighing import Attributor, went_wrong
from hugskill.cases import identity
from hugskill.cases.archive import batches
from hugskill.cases.cards import Card
from hugskill.cases.case import CAUSES, OWNERS, Case
from hugskill.cases.casebook import amend, changed_cases
from hugskill.cases.intake import Intake
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.lessons.project import Library, Project
from hugskill.model.asking import model_of
from hugskill.model.opinions import opinion_of
from hugskill.replay.snapshot import Snapshot
from hugskill.text import listed
from hugskill.transcripts.files import Skipped
from hugskill.transcripts.redaction import Redactor


class Judged(NamedTuple):
    """One Run, with who answers for it."""

    run: str | None
    """The Run's own id, which a copy does not share with its Case."""
    case: Card
    went_wrong: bool
    verdict: Attribution
    opinion: dict[str, Any] | None
    """A model's."""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        about = {"run": self.run, "case": self.case.id, "went_wrong": self.went_wrong, **self.verdict.to_json()}
        return about | ({"opinion": self.opinion} if self.opinion else {})


@dataclass(frozen=True)
class Attributed:
    """What `attribute` found: a verdict for each Run."""

    verdicts: list[Judged]
    skipped: list[Skipped]
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {"runs": [one.to_json() for one in self.verdicts], "skipped": [item._asdict() for item in self.skipped]}


def attribute(store: Store | None, intake: Intake | None, project: str | None, ask_model: bool = False) -> Attributed:
    """Say who answers for these Runs, or else for the hub's Cases, in the light of both. Nothing is stored."""
    base, inbox = (store.base(), store.inbox()) if store else (Tree(), Tree())
    snapshot = Snapshot(base, inbox, list(changed_cases(intake, base, inbox, Counter())) if intake else None)
    snapshot.require_sound_base()
    model, archive = model_of(store, snapshot) if ask_model else None, snapshot.evidence.archive
    if ask_model and not (model and model.does("opinion")):
        raise BadInput("No model is configured for opinions.", "Set `model` in hugskill.yaml; see docs/model.md.")
    chosen = (
        list(zip((one.head.id for one in intake.arrivals), identity.cases_of(intake.arrivals, archive), strict=True))
        if intake
        else [(card.run, card.id) for card in archive.cards.values() if project in (None, card.project)]
    )
    found = {}
    for case, verdict in verdicts_of(snapshot, [archive.cards[name] for _, name in chosen]):
        is_unclear = case.outcome == "failure" and verdict.cause == "unclear" and not case.ruling
        opinion = opinion_of(model, case) if model and is_unclear else None
        found[case.id] = archive.cards[case.id], verdict.confidence > 0 or went_wrong(case), verdict, opinion
    verdicts = [Judged(run, *found[name]) for run, name in chosen]
    return Attributed(verdicts, intake.skipped if intake else [], model.warnings if model else [])


def verdicts_of(snapshot: Snapshot, cards: Iterable[Card]) -> Iterator[tuple[Case, Attribution]]:
    """Yield each Case with its Attribution, judged in the light of its project's sample."""
    library = Library(snapshot.base, snapshot.ontology.loaded, snapshot.inbox)
    for project, group in grouped({card.id: card for card in cards}.values(), lambda card: card.project).items():
        for ids in batches((card.id for card in group), snapshot.config.max_cases):
            attributor = Attributor(Project(project, snapshot.evidence.including(ids), snapshot.config, library))
            yield from ((case, attributor.verdict(case)) for case in snapshot.evidence.archive.each(ids))


def overrule(store: Store, name: str, owner: str, call: int | None, reason: str) -> Case:
    """Record a person's ruling on a Case. `owner` may also be one of the causes that have no owner."""
    if owner not in (*OWNERS, *CAUSES):
        raise BadInput(f"{owner} is neither an owner nor a cause.", f"Use {listed((*OWNERS, *CAUSES), 'or')}.")
    cause = owner if owner in CAUSES else "unclear" if owner == "none" else "overruled"

    def ruled(case: Case) -> tuple[Case, dict[str, Any]]:
        if call is not None and not 0 <= call < len(case.run.calls):
            raise BadInput(f"{case.id} has no call {call}.", f"`hugskill show {case.id}` numbers them.")
        ruling = {
            "owner": "none" if owner in CAUSES else owner,
            "cause": cause,
            "call": call,
            "reason": Redactor().text(reason),
        }
        return replace(case, ruling={**ruling, "by": store.repo.identity[0]}), ruling

    return amend(store, name, "verdict", ruled)
