"""Attribute Runs, and keep what a person says instead."""

from dataclasses import dataclass, field, replace
from typing import Any

from hugskill.drafting.opinions import opinion_of
from hugskill.engines.attribution.gate import Attribution, went_wrong
from hugskill.engines.attribution.verdicts import Verdict
from hugskill.engines.scene import Library, Scene
from hugskill.errors import BadInput
from hugskill.evolution import identity
from hugskill.evolution.casebook import amend, changed_cases
from hugskill.evolution.check import Judge
from hugskill.evolution.consulting import model_of
from hugskill.evolution.intake import Intake
from hugskill.library.cases import CAUSES, OWNERS, Case
from hugskill.library.store import Store
from hugskill.library.tree import Tree
from hugskill.replay.evidence import Evidence
from hugskill.text import listed
from hugskill.transcripts.files import Skipped
from hugskill.transcripts.redaction import Redactor


@dataclass(frozen=True)
class Attributed:
    verdicts: list[tuple[str | None, Case, Verdict]]
    """With each Run's own id, which a copy does not share with its Case."""
    skipped: list[Skipped]
    opinions: dict[str, dict[str, Any]] = field(default_factory=dict)
    """A model's, by Case."""
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        runs = [
            {"run": run, "case": case.id, "went_wrong": is_of_note(case, verdict), **verdict.to_json()}
            | ({"opinion": self.opinions[case.id]} if case.id in self.opinions else {})
            for run, case, verdict in self.verdicts
        ]
        return {"runs": runs, "skipped": [item._asdict() for item in self.skipped]}


def is_of_note(case: Case, verdict: Verdict) -> bool:
    return verdict.confidence > 0 or went_wrong(case)


def attribute(store: Store | None, intake: Intake | None, project: str | None, ask_model: bool = False) -> Attributed:
    """These Runs, or else the hub's Cases, in the light of all of both. Nothing is stored."""
    base, inbox = (store.base(), store.inbox()) if store else (Tree(), Tree())
    judge = Judge(base, inbox, changed_cases(intake, base, inbox)[0] if intake else {})
    judge.require_sound_base()
    if intake:
        chosen = list(
            zip(
                (arrival.run.id for arrival in intake.arrivals),
                identity.cases_of(intake.arrivals, judge.cases.values()),
                strict=True,
            )
        )
    else:
        chosen = [(case.run.id, case) for case in judge.cases.values() if project in (None, case.project)]
    evidence, library = Evidence(judge.cases.values()), Library(base, judge.ontology.rules, inbox)
    gates = {
        name: Attribution(Scene(name, evidence, judge.config, library)) for name in {case.project for _, case in chosen}
    }
    done = Attributed(
        [(run, case, gates[case.project].verdict(case)) for run, case in chosen], intake.skipped if intake else []
    )
    if ask_model:
        if not (model := model_of(store, judge)) or not model.does("opinion"):
            raise BadInput("No model is configured for opinions.", "Set `model` in hugskill.yaml; see docs/model.md.")
        for _, case, verdict in done.verdicts:
            is_unclear = case.outcome == "failure" and verdict.cause == "unclear" and not case.ruling
            if is_unclear and (opinion := opinion_of(model, case)):
                done.opinions[case.id] = opinion
        done.warnings.extend(model.warnings)
    return done


def overrule(store: Store, name: str, owner: str, call: int | None, reason: str) -> Case:
    """`owner` may also be one of the causes that have no owner."""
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
