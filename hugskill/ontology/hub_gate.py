"""The gate of a hub: for one live call, and over recorded Runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hugskill.cases.intake import Intake
from hugskill.git.checkout import Checkout
from hugskill.git.store import Store
from hugskill.git.tree import ONTOLOGY
from hugskill.library.config import read_config
from hugskill.ontology.gate import Decision, GateResult, gate
from hugskill.ontology.packs import Ontology, is_pack
from hugskill.ontology.recorded_runs import Flag, flags
from hugskill.ontology.request import read_request
from hugskill.ontology.rules import RuleSet
from hugskill.ontology.signoffs import Review, settle
from hugskill.runs import Run
from hugskill.transcripts.files import Skipped
from hugskill.transcripts.redaction import Redactor


@dataclass(frozen=True)
class Answer:
    """The gate's Decision on a call, with the Review that holds it if it needs sign-offs."""

    decision: Decision
    review: Review | None
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        review = (
            {"id": self.review.id, "needed": self.review.needed, "signed": self.review.signed} if self.review else None
        )
        return {**self.decision.to_json(), **({"review": review} if review else {})}


@dataclass(frozen=True)
class Audit:
    """What the gate says of recorded Runs: a flag for each finding."""

    runs: list[Run]
    flags: list[Flag]
    skipped: list[Skipped]
    warnings: list[str]

    @property
    def decision(self) -> GateResult:
        """The harshest that any call would have got."""
        return Decision(tuple(flag.finding for flag in self.flags)).decision

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {
            "findings": [
                {
                    **flag.finding.to_json(),
                    "run": self.runs[flag.run].id,
                    "call": flag.number,
                    "tool": flag.call.tool,
                    "ok": flag.call.ok,
                }
                for flag in self.flags
            ],
            "runs": len(self.runs),
            "skipped": [item._asdict() for item in self.skipped],
        }


def merged_rules(store: Store) -> tuple[RuleSet, list[str]]:
    """Return the merged Rules, which alone hold, and a warning for each pack that is edited and not yet merged."""
    base = store.in_force()
    read_config(base)
    return Ontology(base).rules, unmerged_edits(store)


def unmerged_edits(store: Store) -> list[str]:
    """Return a warning for each pack that is edited in the hub's checkout."""
    pending = filter(is_pack, Checkout(store.repo.root).uncommitted([ONTOLOGY]))
    return [f"Your changes to {path} do not hold until they are proposed and approved." for path in pending]


def redacted_findings(decision: Decision) -> Decision:
    """Return a Decision with no secret in its findings, which can quote the call."""
    hide = Redactor().message
    findings = tuple(one._replace(message=hide(one.message), fix=hide(one.fix)) for one in decision.findings)
    return decision._replace(findings=findings)


def ask(
    store: Store, request: Mapping[str, Any], rules_of: Callable[[Store], tuple[RuleSet, list[str]]] = merged_rules
) -> Answer:
    """Judge the call or the final output of one request. `rules_of` can be a quicker way to the merged Rules."""
    history, call = read_request(request)
    rules, warnings = rules_of(store)
    decision = redacted_findings(gate(rules, history, call))
    if decision.decision == "review":
        return Answer(*settle(store, history.project, call, decision), warnings)
    return Answer(decision, None, warnings)


def audit(store: Store, intake: Intake) -> Audit:
    """Run the gate over every call of these Runs."""
    rules, warnings = merged_rules(store)
    runs = [arrival.run for arrival in intake.arrivals]
    found = sorted(flags(rules, runs, recorded=False), key=lambda flag: flag.run)
    return Audit(runs, found, intake.skipped, warnings)
