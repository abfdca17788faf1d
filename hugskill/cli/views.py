"""How reports, diffs and the results of ingest look in a terminal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from hugskill.cli.output import print_findings, say, warn, word
from hugskill.text import count, listed

if TYPE_CHECKING:
    from hugskill.evolution.casebook import Ingested
    from hugskill.evolution.check import Report
    from hugskill.library.git import Changes
    from hugskill.library.tree import Tree
    from hugskill.transcripts.files import Skipped

_CALLS_LISTED = 20


def warn_skipped(skipped: Iterable[Skipped]) -> None:
    warn(f"skipped {item.path}: {item.reason}" for item in skipped)


def print_ingested(ingested: Ingested) -> None:
    known = f", {ingested.duplicates:,} already known" * bool(ingested.duplicates)
    updated = f" ({ingested.updated:,} brought up to date)" * bool(ingested.updated)
    say(
        f"{count(ingested.added, 'Case')} added to the inbox{known}{updated}; {count(ingested.redactions, 'secret')}"
        " redacted."
    )


def print_report(report: Report, stderr: bool = False) -> None:
    proposal, replay = report.proposal, report.replay
    say(
        (proposal.id, "bold"),
        f" ({proposal.origin} {proposal.kind}): ",
        word(report.verdict),
        stderr=stderr,
    )
    lines = [proposal.title, replay.summary]
    for benefit in replay.benefits:
        lines.append(
            f"A {benefit.lesson.kind}, drawn from {count(benefit.learned_from, 'session')}: {benefit.account}."
        )
    for guard, trial in replay.trials.items():
        lines.append(
            f"In all Cases in scope, {guard} flags {count(len(trial.failed), 'call')} that failed and"
            f" {len(trial.worked)} that worked."
        )
    lines += replay.execution.agent.lines() if replay.execution.agent else []
    if replay.ran and not replay.is_proven and not report.rules:
        lines.append("Its benefit is unproven.")
    if replay.cases_added:
        lines.append(f"It brings {count(replay.cases_added, 'Case')}, which anyone who can read the hub will then see.")
    if report.rules:
        lines += [f"New Rules: {listed(report.rules.added)}."] * bool(report.rules.added)
        for verb, calls in (("stopped", report.rules.newly_stopped), ("allowed", report.rules.newly_allowed)):
            lines += [
                f"Newly {verb}: {call['case']} call {call['call']}, {call['tool']} {call['text']} ({call['rule']})"
                for call in calls[:_CALLS_LISTED]
            ]
            lines += [f"… and {len(calls) - _CALLS_LISTED} more newly {verb}; --json lists all."] * (
                len(calls) > _CALLS_LISTED
            )
    for line in lines:
        say(f"  {line}", stderr=stderr)
    print_findings(report.findings, stderr)


def print_diff(base: Tree, changes: Changes, stderr: bool = False) -> None:
    from hugskill.library.diffs import diffs_of

    for diff in diffs_of(base, changes):
        say(("\n" + diff.path, "bold"), f" ({diff.state})" * (diff.state != "changed"), stderr=stderr)
        for line in diff.lines:
            say((line, {"+": "green", "-": "red", "@": "cyan"}.get(line[0], "")), stderr=stderr)
    say("", stderr=stderr)
