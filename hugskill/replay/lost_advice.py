"""Harm done by changing the commands that a Skill advises."""

from collections.abc import Iterator

from hugskill.cases.case import Case
from hugskill.findings import Finding
from hugskill.library.skills import Skill
from hugskill.library.teachings import teachings_of
from hugskill.replay.evidence import Evidence
from hugskill.text import code, count, listed
from hugskill.traces.steps import Step

_FAILURES_THAT_RETIRE = 2
_NEWEST = 500
"""How many Cases that loaded the Skill are read, and as many of any kind."""


def lost_advice(old: Skill, new: Skill, evidence: Evidence) -> Iterator[Finding]:
    """Yield a finding for each command that Runs worked by, and that the Skill would no longer give.

    They do not count if that command has since stopped working. Where no Run shows either command failing, nothing
    speaks for or against the change, and it is only a warning.
    """
    before, after = teachings_of(old.body), teachings_of(new.body)
    cards = evidence.in_scope(frozenset(old.projects) if old.projects else None)
    served = [card for card in cards if old.name in card.skills][-_NEWEST:]
    ids = {card.id for card in (*served, *cards[-_NEWEST:])} if served else set()
    added = [shown for shown in after.commands if all(shown.text != other.text for other in before.commands)]
    for shown in (shown for shown in before.commands if all(shown.text != other.text for other in after.commands)):
        uses = [
            (case, step)
            for case in evidence.archive.each(card.id for card in cards if card.id in ids)
            for step in case.steps
            if before.command_for(step) is shown and not after.advises(step)
        ]
        worked = [
            case for case, step in uses if not step.error and old.name in case.run.skills and case.outcome != "failure"
        ]
        if not worked or _has_stopped(uses, evidence):
            continue
        new_fails = any(step.error and after.command_for(step) in added for case in worked for step in case.steps)
        names = list(dict.fromkeys(case.id for case in worked))
        yield Finding(
            "regression",
            f"{count(len(names), 'Case')} worked by {code(shown.text)}, which {old.name} would no longer advise, such"
            f" as {listed(names[:3])}.",
            "Keep both commands, and say when each applies.",
            "error" if new_fails or any(step.error for _, step in uses) else "warning",
            new.path,
        )


def _has_stopped(uses: list[tuple[Case, Step]], evidence: Evidence) -> bool:
    last_worked = max(case.order for case, step in uses if not step.error)
    since = {evidence.sessions[case.id] for case, step in uses if step.error and case.order > last_worked}
    return len(since) >= _FAILURES_THAT_RETIRE
