"""The section of a brief that sets failed Runs beside successful ones."""

from collections.abc import Iterator
from importlib.resources import files

from hugskill.cases.case import Case
from hugskill.grouping import grouped, learning_share
from hugskill.lessons.project import Project
from hugskill.reflection.excerpts import answer_line, call_line
from hugskill.reflection.sections import Item, Section
from hugskill.text import as_text, one_line
from hugskill.traces.achievements import only_reads
from hugskill.traces.own_words import typed_in
from hugskill.traces.steps import Step

_CHANGES, _MESSAGES, _WHOLE = 6, 4, 4000


def contrasted_cases(project: Project) -> list[Case]:
    """Return the Runs with an outcome that a brief may show: those of the earliest two thirds of such sessions.

    It is empty if there are too few failures or successes to compare.
    """
    judged = grouped((case for case in project.cases if case.outcome != "unknown"), project.session)
    early = [case for cases in list(judged.values())[: learning_share(len(judged), 1)] for case in cases]
    failed = sum(case.outcome == "failure" for case in early)
    return early if min(failed, len(early) - failed) >= project.config.min_sessions else []


def outcomes_section(cases: list[Case]) -> Section:
    """Show these Runs, with those that made the same changes side by side."""
    by_outcome = grouped(cases, lambda case: (case.outcome, _changed_by(case)))
    # Where room is short, each sort of Run keeps the same share. Those that changed nothing cannot be guarded.
    ranks = {
        case.id: at / len(same) + (not _changes(case)) for same in by_outcome.values() for at, case in enumerate(same)
    }
    ordered = sorted(cases, key=lambda case: (not _changes(case), _changed_by(case), case.outcome))

    def items_at(scale: float) -> list[Item]:
        return [Item("\n".join(_lines(case, scale)), ranks[case.id]) for case in ordered]

    intro = files(__package__).joinpath("how_to_guard.md").read_text(encoding="utf-8").strip()
    return Section("Failed and successful Runs", intro, items_at, 24)


def texts_of(case: Case) -> Iterator[str]:
    """Yield what a draft may quote from a Run: its calls and answers, as a brief shows them, and people's words."""
    for call in case.run.calls:
        yield from (call_line(case, call, _WHOLE), as_text(call.args), answer_line(case, call, _WHOLE))
    yield from (step.text for step in case.steps)
    yield from (case.run.task, *(said.text for said in case.run.user_messages))


def _changes(case: Case) -> list[Step]:
    """Return the last few steps of a Run that worked, and did more than look something up."""
    acting = (step for step in case.steps if not step.only_looks and (step.command or not only_reads(step.head)))
    return [step for step in acting if step.call.worked][-_CHANGES:]


def _changed_by(case: Case) -> tuple[tuple[str, ...], ...]:
    return tuple(sorted({step.head for step in _changes(case)}))


def _lines(case: Case, scale: float) -> Iterator[str]:
    yield f"{case.outcome.upper()}: {one_line(case.run.task, int(260 * scale))}"
    changes = _changes(case)
    values = {value for step in changes for value in step.values}
    # A lookup matters if a later change was about the same thing.
    lookups = {
        step.text: step
        for step in case.steps
        if changes and step.number < changes[-1].number and step.call.worked and not step.command
        if only_reads(step.head) and step.values and values.issuperset(step.values)
    }
    said = [pair for pair in typed_in(case.run) if pair[0] >= 0][:_MESSAGES] if changes else []
    lines = [(after_call + 0.5, f"  says: {one_line(text, int(170 * scale))}") for after_call, text in said]
    for step in lookups.values():
        answer = answer_line(case, step.call, 400 + 300 * scale)
        lines.append((step.number, f"  looks up: {call_line(case, step.call, 120)} → {answer}"))
    for step in {step.number: step for step in changes}.values():
        lines.append((step.number, f"  calls: {call_line(case, step.call, 200 + 400 * scale)}"))
    yield from (line for _, line in sorted(lines))
