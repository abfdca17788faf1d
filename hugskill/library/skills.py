"""Skills and Workflows as they stand in a tree."""

import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hugskill.decoding import decode
from hugskill.findings import Finding
from hugskill.git.repository import File
from hugskill.git.tree import CLUTTER, SKILLS, WORKFLOWS, Tree
from hugskill.library import frontmatter
from hugskill.library.yamlfile import BrokenFile, YamlDocument

PAGE = "SKILL.md"
GUARDS = "guards.yaml"
EXPORT_MANIFEST = ".hugskill-export.json"


class Skill(NamedTuple):
    """The SKILL.md of a Skill or a Workflow."""

    path: str
    """Of its SKILL.md."""
    front: YamlDocument
    body: str
    body_line: int
    faults: tuple[Finding, ...] = ()

    @property
    def folder(self) -> str:
        """Its folder in the hub, with a slash at the end."""
        return self.path.removesuffix(PAGE)

    @property
    def name(self) -> str:
        """The name of its folder."""
        return self.folder.rstrip("/").rpartition("/")[2]

    @property
    def kind(self) -> Literal["skill", "workflow"]:
        """Whether it is a Skill or a Workflow."""
        return "workflow" if self.path.startswith(WORKFLOWS) else "skill"

    @property
    def description(self) -> str:
        """What its frontmatter says that it is for."""
        return str(self.front.value.get("description") or "")

    @property
    def projects(self) -> list[str]:
        """The projects in which it applies. An empty list means everywhere."""
        return self.listed("project")

    @property
    def is_faded(self) -> bool:
        """Whether it has been left to fade, and so is neither recalled nor exported."""
        return self.listed("status") == ["faded"]

    @property
    def is_pinned(self) -> bool:
        """Whether its author has kept it from fading."""
        return [value.lower() for value in self.listed("pinned")] in (["true"], ["yes"])

    @property
    def only_guards(self) -> bool:
        """Whether its lesson is written down elsewhere, so that there is nothing in it for a prompt."""
        return bool(self.listed("stated-in"))

    @property
    def is_reminder(self) -> bool:
        """Whether it holds for every task of its project: learned pitfalls and rules, or a Skill that is pinned."""
        is_method = self.kind == "workflow" or "\n## Steps\n" in self.body
        return self.is_pinned or (self.listed("origin") == ["learned"] and not is_method)

    @property
    def by_request(self) -> bool:
        """Whether only a user may call on it."""
        return str(self.front.value.get("disable-model-invocation")).lower() == "true"

    def applies_to(self, project: str | None) -> bool:
        """Say whether it holds in a project. None stands for any."""
        return project is None or not self.projects or project in self.projects

    def listed(self, key: str) -> list[str]:
        """Return the comma-separated names under a key of `metadata`."""
        metadata = self.front.value.get("metadata")
        value: Any = metadata.get(key) if isinstance(metadata, dict) else None
        names = value if isinstance(value, list) else str(value or "").split(",")
        return [str(name).strip() for name in names if str(name).strip()]


def parse_skill(path: str, file: File) -> Skill:
    """Read a SKILL.md. Raises BrokenFile."""
    return Skill(path, *frontmatter.split(decode(file.data), path))


def parse_loosely(path: str, data: bytes) -> Skill:
    """Read any Markdown or script as a page. Without usable frontmatter it is all body."""
    try:
        return parse_skill(path, File(data))
    except BrokenFile:
        return Skill(path, YamlDocument(path, {}, {}), decode(data), 1)


def skill_name_in(path: str) -> str:
    """Return the name of the Skill or Workflow that a path of the hub, such as `library/skills/NAME/`, belongs to."""
    return path.split("/")[2]


def folder_of(path: str) -> str | None:
    """Return the folder of the Skill or Workflow that a path lies in."""
    parts = path.split("/")
    return "/".join(parts[:3]) + "/" if path.startswith((SKILLS, WORKFLOWS)) and len(parts) > 3 else None


def files_named(tree: Tree, name: str, folders: Container[str | None] | None = None) -> dict[str, File]:
    """Return the file of this name in each Skill and Workflow that has one, or just in those with these folders."""
    return {
        path: file
        for prefix in (SKILLS, WORKFLOWS)
        for path, file in tree.files(
            prefix,
            [
                path
                for path in tree.paths(prefix)
                if path == f"{folder_of(path)}{name}" and (folders is None or folder_of(path) in folders)
            ],
        )
    }


def read_skills(tree: Tree) -> list[Skill]:
    """Return every Skill and Workflow that can be read. `lint` names the others."""
    skills = []
    for path, file in files_named(tree, PAGE).items():
        try:
            skills.append(parse_skill(path, file))
        except BrokenFile:
            continue
    return skills


def pages_below(folder: Path) -> Iterator[Path]:
    """Yield each SKILL.md below a folder, in any case of its letters. Links to folders are followed once."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        is_new = os.path.realpath(parent) not in seen
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(set(folders) - CLUTTER) if is_new else []
        pages = sorted(name for name in names if name.lower() == PAGE.lower())
        if is_new and pages:
            yield Path(parent, pages[0])
