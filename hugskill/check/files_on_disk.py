"""Lint files as they are on disk, mend their form, and run the examples of packs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hugskill.check.governance import govern
from hugskill.check.lint import dangling_members, lint_paths
from hugskill.check.near_misses import misspelt_names
from hugskill.check.safety import scan
from hugskill.check.skill_lint import lint_page, mended
from hugskill.errors import BadInput
from hugskill.findings import Finding
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.git.tree import CONFIG, NOTES, ONTOLOGY, SKILLS, SOUL, WORKFLOWS, Tree, read_file, read_folder
from hugskill.library.evals import read_skill_tests
from hugskill.library.skills import PAGE, pages_below, parse_loosely
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.pack_lint import ExampleResult, run_examples
from hugskill.ontology.packs import SUFFIXES, Ontology, is_pack


class _OnDisk:
    """Files on disk, laid out as the hub that they would be part of."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.files: dict[str, File] = {}
        self.pages: list[Path] = []
        """Of Skills outside any hub, which may share a folder's name."""
        self._origins: dict[str, Path] = {}
        for path in paths:
            self._add(path)
        self.tree = Tree(changes=self.files)
        self.ontology = Ontology(self.tree)

    def _add(self, path: Path) -> None:
        if not path.exists():
            raise BadInput(f"There is no {path}.", "Give a hub, a Skill's folder or a pack.")
        before = len(self.files) + len(self.pages)
        if (path / CONFIG).is_file():
            self._put(CONFIG, path / CONFIG)
            for prefix in (ONTOLOGY, SKILLS, WORKFLOWS, NOTES):
                self._put(prefix, path / prefix)
            for soul in (soul for soul in SOUL if (path / soul).is_file()):
                self._put(soul, path / soul)
        elif path.is_file() and path.name.lower() == PAGE.lower():
            self.pages.append(path)
        elif path.is_file() and path.suffix.lower() in SUFFIXES:
            self._put(CONFIG if path.name == CONFIG else f"{ONTOLOGY}{before}/{path.name}", path)
        else:
            packs = [child for child in sorted(path.glob("*")) if child.suffix.lower() in SUFFIXES]
            for found in (*pages_below(path), *([] if (path / PAGE).exists() else packs)):
                self._add(found)
            if len(self.files) + len(self.pages) == before:
                raise BadInput(
                    f"{path} holds no Skill and no pack.", f"Give a hub, a folder with a {PAGE}, or a .yaml pack."
                )

    def _put(self, place: str, path: Path) -> None:
        found = read_folder(path, place) if place.endswith("/") else {place: read_file(path)}
        self.files |= found
        self._origins |= {name: path / name.removeprefix(place) for name in (*found, place)}

    def origin(self, place: str) -> str:
        """Return the path that the user would open."""
        origin = self._origins.get(place, Path(place))
        return str(origin.relative_to(Path.cwd()) if origin.is_relative_to(Path.cwd()) else origin)

    def located(self, finding: Finding) -> Finding:
        """Give a finding the path that the user would open."""
        return finding._replace(path=self.origin(finding.path)) if finding.path else finding


def lint(paths: Sequence[Path], fix: bool, store: Store | None = None) -> list[Finding]:
    """Lint hubs, Skills and packs on disk. With `fix`, first mend in place what is safe to mend.

    The names in packs are compared with the Cases of `store`.
    """
    disk = _OnDisk(paths)
    if fix:
        for page in (*disk.pages, *(Path(disk.origin(path)) for path in disk.files if path.endswith(f"/{PAGE}"))):
            _mend(page)
        disk = _OnDisk([path if path.exists() else path.with_name(PAGE) for path in paths])
    findings = lint_paths(disk.tree, disk.ontology, disk.files) + misspelt_names(disk.ontology, store)
    findings += [finding for path, file in disk.files.items() for finding in scan(path, file)]
    if CONFIG in disk.files:
        findings += [*dangling_members(disk.tree), *govern(disk.tree, disk.files, disk.ontology)]
    findings = [*map(disk.located, findings), *(finding for page in disk.pages for finding in _lint_alone(page))]
    findings += _clashes(
        [
            *disk.pages,
            *(Path(disk.origin(path)) for path in disk.files if path.endswith(f"/{PAGE}") and path.count("/") == 3),
        ]
    )
    return sorted(findings, key=lambda finding: (finding.path or "", finding.line or 0))


def _in_library(page: Path) -> str:
    return f"{SKILLS}{page.absolute().parent.name}/"


def _lint_alone(page: Path) -> list[Finding]:
    folder = _in_library(page)
    try:
        files = read_folder(page.parent, folder)
        findings = [finding for path, file in files.items() for finding in scan(path, file)]
        findings += lint_page(folder + PAGE, read_file(page))
        findings += Ontology(Tree(changes=files)).findings
        read_skill_tests(Tree(changes=files), folder)
    except BrokenFile as error:
        findings = error.findings
    except BadInput as error:
        findings = [Finding("unreadable", error.message, error.hint, path=folder + PAGE)]
    if page.name != PAGE:
        findings.append(
            Finding(
                "file-name",
                f"Hosts look for {PAGE}, in capitals.",
                "Rename it. `hugskill lint --fix` does that.",
                path=folder + PAGE,
                line=1,
            )
        )
    places = {folder + PAGE: page}
    return [
        finding._replace(
            path=str(places.get(finding.path or "") or page.parent / (finding.path or "").removeprefix(folder))
        )
        for finding in findings
    ]


def _clashes(pages: list[Path]) -> Iterator[Finding]:
    first: dict[str, Path] = {}
    for page in filter(Path.is_file, pages):
        front = parse_loosely(str(page), read_file(page).data).front
        if isinstance(name := front.value.get("name"), str) and first.setdefault(name, page) != page:
            yield front.finding(
                ["name"], "duplicate-name", f"{first[name]} has the name {name} too.", "Rename one of them."
            )


def _mend(page: Path) -> None:
    with suppress(BrokenFile):
        file = read_file(page)
        if (new := mended(_in_library(page) + PAGE, file)) != file:
            page.write_bytes(new.data)
    if page.name != PAGE:
        page.rename(page.with_name(PAGE))


def examples(paths: Sequence[Path]) -> dict[str, list[ExampleResult]]:
    """Run the examples of the packs at these paths, and return the results for each pack."""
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
