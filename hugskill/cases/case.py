"""Cases as they are stored.

A Case is a folder with `SKILL.md` for people and `run.json` for replay. Files are only ever added to it:
`run.2-<hash>.json` for a Run that has grown, `outcome.1-<hash>.json` and `verdict.2-<hash>.json` for
what a person said. The highest number counts, so the inbox and the base can each hold any part of a Case.
Of a teammate's Case, a clone often has only `excerpts`.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar, get_args

from hugskill.cases.excerpts import EXCERPT, Excerpt, excerpt_from_json, joined
from hugskill.errors import BadInput
from hugskill.findings import Finding
from hugskill.git.repository import Changes, File, Repo
from hugskill.git.tree import CASES, Tree
from hugskill.library.yamlfile import BrokenFile
from hugskill.personal_data import values_in
from hugskill.runs import Outcome, Run
from hugskill.text import digest
from hugskill.traces.achievements import method_steps
from hugskill.traces.call_index import CallIndex
from hugskill.traces.edits import words_added
from hugskill.traces.helpers import Helper, helpers_in
from hugskill.traces.moves import Move, moves_of
from hugskill.traces.paths import paths_shown
from hugskill.traces.recovery import Failure, failures_of
from hugskill.traces.remarks import Correction, corrections_in
from hugskill.traces.requests import Direction, directions_in, settings_in
from hugskill.traces.setbacks import Setback, setbacks_of
from hugskill.traces.splitting import steps_of
from hugskill.traces.steps import Step, Words
from hugskill.transcripts.fields import outcome_of
from hugskill.transcripts.readers.native import run_from_json, run_to_json

T = TypeVar("T")
Owner = Literal["memory", "skill", "orchestration", "none"]
"""Who answers for a Run that went wrong: a Note, a Skill, the order of Skills, or nobody."""
OWNERS: tuple[Owner, ...] = get_args(Owner)
CAUSES = ("environment", "model", "knowledge", "user", "unclear")
_RECORD = re.compile(rf"{CASES}\w\w/(case-\w+)/(run|outcome|verdict)(?:\.(\d+)-\w+)?\.json")
_EXCERPT = re.compile(rf"{CASES}\w\w/(case-\w+)/excerpt-\w+/{re.escape(EXCERPT)}")
_json = json.JSONEncoder(ensure_ascii=False).encode


Record = tuple[str, str]
"""The path and the object id of a file of a Case."""


@dataclass(frozen=True)
class Case:
    """A Run that a hub keeps, with what people have said of it."""

    id: str
    run: Run
    revision: int = 1
    given_outcome: Outcome | None = None
    """What a person or the project's check command said, over the Run's own outcome."""
    ruling: Mapping[str, Any] | None = None
    """What a person said of who answers for it: `owner`, `cause`, `call`, `reason` and `by`."""
    amendments: int = 0
    """The highest number among the outcomes and rulings that people have given."""
    excerpts: tuple[Excerpt, ...] = ()
    """If this clone lacks the whole Run, the parts of it that lessons rest on. `run` is then those, put together."""

    @property
    def outcome(self) -> Outcome:
        """How it ended. What a person or the project's check said counts over the Run's own outcome."""
        return self.given_outcome or self.run.outcome

    @property
    def project(self) -> str:
        """The name of its project."""
        return self.run.project or ""

    @cached_property
    def order(self) -> tuple[str, str, str]:
        """A key that sorts Cases oldest first."""
        return self.run.time or "", self.run.id or "", self.id

    @cached_property
    def steps(self) -> list[Step]:
        """Its calls, split into steps."""
        return steps_of(self.run)

    @cached_property
    def failures(self) -> list[Failure]:
        """Its failed steps, each with what got the agent past it."""
        return failures_of(self.steps)

    @cached_property
    def setbacks(self) -> list[Setback]:
        """All that cost it a call, by cause."""
        return setbacks_of(self.run, self.steps)

    @cached_property
    def directions(self) -> list[Direction]:
        """The sentences in which people told the agent how to work."""
        return directions_in(self.run)

    @cached_property
    def moves(self) -> list[Move]:
        """The files, sources, sub-agents and commands that it used, in order."""
        return moves_of(self.run, self.steps)

    @cached_property
    def move_names(self) -> set[Words]:
        """Every name of its moves."""
        return {name for move in self.moves for name in move.names}

    @cached_property
    def method_steps(self) -> list[Step]:
        """Its steps that worked and could belong to a method."""
        return method_steps(self.steps)

    @cached_property
    def helpers(self) -> list[Helper]:
        """The scripts that the agent wrote for itself and ran."""
        return helpers_in(self.steps)

    @cached_property
    def corrections(self) -> list[Correction]:
        """The sentences that say how to work from now on."""
        return corrections_in(self.run)

    @cached_property
    def settings(self) -> list[tuple[Words, str, Step]]:
        """Each setting that a person named and the agent then used, with the sentence and the step."""
        return list(settings_in(self.run, self.steps))

    @cached_property
    def call_index(self) -> CallIndex:
        """Its calls, by their words and their text."""
        return CallIndex(self.run.calls)

    @cached_property
    def paths(self) -> dict[str, int]:
        """The paths that its calls show to exist, each with the number of the last such call."""
        return {path: step.number for step in self.steps for path in paths_shown(step, self.run.root)}

    @cached_property
    def edited_words(self) -> tuple[int, Counter[str]]:
        """How many of its edits added lines, and in how many of those each name with `.`, `_` or `%` in it stands."""
        return words_added(self.steps)

    @cached_property
    def worked_out(self) -> dict[object, Any]:
        """What other modules have worked out from its Run, under keys of their own. It lasts as long as the Case."""
        return {}

    def once(self, key: object, work: Callable[[], T]) -> T:
        """Return what `work` gives, which is called only the first time. It may rest only on the Run and `key`."""
        if key not in self.worked_out:
            self.worked_out[key] = work()
        result: T = self.worked_out[key]
        return result

    def cut_for(self, name: str) -> "Case | None":
        """Return it as the excerpts for this lesson or guard have it, or None if it has no such excerpt."""
        if not (own := tuple(one for one in self.excerpts if name in one.names)):
            return None
        return self if own == self.excerpts else replace(self, run=joined(own).run, excerpts=own)

    def personal_values(self) -> list[tuple[str, str]]:
        """Return the kind and the text of each value that its calls name as a person's, such as a `user_id`."""
        exchanged = (part for call in self.run.calls for part in (call.args, call.result))
        return self.once("personal values", lambda: list(dict.fromkeys(values_in(list(exchanged)))))

    def amended(self, **said: Any) -> "Case":
        """Return it with another outcome or ruling, and with all that has been worked out from its Run."""
        case = replace(self, **said)
        vars(case).update({**vars(self), **said, "worked_out": self.worked_out})
        return case


