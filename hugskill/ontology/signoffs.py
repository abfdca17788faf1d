"""Calls that wait for review, and who signed them off. It is a record, not authentication."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from hugskill.errors import BadInput, Refused
from hugskill.findings import Finding
from hugskill.git.repository import Changes, File
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.library.schemas import suggestion
from hugskill.ontology.gate import Decision
from hugskill.runs import Call
from hugskill.text import count, digest
from hugskill.transcripts.redaction import Redactor

REVIEWS = "refs/hugskill/reviews"
_WAITING = "waiting/"


@dataclass(frozen=True)
class Review:
    """A call that the gate holds until `needed` people have signed it off."""

    id: str
    project: str | None
    tool: str
    args: Any
    rules: list[str]
    message: str
    needed: int
    signed: list[str]
    """The addresses of the git identities that signed."""

    @property
    def missing(self) -> int:
        """How many more sign-offs it needs."""
        return max(0, self.needed - len(self.signed))

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return asdict(self)


def _records(store: Store) -> Tree:
    return Tree(store.repo, store.repo.resolve(REVIEWS))


def _write(store: Store, records: Tree, changes: Changes, message: str) -> None:
    store.repo.move_ref(
        REVIEWS, store.repo.commit([records.commit] if records.commit else [], changes, message + "\n"), records.commit
    )


def _file(review: Review) -> File:
    return File(json.dumps(review.to_json(), ensure_ascii=False, indent=1).encode())


def waiting(store: Store) -> dict[str, Review]:
    """Return the calls that wait for sign-offs, by id."""
    reviews = (Review(**json.loads(file.data)) for _, file in _records(store).files(_WAITING))
    return {review.id: review for review in reviews}


def settle(store: Store, project: str | None, call: Call, decision: Decision) -> tuple[Decision, Review]:
    """Hold a call that needs review, or spend its sign-offs and let it through. They cover that call, once."""
    held = [finding for finding in decision.findings if finding.level == "review" and finding.path]
    rules = sorted(finding.rule for finding in held)
    # A host lets the agent describe a command anew each time.
    subject = (
        {"command": call.command} if call.command else call.args if call.result is None else [call.args, call.result]
    )
    name = digest(project, call.tool, subject, rules, length=16)
    with store.lock():
        records, redactor = _records(store), Redactor()
        stored = waiting(store).get(name)
        asked = Review(
            name,
            project and redactor.text(project),
            redactor.text(call.tool),
            redactor.value(subject),
            rules,
            redactor.text(held[0].message),
            decision.signoffs,
            [],
        )
        review = replace(asked, signed=stored.signed) if stored else asked
        if not review.missing:
            spent = f"spent/{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{name}.json"
            _write(store, records, {f"{_WAITING}{name}.json": None, spent: _file(review)}, f"Let {name} through")
            signed = [Finding(rule, f"Signed off by {', '.join(review.signed)}.", level="log") for rule in rules]
            return Decision((*(finding for finding in decision.findings if finding.level != "review"), *signed)), review
        if review != stored:
            _write(store, records, {f"{_WAITING}{name}.json": _file(review)}, f"Hold {name} for review")
    ask = f" It waits for {count(review.missing, 'sign-off')}: ask a person to run `hugskill signoff {name}`."
    findings = tuple(
        finding._replace(fix=finding.fix + ask) if finding in held else finding for finding in decision.findings
    )
    return decision._replace(findings=findings), review


def sign(store: Store, name: str) -> Review:
    """Add the current git identity's sign-off to a held call."""
    with store.lock():
        records, reviews = _records(store), waiting(store)
        if name not in reviews:
            raise BadInput(
                f"No call waits for review as {name}.",
                suggestion(name, reviews) or "`hugskill signoff` lists those that do.",
            )
        review, who = reviews[name], store.repo.identity[1].lower()
        if who in review.signed:
            raise Refused(
                f"{who} has signed {name} already.",
                "A committee needs different git identities." if review.missing else "",
            )
        review = replace(review, signed=[*review.signed, who])
        _write(store, records, {f"{_WAITING}{name}.json": _file(review)}, f"Sign off {name}")
    return review
