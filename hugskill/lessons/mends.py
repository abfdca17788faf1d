"""Find the lines of a project's CLAUDE.md or AGENTS.md that give a path or command which fails, and mend them."""

import re
from collections.abc import Iterable

from hugskill.lessons.drafts import Mend
from hugskill.lessons.project import Project
from hugskill.library.advice import lines_of


def mends_for(project: Project, swaps: Iterable[tuple[str, str]]) -> tuple[Mend, ...]:
    """Return the lines of a project's instructions that advise a wrong text, each mended.

    `swaps` are the wrong texts, each with the right one. A line that warns of the wrong text is no fault.
    """
    patterns = [(re.compile(rf"(?<![\w./-]){re.escape(old)}(?![\w-]|\.\w)"), new) for old, new in swaps if old != new]
    found = []
    for file, text in project.instructions:
        for line in lines_of(text):
            mended = line.text
            for pattern, new in patterns:
                if (wrong := pattern.search(mended)) and line.advises(*wrong.span()):
                    mended = new.join(pattern.split(mended))
            if mended != line.text:
                found.append(Mend(file, line.number, line.text.strip(), mended.strip()))
    return tuple(found)
