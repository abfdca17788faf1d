"""Faults in the form of Skills, Workflows, packs and the config."""

import re
from collections.abc import Iterable, Iterator

from hugskill.findings import Finding
from hugskill.library.config import read_config
from hugskill.library.lessons import LESSONS, parse_lessons
from hugskill.library.skills import PAGE, Skill, folder_of, parse_skill, read_skills
from hugskill.library.tree import CONFIG, LIBRARY, SKILLS, WORKFLOWS, Tree
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.pack_lint import lint_pack
from hugskill.ontology.packs import Ontology
from hugskill.text import one_line

NAME_FIX = "Use up to 64 lowercase letters, digits and single hyphens."
_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_KEYS = ("name", "description", "license", "allowed-tools", "metadata", "compatibility")
_DESCRIPTION = 1024
_SHORT_BODY = 80


def is_valid_name(name: object) -> bool:
    return isinstance(name, str) and len(name) <= 64 and name == name.lower() and bool(_NAME.fullmatch(name))


def lint_paths(tree: Tree, ontology: Ontology, paths: Iterable[str]) -> list[Finding]:
    """What is wrong with the documents that these paths belong to."""
    chosen = set(paths)
    findings = [finding for finding in ontology.findings if finding.path in chosen]
    findings += [finding for pack in ontology.packs if pack.path in chosen for finding in lint_pack(pack)]
    if CONFIG in chosen:
        findings += _lint_config(tree)
    present: dict[str, list[str]] = {}
    for path in (*tree.paths(SKILLS), *tree.paths(WORKFLOWS)):
        present.setdefault(folder_of(path) or "", []).append(path)
    for folder in sorted({folder for path in chosen if (folder := folder_of(path))} & present.keys()):
        try:
            findings += _lint_folder(tree, folder, present[folder])
        except BrokenFile as error:
            findings += error.findings
    return findings


def _lint_config(tree: Tree) -> list[Finding]:
    if tree.file(CONFIG) is None:
        return [Finding("config", "A hub cannot do without its config.", "Keep the file.", path=CONFIG)]
    try:
        read_config(tree)
    except BrokenFile as error:
        return error.findings
    return []


def _lint_folder(tree: Tree, folder: str, paths: list[str]) -> list[Finding]:
    wanted = [path for path in (folder + PAGE, folder + LESSONS) if path in paths]
    files = dict(tree.files(SKILLS if folder.startswith(SKILLS) else WORKFLOWS, wanted))
    if folder + PAGE not in files:
        return [
            Finding("no-skill-file", f"The folder has no {PAGE}.", f"Add one, or rename it to {PAGE}.", path=folder)
        ]
    if lessons := files.get(folder + LESSONS):
        parse_lessons(folder + LESSONS, lessons)
    return list(_lint_skill(parse_skill(folder + PAGE, files[folder + PAGE])))


def _lint_skill(skill: Skill) -> Iterator[Finding]:
    front, fields = skill.front, skill.front.value
    name = fields.get("name")
    if not is_valid_name(name):
        yield front.finding(["name"], "name", f"{one_line(repr(name), 80)} is not a valid name.", NAME_FIX)
    elif name != skill.name:
        yield front.finding(
            ["name"], "name", f"The name {name} differs from its folder, {skill.name}.", "Make them the same."
        )
    if not isinstance(fields.get("description"), str) or not skill.description.strip():
        yield front.finding(
            ["description"], "description", "There is no description.", "Say what it does, and when to use it."
        )
    elif len(skill.description) > _DESCRIPTION:
        yield front.finding(
            ["description"],
            "description",
            f"The description is over {_DESCRIPTION:,} characters.",
            "Move the detail into the body.",
        )
    for key in (key for key in fields if key not in _KEYS):
        yield front.finding(
            [key], "extra-key", f"Some hosts refuse the key {key}.", "Move it under metadata.", "warning"
        )
    if not isinstance(fields.get("metadata") or {}, dict):
        yield front.finding(
            ["metadata"], "metadata", "metadata is not a mapping.", "Write it as indented `key: value` lines."
        )


def twins(tree: Tree, base: Tree, paths: Iterable[str]) -> list[Finding]:
    """Changed Skills whose body another already has. The one that was there first is named."""
    changed, old = set(paths), {skill.path for skill in read_skills(base)}
    first: dict[str, Skill] = {}
    findings = []
    for skill in sorted(read_skills(tree), key=lambda skill: (skill.path in changed, skill.path not in old)):
        text = re.sub(r"\A\s*# .*\n(?=\s*\S)", "", skill.body)
        # A short body is told from another by its title too.
        text = text if len(text) > _SHORT_BODY else skill.body
        twin = first.setdefault(" ".join(text.lower().split()), skill)
        is_apart = skill.projects and twin.projects and not set(skill.projects) & set(twin.projects)
        if twin is not skill and skill.path in changed and text.strip() and not is_apart:
            message, fix = f"{skill.name} has the same body as {twin.name}.", f"Edit {twin.name} instead."
            findings.append(Finding("duplicate", message, fix, path=skill.path, line=skill.body_line))
    return findings


def oversized(tree: Tree, base: Tree, paths: Iterable[str], cap: int, level: str) -> list[Finding]:
    """Pages that a change grows beyond the cap."""
    pages = [path for path in paths if path == f"{folder_of(path)}{PAGE}"]
    old, new = ({path: file.data.count(b"\n") for path, file in side.files(LIBRARY, pages)} for side in (base, tree))
    return [
        Finding(
            "size",
            f"It grows to {lines} lines, and the cap is {cap}.",
            "Move detail into a file beside it.",
            level,
            path,
        )
        for path, lines in new.items()
        if lines > max(cap, old.get(path, 0))
    ]


def dangling_members(tree: Tree) -> list[Finding]:
    """Workflows name their Skills under `metadata.skills`."""
    skills = read_skills(tree)
    names = {skill.name for skill in skills}
    return [
        skill.front.finding(
            ["metadata", "skills"],
            "dangling-reference",
            f"The Workflow {skill.name} uses {member}, which would not be in the library.",
            f"Keep {member}, or change {skill.name} first.",
        )
        for skill in skills
        if skill.kind == "workflow"
        for member in (*skill.listed("skills"), *skill.listed("optional-skills"))
        if member not in names
    ]
