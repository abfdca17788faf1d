"""The Skills, Workflows and Notes that a text links to."""

import posixpath
import re

from hugskill.git.tree import NOTES, SKILLS, WORKFLOWS

_MOST = 8
_LINK = re.compile(r"\[\[([\w.-]{1,80})(?:[|#][^\]\n]{0,200})?\]\]|\]\(<?([\w./-]{1,200})(?:#[^)\s]{0,200})?>?\)")


def links_in(path: str, text: str) -> list[list[str]]:
    """Return for each link the paths in the hub that it can mean. It is `[[name]]`, or a relative Markdown link."""
    found = []
    for name, address in dict.fromkeys(_LINK.findall(text)):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), address))
        if name:
            found.append([f"{SKILLS}{name}/SKILL.md", f"{WORKFLOWS}{name}/SKILL.md", f"{NOTES}{name}.md"])
        elif target.startswith(NOTES):
            found.append([target])
        elif target.startswith((SKILLS, WORKFLOWS)) and target.split("/")[:3] != path.split("/")[:3]:
            found.append(["/".join([*target.split("/")[:3], "SKILL.md"])])
    return found[:_MOST]
