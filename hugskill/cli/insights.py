from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, say, warn
from hugskill.cli.views import LABELS
from hugskill.disk import write_whole
from hugskill.text import count

if TYPE_CHECKING:
    from hugskill.insights.insights import Insights

_FRICTIONS, _COMMANDS, _HOLDS = 8, 5, 3


def command(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH...]", help="Transcripts. Else this project's, and the hub's.", readable=False),
    ] = None,
    project: Annotated[
        str | None, typer.Option(metavar="P", help="The project of these transcripts. With no path, only this one.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write a page with plots.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Push your payoff counts for the team, with no text.")] = False,
    json: Json = False,
) -> None:
    """Show where sessions lose calls, tokens and time, and what hugskill would have caught. This needs no hub."""
    hub = hub_of(context)
    shared = hub.share_counts() if share else None
    if shared is not None and not json:
        say(f"Shared your counts for {count(shared, 'lesson')}.")
        if not html and not paths:
            return
    found = hub.insights(paths or (), project)
    if unread := {item.path for item in found.skipped}:
        warn([f"{count(len(unread), 'file')} had no task or could not be read in full; --json says why."])
    warn(found.warnings)
    if html:
        from hugskill.insights.page import page_of

        write_whole(html, page_of(found).encode(errors="replace"))
    if json:
        print_json({**found.to_json(), "html": html and str(html.absolute()), "shared": shared})
        return
    _print(found)
    if html:
        say(f"Wrote {html.absolute().as_uri()}")


def _print(found: Insights) -> None:
    from hugskill.insights import wording

    if found.sessions:
        say((f"{wording.scope(found)}. ", "bold"), wording.usage(found))
        say(wording.lost(found))
        _print_costs(found)
        say(("\nHad hugskill been on from the start", "bold"))
        for line in wording.backtest(found):
            say(f"  {line}")
        for hold in found.backtest.holds[:_HOLDS]:
            say(("    held    ", "dim"), hold.call)
    else:
        say("There are no sessions yet. Run this in a project where you have used an agent, or name transcripts.")
    if found.payoff:
        say(("\nSince each lesson was merged", "bold"))
        for payoff in found.payoff:
            counts = payoff.counts
            before = wording.rate(counts.met_before, counts.chances_before)
            after = wording.rate(counts.met_after, counts.chances_after)
            say(f"  {payoff.summary}.")
            say(f"    Before: {before}. After: {after}. ", (f"{wording.verdict(payoff).capitalize()}.", "bold"))
            for remark in wording.remarks(payoff):
                say(f"    {remark}")
        say((f"  These are sessions with the Friction, of those that had the chance. {wording.PAYOFF_METHOD}", "dim"))
    if found.sessions:
        say((f"\n{wording.METHOD}", "dim"))
        say(f"\n{wording.next_step(found)}")


def _print_costs(found: Insights) -> None:
    from hugskill.insights import wording

    if found.frictions:
        say(("\nWhere calls are lost, worst first", "bold"))
    for number, loss in enumerate(found.frictions[:_FRICTIONS], 1):
        say(f"\n{number:3}. ", (loss.summary, "bold"))
        say(f"     {wording.extent(loss, found)}")
        for label, text in loss.example.items():
            if label != "error" or text[:60] not in loss.summary:
                say((f"     {label:8}", LABELS.get(label, "dim")), text)
        if loss.lesson:
            say(("     lesson  ", "green"), loss.lesson, (f" (merged, in {loss.skill})" if loss.skill else "", "dim"))
    if rest := found.frictions[_FRICTIONS:]:
        taught = sum(bool(loss.lesson) for loss in rest)
        say(
            f"\n  … and {len(rest):,} more{f', {taught} with a lesson' if taught else ''}. --html and --json list them."
        )
    if found.commands:
        say(("\nWhere the time of commands goes", "bold"), (", by each one's median", "dim"))
        slowest = list(found.commands.items())[:_COMMANDS]
        for name, spent in slowest:
            say(f"  {wording.duration(spent.seconds):>8}  {name}", (f", {count(spent.calls, 'call')}", "dim"))
