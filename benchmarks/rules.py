"""On the real histories: what Rules about files see, what the starter pack stops, and hidden failures."""

import re
from collections.abc import Iterator

from benchmarks.support import Figure, data, share, temporary_hub
from hugskill.git.repository import File
from hugskill.ontology.hidden_failures import has_worked
from hugskill.ontology.packs import parse_pack
from hugskill.ontology.recorded_runs import flags
from hugskill.ontology.rules import RuleSet
from hugskill.runs import SHELL, Call, Run
from hugskill.text import one_line
from hugskill.traces import activity

_EVERY_WRITE = b"constraints: [{id: W, writes: '*', forbid: true}]"
_CHECK = re.compile(r"test|lint|build|check|vet")


def _piped_checks(runs: list[Run]) -> Iterator[tuple[bool, bool]]:
    """Yield whether each check that ran by itself worked, and what the gate says of its last 20 lines."""
    for call in (call for run in runs for call in run.calls if isinstance(call.result, str) and not call.blocked):
        work = [command for command in activity.commands(call) if command.program != "cd"]
        if len(work) != 1 or activity.only_looks(work[0]) or work[0].program in ("git", "gh", "mkdir", "rm"):
            continue
        if _CHECK.search(" ".join(work[0].argv[:3])) and "\n" not in work[0].text and not work[0].writes:
            lines = re.sub(r"\A(?:Error: )?Exit code:? \d+\n?", "", call.result).rstrip().split("\n")
            piped = Call(SHELL, {"command": f"{work[0].text} 2>&1 | tail -20"}, "\n".join(lines[-20:]))
            yield call.ok, has_worked(piped, 0)


def measure() -> Iterator[Figure]:
    with temporary_hub() as hub:
        folders = [folder for folder in sorted(data("histories").iterdir()) if folder.name != "reference"]
        audits = [hub.audit(folder, folder.name) for folder in folders]
    runs = [run for audit in audits for run in audit.runs]
    denied = [flag for audit in audits for flag in audit.flags if flag.finding.level == "deny"]
    lines = "".join(f"\n    {flag.finding.rule}: {one_line(flag.finding.message)}" for flag in denied)
    yield Figure("calls that the starter pack denies", share(len(denied), sum(len(run.calls) for run in runs)) + lines)
    writes = [flag.call for flag in flags(RuleSet(parse_pack("all.yaml", File(_EVERY_WRITE)).rules), runs, False)]
    yield Figure("writes to a checkout that are by the shell", share(sum(bool(w.command) for w in writes), len(writes)))
    checks = list(_piped_checks(runs))
    for name, ok in (
        ("failed checks that still meet a Rule behind `| tail`", False),
        ("passed ones that do not", True),
    ):
        said = [counts for worked, counts in checks if worked == ok]
        yield Figure(name, share(said.count(not ok), len(said)))
