"""Make small edits to the page and the guards of a Skill, and leave all else that a person wrote as it is."""

import re
from typing import Any

from hugskill.lessons.drafts import Candidate
from hugskill.library import yamlfile
from hugskill.library.markdown import outline_of
from hugskill.library.skills import GUARDS
from hugskill.ontology.constraints import cel_text


def with_command_swapped(text: str, old: str, new: str) -> str:
    """Replace a command in a text, wherever it stands as whole words."""
    return re.sub(rf"(?<![\w./-]){re.escape(old)}(?![\w/-])", lambda _: new, text)


def with_fixes_swapped(guards: str, candidates: list[Candidate]) -> str:
    """Make each guard that recommends a replaced command recommend the new one."""
    swaps = [
        (old, new) for candidate in candidates for old, new in candidate.swaps if not re.search("['\"\\\\{}#]|: ", new)
    ]
    lines = guards.split("\n")
    for old, new in swaps:
        lines = [with_command_swapped(line, old, new) if line.lstrip().startswith("fix:") else line for line in lines]
    return "\n".join(lines)


def with_lines_under(heading: str, body: str, addition: str) -> str:
    """Add lines to the list under a heading, or else at the end of that section, or else as a new section."""
    lines, outline = body.rstrip().split("\n"), outline_of(body.rstrip())
    headings = outline.headings
    # A Skill about one topic has its list right under its title.
    is_flat = [one.level for one in headings] == [1] and "\n- **" in body
    start = next((one.line for one in headings if is_flat or re.match(rf"(?i){re.escape(heading)}\b", one.title)), None)
    if start is None:
        return f"{body.rstrip()}\n\n## {heading}\n\n{addition}\n"
    end = next((one.line for one in headings if one.line > start), len(lines))
    if items := [item for item in outline.bullets if start < item.start < end]:
        at = items[-1].stop
    else:
        at, addition = end, f"\n{addition}"
    while not lines[at - 1].strip():
        at -= 1
    return "\n".join([*lines[:at], addition, *lines[at:]]) + body[len(body.rstrip()) :]


def with_guards(text: str, project: str, guards: list[dict[str, Any]]) -> str:
    """Add guards to the text of a Skill's guards file, and keep its comments where that is possible."""
    if not guards:
        return text
    if not text and not project:
        return yamlfile.dump({"constraints": guards})
    text = text.rstrip("\n") + "\n" if text else yamlfile.dump({"projects": [project]})
    pack = yamlfile.load(text, GUARDS).value or {}
    if project and pack.get("projects") != [project]:
        here = f"project == {cel_text(project)}"
        guards = [{**guard, "when": f"{here} && ({guard['when']})" if "when" in guard else here} for guard in guards]
    whole = {**pack, "constraints": [*(pack.get("constraints") or []), *guards]}
    appended = text + yamlfile.dump(guards)
    try:
        return appended if yamlfile.load(appended, GUARDS).value == whole else yamlfile.dump(whole)
    except yamlfile.BrokenFile:
        return yamlfile.dump(whole)
