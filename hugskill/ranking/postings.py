"""One searchable set of documents in SQLite.

FTS5 only finds candidates, from the query's rarest terms and within a fixed budget, so that a query costs
about the same in a library of any size. They are then scored on every term, with BM25 for each field.
"""

import json
import marshal
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from math import log
from typing import Any, NamedTuple

from hugskill.ranking.terms import terms_of

FIELDS = ("name", "description", "text")
# For each field: its weight, and BM25's k1 and b.
_TUNING = ((0.2, 1.2, 0.5), (0.3, 1.2, 0.4), (0.7, 4.0, 0.9))
_BUDGET = 15_000
_CANDIDATES = 120
_QUERY_TERMS = 400
_STRONG = 0.4
_UNSEEN = 20
"""Added to the size of a set, so that in a tiny one a word which two documents share is not taken for common."""


class Doc(NamedTuple):
    """A Skill, Workflow, Note or Case, as the index holds it."""

    key: str
    """Its path in the hub."""
    kind: str
    name: str
    description: str
    extra: dict[str, Any]


class Hit(NamedTuple):
    """A document that a search found. A weak one shares little with the query."""

    doc: Doc
    score: float
    is_weak: bool = False
    why: dict[str, dict[str, float]] = {}  # noqa: RUF012
    """What each term, or other signal, added to the score, by field."""


