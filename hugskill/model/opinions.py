"""A model's opinion, of an unclear failure or of a Proposal. It is shown to a person, and decides nothing."""

from typing import Any

from hugskill.cases.case import CAUSES, OWNERS, Case
from hugskill.findings import Finding
from hugskill.model.asking import TEXT, Model, shape
from hugskill.model.grounding import shown
from hugskill.text import one_line

_BLAME = (
    "This Run failed. Say who answers for it: memory (a wrong Note), skill (a method that was lacking or wrong),"
    " orchestration (Skills in the wrong order), environment, model, knowledge or user; or unclear. `call` is the"
    " number of the deciding call, or -1. `why` is one sentence."
)
_REVIEW = (
    "Review this change to a library of Skills for AI agents. Object only if it is unsafe, wrong, or does something"
    " other than it says. `why` is one or two sentences."
)


def opinion_of(model: Model, case: Case) -> dict[str, Any] | None:
    """Ask the model who answers for a failed Run."""
    owners = {"type": "string", "enum": [*OWNERS[:-1], *CAUSES]}
    schema = shape(owner=owners, call={"type": "integer"}, why=TEXT)
    reply = model.ask(_BLAME, lambda room: shown([case], room), schema, f"opinion of {case.id}")
    if reply and not -1 <= reply["call"] < len(case.run.calls):
        model.warnings.append(
            f"The opinion that {model.name} gave of {case.id} was dropped: it names no call of the Run."
        )
        return None
    return reply and {**reply, "why": one_line(reply["why"], 400), "model": model.name}


def review_of(model: Model, name: str, diff: str) -> Finding | None:
    """Ask the model whether it objects to a change."""
    schema = shape(verdict={"type": "string", "enum": ["accept", "object"]}, why=TEXT)
    if not (reply := model.ask(_REVIEW, lambda room: diff[:room], schema, f"review of {name}")):
        return None
    objects = reply["verdict"] == "object"
    message = f"{model.name} {'objects' if objects else 'has no objection'}: {one_line(reply['why'], 400)}"
    return Finding(
        "model-review", message, ("Weigh this yourself." if objects else ""), "warning" if objects else "info"
    )
