"""Rank Skills for a text with BM25, in SQLite's FTS5."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from hugskill.library.skills import Skill

DEPTH = 5
"""How many Skills recall gives unless asked otherwise."""

_WORD = re.compile(r"[^\W_]+")
_STOP_WORDS = frozenset(
    "a about after all also an and any are as at be been before but by can could do does for from had has have"
    " here how i if in into is it its just me my need no not of on or our please should so some than that the"
    " their them then there these they this to up us want was we were what when where which who why will with"
    " would you your".split()
)
_QUERY_WORDS = 200


class Hit(NamedTuple):
    skill: Skill
    score: float

    def to_json(self) -> dict[str, Any]:
        skill = self.skill
        return {
            "name": skill.name,
            "kind": skill.kind,
            "score": round(self.score, 4),
            "path": skill.path,
            "description": skill.description,
        }


class Index:
    def __init__(self, skills: Iterable[Skill]) -> None:
        self._skills = list(skills)
        self._db = sqlite3.connect(":memory:")
        for table in ("heads", "pages"):
            self._db.execute(f"CREATE VIRTUAL TABLE {table} USING fts5(text, content='', tokenize='porter unicode61')")
        for row, skill in enumerate(self._skills):
            head = f"{skill.name} {skill.description}"
            self._db.execute("INSERT INTO heads(rowid, text) VALUES (?, ?)", (row, head))
            self._db.execute("INSERT INTO pages(rowid, text) VALUES (?, ?)", (row, f"{head} {skill.body}"))

    def search(self, text: str, depth: int = DEPTH, project: str | None = None) -> list[Hit]:
        """The name and description, and the whole page, are scored apart, each against its best, and added."""
        words = [word for word in dict.fromkeys(_WORD.findall(text.lower())) if word not in _STOP_WORDS]
        query = " OR ".join(f'"{word}"' for word in words[:_QUERY_WORDS])
        totals: Counter[int] = Counter()
        for table in ("heads", "pages") if query else ():
            rows = self._db.execute(f"SELECT rowid, -bm25({table}) FROM {table} WHERE {table} MATCH ?", (query,))
            scores = {row: score for row, score in rows if self._applies(self._skills[row], project)}
            best = max(scores.values(), default=1)
            totals.update({row: score / best / 2 for row, score in scores.items()})
        return [Hit(self._skills[row], score) for row, score in totals.most_common(depth)]

    @staticmethod
    def _applies(skill: Skill, project: str | None) -> bool:
        return project is None or not skill.projects or project in skill.projects
