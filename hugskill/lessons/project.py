"""One project as the miners see it: its Cases, and what the library already has for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hugskill.cases.case import Case
from hugskill.git.tree import SKILLS, WORKFLOWS, Tree
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson, read_lessons
from hugskill.library.notes import FORGOTTEN, current_notes
from hugskill.library.skills import Skill, read_skills, skill_name_in
from hugskill.library.teachings import Teachings, teachings_of
from hugskill.ontology.packs import is_guard
from hugskill.ontology.recorded_runs import flags_in
from hugskill.ontology.rules import RuleSet
from hugskill.ranking.search import Index
from hugskill.replay.evidence import CallRef, Evidence, logic_of
from hugskill.text import digest

InstructionsFile = tuple[str, str, str]
"""A project, the name of its CLAUDE.md or AGENTS.md, and that file's text."""


class Library:
    """The base branch, read once for all projects."""

    def __init__(
        self, tree: Tree, rules: RuleSet, inbox: Tree | None = None, stated: Sequence[InstructionsFile] = ()
    ) -> None:
        self.tree, self.rules, self.stated = tree, rules, stated
        self.skills = read_skills(tree)
        self.notes = current_notes(tree, inbox or Tree())
        self.forgotten = {file.data.decode() for _, file in (inbox or Tree()).files(FORGOTTEN)}
        self.lessons = read_lessons(tree)

    @cached_property
    def index(self) -> Index:
        """A search index of the Skills, in memory."""
        return Index.of(self.skills)

    def stamp(self, project: str) -> str:
        """Return a hash that changes whenever what the library has for a project does."""
        folders = (skill.folder for skill in self.skills if skill.applies_to(project))
        return digest(
            [self._folders.get(folder) for folder in folders],
            [logic_of(rule) for rule in self.rules.rules if rule.projects is None or project in rule.projects],
            [note for note in self.notes if note.applies_to(project)],
            [item for item in self.stated if item[0] == project],
            sorted(self.forgotten),
            length=32,
        )

    @cached_property
    def _folders(self) -> dict[str, str]:
        return self.tree.folders(SKILLS) | self.tree.folders(WORKFLOWS)


@dataclass(frozen=True)
class Project:
    """One project's Cases and Skills, with the hub's config."""

    name: str
    evidence: Evidence
    config: Config
    library: Library

    @cached_property
    def cases(self) -> list[Case]:
        """The Cases in its sample, oldest first."""
        return self.evidence.cases_of(self.name)

    @cached_property
    def instructions(self) -> list[tuple[str, str]]:
        """The name and text of its CLAUDE.md and AGENTS.md."""
        return [(name, text) for project, name, text in self.library.stated if project == self.name]

    def session(self, case: Case) -> str:
        """Return the independent session that a Case belongs to."""
        return self.evidence.sessions[case.id]

    @cached_property
    def pages(self) -> dict[str, Skill]:
        """The Skills and Workflows that apply here."""
        return {skill.name: skill for skill in self.library.skills if skill.applies_to(self.name)}

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """The Skills that apply here, without the Workflows."""
        return {name: page for name, page in self.pages.items() if page.kind == "skill"}

    def lessons(self, name: str) -> list[Lesson]:
        """Return the lessons that a Skill has for this project."""
        return [
            lesson for lesson in self.library.lessons.get(self.pages[name].folder, ()) if lesson.project == self.name
        ]

    def teachings(self, name: str) -> Teachings:
        """Return the commands that a Skill advises."""
        return teachings_of(self.pages[name].body)

    @cached_property
    def guarded(self) -> dict[CallRef, str]:
        """The calls that a merged guard flags, each with the name of its Skill."""
        guards = RuleSet(filter(is_guard, self.library.rules.rules))
        return {
            (self.cases[flag.run].id, flag.number): skill_name_in(flag.finding.path or "")
            for flag in flags_in(guards, self.cases)
        }