class Postings:
    """The tables of one set of documents, whose names start with `name`."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self.db, self.name = db, name
        self._counts: list[Counter[str]] = [Counter() for _ in FIELDS]

    def create(self) -> None:
        """Make the tables."""
        name = self.name
        self.db.execute(f"CREATE TABLE {name}(id INTEGER PRIMARY KEY, key TEXT UNIQUE, projects TEXT, doc TEXT)")
        self.db.execute(f"CREATE TABLE {name}_terms(id INTEGER PRIMARY KEY, terms BLOB)")
        self.db.execute(f"CREATE TABLE {name}_counts(term TEXT PRIMARY KEY, a, b, c) WITHOUT ROWID")
        self.db.execute(f"CREATE VIRTUAL TABLE {name}_fts USING fts5(text, content='', tokenize='ascii')")

    def add(self, doc: Doc, projects: Iterable[str], title: str, body: str) -> None:
        """Index a document for these projects, or for all if there are none."""
        name, head = terms_of(title), terms_of(f"{title} {doc.description}")
        page = terms_of(body)
        page.update(head)
        fields = [dict(name), dict(head), dict(page)]
        scope = "".join(f"\n{project}\n" for project in projects)
        row = self.db.execute(
            f"INSERT INTO {self.name} VALUES (NULL, ?, ?, ?)", (doc.key, scope, json.dumps(doc))
        ).lastrowid
        self.db.execute(f"INSERT INTO {self.name}_terms VALUES (?, ?)", (row, marshal.dumps(fields)))
        self.db.execute(f"INSERT INTO {self.name}_fts(rowid, text) VALUES (?, ?)", (row, _tokens(fields)))
        for counts, terms in zip(self._counts, fields, strict=True):
            counts.update(terms.keys())
            counts.update({" documents": 1, " length": sum(terms.values())})

    def remove(self, key: str) -> None:
        """Take a document out, if it is there."""
        query = f"SELECT id, terms FROM {self.name} JOIN {self.name}_terms USING (id) WHERE key = ?"
        for row, blob in self.db.execute(query, (key,)).fetchall():
            fields = marshal.loads(blob)
            self.db.execute(
                f"INSERT INTO {self.name}_fts({self.name}_fts, rowid, text) VALUES ('delete', ?, ?)",
                (row, _tokens(fields)),
            )
            for table in (self.name, f"{self.name}_terms"):
                self.db.execute(f"DELETE FROM {table} WHERE id = ?", (row,))
            for counts, terms in zip(self._counts, fields, strict=True):
                counts.subtract(terms.keys())
                counts.subtract({" documents": 1, " length": sum(terms.values())})

    def flush(self) -> None:
        """Write the counts of terms that `add` and `remove` have changed."""
        rows = (
            (term, *(counts.get(term, 0) for counts in self._counts))
            for term in sorted(set[str]().union(*self._counts))
        )
        change = "a = a + excluded.a, b = b + excluded.b, c = c + excluded.c"
        self.db.executemany(
            f"INSERT INTO {self.name}_counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET {change}", rows
        )
        self._counts = [Counter() for _ in FIELDS]

    def keys(self) -> list[str]:
        """Return the key of every document."""
        return [key for (key,) in self.db.execute(f"SELECT key FROM {self.name}")]

    def own(self, project: str, most: int, general_too: bool = False) -> list[Doc]:
        """Return the newest documents that are scoped to a project."""
        query = (
            f"SELECT doc FROM {self.name} WHERE (projects != '' OR :general) AND {_IN_SCOPE} ORDER BY id DESC LIMIT"
            " :most"
        )
        rows = self.db.execute(query, {"project": project, "most": most, "general": general_too})
        return [Doc(*json.loads(doc)) for (doc,) in rows]

    def get(self, key: str, project: str | None = None) -> Doc | None:
        """Return a document by its key, if it applies in the project."""
        rows = self.db.execute(
            f"SELECT doc FROM {self.name} WHERE key = :key AND {_IN_SCOPE}", {"key": key, "project": project}
        )
        return next((Doc(*json.loads(doc)) for (doc,) in rows), None)

    def search(self, query: Mapping[str, int], project: str | None, fields: int = len(FIELDS)) -> list[Hit]:
        """Return the best candidates, in order, with scores up to 1. `fields` is how many of FIELDS count."""
        terms = list(query)[:_QUERY_TERMS]
        wanted = json.dumps([" documents", " length", *terms])
        rows = self.db.execute(
            f"SELECT * FROM {self.name}_counts WHERE term IN (SELECT value FROM json_each(?))", (wanted,)
        )
        counts = {term: numbers for term, *numbers in rows if numbers[-1] > 0}
        size, lengths = counts.pop(" documents", [0])[0], counts.pop(" length", [])
        found = self._candidates(counts, project, fields) if counts else []
        parts: list[dict[str, dict[str, float]]] = [{} for _ in found]
        total = sum(weight for weight, _, _ in _TUNING[:fields])
        for at, (weight, k1, b) in enumerate(_TUNING[:fields] if found else ()):
            gains = {term: query[term] ** 0.5 * _rarity(numbers[at], size) for term, numbers in counts.items()}
            scores = [_bm25(doc_terms[at], gains, k1, b, lengths[at] / size) for _, doc_terms in found]
            scale = weight / total / (max(sum(each.values()) for each in scores) or 1)
            for part, each in zip(parts, scores, strict=True):
                part[FIELDS[at]] = {term: score * scale for term, score in each.items()}
        rarity = {term: _rarity(counts[term][-1] if term in counts else 1, size + _UNSEEN) for term in terms}
        needed = _STRONG * sum(sorted(rarity.values())[-4:])
        hits = (
            Hit(
                doc,
                sum(sum(each.values()) for each in part.values()),
                sum(map(rarity.__getitem__, part["description"])) < needed,
                part,
            )
            for (doc, _), part in zip(found, parts, strict=True)
        )
        return sorted((hit for hit in hits if hit.score), key=lambda hit: (-hit.score, hit.doc.key))

    def _candidates(
        self, counts: dict[str, list[int]], project: str | None, fields: int
    ) -> list[tuple[Doc, list[dict[str, int]]]]:
        tokens = [(numbers[1], _IN_HEAD + term) for term, numbers in counts.items() if numbers[1] > 0]
        tokens += [(numbers[2], term) for term, numbers in counts.items() if fields == len(FIELDS)]
        chosen: list[str] = []
        spent = 0
        for documents, token in sorted(tokens):
            if (spent := spent + documents) > _BUDGET and len(chosen) > 1:
                break
            chosen.append(f'"{token}"')
        name = self.name
        scope = f"AND (SELECT {_IN_SCOPE} FROM {name} WHERE id = {name}_fts.rowid)" if project is not None else ""
        best = (
            f"SELECT rowid FROM {name}_fts WHERE {name}_fts MATCH :match {scope} ORDER BY bm25({name}_fts) LIMIT"
            f" {_CANDIDATES}"
        )
        query = f"SELECT doc, terms FROM {name} JOIN {name}_terms USING (id) WHERE id IN ({best})"
        rows = self.db.execute(query, {"match": " OR ".join(chosen), "project": project}) if chosen else ()
        return [(Doc(*json.loads(doc)), marshal.loads(terms)) for doc, terms in rows]


_IN_SCOPE = "(:project IS NULL OR projects = '' OR instr(projects, char(10) || :project || char(10)))"
_IN_HEAD = "·"


def _tokens(fields: list[dict[str, int]]) -> str:
    """Return each term once, and those of the name and description again as tokens of their own, which count double."""
    return " ".join([*fields[2], *[_IN_HEAD + term for term in fields[1]] * 2])


def _rarity(documents: int, size: int) -> float:
    return log(1 + (size - documents + 0.5) / (documents + 0.5))


def _bm25(terms: dict[str, int], gains: dict[str, float], k1: float, b: float, mean_length: float) -> dict[str, float]:
    shared = terms.keys() & gains.keys()
    norm = k1 * (1 - b + b * sum(terms.values()) / mean_length) if shared else 0
    return {term: gains[term] * terms[term] / (terms[term] + norm) for term in shared}
