"""Scripted Runs of an agent that researches industries. The companies in them are made up."""

import json
from pathlib import Path
from typing import Any

PROJECT = "research"
Json = dict[str, Any]

_SECTORS = "battery, solar, robotics, shipping, vaccine, lithium, drone, textile, chip, cement, wind, dairy".split(", ")
_PRESS = ("No, good press does not mean no risk.", "Careful: good press does not mean there is no risk.")
_PATENTS = ("A patent count is not technical strength.", "No. Patent count is not technical strength!")
_UNVERIFIED = (2, 5, 7)
"""The days on which the agent put a company that failed verification into its table."""
_OUTAGE = 9


def _call(tool: str, result: Any, ok: bool = True, **args: Any) -> Json:
    return {"tool": tool, "args": args, "result": result, "ok": ok}


def _research(day: int, sector: str, careless: bool = False, knows_charts: bool = False) -> list[Json]:
    real, shell = f"C-{day}01", f"C-{day}02"
    calls = [_call("verify_company", {"verified": company == real}, company_id=company) for company in (real, shell)]
    if day % 4 == 0:
        calls.append(_call("translate", "(translated)", text=f"{sector} statutes"))
    calls += [
        _call("search_news", {"articles": [f"N-{day}10"]}, company_id=real),
        _call("query_risk", {"events": [{"level": "medium", "source": f"F-{day}20"}]}, company_id=real),
    ]
    calls += [
        _call("add_to_table", {"table_id": f"T-{day}30"}, company_id=company)
        for company in (real, shell)[: 1 + careless]
    ]
    if day % 3 and not knows_charts:
        calls.append(_call("draw_chart", "Error: reports cannot embed png", False, table_id=f"T-{day}30", format="png"))
    events = [{"level": "medium", "sources": [f"F-{day}20"]}]
    return [
        *calls,
        _call("draw_chart", {"chart_id": f"G-{day}40"}, table_id=f"T-{day}30", format="svg"),
        _call("write_report", {"report_id": f"R-{day}50"}, chart_id=f"G-{day}40", risk_events=events),
        _call("review_report", {"remarks": []}, report_id=f"R-{day}50"),
    ]


def _run(day: int, task: str, calls: list[Json], **more: Any) -> Json:
    time = f"2026-03-{day:02}T10:00:00Z"
    return {
        "id": f"day-{day}",
        "project": PROJECT,
        "time": time,
        "host": "scripted",
        "task": task,
        "calls": calls,
        **more,
    }


def history() -> list[Json]:
    """Return twelve days with no Skills: eight good reports, three with an unverified company, and an outage."""
    runs = []
    for day, sector in enumerate(_SECTORS, 1):
        calls = _research(day, sector, careless=day in _UNVERIFIED)
        remarks = [wordings[day // 6] for days, wordings in (((1, 6), _PRESS), ((3, 8), _PATENTS)) if day in days]
        if day == _OUTAGE:
            calls[2:] = [_call("search_news", "Error: HTTP 503 Service Unavailable", False, company_id=f"C-{day}01")]
        outcome = "failure" if day in (*_UNVERIFIED, _OUTAGE) else "success"
        said = [{"after_call": len(calls) - 2, "text": text} for text in remarks]
        runs.append(
            _run(
                day,
                f"Research the {sector} industry and report on its companies' risks.",
                calls,
                outcome=outcome,
                user_messages=said,
            )
        )
    return runs


def later(playbook: str) -> list[Json]:
    """Return six larger jobs, each done with the learned playbook between the two hand-written Skills."""
    return [
        _run(
            day,
            f"Prepare a due diligence dossier on the {sector} sector for the board.",
            [
                _call("list_companies", {"companies": [f"C-{day}01", f"C-{day}02"]}, sector=sector),
                _call("fetch_filings", {"filings": [f"F-{day}20"]}, company_id=f"C-{day}01"),
                *_research(day, sector, knows_charts=True),
                _call("submit_to_committee", {"accepted": True}, report_id=f"R-{day}50"),
            ],
            outcome="success",
            skills=["collect-filings", playbook, "committee-review"],
        )
        for day, sector in enumerate(_SECTORS[:6], 20)
    ]


def save(runs: list[Json], path: Path) -> Path:
    """Write Runs to a file of JSON lines."""
    path.write_text("".join(json.dumps(run) + "\n" for run in runs), encoding="utf-8")
    return path
