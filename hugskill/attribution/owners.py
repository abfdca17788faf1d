"""Who answers for what went wrong in a Run."""

from typing import Any, NamedTuple

from hugskill.cases.case import Owner

ADVICE = {
    "environment": "Check the machine or the service, and run it again.",
    "model": "Try another model, or give it more room for output.",
    "knowledge": "Give the agent the missing facts or a source for them.",
    "user": "Settle what is wanted, or whether the agent should do it at all.",
    "unclear": "Read the Case, and say what you find with `hugskill overrule`.",
    "memory": "Correct or remove the Note.",
}


class Attribution(NamedTuple):
    """Who answers for a Run, with the cause, the call that shows it, and the evidence in words."""

    owner: Owner
    cause: str
    """With the owner `none`, one of the outside causes. Otherwise the kind of fault."""
    call: int | None
    evidence: str
    confidence: float
    """A fixed rank for the signal, from 0 to 1. It is not a measured probability."""

    @property
    def advice(self) -> str:
        """What a person can do about it."""
        return ADVICE.get(
            self.cause if self.owner == "none" else self.owner,
            "`hugskill learn` proposes a change once enough Runs show it.",
        )

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {**self._asdict(), "advice": self.advice}
