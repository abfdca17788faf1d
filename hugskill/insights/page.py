"""The HTML page of `insights`."""

from datetime import datetime

from hugskill.insights import wording
from hugskill.insights.costs import is_a_loss
from hugskill.insights.insights import Insights
from hugskill.reports.html import render
from hugskill.reports.overview import Point
from hugskill.reports.plot import plot_of


def page_of(found: Insights) -> str:
    """Write one page that needs no network. Its plot has a point for each call that was lost."""
    points = [
        Point(datetime.fromisoformat(began).timestamp() if began else None, number < tally.repeats)
        for began, tally in found.backtest.timeline
        for number in range(max(tally.lost, tally.repeats))
    ]
    plot = plot_of(points, [one for one in found.backtest.known if one.time], "call")
    name = ", ".join(found.projects[:3]) or "insights"
    return render("insights.html", [], name=name, found=found, plot=plot, words=wording, is_a_loss=is_a_loss)
