"""The geometry of the plot of repeated mistakes. Positions are percentages, so that it fits any width."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple, Protocol

from hugskill.reports.overview import Point

_MOST_BARS = 40
_RUNS_A_BAR = 5
_HOUR, _DAY = 3600, 86400
_PERIODS = {
    "hour": _HOUR,
    "day": _DAY,
    "three days": 3 * _DAY,
    "week": 7 * _DAY,
    "four weeks": 28 * _DAY,
    "year": 364 * _DAY,
}


class Event(Protocol):
    """Something to mark on the axis, such as a merge."""

    @property
    def seconds(self) -> float:
        """Its time, in seconds since 1970."""


class Bar(NamedTuple):
    """The Runs of one period, and how many of them repeated a mistake."""

    x: float
    width: float
    runs: int
    repeats: int
    label: str


class Mark(NamedTuple):
    """The merges and rollbacks at one place on the axis."""

    x: float
    events: list[Event]


class Plot(NamedTuple):
    """The bars and marks of the whole plot."""

    bars: list[Bar]
    marks: list[Mark]
    ticks: list[str]
    """At the left end and the right end."""
    tallest: int
    note: str


def plot_of(points: Sequence[Point], events: Sequence[Event], noun: str = "Run") -> Plot | None:
    """Lay out the plot. Points go by their time if most have one, and else in their order. Each is one `noun`."""
    timed = [(point.seconds, point.is_repeat) for point in points if point.seconds is not None]
    if not points:
        return None
    if 2 * len(timed) > len(points):
        start, end = min(at for at, _ in timed), max(at for at, _ in timed)
        fitting = (item for item in _PERIODS.items() if end - start < _MOST_BARS * item[1])
        name, size = next(fitting, (f"{(end - start) / _MOST_BARS / _DAY:.0f} days", (end - start) // _MOST_BARS))
        start -= start % min(size, _DAY)
        form = "%Y-%m-%d %H:00" if size < _DAY else "%Y-%m-%d"
        labels = [
            datetime.fromtimestamp(start + at * size, UTC).strftime(form)
            for at in range(int((end - start) // size) + 1)
        ]
        left_out = len(points) - len(timed)
        note = f"A bar for each {name}, in UTC." + (
            f" {left_out:,} {noun}s with no time are left out." if left_out else ""
        )
        places = [(event.seconds - start) / size for event in events]
    else:
        start, size = 0, max(_RUNS_A_BAR, -(-len(points) // _MOST_BARS))
        timed = [(at, point.is_repeat) for at, point in enumerate(points)]
        labels = [f"from {noun} {at + 1:,}" for at in range(0, len(points), size)]
        note, places = (
            f"Most {noun}s record no time, so they stand in the order of their ids.",
            [len(labels)] * len(events),
        )
    slots = max(len(labels), 8)
    bars = [
        Bar(100 * at / slots, 100 / slots, len(group), sum(is_repeat for _, is_repeat in group), labels[at])
        for at, items in groupby(sorted(timed), lambda item: int((item[0] - start) // size))
        for group in [list(items)]
    ]
    placed = sorted((round(100 * min(max(at, 0), len(labels)) / slots), number) for number, at in enumerate(places))
    marks = [Mark(x, [events[number] for _, number in group]) for x, group in groupby(placed, lambda item: item[0])]
    return Plot(
        bars, marks, [labels[0], labels[-1] if len(labels) == slots else ""], max(bar.runs for bar in bars), note
    )
