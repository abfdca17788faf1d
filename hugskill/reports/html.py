"""Self-contained pages. Their policy lets nothing run or load but the style and the script that they carry."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hugskill.evolution.report import Report
from hugskill.library.case_page import gist
from hugskill.reports.blocks import line_of
from hugskill.reports.overview import Overview
from hugskill.reports.plot import plot_of
from hugskill.reports.proposal import document_of
from hugskill.text import count, one_line, printable


def _render(template: str, cases: dict[str, Any], **values: Any) -> str:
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
    linked: dict[str, None] = {}

    def link(case_id: str) -> bool:
        """Only the Cases that the page links to are in it, so that its size does not follow the hub's."""
        linked.update({case_id: None} if case_id in cases else {})
        return case_id in cases

    def linked_cases() -> Iterable[Any]:
        return sorted((cases[case_id] for case_id in linked), key=lambda case: case.order)

    environment.filters |= {"kind": lambda value: type(value).__name__, "parts": line_of, "short": one_line}
    environment.globals |= {"count": count, "gist": gist, "link": link, "linked_cases": linked_cases}
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(
        style=Markup(style), script=Markup(script), digest=digest, **values
    )


def html_of(report: Report) -> str:
    cases = dict(report.grounds.evidence.cases) if report.grounds else {}
    return _render("proposal.html", cases, name=report.proposal.id, document=document_of(report))


def page_of(overview: Overview) -> str:
    brought = {
        key: case
        for report in overview.reports
        if report.grounds
        for key, case in report.grounds.evidence.cases.items()
    }
    return _render(
        "hub.html",
        brought | overview.cases,
        name=overview.name,
        hub=overview,
        documents=[document_of(report) for report in overview.reports],
        plot=plot_of(overview.points, [event for event in reversed(overview.events) if event.action != "rejected"]),
        private=sum(not case.shared for case in overview.cases.values()),
    )
