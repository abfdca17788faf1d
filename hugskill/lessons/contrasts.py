"""Contrasts: what a model says sets the failed Runs apart. `learning.model_contrast` asks for them."""

from hugskill.lessons.kind import LessonKind, Proof, ProofInputs
from hugskill.replay.evidence import stopped_runs
from hugskill.text import count


def _sets_apart(inputs: ProofInputs) -> Proof:
    trial = inputs.trial
    flagged = {case_id for case_id, _ in (*trial.worked, *trial.failed)} if trial else set()
    failed = inputs.evidence.one_each(
        case for case in inputs.held_out if case.outcome == "failure" and case.id in flagged
    )
    lack = "it needs two held-out failed Runs that its guard flags" if trial else "only agent replay can test it"
    return Proof(failed, f"it flags {count(len(failed), 'held-out failed Run')}", None if len(failed) > 1 else lack)


CONTRAST = LessonKind(
    "contrast",
    "A model found that it sets the failed Runs apart.",
    benefit=_sets_apart,
    quote=lambda lesson, case: [("outcome", case.outcome)],
    harm=stopped_runs,
    witnesses=2,
)
