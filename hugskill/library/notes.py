"""Shared Notes: facts and preferences, as Markdown under library/notes/."""

from hugskill.library.skills import Skill, parse_loosely
from hugskill.library.tree import NOTES, Tree


def read_notes(tree: Tree) -> list[Skill]:
    """A Note needs no frontmatter."""
    return [parse_loosely(path, file) for path, file in tree.files(NOTES) if path.endswith(".md")]
