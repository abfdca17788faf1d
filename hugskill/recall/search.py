"""Rank Skills for a text with BM25, in SQLite's FTS5."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from hugskill.library.skills import Skill
from hugskill.text import content_words, plain_words

DEPTH = 5
"""How many Skills recall gives unless asked otherwise."""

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

    def search(
        self, text: str, depth: int = DEPTH, project: str | None = None, by_description: bool = False
    ) -> list[Hit]:
        """The name and description, and the whole page, are scored apart, each against its best, and added."""
        query = " OR ".join(f'"{word}"' for word in list(dict.fromkeys(plain_words(text)))[:_QUERY_WORDS])
        totals: Counter[int] = Counter()
        for table in ("heads", "pages")[: 1 if by_description else 2] if query else ():
            rows = self._db.execute(f"SELECT rowid, -bm25({table}) FROM {table} WHERE {table} MATCH ?", (query,))
            scores = {row: score for row, score in rows if self._skills[row].applies_to(project)}
            best = max(scores.values(), default=1)
            totals.update({row: score / best / 2 for row, score in scores.items()})
        hits = [Hit(self._skills[row], score) for row, score in totals.most_common()]
        return _workflow_first(hits, set(content_words(text)))[:depth]


def _workflow_first(hits: list[Hit], words: set[str]) -> list[Hit]:
    """A Workflow that fits a task as well as any Skill does is its default play, and goes first."""
    shared = [len(words.intersection(content_words(hit.skill.description))) for hit in hits[:DEPTH]]
    for hit, overlap in zip(hits, shared, strict=False):
        if hit.skill.kind == "workflow" and overlap >= max(2, *shared):
            return [hit._replace(score=hits[0].score), *(other for other in hits if other is not hit)]
    return hits
