"""Bring in the Skills that a team already has, as one Proposal. A bad one is skipped, and holds up nothing."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from itertools import count as counter
from pathlib import Path
from typing import Any, NamedTuple

from hugskill.check.governance import govern
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.check.safety import scan_changes, secrets_in
from hugskill.check.skill_lint import LONGEST_DESCRIPTION, flattened, is_valid_name, lint_page
from hugskill.errors import BadInput
from hugskill.findings import Finding, errors_in
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.git.tree import SKILLS, Tree, read_file, read_folder
from hugskill.ledger.receipts import digest_of
from hugskill.library import frontmatter
from hugskill.library.evals import read_skill_tests
from hugskill.library.skills import GUARDS, PAGE, Skill, pages_below, parse_loosely, read_skills, skill_name_in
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


class _Draft(NamedTuple):
    """A Skill's files under one name, with the errors that lint finds in them."""

    name: str
    files: dict[str, File]
    faults: list[Finding]


def import_skills(store: Store, folders: Sequence[Path], progress: Progress, project: str | None = None) -> Imported:
    """Propose the Skills below these folders. With a `project`, those that name none are scoped to it."""
    with store.lock():
        judge = Judge.of(store, progress)
        judge.require_sound_base()
        pages = list(
            dict.fromkeys(
                page for folder in folders for page in pages_below(folder.parent if folder.is_file() else folder)
            )
        )
        skipped = [Skipped(str(folder), "there is no such folder") for folder in folders if not folder.exists()]
        changes: dict[str, File] = {}
        names = {}
        for page, outcome in _vetted(pages, judge, progress, project).items():
            if isinstance(outcome, BadInput):
                skipped.append(Skipped(str(page.parent), one_line(outcome.message, 300)))
            else:
                changes |= outcome.files
                names[str(page.parent)] = outcome.name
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


def _vetted(pages: list[Path], judge: Judge, progress: Progress, project: str | None) -> dict[Path, _Draft | BadInput]:
    """Return each Skill as it is to come in, or why it cannot.

    The slow checks run on all Skills at once, under the names that they get if none fails those. One that fails leaves
    its name to a later Skill, which is then checked again.
    """
    existing = read_skills(judge.base)
    bodies = {(skill.description, skill.body): skill.name for skill in existing}

    @cache
    def read(page: Path) -> Skill:
        return parse_loosely(str(page), read_file(page).data)

    @cache
    def drafted(page: Path, name: str) -> _Draft:
        return _draft(_files(read(page), page, name, project), name, bodies)

    def in_turn(some: Iterable[Path], vet: Callable[[_Draft], object]) -> dict[Path, _Draft | BadInput]:
        taken, outcomes = {skill.name for skill in existing}, dict[Path, _Draft | BadInput]()
        for page in some:
            try:
                outcomes[page] = draft = drafted(page, _free_name(read(page), page, taken))
                vet(draft)
                taken.add(draft.name)
            except BadInput as error:
                outcomes[page] = error
        return outcomes

    hoped = in_turn(progress(pages, "Importing"), lambda draft: _refuse_for(draft.faults, draft))
    drafts = [draft for draft in hoped.values() if isinstance(draft, _Draft)]
    errors = _errors_of(drafts, judge)
    checked = {draft.name: draft for draft in drafts}
    return in_turn(
        pages,
        lambda draft: _refuse_for(
            (errors if checked.get(draft.name) is draft else _errors_of([draft], judge))[draft.name], draft
        ),
    )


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


def _draft(files: dict[str, File], name: str, bodies: dict[tuple[str, str], str]) -> _Draft:
    """Lint a Skill's files. Raise BadInput if one cannot be read, or if the library has the Skill already."""
    folder = f"{SKILLS}{name}/"
    skill = parse_loosely(folder + PAGE, files[folder + PAGE].data)
    if twin := bodies.get((skill.description, skill.body)):
        raise BadInput(f"it is in the library already, as {twin}")
    read_skill_tests(Tree(changes=files), folder)
    if guards := files.get(folder + GUARDS):
        parse_pack(GUARDS, guards)
    return _Draft(name, files, errors_in(lint_page(folder + PAGE, files[folder + PAGE])))


def _errors_of(drafts: list[_Draft], judge: Judge) -> dict[str, list[Finding]]:
    """Return by each Skill's name what would make the whole Proposal fail: its secrets, its faults, or else Rules."""
    errors: dict[str, list[Finding]] = {draft.name: [] for draft in drafts}
    files = {path: file for draft in drafts for path, file in draft.files.items()}
    scanned = errors_in(scan_changes(Tree(), files, is_learned=False, each_file=judge.each_file))
    for path in dict.fromkeys(finding.path or "" for finding in scanned):
        errors[skill_name_in(path)] += secrets_in(path, files[path])
    for draft in drafts:
        errors[draft.name] += draft.faults
    # A Rule's message quotes the command and is kept in the memo, so a Skill with a secret must not get this far.
    sound = {path: file for path, file in files.items() if not errors[skill_name_in(path)]}
    for finding in errors_in(govern(Tree(changes=sound), sound, judge.ontology, judge.each_file)):
        errors[skill_name_in(finding.path or "")].append(finding)
    return errors


def _refuse_for(errors: list[Finding], draft: _Draft) -> None:
    """Raise BadInput with the first of these errors, if there is one."""
    for finding in errors:
        raise BadInput(f"{finding.place.removeprefix(f'{SKILLS}{draft.name}/')}: [{finding.rule}] {finding.message}")
