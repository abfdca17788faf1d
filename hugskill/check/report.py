"""What `check` found out about a Proposal."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from hugskill.cases.case import case_id_in, is_excerpt
from hugskill.check.review_facts import CheckInputs, ReviewFacts, review_facts_of
from hugskill.check.rule_changes import RuleChanges
from hugskill.check.trace_replay import Replay
from hugskill.findings import Finding, Verdict
from hugskill.git.repository import Changes
from hugskill.git.tree import Tree
from hugskill.ledger.open_proposals import Proposal


class Brought(NamedTuple):
    """One excerpt that a Proposal brings: its Case's id, and its file's path and contents."""

    case: str
    path: str
    text: str


@dataclass(frozen=True)
class Report:
    """What checking a Proposal found: its verdict, the findings behind that, and what replay showed."""

    proposal: Proposal
    findings: list[Finding]
    """An `error` fails the Proposal, and a `pending` one leaves it inconclusive."""
    replay: Replay = field(default_factory=Replay)
    rules: RuleChanges | None = None
    base: Tree = field(default_factory=Tree)
    changes: Changes = field(default_factory=dict)
    """What merging would do to `base`."""
    grounds: CheckInputs | None = None

    @cached_property
    def account(self) -> ReviewFacts:
        """The facts for its reviewer: the lessons, their evidence, the diff and the cost."""
        return review_facts_of(self.proposal, self.base, self.changes, self.replay, self.rules, self.grounds)

    @property
    def excerpts(self) -> list[Brought]:
        """All of private Runs that merging it would share, unless it publishes whole Cases."""
        files = ((path, file) for path, file in self.changes.items() if file and is_excerpt(path))
        return [Brought(case_id_in(path) or "", path, file.data.decode(errors="replace")) for path, file in files]

    @property
    def verdict(self) -> Verdict:
        """`pass`, `fail` or `inconclusive`. Only a Proposal that passes can be approved."""
        levels = {finding.level for finding in self.findings}
        return "fail" if "error" in levels else "inconclusive" if "pending" in levels else "pass"

    def brief(self) -> dict[str, Any]:
        """Return the Proposal and its verdict, as a list of Proposals shows them in JSON."""
        return {**self.proposal.to_json(), "verdict": self.verdict}

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {
            "verdict": self.verdict,
            "findings": [finding.to_json() for finding in self.findings],
            "replay": self.replay.to_json(),
            "proposal": self.brief(),
            "excerpts": [excerpt._asdict() for excerpt in self.excerpts],
            **self.account.to_json(),
            **({"ontology": self.rules.to_json()} if self.rules else {}),
        }
