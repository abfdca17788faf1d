"""What an agent replay compares: two libraries as a host would get them, on the evals of what differs."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from hugskill.git.repository import File
from hugskill.git.tree import Tree
from hugskill.library import listing
from hugskill.library.delivery import delivered, offered_in
from hugskill.library.evals import EVALS_FOLDER, Eval, SkillTests, read_skill_tests
from hugskill.library.marked import MARKDOWN, with_block
from hugskill.library.skills import PAGE, parse_loosely, read_skills, skill_name_in
from hugskill.library.yamlfile import BrokenFile
from hugskill.replay.agent.rig import with_defaults
from hugskill.replay.agent.standing import SIDES, Standing, read_made
from hugskill.text import digest

_DOES_NOT_BIND = ("jobs", "max_cost", "max_minutes", "required", "dollars_per_million_tokens")


class Task(NamedTuple):
    """One eval, with the Skill that it belongs to."""

    eval: Eval
    tests: SkillTests
    project: str | None
    is_the_bases: bool

    @property
    def fingerprint(self) -> str:
        """A hash of all that the agent is given and judged by."""
        judges = {path: file for path, file in self.tests.files.items() if _may_judge(path, self.eval.check or "")}
        return digest(self.eval.prompt, self.eval.check, _hashes(self.eval.files), _hashes(judges), length=32)


def _may_judge(path: str, check: str) -> bool:
    return path in check or (
        path.startswith(EVALS_FOLDER) and not path.endswith("/evals.json") and "SKILL_DIR" in check
    )


def _hashes(files: Mapping[str, File]) -> dict[str, tuple[str, str]]:
    return {path: (file.mode, sha256(file.data).hexdigest()) for path, file in files.items()}


def tasks_in(tree: Tree, folders: Iterable[str], is_base: bool) -> list[Task]:
    """Return the evals with a check in these Skills. `lint` names a file that cannot be read."""
    tasks = []
    for folder in sorted(folders):
        with suppress(BrokenFile):
            tests = read_skill_tests(tree, folder)
            projects = parse_loosely(folder + PAGE, tests.files[PAGE].data).projects if PAGE in tests.files else []
            tasks += [Task(one, tests, next(iter(projects), None), is_base) for one in tests.evals if one.check]
    return tasks


def library_files(tree: Tree, project: str | None, place: str) -> tuple[dict[str, File], str]:
    """Return the skills folder and the index, as `export` writes them."""
    skills = {skill.name: skill for skill in offered_in(project, read_skills(tree)) if project or not skill.projects}
    descriptions = listing.fit(list(skills.values()), [], listing.BUDGET).descriptions
    files = {
        f"{place}/{name}/{path}": file
        for name, description in descriptions.items()
        for path, file in delivered(tree, skills[name], description).items()
    }
    return files, listing.index_of(descriptions, place)


def workspace(task: Task, library: tuple[dict[str, File], str], index: str) -> dict[str, File]:
    """Return the files that the agent starts with: the eval's own, the Skills and their index."""
    own = task.eval.files[index].data.decode(errors="replace") if index in task.eval.files else ""
    text = with_block(own, MARKDOWN, library[1])
    return {**task.eval.files, **library[0], **({index: File(text.encode())} if text else {})}


class Experiment:
    """The evals of the changed Skills, and the two libraries that they are run with."""

    def __init__(self, before: Tree, after: Tree, folders: set[str], settings: Mapping[str, Any]) -> None:
        self.trees, self.folders = dict(zip(SIDES, (before, after), strict=True)), folders
        self.settings = with_defaults(settings)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """The evals by name. The base's count as the base has them, whatever the Proposal makes of them."""
        found: dict[str, Task] = {}
        for side, tree in self.trees.items():
            known = {task.fingerprint for task in found.values()}
            for task in tasks_in(tree, self.folders, side == "base"):
                name = f"{task.tests.name}/{task.eval.id}"
                while task.fingerprint not in known and found.setdefault(name, task) is not task:
                    name += "+"
        return found

    @cached_property
    def _libraries(self) -> dict[tuple[str, str | None], tuple[dict[str, File], str]]:
        projects = {task.project for task in self.tasks.values()}
        return {
            (side, project): library_files(tree, project, self.settings["skills"])
            for side, tree in self.trees.items()
            for project in projects
        }

    def workspace(self, name: str, side: str) -> dict[str, File]:
        """Return the files that the agent starts with, for one eval and one side."""
        task = self.tasks[name]
        return workspace(task, self._libraries[side, task.project], self.settings["index"])

    @cached_property
    def key(self) -> str:
        """A hash of all that is tested. Results count only for the same key."""
        tested = {
            name: [task.fingerprint, *(_hashes(self.workspace(name, side)) for side in SIDES)]
            for name, task in self.tasks.items()
        }
        return digest(
            tested, {key: value for key, value in self.settings.items() if key not in _DOES_NOT_BIND}, length=32
        )

    def results_in(self, folder: Path) -> Path:
        """Return the file in which this experiment's results are kept."""
        return folder / f"{self.key}.jsonl"

    def standing(self, folder: Path) -> Standing:
        """Return the plan of runs, with the results that are kept so far."""
        names = list(self.tasks)
        order = [names[number % len(names)] for number in range(max(self.settings["pairs"], len(names)))]
        kept = frozenset(name for name, task in self.tasks.items() if task.is_the_bases)
        skills = tuple(sorted(skill_name_in(folder) for folder in self.folders))
        return Standing(self.key, order, kept, skills, read_made(self.results_in(folder)))
