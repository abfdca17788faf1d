"""Cases as they are stored.

A Case is a folder with `SKILL.md` for people and `run.json` for replay. Files are only ever added to it:
`run.2-<hash>.json` for a Run that has grown, `outcome.1-<hash>.json` and `verdict.2-<hash>.json` for
what a person said. The highest number counts, so the inbox and the base can each hold any part of a Case.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hugskill.errors import BadInput
from hugskill.findings import Finding
from hugskill.library.git import File
from hugskill.library.tree import CASES, Tree
from hugskill.library.yamlfile import BrokenFile
from hugskill.runs import Run
from hugskill.text import digest
from hugskill.traces.recovery import Failure, failures_of
from hugskill.traces.steps import Step, steps_of
from hugskill.transcripts.fields import outcome_of
from hugskill.transcripts.native import run_from_json, run_to_json

OWNERS = ("memory", "skill", "orchestration", "none")
CAUSES = ("environment", "model", "knowledge", "user", "unclear")
_RECORD = re.compile(rf"{CASES}\w\w/(case-\w+)/(run|outcome|verdict)(?:\.(\d+)-\w+)?\.json")


@dataclass(frozen=True)
class Case:
    id: str
    run: Run
    revision: int = 1
    given_outcome: str | None = None
    """What a person or the project's check command said, over the Run's own outcome."""
    ruling: Mapping[str, Any] | None = None
    """What a person said of who answers for it: `owner`, `cause`, `call`, `reason` and `by`."""
    amendments: int = 0
    """The highest number among the outcomes and rulings that people have given."""
    shared: bool = field(default=False, compare=False)
    """Whether it is on the base branch."""

    @property
    def outcome(self) -> str:
        return self.given_outcome or self.run.outcome

    @property
    def project(self) -> str:
        return self.run.project or ""

    @property
    def order(self) -> tuple[str, str, str]:
        return self.run.time or "", self.run.id or "", self.id

    @cached_property
    def steps(self) -> list[Step]:
        return steps_of(self.run)

    @cached_property
    def failures(self) -> list[Failure]:
        return failures_of(self.steps)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "run": self.run.id,
            "project": self.project,
            "outcome": self.outcome,
            "calls": len(self.run.calls),
            "failed_calls": sum(call.failed for call in self.run.calls),
            "time": self.run.time,
            "task": self.run.task,
            "shared": self.shared,
        }


def case_folder(case_id: str) -> str:
    return f"{CASES}{case_id[5:7]}/{case_id}/"


def case_id_in(path: str) -> str | None:
    parts = path.split("/")
    return parts[3] if path.startswith(CASES) and len(parts) > 4 else None


def run_file(case: Case) -> tuple[str, File]:
    """One call a line, so that a diff of it can be read."""
    record = run_to_json(case.run)
    calls = ",\n".join(f"  {_json(call)}" for call in record.pop("calls"))
    text = (
        "{\n"
        + "".join(f" {_json(key)}: {_json(value)},\n" for key, value in record.items())
        + f' "calls": [\n{calls}\n ]\n}}\n'
    )
    name = "run" if case.revision == 1 else f"run.{case.revision}-{digest(text, length=6)}"
    return f"{case_folder(case.id)}{name}.json", File(text.encode())


def amendment_file(case: Case, kind: str, record: Mapping[str, Any]) -> tuple[str, File]:
    text = _json(record) + "\n"
    return f"{case_folder(case.id)}{kind}.{case.amendments}-{digest(text, length=6)}.json", File(text.encode())


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def read_cases(base: Tree, *private: Tree, wanted: Callable[[str], bool] = lambda _: True) -> dict[str, Case]:
    """The Cases of these trees by id, oldest first. `wanted` picks them by id before any is read."""
    trees = (base, *private)
    latest: dict[tuple[str, str], tuple[int, str, int]] = {}
    shared = set()
    for position, tree in enumerate(trees):
        for path in tree.paths(CASES):
            if (found := _RECORD.fullmatch(path)) and wanted(found[1]):
                version = (int(found[3] or 1), path, -position)
                latest[found[1], found[2]] = max(version, latest.get((found[1], found[2]), version))
                shared.update([found[1]] if tree is base else [])
    fields: dict[str, dict[str, Any]] = {}
    for position, tree in enumerate(trees):
        for path, file in tree.files(CASES, [path for _, path, source in latest.values() if source == -position]):
            fields.setdefault(path.split("/")[3], {}).update(_read_record(path, file))
    cases = (
        Case(
            case_id,
            **found,
            revision=latest[case_id, "run"][0],
            amendments=max(latest.get((case_id, kind), [0])[0] for kind in ("outcome", "verdict")),
            shared=case_id in shared,
        )
        for case_id, found in fields.items()
        if "run" in found
    )
    return {case.id: case for case in sorted(cases, key=lambda case: case.order)}


def _read_record(path: str, file: File) -> dict[str, Any]:
    try:
        record = json.loads(file.data)
        match path.rpartition("/")[2].partition(".")[0]:
            case "run":
                return {"run": run_from_json(record)}
            case "outcome":
                return {"given_outcome": outcome_of(record["outcome"])}
        return {"ruling": {name: record[name] for name in ("owner", "cause", "call", "reason", "by")}}
    except (BadInput, ValueError, KeyError, TypeError, RecursionError) as error:
        fix = "Restore the file from git history, or remove the Case's folder in a commit."
        raise BrokenFile([Finding("case", f"This Case cannot be read: {error}.", fix, path=path)]) from None
