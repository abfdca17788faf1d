"""Faults in the form of Skills, Workflows, packs and the config."""

import re
from collections.abc import Iterable

from hugskill.check.skill_lint import lint_page
from hugskill.findings import Finding, Level
from hugskill.git.tree import CONFIG, LIBRARY, SKILLS, SOUL, WORKFLOWS, Tree
from hugskill.library.config import read_config
from hugskill.library.evals import is_test_file, read_skill_tests
from hugskill.library.lessons import LESSONS, parse_lessons
from hugskill.library.skills import PAGE, Skill, files_named, folder_of, read_skills
from hugskill.library.soul import parse_soul
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.pack_lint import lint_pack
from hugskill.ontology.packs import Ontology
from hugskill.ranking.traits import FAVOURS

_SHORT_BODY = 80


def lint_paths(tree: Tree, ontology: Ontology, paths: Iterable[str]) -> list[Finding]:
    """Return what is wrong with the documents that these paths belong to."""
    chosen = set(paths)
    findings = [finding for finding in ontology.findings if finding.path in chosen]
    findings += [finding for pack in ontology.packs if pack.path in chosen for finding in lint_pack(pack)]
    if CONFIG in chosen:
        findings += _lint_config(tree)
    for path in (path for path in SOUL if path in chosen):
        findings += parse_soul(path, file.data, FAVOURS).findings if (file := tree.file(path)) else []
    folders = {folder for path in chosen if (folder := folder_of(path))}
    pages, lessons = (files_named(tree, name, folders) for name in (PAGE, LESSONS))
    present = {folder_of(path) for prefix in (SKILLS, WORKFLOWS) for path in tree.paths(prefix)}
    tested = {folder_of(path) for prefix in (SKILLS, WORKFLOWS) for path in tree.paths(prefix) if is_test_file(path)}
    for folder in sorted(folders & present):
        try:
            if folder in tested:
                read_skill_tests(tree, folder)
            if folder + LESSONS in lessons:
                parse_lessons(folder + LESSONS, lessons[folder + LESSONS])
            if folder + PAGE in pages:
                findings += lint_page(folder + PAGE, pages[folder + PAGE])
            else:
                findings.append(
                    Finding(
                        "no-skill-file", f"The folder has no {PAGE}.", f"Add one, or rename it to {PAGE}.", path=folder
                    )
                )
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


def twins(tree: Tree, base: Tree, paths: Iterable[str], level: Level) -> list[Finding]:
    """Return a finding for each changed Skill whose body another already has. The one that was there first is named."""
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
            findings.append(Finding("duplicate", message, fix, level, skill.path, skill.body_line))
    return findings


def oversized(tree: Tree, base: Tree, paths: Iterable[str], cap: int, level: Level) -> list[Finding]:
    """Return a finding for each page that a change grows beyond the cap."""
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
    """Return a finding for each Skill that a Workflow names and the library lacks."""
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
