"""Load a merged Skill or Workflow by its name, at one of three levels of detail."""

from dataclasses import dataclass
from typing import Any

from hugskill.decoding import decode
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.git.tree import SKILLS, WORKFLOWS, Tree
from hugskill.library.schemas import suggestion
from hugskill.library.skills import PAGE, folder_of, parse_loosely, skill_name_in
from hugskill.ranking.search import doc_of
from hugskill.ranking.stages import LEVELS, staged, tokens_in


@dataclass(frozen=True)
class Shown:
    """The text of a Skill, a Workflow or a Case."""

    kind: str
    name: str
    text: str
    details: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {"kind": self.kind, "name": self.name, "text": self.text, **self.details}


def page_paths(base: Tree) -> dict[str, str]:
    """Return the path of each Skill's and Workflow's page, by its name."""
    paths = (path for prefix in (SKILLS, WORKFLOWS) for path in base.paths(prefix))
    return {skill_name_in(path): path for path in paths if path == f"{folder_of(path)}{PAGE}"}


def load(store: Store, name: str, level: str) -> Shown:
    """Return a merged Skill or Workflow at one level of detail."""
    if level not in LEVELS:
        raise BadInput(f"{level} is not a level.", "Use stub, signature or full.")
    base = store.in_force()
    pages = page_paths(base)
    if name not in pages or not (file := base.file(pages[name])):
        raise BadInput(f"There is no Skill or Workflow called {name}.", suggestion(name, pages))
    skill = parse_loosely(pages[name], file.data)
    text = decode(file.data) if level == "full" else staged(level, doc_of(skill), skill.body)
    return Shown(skill.kind, name, text, {"path": skill.path, "level": level, "tokens": tokens_in(text)})
