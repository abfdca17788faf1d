from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, ProposalId, Yes, hub_of
from hugskill.cli.output import ask, finish, print_json, say
from hugskill.errors import BadInput

if TYPE_CHECKING:
    from hugskill.replay.agent.standing import FinishedRun


def command(
    context: typer.Context,
    proposal: ProposalId,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many runs at a time.")] = None,
    max_runs: Annotated[int | None, typer.Option(min=1, help="Stop after so many. The next replay goes on.")] = None,
    max_minutes: Annotated[float | None, typer.Option(min=0.001, help="Start no run that would end later.")] = None,
    max_cost: Annotated[
        float | None, typer.Option(min=0, help="Start no run that would pass this, in dollars.")
    ] = None,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Make only this share of the runs.")] = "1/1",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the results here.")] = None,
    collect: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Run nothing, and take in what your CI wrote with --out.")
    ] = None,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Run a real agent on a Proposal's evals, with it and without, until the difference is clear."""
    share = shard_in(shard)
    caps = {"jobs": jobs, "runs": max_runs, "minutes": max_minutes, "cost": max_cost}
    done = hub_of(context).replay(proposal, confirming(yes), _tell, out, collect or (), **caps, shard=share)
    if json:
        print_json(done.to_json())
    else:
        say("\n".join(done.standing.lines()))
        if done.stopped_by:
            say(f"It stopped at {done.stopped_by}. Run it again to go on.")
    # A shard has no verdict of its own.
    finish(done.verdict if share[1] == 1 or done.stopped_by else "pass")


def shard_in(text: str) -> tuple[int, int]:
    """Read a shard such as `2/4`."""
    parts = re.fullmatch(r"(\d+)/(\d+)", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise BadInput(f"{text} is not a shard.", "Write it as 2/4, counting from 1.")
    return int(parts[1]), int(parts[2])


def confirming(yes: bool) -> Callable[[str], bool]:
    """Return a function that prints a plan and asks whether to start, unless `yes` is given."""

    def confirm(plan: str) -> bool:
        say(plan, stderr=True)
        return yes or ask("Start?")

    return confirm


def _tell(made: FinishedRun) -> None:
    trial = made.trial
    result = f"error in {trial.error}" if trial.error else "success" if trial.success else "failure"
    say((f"pair {made.pair + 1}, {made.side}: {result}", "dim"), stderr=True)