def case_folder(case_id: str) -> str:
    """Return the folder in which a Case is stored."""
    return f"{CASES}{case_id[5:7]}/{case_id}/"


def case_id_in(path: str) -> str | None:
    """Return the id of the Case that a path lies in, or None."""
    parts = path.split("/")
    return parts[3] if path.startswith(CASES) and len(parts) > 4 else None


def run_file(case: Case) -> tuple[str, File]:
    """Return the path and contents of a Case's Run, with one call a line so that a diff of it can be read."""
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
    """Return the path and contents of the file that adds an outcome or a verdict to a Case."""
    text = _json(record) + "\n"
    return f"{case_folder(case.id)}{kind}.{case.amendments}-{digest(text, length=6)}.json", File(text.encode())


def _from_json(data: bytes) -> Any:
    """Parse JSON with msgspec, and leave to the standard library what that refuses, such as NaN."""
    from msgspec.json import decode

    try:
        return decode(data)
    except ValueError:
        return json.loads(data)


def shard_of(path: str) -> str:
    """Return the folder of `library/cases/` that a path lies in."""
    return path[: len(CASES) + 3]


def is_excerpt(path: str) -> bool:
    """Say whether a path is that of an excerpt's calls and words."""
    return bool(_EXCERPT.fullmatch(path))


def is_run(path: str) -> bool:
    """Say whether a path is that of an excerpt, or of the first version of a whole Run."""
    return is_excerpt(path) or (case_id_in(path) is not None and path.endswith("/run.json"))


def is_run_file(path: str) -> bool:
    """Say whether a file is a Case's whole Run, and not its page, an excerpt, or what a person said of it."""
    return bool(case_id_in(path)) and path.rpartition("/")[2].startswith("run.")


