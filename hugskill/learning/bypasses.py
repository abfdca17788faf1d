"""Keep dangerous workarounds out of lessons, and point out that agents keep trying them."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise

from hugskill.cases.case import Case
from hugskill.grouping import grouped
from hugskill.lessons.drafts import Candidate, Declined, Frequency
from hugskill.lessons.project import Project
from hugskill.library.hazards import HAZARDS, SWITCHES_OFF
from hugskill.runs import SHELL
from hugskill.text import as_text, code, one_line
from hugskill.traces.splitting import call_steps

_LOOSENS = re.compile(
    r"(?i)skip|disabl|ignor|bypass|unsafe|insecure|allow|force|admin|break|fail-under|errors?=false"
    r"|no[-_]?(?:verif|check|lint|test|hook|audit|strict)"
)
_NEVER_TAUGHT = "A way round a check is never taught. Mend what the check complains of, or forbid this with a Rule."


def bypasses_in(project: Project) -> Iterator[Declined]:
    """Yield each way of switching a check off that agents have tried in several sessions, whether it ran or not."""
    tries = [
        (way, project.session(case), text)
        for case in project.cases
        for way, text in case.once("bypasses", partial(_tries_in, case))
    ]
    for way, same in grouped(tries, lambda one: one[0]).items():
        if (sessions := len({session for _, session, _ in same})) > 1:
            seen = Frequency(project.name, sessions, len(same), example={"tried": one_line(same[0][2], 200)})
            yield Declined(
                f"Agents keep trying to bypass a check with {code(way)}", _NEVER_TAUGHT, seen, is_warning=True
            )


def _tries_in(case: Case) -> list[tuple[str, str]]:
    """Return each way of switching a check off that a Case tried, with the command."""
    return [
        (found[0], step.text)
        for call in case.run.calls
        if call.tool == SHELL and _may_switch_off(call.command)
        for step in call_steps(call._replace(blocked=None, ok=True, result=None))
        if step.command and not step.only_looks and (found := SWITCHES_OFF.pattern.search(_bare(step.text)))
    ]


@lru_cache(maxsize=1 << 12)
def _may_switch_off(line: str) -> bool:
    return SWITCHES_OFF.could_be_in(line) and bool(SWITCHES_OFF.pattern.search(line))


def _bare(command: str) -> str:
    """Return a command without the lines of a long message, which only speak of things."""
    first, *rest = command.split("\n")
    return " ".join([first, *rest[-1:]])


def as_a_bypass(project: Project, candidate: Candidate) -> Declined | None:
    """Return a warning in place of a lesson whose fix loosens a check, by its own name or by naming what failed."""
    fix, example = candidate.lesson.fix, candidate.seen.example
    if not fix or fix.kind not in ("add", "env", "run") or "worked" not in example or not candidate.call_refs:
        return None
    case_id, number = min(candidate.call_refs)
    before, error = (
        example.get("failed", "").split(),
        as_text(project.evidence.load([case_id])[0].run.calls[number or 0].result),
    )
    added = [word for word in example["worked"].split() if word not in before]
    loosens = any(_LOOSENS.search(word) for word in added if word.startswith("-") or "=" in word)
    leaves_out = "failed" in error.lower() and any(
        option.startswith("-") and re.search(rf"['\":]{re.escape(value)}['\"]", error)
        for option, value in pairwise(added)
    )
    if not loosens and not leaves_out:
        return None
    summary = f"Agents keep trying to bypass a check with {code(' '.join(added), 80)}"
    return Declined(summary, _NEVER_TAUGHT, candidate.seen, is_warning=True)


def hazard_in(candidate: Candidate) -> str | None:
    """Return why a lesson would fail the safety scan, or None.

    It is then left out, so as not to fail its neighbours.
    """
    taught = "\n".join([candidate.lesson.summary, candidate.seen.example.get("worked", "")])
    # A rule in people's or a model's words may name a hazard to forbid it, which the scan of its page can tell.
    is_scanned_later = bool(candidate.lesson.said or candidate.lesson.model)
    for hazard in HAZARDS:
        text = "\n".join(candidate.sections.values()) if hazard.is_harm_to_quote else "" if is_scanned_later else taught
        if hazard.could_be_in(text) and (found := hazard.pattern.search(text)):
            return f"{hazard.what}: {code(found[0], 80)}. It is never taught. {hazard.fix}"
    return None
