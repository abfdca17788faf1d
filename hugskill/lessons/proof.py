"""Prove a lesson by the rules of its kind, and quote the Cases that show it."""

from collections.abc import Container, Iterator
from itertools import islice

from hugskill.cases.case import case_folder
from hugskill.lessons.kind import ProofInputs
from hugskill.lessons.registry import kind_of
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.library.skills import PAGE
from hugskill.replay.benefits import Basis, Benefit, RecallComparison
from hugskill.replay.evidence import Evidence, GuardResult
from hugskill.replay.quotes import Quote
from hugskill.text import count, one_line

_WIDTH = 160
_ATTESTING_QUOTES = 3


def benefit_of(
    lesson: Lesson, trial: GuardResult | None, evidence: Evidence, config: Config, recall: RecallComparison
) -> Benefit:
    """Prove a lesson on its project's Cases. `trial` is the result of its guard, if it has one."""
    # A clone may lack some of the Cases that a lesson was drawn from. Each of those stands for its own session.
    drawn = {evidence.sessions.get(case_id, case_id) for case_id in lesson.learned_from}
    cases = [case for case in evidence.cases_for(lesson) if lesson.holds_in(case.run)]
    held_out = [case for case in cases if evidence.sessions[case.id] not in drawn]
    kind = kind_of(lesson)
    proof = kind.benefit(ProofInputs(lesson, trial, cases, held_out, evidence, recall))
    lack, needed = proof.lack, 0 if kind.is_attested else kind.sessions_needed(lesson, config)
    if len(drawn) < needed:
        lack = f"it rests on {count(len(drawn), 'independent session')}, and needs {needed}"
    helped = tuple(case.id for case in evidence.one_each(proof.helped))
    also = tuple(case.id for case in proof.also)
    basis: Basis = (
        "unproven" if lack else "attested" if kind.is_attested or (lesson.model and lesson.said) else "replayed"
    )
    return Benefit(lesson, len(drawn), helped, proof.account, lack, proof.can_wait, kind.witnesses, also, basis)


def quotes_for(benefit: Benefit, evidence: Evidence, first: Container[str]) -> Iterator[Quote]:
    """Quote one Case that a lesson was drawn from and one that was held out, from among `first` if possible."""
    lesson = benefit.lesson
    later = [case_id for case_id in benefit.helped if case_id not in lesson.learned_from]
    # Nothing of people's words is held out, and a model's lesson is judged by how well several of them bear it out.
    most = _ATTESTING_QUOTES if lesson.model and kind_of(lesson).is_attested else 1
    for ids in (lesson.learned_from, later):
        cases = (case for name in sorted(ids, key=lambda name: name not in first) for case in evidence.load([name]))
        parts = filter(None, (case.cut_for(lesson.id) if case.excerpts else case for case in cases))
        shown = ((case, lines) for case in parts if (lines := kind_of(lesson).quote(lesson, case)))
        for case, lines in islice(shown, most):
            clipped = [(label, one_line(text, _WIDTH)) for label, text in lines]
            yield Quote(lesson.id, case.id, case_folder(case.id) + PAGE, ids is later, one_line(case.run.task), clipped)
