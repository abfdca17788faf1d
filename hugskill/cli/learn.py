from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, Outcome, Outcomes, Project, hub_of
from hugskill.cli.output import print_findings, print_json, say, warn, word
from hugskill.cli.views import LABELS, print_ingested, warn_skipped
from hugskill.text import count, listed

if TYPE_CHECKING:
    from hugskill.learning.learn import Learned
    from hugskill.lessons.drafts import Frequency

_NEAR_MISSES = 6


def command(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH...]",
            help="Transcripts to ingest first. Else those that hooks queued, and this project's.",
            readable=False,
        ),
    ] = None,
    project: Project = None,
    outcome: Outcome = None,
    outcomes: Outcomes = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Write nothing. This needs no hub.")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Also propose lessons that were rejected or rolled back.")
    ] = False,
    queued: Annotated[bool, typer.Option("--queued", help="Read only the transcripts that hooks queued.")] = False,
    json: Json = False,
) -> None:
    """Find the mistakes that keep coming back, and propose each lesson on a branch."""
    learned = hub_of(context).learn(paths or (), project, outcome, outcomes, dry_run, again, queued)
    skipped = learned.ingested.skipped
    if paths:
        warn_skipped(skipped)
    elif skipped:
        warn(
            [
                f"{count(len({item.path for item in skipped}), 'transcript')} had no task or could not be read in full;"
                " --json names them."
            ]
        )
    warn(learned.ingested.warnings)
    if json:
        print_json(learned.to_json())
    else:
        print_learned(learned)


def print_learned(learned: Learned) -> None:
    """Print each Proposal with its lessons, and then what was declined."""
    if not learned.is_dry_run and (learned.ingested.added or learned.ingested.duplicates):
        print_ingested(learned.ingested)
    if not learned.cases and not learned.proposals:
        say("There are no Runs to learn from. Name some transcripts: hugskill learn PATH")
        return
    say(f"Looked at {count(learned.cases, 'Run')} from {count(learned.sessions, 'independent session')}.")
    if learned.sampled:
        say(f"Counts in {listed(learned.sampled)} are of a sample with all that recurs. Harm is judged on all Cases.")
    mistakes = all(lesson.triggers and not lesson.cause for _, draft in learned.proposals for lesson in draft.lessons)
    heading = "Most repeated mistakes" if mistakes else "Lessons, by what they would save"
    say((f"\n{heading}" if learned.proposals else "\nThere is no new lesson yet.", "bold"))
    for report, draft in learned.proposals:
        for lesson, seen in zip(draft.lessons, draft.seen, strict=True):
            # A fact or a convention quotes its error itself, and says what works.
            _print_seen(f"{lesson.summary}.", seen, lesson.detail if lesson.cause else "")
        benefit = report.replay.benefits[0] if report.replay.benefits else None
        standing = f" ({benefit.shortfall or benefit.account})" if benefit else ""
        if len(draft.lessons) > 1 and report.verdict == "pass":
            standing = f" ({count(len(draft.lessons), 'lesson')}, each proven)"
        opening = "Would propose" if learned.is_dry_run else "Proposal"
        say(f"  → {opening} ", (report.proposal.id, "bold"), ": ", word(report.verdict), standing)
        print_findings(finding for finding in report.findings if finding.level == "error")
    if warnings := [(item, item.seen) for item in learned.declined if item.seen and item.is_warning]:
        say(("\nWorth knowing", "bold"))
        for item, seen in warnings:
            _print_seen(f"{item.summary}.", seen, item.reason)
    near = [item for item in learned.declined if item.seen and not item.covered_by and not item.is_warning]
    if near:
        say(("\nNear misses, and what else was declined", "bold"))
    for item in near[:_NEAR_MISSES]:
        if item.seen:
            _print_seen(item.summary, item.seen)
            say(f"    {item.reason}")
    if len(near) > _NEAR_MISSES:
        say(f"\n  … and {len(near) - _NEAR_MISSES} more; --json lists all.")
    if covered := sorted({item.covered_by for item in learned.declined if item.covered_by}):
        say(f"\nSeen again, and already in the library: {listed(covered)}.")
    if passed_over := [item for item in learned.declined if not item.seen]:
        say(("\nPassed over", "bold"))
        for item in passed_over:
            say(f"  {item.summary}. ", (item.reason, "dim"))
    passing = [report.proposal.id for report, _ in learned.proposals if report.verdict == "pass"]
    if learned.is_dry_run:
        keep = " To keep these, run this without --dry-run. If you have no hub yet, `hugskill init DIR` makes one."
        say("\nNothing was written." + (keep if passing else ""))
    elif passing:
        say(f"\nNext: hugskill approve {passing[0]}")


def _print_seen(title: str, seen: Frequency, detail: str = "") -> None:
    """Print a lesson with how often it came up. A `detail` stands in place of the quoted example."""
    say("\n  ", (title, "bold"), f" {detail}" if detail else "")
    if not seen.sessions:
        return
    calls = f"{count(seen.calls, 'failed call')} in" if "failed" in seen.example else "Seen in"
    runs = f"; {count(seen.failed_runs, 'Run')} failed without it" if seen.failed_runs else ""
    tokens = f", for {count(seen.tokens, 'token')}" if seen.tokens else ""
    quotes = [
        (label, text)
        for label, text in seen.example.items()
        if label in LABELS and (label != "error" or text not in title) and not detail
    ]
    ending = ", such as:" if quotes else "."
    say(f"    {calls} {count(seen.sessions, 'session')} of {seen.project}{tokens}{runs}{ending}")
    for label, text in quotes:
        say((f"      {label:8}", LABELS[label]), text)
    for mend in seen.mends:
        say(f"    {mend.file}:{mend.line} leads agents to this. Mend that line:")
        say((f"      - {mend.text}", "red"))
        say((f"      + {mend.mended}", "green"))
