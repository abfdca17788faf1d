"""Self-contained pages. Their policy lets nothing run or load but the style and the script that they carry."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hugskill.cases.cards import Card
from hugskill.cases.case import Case
from hugskill.cases.case_page import gist
from hugskill.check.report import Report
from hugskill.grouping import grouped
from hugskill.replay.evidence import Evidence
from hugskill.reports.blocks import line_of
from hugskill.reports.overview import Overview
from hugskill.reports.plot import plot_of
from hugskill.reports.proposal import document_of
from hugskill.text import count, one_line, printable


def render(template: str, sources: Sequence[Evidence], **values: Any) -> str:
    """Fill in one of the templates. It can link to the Cases of `sources`."""
    environment = Environment(
        loader=PackageLoader("hugskill.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    style, script = (
        (files("hugskill.reports") / "templates" / name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    linked: dict[str, Evidence] = {}

    def link(case_id: str) -> bool:
        """Note that the page links to a Case. Only those are in it, so that its size does not follow the hub's."""
        linked.update((case_id, evidence) for evidence in sources if case_id in evidence.cards)
        return case_id in linked

    def linked_cases() -> Iterator[tuple[Card, Case]]:
        for evidence, ids in grouped(sorted(linked), linked.__getitem__).items():
            yield from ((evidence.cards[case.id], case) for case in evidence.archive.each(ids))

    environment.filters |= {"kind": lambda value: type(value).__name__, "parts": line_of, "short": one_line}
    environment.globals |= {"count": count, "gist": gist, "link": link, "linked": linked, "linked_cases": linked_cases}
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(
        style=Markup(style), script=Markup(script), digest=digest, **values
    )


def html_of(report: Report) -> str:
    """Write a Proposal's report as an HTML page."""
    sources = [report.grounds.evidence] if report.grounds else []
    return render("proposal.html", sources, name=report.proposal.id, document=document_of(report))


def page_of(overview: Overview) -> str:
    """Write the HTML page about a hub."""
    return render(
        "hub.html",
        [*(report.grounds.evidence for report in overview.reports if report.grounds), overview.evidence],
        name=overview.name,
        hub=overview,
        documents=[document_of(report) for report in overview.reports],
        plot=plot_of(overview.points, [event for event in reversed(overview.events) if event.action != "rejected"]),
        private=sum(not card.shared for card in overview.evidence.cards.values()),
    )
