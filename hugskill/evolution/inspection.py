"""Look without changing anything: show a document, lint files on disk, run the examples of packs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hugskill.errors import BadInput
from hugskill.evolution.casebook import all_cases, find_case
from hugskill.evolution.check import Judge, Report
from hugskill.evolution.governance import govern
from hugskill.evolution.lint import dangling_members, lint_paths
from hugskill.evolution.proposals import PREFIX, open_proposals
from hugskill.evolution.safety import scan
from hugskill.findings import Finding
from hugskill.library.case_page import render_case
from hugskill.library.git import File
from hugskill.library.schemas import suggestion
from hugskill.library.skills import PAGE, files_named
from hugskill.library.store import Store
from hugskill.library.tree import CONFIG, NOTES, ONTOLOGY, SKILLS, WORKFLOWS, Tree, read_file, read_folder
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.pack_lint import ExampleResult, run_examples
from hugskill.ontology.packs import SUFFIXES, Ontology, is_pack
from hugskill.transcripts.native import run_to_json
from hugskill.transcripts.records import decode


@dataclass(frozen=True)
class Shown:
    kind: str
    name: str
    text: str
    details: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "name": self.name, "text": self.text, **self.details}


def show(store: Store, name: str) -> Shown | Report:
    proposals = {proposal.id: proposal for proposal in open_proposals(store)}
    if proposal := proposals.get(name.removeprefix(PREFIX)):
        return Judge.of(store).check_branch(proposal)
    pages = {path.split("/")[2]: (path, file) for path, file in files_named(store.base(), PAGE).items()}
    if name in pages:
        path, file = pages[name]
        return Shown("workflow" if path.startswith(WORKFLOWS) else "skill", name, decode(file.data), {"path": path})
    if case := find_case(all_cases(store).values(), name):
        return Shown("case", case.id, render_case(case), {"case": case.to_json(), "run": run_to_json(case.run)})
    hint = suggestion(name, [*pages, *proposals])
    raise BadInput(
        f"There is no Skill, Case or Proposal called {name}.", f"{hint} `hugskill cases` lists the Cases.".strip()
    )


class _OnDisk:
    """Files on disk, laid out as the hub that they would be part of."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.files: dict[str, File] = {}
        self._origins: dict[str, Path] = {}
        for path in paths:
            self._add(path)
        self.tree = Tree(changes=self.files)
        self.ontology = Ontology(self.tree)

    def _add(self, path: Path) -> None:
        if not path.exists():
            raise BadInput(f"There is no {path}.", "Give a hub, a Skill's folder or a pack.")
        before = len(self.files)
        if (path / CONFIG).is_file():
            self._put(CONFIG, path / CONFIG)
            for prefix in (ONTOLOGY, SKILLS, WORKFLOWS, NOTES):
                self._put(prefix, path / prefix)
        elif path.name == PAGE or (path / PAGE).is_file():
            folder = path.parent if path.is_file() else path
            self._put(f"{SKILLS}{folder.resolve().name}/", folder)
        elif path.is_file() and path.suffix.lower() in SUFFIXES:
            self._put(CONFIG if path.name == CONFIG else f"{ONTOLOGY}{before}/{path.name}", path)
        else:
            packs = [child for child in sorted(path.glob("*")) if child.suffix.lower() in SUFFIXES]
            for found in (*sorted(path.rglob(PAGE)), *packs):
                self._add(found)
            if len(self.files) == before:
                raise BadInput(
                    f"{path} holds no Skill and no pack.", f"Give a hub, a folder with a {PAGE}, or a .yaml pack."
                )

    def _put(self, place: str, path: Path) -> None:
        found = read_folder(path, place) if place.endswith("/") else {place: read_file(path)}
        self.files |= found
        self._origins |= {name: path / name.removeprefix(place) for name in (*found, place)}

    def origin(self, place: str) -> str:
        """The path that the user would open."""
        origin = self._origins.get(place, Path(place))
        return str(origin.relative_to(Path.cwd()) if origin.is_relative_to(Path.cwd()) else origin)

    def located(self, finding: Finding) -> Finding:
        return finding._replace(path=self.origin(finding.path)) if finding.path else finding


def lint(paths: Sequence[Path]) -> list[Finding]:
    disk = _OnDisk(paths)
    findings = lint_paths(disk.tree, disk.ontology, disk.files)
    findings += [finding for path, file in disk.files.items() for finding in scan(path, file)]
    if CONFIG in disk.files:
        findings += [*dangling_members(disk.tree), *govern(disk.tree, disk.files, disk.ontology)]
    return sorted(map(disk.located, findings), key=lambda finding: (finding.path or "", finding.line or 0))


def examples(paths: Sequence[Path]) -> dict[str, list[ExampleResult]]:
    disk = _OnDisk(paths)
    if disk.ontology.findings:
        raise BrokenFile([disk.located(finding) for finding in disk.ontology.findings])
    results = {}
    for pack in disk.ontology.packs:
        found = [
            result._replace(finding=result.finding and disk.located(result.finding)) for result in run_examples(pack)
        ]
        if found or is_pack(pack.path):
            results[disk.origin(pack.path)] = found
    return results
