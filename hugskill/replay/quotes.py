"""The lines of Cases that show a lesson, for its reviewer to read."""

from collections.abc import Container, Iterator
from itertools import islice
from typing import NamedTuple

from hugskill.library.cases import Case, case_folder
from hugskill.library.lessons import Lesson
from hugskill.library.skills import PAGE
from hugskill.replay.benefits import Benefit
from hugskill.replay.evidence import Evidence
from hugskill.text import one_line
from hugskill.traces.actions import SKILL, is_named
from hugskill.traces.helpers import helpers_in
from hugskill.traces.preferences import preferences_in, relation
from hugskill.traces.remarks import Correction, corrections_in

_WIDTH = 160


class Quote(NamedTuple):
    lesson: str
    case: str
    path: str
    is_held_out: bool
    task: str
    lines: list[tuple[str, str]]
    """A label such as `failed`, `worked` or `said`, and the Case's own text."""


def quotes_for(benefit: Benefit, evidence: Evidence, first: Container[str]) -> Iterator[Quote]:
    """One Case that it was drawn from and one that was held out, from among `first` where that is possible."""
    lesson = benefit.lesson
    later = [case_id for case_id in benefit.helped if case_id not in lesson.learned_from]
    for ids in (lesson.learned_from, later):
        cases = (case for name in sorted(ids, key=lambda name: name not in first) for case in evidence.load([name]))
        shown = ((case, lines) for case in cases if (lines := _lines(lesson, case)))
        for case, lines in islice(shown, 1):
            clipped = [(label, one_line(text, _WIDTH)) for label, text in lines]
            yield Quote(lesson.id, case.id, case_folder(case.id) + PAGE, ids is later, one_line(case.run.task), clipped)


def _lines(lesson: Lesson, case: Case) -> list[tuple[str, str]]:
    for failure in filter(lesson.explains, case.failures):
        remedy = failure.remedies.get(lesson.fix) if lesson.fix else None
        fixed = [("first", remedy.setup.text)] if remedy and remedy.setup else []
        fixed += [("worked", remedy.step.text)] if remedy else []
        return [("failed", failure.step.text), ("error", failure.error.line), *fixed]
    if lesson.kind == "correction":
        rule = Correction(0, lesson.said)
        return [("said", said.text) for said in corrections_in(case.run) if rule.says_the_same(said)][:1]
    if lesson.kind == "note":
        return [("said", text) for text in preferences_in(case.run) if relation(text, lesson.said) == "same"][:1]
    if lesson.kind == "tool":
        return [("wrote", helper.name) for helper in helpers_in(case.steps) if (helper.shape,) == lesson.goal][:1]
    if lesson.kind == "contrast":
        return [("outcome", case.outcome)]
    return _path(lesson, case)


def _path(lesson: Lesson, case: Case) -> list[tuple[str, str]]:
    """Each of its steps, as the Run made it last before the next."""
    wanted = (
        list(dict.fromkeys([*lesson.steps, lesson.goal])) if lesson.goal not in lesson.steps else list(lesson.steps)
    )
    names = {name[0].removeprefix(SKILL) for name in wanted if name and name[0].startswith(SKILL)}
    steps, lines = (step for step in reversed(case.steps) if not step.error), []
    for name in (name for name in reversed(wanted) if name and not name[0].startswith(SKILL)):
        lines += [
            (f"call {step.number}", step.text) for step in islice((one for one in steps if is_named(one, name)), 1)
        ]
    loaded = [("loaded", " → ".join(name for name in case.run.skills if name in names))]
    return [*(line for line in loaded if line[1]), *reversed(lines)]
