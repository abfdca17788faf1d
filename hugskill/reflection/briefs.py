"""Write the brief from which an agent drafts a project's lessons."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from hugskill.disk import write_whole
from hugskill.friction.clusters import Friction, frictions_of
from hugskill.lessons.project import Project
from hugskill.reflection.companions import companions_section
from hugskill.reflection.excerpts import Labels
from hugskill.reflection.known import Known
from hugskill.reflection.outcomes import contrasted_cases, outcomes_section
from hugskill.reflection.sections import Fitted, Section, fitted, split
from hugskill.reflection.state import ReflectionState
from hugskill.reflection.talk import talk_section
from hugskill.reflection.troubles import commands_section, frictions_section, one_offs_section, remedies_section
from hugskill.reflection.wording import LONGEST
from hugskill.text import code, digest, one_line, slug
from hugskill.transcripts.redaction import Redactor

ROOM = 255_000
"""How many characters of recorded text one reflection has for a project."""
_PART = 55_000
"""An agent can read a part of this many characters with one call of its tools."""


def brief_tokens(text: str) -> int:
    """Estimate the tokens of a brief. Commands and paths take more of them than prose does."""
    return len(text) // 3


@dataclass(frozen=True)
class Brief:
    """One part of a project's brief. Each part says how to answer."""

    project: str
    text: str
    part: int = 1
    parts: int = 1

    @property
    def tokens(self) -> int:
        """About how many tokens it has."""
        return brief_tokens(self.text)

    def save_in(self, folder: Path) -> Path:
        """Write it as a file that only its owner can read, and return that file's path."""
        path = folder / f"{slug(self.project) or 'brief'}-{digest(self.project, length=4)}-{self.part}.md"
        write_whole(path, self.text.encode(), 0o600)
        return path

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {**vars(self), "tokens": self.tokens}


class Briefing:
    """The material for one project's brief. With `again`, Cases that were reflected on count as new."""

    def __init__(self, project: Project, known: Known, state: ReflectionState, again: bool) -> None:
        self.project, self._known, self._state = project, known, state
        covered = set() if again else state.covered(project.name)
        self._new = {card.id: card.stamp for card in project.evidence.sample(project.name) if card.stamp not in covered}

    @cached_property
    def _frictions(self) -> list[Friction]:
        return frictions_of(self.project.cases, self.project.evidence.sessions)

    @cached_property
    def _background(self) -> list[Section]:
        """The sections that help to draft, and are no reason by themselves to reflect."""
        project, known = self.project, self._known
        return [
            known.section(project, self._state.unproven(project.name)),
            known.instructions_section(project),
            commands_section(project),
            remedies_section(self._frictions, known.waiting(project), self._new, Labels(project.cases)),
        ]

    @cached_property
    def _evidence(self) -> list[Section]:
        project, labels = self.project, Labels(self.project.cases)
        has_new_failures = any(case.id in self._new and case.outcome == "failure" for case in project.cases)
        return [
            frictions_section(project, self._frictions, self._known.lessons(project), self._new, labels),
            one_offs_section(project, self._frictions, self._new, labels),
            companions_section(project, self._new),
            outcomes_section(contrasted_cases(project) if has_new_failures else []),
            talk_section(project, self._new, labels),
        ]

    @property
    def has_news(self) -> bool:
        """Whether there is anything to reflect on. One session alone can teach nothing."""
        sessions = {self.project.evidence.sessions[card.id] for card in self.project.evidence.sample(self.project.name)}
        return bool(self._new) and len(sessions) > 1 and any(section.items_at(1.0) for section in self._evidence)

    @property
    def how_to_answer(self) -> str:
        """The instructions with which each part begins."""
        name = one_line(self.project.name, 200)
        template = files(__package__).joinpath("how_to_answer.md").read_text(encoding="utf-8")
        return template.format(project=code(name), project_in_json=json.dumps(name), longest=LONGEST)

    def material(self, room: int = ROOM) -> str:
        """Return the recorded text in one piece of at most `room` characters, and note what it has shown."""
        return Redactor().text("\n\n".join(one.text_of(one.kept) for one in self._fitted(room)))

    def parts(self) -> list[Brief]:
        """Return the brief in parts that an agent can read one at a time, and note what they have shown."""
        texts = split(self._fitted(ROOM), _PART)
        briefs = []
        for number, text in enumerate(texts, 1):
            more = (
                f"This is part {number} of {len(texts)}. A lesson can draw on several, so read all before you answer."
            )
            whole = "\n".join([self.how_to_answer, *([f"{more}\n"] if texts[1:] else []), Redactor().text(text), ""])
            briefs.append(Brief(self.project.name, whole, number, len(texts)))
        return briefs

    def _fitted(self, room: int) -> Sequence[Fitted]:
        sections = fitted([*self._background, *self._evidence], room)
        left_out = {case_id for section in sections for item in section.left_out for case_id in item.cases}
        self._state.show(self.project.name, (stamp for case_id, stamp in self._new.items() if case_id not in left_out))
        return [section for section in sections if section.kept]
