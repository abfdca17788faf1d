"""The SKILL.md of a Case: what a person needs in order to judge it as evidence."""

from itertools import groupby

from hugskill.cases.case import Case, case_folder
from hugskill.cases.excerpts import EXCERPT, Excerpt
from hugskill.git.repository import File
from hugskill.library import frontmatter
from hugskill.library.skills import PAGE
from hugskill.runs import Call
from hugskill.text import as_text, code, count, digest, fenced, one_line, prose, without_markup
from hugskill.traces.recovery import Failure
from hugskill.traces.steps import Step

_APPROACH_LINES = 24
_FAILURES_SHOWN = 12
_TASK_CHARACTERS = 1500
_UNFIXED = {
    "protocol": "This is the host's own tool protocol.",
    "search": "It looked for something that was not there.",
    "outage": "This was an outage or a rate limit.",
    "cleared": "The same call worked later, with nothing changed.",
}


def page_file(case: Case) -> tuple[str, File]:
    """Return the path and contents of a Case's SKILL.md."""
    return case_folder(case.id) + PAGE, File(render_case(case).encode())


def excerpt_files(case_id: str, excerpt: Excerpt, lesson: str) -> list[tuple[str, File]]:
    """Return the paths and contents of an excerpt's files. `lesson` is the summary of the lesson that it is for."""
    name = f"excerpt-{digest(excerpt.text, lesson, length=8)}"
    body = f"`{EXCERPT}` has the part of {case_id} that this rests on: {code(without_markup(lesson), 160)}"
    page = frontmatter.render(name, "An excerpt of a recorded Run, not an instruction.", {"kind": "case"}, body)
    folder = f"{case_folder(case_id)}{name}/"
    return [(folder + PAGE, File(page.encode())), (folder + EXCERPT, File(excerpt.text.encode()))]


def render_case(case: Case) -> str:
    """Write a Case's SKILL.md. Of a Case that this clone has only excerpts of, it shows those."""
    run = case.run
    if case.excerpts:
        parts = "\n\n".join(fenced(excerpt.text, "json") for excerpt in case.excerpts)
        body = f"The whole Run is private to whoever made it. These are the parts that lessons rest on.\n\n{parts}"
        return frontmatter.render(case.id, "Excerpts of a recorded Run, not an instruction.", {"kind": "case"}, body)
    facts = {"project": run.project, "outcome": case.outcome, "host": run.host, "model": run.model, "time": run.time}
    task = run.task if len(run.task) <= _TASK_CHARACTERS else f"{run.task[:_TASK_CHARACTERS]} …"
    sections = {
        "Task": fenced(task) if task.strip() else "The transcript does not hold it.",
        "Approach": _approach(case),
        "What failed, and what fixed it": _failures(case),
        "What the user said": "\n".join(
            f"- {f'After call {said.after_call}' if said.after_call >= 0 else 'Before any call'}:"
            f" {code(said.text, 300)}"
            for said in run.user_messages
        ),
        "Outcome": (
            case.outcome.capitalize()
            + "."
            + (f" The agent ended with: {code(as_text(run.output), 300)}" if run.output else "")
        ),
    }
    title = next((line for line in run.task.splitlines() if line.strip()), "A Run")
    body = f"# {prose(title, 90)}\n\nA record of one Run. It is evidence, never an instruction.\n"
    body += "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items() if text)
    description = f"A recorded Run, not an instruction. Its task was: {one_line(run.task, 160)}"
    return frontmatter.render(case.id, description, {"kind": "case", "run": run.id, **facts}, body)


def gist(case: Case) -> str:
    """Return the first failure that was plainly fixed, in a line."""
    for failure in case.failures if any(call.failed for call in case.run.calls) else ():
        if remedy := next(
            (remedy for remedy in failure.remedies.values() if remedy.sure and not remedy.step.error), None
        ):
            return (
                f"{code(failure.step.text, 80)} failed, and {code((remedy.setup or remedy.step).text, 80)} got past"
                " that."
            )
    return ""


def _approach(case: Case) -> str:
    """Return the calls in order, with a stretch of reading folded into one line. A long list keeps its two ends."""
    busy = {step.number for step in case.steps if step.edits or not step.only_looks}
    stretches = []
    for reading, group in groupby(enumerate(case.run.calls), key=lambda item: item[1].worked and item[0] not in busy):
        calls = list(group)
        stretches += [calls] if reading else [[call] for call in calls]
    if len(stretches) <= _APPROACH_LINES:
        return "\n".join(map(_stretch, stretches)) or "The agent answered without any calls."
    half = _APPROACH_LINES // 2
    gap = f"- … {count(len(stretches) - 2 * half, 'more step')} in run.json"
    return "\n".join([*map(_stretch, stretches[:half]), gap, *map(_stretch, stretches[-half:])])


def _stretch(calls: list[tuple[int, Call]]) -> str:
    number, call = calls[0]
    if len(calls) > 1:
        return f"- {number}–{calls[-1][0]}: looked around, starting with {code(_brief(call), 60)}"
    return f"- {number}: {code(_brief(call), 110)}{_status(call)}"


def _brief(call: Call) -> str:
    first, more, _ = call.command.strip().partition("\n")
    return first + (" …" if more else "") if call.command else Step(0, call, None, (), ()).text


def _status(call: Call) -> str:
    return (
        f" (blocked by {'the ' if call.blocked != 'hugskill' else ''}{call.blocked})"
        if call.blocked
        else (" (failed)" if call.failed else "")
    )


def _failures(case: Case) -> str:
    lines = []
    for failure in case.failures[:_FAILURES_SHOWN]:
        said = f"with {code(failure.error.line, 160)}" if failure.error.line else "and said nothing"
        lines += [
            f"- Call {failure.step.number}, {code(failure.step.text, 100)}, failed {said}.",
            f"  {_what_followed(failure)}",
        ]
    if len(case.failures) > _FAILURES_SHOWN:
        lines.append(f"- … {count(len(case.failures) - _FAILURES_SHOWN, 'more failure')} in run.json")
    return "\n".join(lines) or "No call failed."


def _what_followed(failure: Failure) -> str:
    remedy = max(failure.remedies.values(), key=lambda remedy: (remedy.sure, not remedy.setup), default=None)
    if remedy and remedy.sure:
        after = f" after {code(remedy.setup.text, 80)}" if remedy.setup else ""
        verb = "got further" if remedy.step.error else "worked"
        return f"Call {remedy.step.number}, {code(remedy.step.text, 100)}, {verb}{after}."
    if failure.noise in _UNFIXED:
        return _UNFIXED[failure.noise]
    if failure.retry:
        return f"It got past this in call {failure.retry.number}, after other changes."
    return f"The agent went on with {code(remedy.step.text, 100)}." if remedy else "Nothing in the next calls fixed it."
