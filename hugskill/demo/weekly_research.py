"""Scripted sessions in which someone asks a coding agent for a competitor brief each week. The rivals are made up."""

from datetime import date, timedelta
from typing import Any

PROJECT = "market-watch"
Json = dict[str, Any]

_ROOT = "/home/robin/market-watch"
_RIVALS = "Acme Borealis Cobalt Dunlin Everly Fenwick Garnet Halcyon".split()
_REQUESTS = (
    "Write this week's competitor brief on {}.",
    "Time for the weekly competitor brief. This week it is {}.",
    "Can you do the competitor brief for {}?",
)
_CORRECTIONS = {1: "No, never quote a price without its date.", 4: "Never quote a price without its date!"}
_PAYWALL_WEEKS = (0, 2, 3, 6)


def _call(tool: str, result: str, ok: bool = True, **args: Any) -> Json:
    return {"tool": tool, "args": args, "result": result, "ok": ok}


def _fetch(url: str, rival: str, error: str = "") -> Json:
    return _call("WebFetch", error or f"(what the page says of {rival})", not error, url=url, prompt=f"News of {rival}")


def _calls(week: int, day: date, rival: str) -> list[Json]:
    path = f"briefs/{day}-{rival.lower()}.md"
    brief = f"# Competitor brief: {rival}\n\n## What changed\n\n…\n\n## Pricing\n\n…\n\n## Sources\n\n…\n"
    check = f"Check each claim about {rival} against its source, and list those that no source supports."
    paywall = _fetch(f"https://insider.example.com/{rival.lower()}", rival, "Request failed with status code 403")
    return [
        _call("Read", "(the products that we compare)", file_path=f"{_ROOT}/notes/our-products.md"),
        _call("WebSearch", "(ten results)", query=f"{rival} product launch {day.year}"),
        _call("WebSearch", "(ten results)", query=f"{rival} pricing change"),
        *([paywall] if week in _PAYWALL_WEEKS else []),
        _fetch("https://tradepress.example.org/weekly", rival),
        _fetch(f"https://{rival.lower()}.example.net/blog", rival),
        _call("Task", "Each claim has a source.", subagent_type="fact-checker", description="Check", prompt=check),
        _call("Write", "File created.", file_path=f"{_ROOT}/{path}", content=brief),
    ]


def weeks() -> list[Json]:
    """Return eight weekly Runs. None has an outcome, and in two the person corrects the same thing."""
    runs = []
    for week, rival in enumerate(_RIVALS):
        day = date(2026, 1, 5) + timedelta(weeks=week)
        calls = _calls(week, day, rival)
        said = [{"after_call": len(calls) - 1, "text": _CORRECTIONS[week]}] if week in _CORRECTIONS else []
        mended = [
            _call("Edit", "Updated.", file_path=calls[-1]["args"]["file_path"], old_string="…", new_string="Dated")
        ]
        runs.append(
            {
                "id": f"week-{week + 1}",
                "project": PROJECT,
                "time": f"{day}T09:00:00Z",
                "host": "claude-code",
                "root": _ROOT,
                "task": _REQUESTS[week % len(_REQUESTS)].format(rival),
                "calls": [*calls, *(mended if said else [])],
                "user_messages": said,
            }
        )
    return runs
