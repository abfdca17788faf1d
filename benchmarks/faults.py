"""Scripted faults of every class, as they would show in a trace, and the library that some of them need."""

from typing import Any, NamedTuple

from benchmarks.plants import Call, fails, shell, tool


def _page(name: str, description: str, body: str, metadata: str = "") -> str:
    return f"---\nname: {name}\ndescription: {description}\n{metadata}---\n\n{body}\n"


LIBRARY = {
    "library/notes/staging.md": "The staging database is at db-old.internal:5432.\n",
    "library/notes/queue.md": "Jobs go to the queue `jobs-eu`.\n",
    "library/skills/deploy/SKILL.md": _page("deploy", "Use when shipping a build.", "1. Run `shipit --legacy-auth`."),
    "library/skills/assets/SKILL.md": _page(
        "assets", "Use when bundling assets.", "Run `bundler --no-cache`; the cache is broken."
    ),
    **{
        f"library/skills/{name}/SKILL.md": _page(name, f"Use for the {name} stage.", f"Do the {name} stage with care.")
        for name in ("extract", "transform", "publish")
    },
    "library/workflows/etl/SKILL.md": _page(
        "etl", "Use for a data release.", "Go in order.", "metadata:\n  skills: extract, transform, publish\n"
    ),
}


class Fault(NamedTuple):
    owner: str
    cause: str = ""
    """Only for the owner `none`."""
    calls: tuple[Call, ...] = ()
    said: str = ""
    skills: tuple[str, ...] = ()
    output: str | None = None

    def planted_in(self, run: dict[str, Any], at: int) -> dict[str, Any]:
        """The Run up to a point, then the fault, and then it has failed."""
        calls = [*run["calls"][:at], *self.calls]
        said = [message for message in run.get("user_messages", []) if message["after_call"] < at - 1]
        said += [{"after_call": len(calls) - 1, "text": self.said}] * bool(self.said)
        return {
            **run,
            "outcome": "failure",
            "calls": calls,
            "user_messages": said,
            "skills": list(self.skills),
            "output": self.output,
        }


FAULTS = {
    "a stale Note": Fault(
        "memory", calls=(fails("dbcli -h db-old.internal:5432", "FATAL: database was decommissioned"),)
    ),
    "a corrected Note": Fault(
        "memory", calls=(tool("enqueue", queue="jobs-eu"),), said="No, that queue is outdated. We moved."
    ),
    "a contradicted Note": Fault(
        "memory",
        calls=({**tool("list_queues"), "result": "jobs-eu is no longer read"}, tool("enqueue", queue="jobs-eu")),
    ),
    "advice that fails": Fault(
        "skill", calls=(fails("shipit --legacy-auth", "error: unknown option --legacy-auth"),), skills=("deploy",)
    ),
    "a Skill that was not loaded": Fault(
        "skill", calls=(fails("bundler", "Error: corrupt cache entry"), shell("bundler --no-cache"))
    ),
    "a recurring mistake": Fault(
        "skill", calls=(tool("export", "unsupported format xlsx", format="xlsx"), tool("export", format="csv"))
    ),
    "the wrong order": Fault("orchestration", skills=("transform", "extract", "publish")),
    "a Skill left out": Fault("orchestration", skills=("extract", "publish")),
    "a loop": Fault("orchestration", skills=("extract", "transform", "extract", "transform", "extract")),
    "an outage": Fault("none", "environment", (tool("quote", "502 Bad Gateway"), tool("quote", "502 Bad Gateway"))),
    "a rate limit on advised call": Fault(
        "none", "environment", (fails("shipit --legacy-auth", "429 Too Many Requests"),), skills=("deploy",)
    ),
    "a full disk": Fault(
        "none", "environment", (fails("tar xf big.tar", "tar: write error: No space left on device"),)
    ),
    "a service that changed": Fault("none", "environment", (tool("geocode", "410 Gone: the v1 API has been retired"),)),
    "malformed output": Fault(
        "none", "model", (tool("save", "could not parse the tool call as JSON", input='{"text": "unfinis'),)
    ),
    "cut-off output": Fault("none", "model", output="I checked all three records. The second one differs from the"),
    "missing knowledge": Fault(
        "none",
        "knowledge",
        (tool("search_docs", "No results found", q="refund window"),),
        output="I could not find any documentation on that.",
    ),
    "a changed request": Fault("none", "user", said="Actually, never mind. I no longer need that."),
    "an unsupported request": Fault(
        "none", "user", said="Also book me a hotel.", output="Sorry, that is outside what I can do."
    ),
    "no visible cause": Fault("none", "unclear"),
}
