"""Bring in the Skills that a team already has, as one Proposal. A bad one is skipped, and holds up nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from itertools import count as counter
from pathlib import Path
from typing import Any

from hugskill.check.governance import govern
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.check.safety import secrets_in
from hugskill.check.skill_lint import LONGEST_DESCRIPTION, flattened, is_valid_name, lint_page
from hugskill.errors import BadInput
from hugskill.findings import Finding, errors_in
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.git.tree import SKILLS, Tree, read_file, read_folder
from hugskill.ledger.receipts import digest_of
from hugskill.library import frontmatter
from hugskill.library.evals import read_skill_tests
from hugskill.library.skills import GUARDS, PAGE, Skill, pages_below, parse_loosely, read_skills
from hugskill.ontology.packs import parse_pack
from hugskill.progress import Progress
from hugskill.proposals.propose import open_proposal
from hugskill.text import as_text, count, one_line, slug
from hugskill.transcripts.files import Skipped


@dataclass(frozen=True)
class Imported:
    """The Proposal that `import` made, and the Skills that it skipped."""

    report: Report
    names: dict[str, str]
    """Each Skill's name in the library, by the folder that it came from."""
    skipped: list[Skipped]

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        skills = [{"path": path, "name": name} for path, name in self.names.items()]
        return {
            **self.report.to_json(),
            "imported": len(self.names),
            "skills": skills,
            "skipped": [item._asdict() for item in self.skipped],
        }


def import_skills(store: Store, folders: Sequence[Path], progress: Progress, project: str | None = None) -> Imported:
    """Propose the Skills below these folders. With a `project`, those that name none are scoped to it."""
    with store.lock():
        judge = Judge.of(store)
        judge.require_sound_base()
        existing = read_skills(judge.base)
        taken, bodies = (
            {skill.name for skill in existing},
            {(skill.description, skill.body): skill.name for skill in existing},
        )
        pages = list(
            dict.fromkeys(
                page for folder in folders for page in pages_below(folder.parent if folder.is_file() else folder)
            )
        )
        skipped = [Skipped(str(folder), "there is no such folder") for folder in folders if not folder.exists()]
        changes: dict[str, File] = {}
        names = {}
        for page in progress(pages, "Importing"):
            try:
                skill = parse_loosely(str(page), read_file(page).data)
                name = _free_name(skill, page, taken)
                files = _files(skill, page, name, project)
                _vet(files, name, judge, bodies)
            except BadInput as error:
                skipped.append(Skipped(str(page.parent), one_line(error.message, 300)))
                continue
            taken.add(name)
            changes |= files
            names[str(page.parent)] = name
        if not names:
            details = {"imported": 0, "skipped": [item._asdict() for item in skipped]}
            reasons = "".join(f"\n  {item.path}: {item.reason}" for item in skipped[:20])
            raise BadInput(
                f"No Skill could be imported.{reasons}", f"Give a folder with a {PAGE} somewhere below it.", details
            )
        report = open_proposal(
            store,
            f"import-{digest_of(changes)[:6]}",
            f"Import {count(len(names), 'Skill')}",
            changes,
            origin="imported",
        )
    return Imported(report, names, skipped)


def _free_name(skill: Skill, page: Path, taken: set[str]) -> str:
    folder = page.absolute().parent
    declared = skill.front.value.get("name")
    name = (
        str(declared)
        if is_valid_name(declared)
        else slug(as_text(declared or ""), 64) or slug(folder.name, 64) or "skill"
    )
    if name == "skill" and is_valid_name(folder.name):
        name = folder.name
    hints = (slug(part, 20) for part in (folder.name, folder.parent.name) if slug(part, 64) != name)
    options = chain(
        [name], (f"{name[:43].rstrip('-')}-{suffix}" for suffix in chain(filter(None, hints), map(str, counter(2))))
    )
    return next(option for option in options if option not in taken)


def _files(skill: Skill, page: Path, name: str, project: str | None) -> dict[str, File]:
    """Return a Skill's files for the library. The frontmatter is written anew, and all else stays as it is."""
    if not skill.body.strip() and not skill.description:
        raise BadInput("the file is empty")
    fields, prefix = dict(skill.front.value), f"{SKILLS}{name}/"
    opening = next((line for line in skill.body.splitlines() if re.match(r"\s*\w", line)), skill.body.strip("# \n"))
    description = as_text(fields.get("description") or "").strip() or one_line(opening, 300)
    metadata = fields.get("metadata") or {}
    metadata = flattened(metadata) if isinstance(metadata, dict) else {"value": as_text(metadata)}
    if project:
        metadata.setdefault("project", project)
    if fields.get("name") not in (None, name):
        metadata["original-name"] = as_text(fields["name"])
    if len(description) > LONGEST_DESCRIPTION:
        metadata["full-description"], description = description, one_line(description, LONGEST_DESCRIPTION)
    fields = {"name": name, "description": description} | {
        key: value for key, value in fields.items() if key not in ("name", "description", "metadata")
    }
    files = read_folder(page.parent, prefix)
    # A Skill inside this one's folder is imported by itself.
    inner = tuple(
        path[: -len(PAGE)]
        for path in files
        if path.lower().endswith(f"/{PAGE.lower()}") and path != prefix + page.name and path.count("/") > 3
    )
    files = {
        path: file
        for path, file in files.items()
        if not path.startswith(inner) and path.lower() != (prefix + PAGE).lower()
    }
    text = frontmatter.block(fields | ({"metadata": metadata} if metadata else {})) + skill.body
    return {prefix + PAGE: File(text.encode(errors="replace")), **files}


def _vet(files: dict[str, File], name: str, judge: Judge, bodies: dict[tuple[str, str], str]) -> None:
    """Raise BadInput for whatever would make the whole Proposal fail."""
    folder = f"{SKILLS}{name}/"
    skill = parse_loosely(folder + PAGE, files[folder + PAGE].data)
    if twin := bodies.get((skill.description, skill.body)):
        raise BadInput(f"it is in the library already, as {twin}")
    read_skill_tests(Tree(changes=files), folder)
    if guards := files.get(folder + GUARDS):
        parse_pack(GUARDS, guards)
    findings: list[Finding] = [finding for path, file in files.items() for finding in secrets_in(path, file)]
    findings += [*lint_page(folder + PAGE, files[folder + PAGE]), *govern(Tree(changes=files), files, judge.ontology)]
    for finding in errors_in(findings):
        raise BadInput(f"{finding.place.removeprefix(folder)}: [{finding.rule}] {finding.message}")
