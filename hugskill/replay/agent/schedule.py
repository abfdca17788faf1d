"""Make the runs that are still needed: in parallel, within the caps, each kept as soon as it ends."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import NamedTuple

from hugskill.replay.agent.rig import EvalRun
from hugskill.replay.agent.standing import SIDES, FinishedRun, Standing

_ERRORS_IN_A_ROW = 6


class Caps(NamedTuple):
    """The limits of one `replay` command. What it leaves undone, the next takes up."""

    jobs: int
    runs: int | None = None
    minutes: float | None = None
    cost: float | None = None
    shard: tuple[int, int] = (1, 1)


def still_needed(standing: Standing, caps: Caps) -> list[tuple[int, str]]:
    """Return the runs that are still to be made, as pair and side.

    The two runs of a pair go together, and take turns to go first, so that a drifting model favours neither.
    """
    own, shards = caps.shard
    runs = [
        (pair, side)
        for pair in range(own - 1, len(standing.order), shards)
        for side in (SIDES if sum(divmod(pair, len(set(standing.order)))) % 2 == 0 else SIDES[::-1])
        if not (trial := standing.trial(pair, side)) or trial.error
    ]
    return [] if standing.judgement.is_final else runs


def make_runs(
    standing: Standing, caps: Caps, run: Callable[[int, str], EvalRun], keep: Callable[[FinishedRun], None]
) -> tuple[Standing, str | None]:
    """Make runs until there is a verdict, and return the new Standing with the cap that stopped it, if one did."""
    waiting, deadline = still_needed(standing, caps), time.monotonic() + 60 * (caps.minutes or float("inf"))
    running: dict[Future[EvalRun], tuple[int, str]] = {}
    done: list[EvalRun] = []

    def cap() -> str | None:
        costs = [trial.cost for trial in done if trial.cost is not None]
        if caps.runs is not None and len(done) + len(running) >= caps.runs:
            return f"the cap of {caps.runs} runs"
        if time.monotonic() + max((trial.seconds for trial in done), default=0) > deadline:
            return f"the cap of {caps.minutes} minutes"
        if len(done) >= _ERRORS_IN_A_ROW and all(trial.error for trial in done[-_ERRORS_IN_A_ROW:]):
            return f"{_ERRORS_IN_A_ROW} errors in a row"
        if caps.cost is None:
            return None
        if not costs:
            is_silent = any(not trial.error for trial in done)
            return "the cap on cost, since the agent reports none" if is_silent or running else None
        return f"the cap of ${caps.cost}" if sum(costs) + (len(running) + 1) * max(costs) > caps.cost else None

    with ThreadPoolExecutor(caps.jobs) as pool:
        while True:
            while waiting and len(running) < caps.jobs and not standing.judgement.is_final and not cap():
                place = waiting.pop(0)
                running[pool.submit(run, *place)] = place
            if not running:
                return standing, cap() if waiting and not standing.judgement.is_final else None
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                made = FinishedRun(*running.pop(future), future.result())
                keep(made)
                done.append(made.trial)
                standing = replace(standing, made=[*standing.made, made])
