"""A Skill as a host gets it: its own files, without what judges it."""

import os
import posixpath

from hugskill.decoding import decode
from hugskill.git.repository import SYMLINK, File
from hugskill.git.tree import Tree
from hugskill.library import frontmatter
from hugskill.library.evals import EVALS_FOLDER
from hugskill.library.lessons import LESSONS
from hugskill.library.skills import GUARDS, PAGE, Skill


def is_delivered(path: str) -> bool:
    """Say whether a host gets this file of a Skill. `path` is within the Skill's folder."""
    return path not in (GUARDS, LESSONS) and not path.startswith(EVALS_FOLDER)


def delivered_paths(tree: Tree, folder: str) -> list[str]:
    """Return the paths of those of a Skill's files that a host gets."""
    return [path for path in tree.paths(folder) if is_delivered(path.removeprefix(folder))]


def offered_in(project: str | None, skills: list[Skill]) -> list[Skill]:
    """Return the Skills to export to a project, the most particular first, since the last may be left out."""
    chosen = (skill for skill in skills if skill.applies_to(project) and not (skill.is_faded or skill.only_guards))
    return sorted(
        chosen, key=lambda skill: (not skill.projects, not skill.is_pinned, skill.kind != "workflow", skill.name)
    )


def delivered(tree: Tree, skill: Skill, description: str) -> dict[str, File]:
    """Return a Skill's files as a host gets them.

    A link becomes the file that it points to, if that is delivered too.
    """
    stored = dict(tree.files(skill.folder, delivered_paths(tree, skill.folder)))
    files = {}
    for path, file in stored.items():
        target = posixpath.join(posixpath.dirname(path), os.fsdecode(file.data)) if file.mode == SYMLINK else path
        if (real := stored.get(posixpath.normpath(target))) and real.mode != SYMLINK:
            files[path.removeprefix(skill.folder)] = real
    if description != skill.description and PAGE in files:
        files[PAGE] = File(frontmatter.with_key(decode(files[PAGE].data), "description", description).encode())
    return files