def excerpts_in(changes: Changes) -> dict[str, Excerpt]:
    """Return the excerpts that a change adds, by their paths. Raises BrokenFile."""
    return {
        path: _read_record(path, file.data)["excerpt"] for path, file in changes.items() if file and is_excerpt(path)
    }


def records_in(
    base: Tree, *private: Tree, shards: Sequence[str], with_excerpts: bool = False
) -> dict[str, tuple[list[Record], bool]]:
    """Return for each Case in these folders the files that count, its Run first, and whether the base has any of it.

    A Case of which there are only excerpts is left out, unless `with_excerpts`. They then stand in place of its Run.
    """
    latest: dict[str, dict[str, tuple[int, str, str]]] = {}
    excerpts: dict[str, dict[str, str]] = {}
    shared = set()
    for tree in (base, *private):
        for path, entry in tree.entries_below(shards).items():
            if found := _RECORD.fullmatch(path):
                kinds, version = latest.setdefault(found[1], {}), (int(found[3] or 1), path, entry.oid)
                if found[2] not in kinds or version[:2] > kinds[found[2]][:2]:
                    kinds[found[2]] = version
            elif found := _EXCERPT.fullmatch(path):
                latest.setdefault(found[1], {})
                excerpts.setdefault(found[1], {}).setdefault(path, entry.oid)
            shared.update([found[1]] if found and tree is base else [])
    files = {}
    for case_id, kinds in latest.items():
        parts = sorted(excerpts.get(case_id, {}).items()) if with_excerpts else []
        if run := [kinds["run"][1:]] if "run" in kinds else parts:
            said = (kinds[kind][1:] for kind in ("outcome", "verdict") if kind in kinds)
            files[case_id] = [*run, *said], case_id in shared
    return files


def read_records(
    repo: Repo | None, files: Mapping[str, Sequence[Record]], known: Mapping[str, Case] | None = None
) -> Iterator[Case]:
    """Yield the Case that each list of files makes. Of one that is `known`, the Run is not read again."""
    known = {case_id: case for case_id, case in (known or {}).items() if not case.excerpts}
    unread = {case_id: records[1:] if case_id in known else records for case_id, records in files.items()}
    contents = repo.blobs([oid for records in unread.values() for _, oid in records]) if repo else iter(())
    for case_id, records in files.items():
        read = [_read_record(path, next(contents)) for path, _ in unread[case_id]]
        said = {key: value for one in read for key, value in one.items() if key != "excerpt"}
        numbers = [int(found[3] or 1) for path, _ in records if (found := _RECORD.fullmatch(path))]
        if excerpts := tuple(one["excerpt"] for one in read if "excerpt" in one):
            said |= {"run": joined(excerpts).run, "excerpts": excerpts}
        else:
            said["revision"] = numbers.pop(0)
        said["amendments"] = max(numbers, default=0)
        yield known[case_id].amended(**said) if case_id in known else Case(case_id, **said)


def as_stored(case: Case, run_file: File) -> Case:
    """Return a Case with its Run as it will be read back from its file."""
    return replace(case, **_read_record(f"{case_folder(case.id)}run.json", run_file.data))


def read_cases(base: Tree, *private: Tree, starts: Collection[str]) -> dict[str, Case]:
    """Return the committed Cases whose ids start with one of these."""
    shards = sorted({shard_of(case_folder(start)) for start in starts})
    found = records_in(base, *private, shards=shards, with_excerpts=True)
    sizes = {len(start) for start in starts}
    wanted = {name: files for name, (files, _) in found.items() if any(name[:size] in starts for size in sizes)}
    return {case.id: case for case in read_records(base.repo, wanted)}


def _read_record(path: str, data: bytes) -> dict[str, Any]:
    try:
        record = _from_json(data)
        match path.rpartition("/")[2].partition(".")[0]:
            case "run":
                return {"run": run_from_json(record)}
            case "excerpt":
                return {"excerpt": excerpt_from_json(record)}
            case "outcome":
                return {"given_outcome": outcome_of(record["outcome"])}
        return {"ruling": {name: record[name] for name in ("owner", "cause", "call", "reason", "by")}}
    except (BadInput, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        fix = "Restore the file from git history, or remove the Case's folder in a commit."
        raise BrokenFile([Finding("case", f"This Case cannot be read: {error}.", fix, path=path)]) from None
