"""Lessons that a project's CLAUDE.md or AGENTS.md already states. Writing them down again would not help."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hugskill.learning.relevance import ranked
from hugskill.lessons.drafts import Candidate, Declined
from hugskill.lessons.kind import Instructions
from hugskill.lessons.project import Project
from hugskill.lessons.registry import kind_of
from hugskill.library.markdown import passages_of

_CLOSEST = 10
"""How many passages of the instructions are compared with a lesson."""


def unless_stated(project: Project, candidate: Candidate) -> Iterator[Candidate | Declined]:
    """Yield the candidate as it is, or else the reason why it is declined and a candidate for its guard alone."""
    name = next((name for name, text in project.instructions if _states(project, text, candidate)), None)
    if name is None:
        yield candidate
        return
    then = "Only its guard is proposed." if candidate.guard else "It has no guard, so there is nothing to propose."
    yield Declined(candidate.lesson.summary, f"It is written down in {name}, but ignored. {then}", candidate.seen)
    if candidate.guard:
        note = f"{name} states this lesson, and agents went against it all the same. This Skill only holds its guard."
        yield replace(
            candidate,
            sections={"Pitfalls": note},
            subjects=frozenset([f"stated: {candidate.lesson.id}"]),
            home=None,
            swaps=(),
            metadata={"stated-in": name},
        )


def _states(project: Project, text: str, candidate: Candidate) -> bool:
    """Tell whether instructions say a lesson already. Those that give the failing path or command do not."""
    if candidate.seen.mends:
        return False
    lesson, passages = candidate.lesson, passages_of(text)
    closest = [passages[at] for at in ranked(lesson.text, passages)[:_CLOSEST]]
    if candidate.names:
        patterns = [re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])") for name in candidate.names]
        return any(all(pattern.search(passage) for pattern in patterns) for passage in closest)
    return kind_of(lesson).is_stated(project, lesson, Instructions(text, closest))
