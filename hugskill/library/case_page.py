"""The SKILL.md of a Case: what a person needs in order to judge it as evidence."""

from itertools import groupby

from hugskill.library import frontmatter
from hugskill.library.cases import Case, case_folder
from hugskill.library.git import File
from hugskill.library.skills import PAGE
from hugskill.runs import Call
from hugskill.text import as_text, code, count, fenced, one_line, prose
from hugskill.traces.recovery import Failure
from hugskill.traces.steps import Step, call_steps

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
    return case_folder(case.id) + PAGE, File(render_case(case).encode())


def render_case(case: Case) -> str:
    run = case.run
    facts = {"project": run.project, "outcome": case.outcome, "host": run.host, "model": run.model, "time": run.time}
    task = run.task if len(run.task) <= _TASK_CHARACTERS else f"{run.task[:_TASK_CHARACTERS]} …"
    sections = {
        "Task": fenced(task) if task.strip() else "The transcript does not hold it.",
        "Approach": _approach(run.calls),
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


def _approach(calls: tuple[Call, ...]) -> str:
    """The calls in order, with a stretch of reading folded into one line."""
    lines = []
    for reading, group in groupby(enumerate(calls), key=lambda item: _only_reads(item[1])):
        stretch = list(group)
        if reading and len(stretch) > 1:
            first = code(_brief(stretch[0][1]), 60)
            lines.append(f"- {stretch[0][0]}–{stretch[-1][0]}: looked around, starting with {first}")
        else:
            lines += [f"- {number}: {code(_brief(call), 110)}{_status(call)}" for number, call in stretch]
    if len(lines) > _APPROACH_LINES:
        half = _APPROACH_LINES // 2
        lines[half:-half] = [f"- … {count(len(lines) - 2 * half, 'more step')} in run.json"]
    return "\n".join(lines) or "The agent answered without any calls."


def _only_reads(call: Call) -> bool:
    return call.worked and all(step.only_looks and not step.edits for step in call_steps(call))


def _brief(call: Call) -> str:
    first, more, _ = call.command.strip().partition("\n")
    return first + (" …" if more else "") if call.command else Step(0, call, None, (), ()).text


def _status(call: Call) -> str:
    return (
        f" (blocked by {'the ' * (call.blocked != 'hugskill')}{call.blocked})"
        if call.blocked
        else " (failed)" * call.failed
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
