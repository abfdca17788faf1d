"""Rank Skills and Workflows for a text: by their words, by the tasks of their Cases, and by meaning."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from hugskill.ranking.postings import Doc, Hit, Postings
from hugskill.ranking.terms import query_of, terms_of

if TYPE_CHECKING:
    from hugskill.library.skills import Skill

DEPTH = 5
"""How many results recall gives unless asked otherwise."""
_LIKE_CASES = 10
_CASE_WEIGHT = 0.5


class Index:
    """The search index of a hub's pages, Notes and Cases."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.pages, self.notes, self.cases = (Postings(db, name) for name in ("pages", "notes", "cases"))

    @classmethod
    def of(cls, skills: Iterable[Skill]) -> Index:
        """Make an index in memory, for a library that is only proposed."""
        index = cls(sqlite3.connect(":memory:"))
        index.create()
        for skill in skills:
            index.add_page(skill)
        index.pages.flush()
        return index

    def create(self) -> None:
        """Make the tables."""
        for postings in (self.pages, self.notes, self.cases):
            postings.create()
        self.db.execute("CREATE TABLE cites(page TEXT, cited TEXT, PRIMARY KEY (cited, page)) WITHOUT ROWID")
        self.db.execute("CREATE TABLE state(name TEXT PRIMARY KEY, value TEXT)")
        self.db.execute("CREATE TABLE vectors(model TEXT, key TEXT, vector BLOB, PRIMARY KEY (key, model))")

    def add_page(self, skill: Skill, **extra: Any) -> None:
        """Index a Skill or a Workflow, unless it has faded or only holds guards."""
        if not skill.is_faded and not skill.only_guards:
            # A name that was imported as `PdfReader` has two words that `pdfreader` has lost.
            title = next((name for name in skill.listed("original-name") if name != name.lower()), skill.name)
            self.pages.add(
                doc_of(skill, title=title, is_reminder=skill.is_reminder, by_request=skill.by_request, **extra),
                skill.projects,
                title,
                skill.body,
            )

    def search(
        self, text: str, depth: int = DEPTH, project: str | None = None, by_description: bool = False
    ) -> list[Hit]:
        """Return the pages that fit a text best. With `by_description`, their bodies do not count."""
        query = query_of(text)
        return workflow_first(self.pages.search(query, project, 2 if by_description else 3), query)[:depth]

    def like_cases(self, query: Mapping[str, int], project: str | None) -> list[Hit]:
        """Return the Cases whose tasks are much like the query."""
        return [hit for hit in self.cases.search(query, project) if not hit.is_weak]

    def with_cases(self, hits: list[Hit], like: list[Hit], project: str | None) -> list[Hit]:
        """Raise the score of each Skill by the best of the like Cases that it came from or served."""
        votes: dict[str, Hit] = {}
        for case in reversed(like[:_LIKE_CASES]):
            cited = [page for (page,) in self.db.execute("SELECT page FROM cites WHERE cited = ?", (case.doc.name,))]
            votes |= dict.fromkeys([*cited, *case.doc.extra["served"]], case)
        by_key = {hit.doc.key: hit for hit in hits}
        for key, case in votes.items():
            if doc := self.pages.get(key, project):
                hit, gain = by_key.get(key, Hit(doc, 0)), _CASE_WEIGHT * case.score
                by_key[key] = Hit(doc, hit.score + gain, False, {**hit.why, "cases": {case.doc.name: gain}})
        return sorted(by_key.values(), key=lambda hit: -hit.score)


def doc_of(skill: Skill, **extra: Any) -> Doc:
    """Make the Doc of a Skill, with the tools and versions that it needs."""
    keys = {"uses": "tools", "tools": "requires-tools", "versions": "requires-versions"}
    stated = {name: skill.listed(key) for name, key in keys.items()}
    return Doc(skill.path, skill.kind, skill.name, skill.description, {**stated, **extra})


def workflow_first(hits: list[Hit], query: Mapping[str, int]) -> list[Hit]:
    """Put a Workflow first if it fits the task as well as any Skill does."""
    if all(hit.doc.kind != "workflow" for hit in hits[:DEPTH]):
        return hits
    shared = [len(query.keys() & terms_of(hit.doc.description).keys()) for hit in hits[:DEPTH]]
    for hit, overlap in zip(hits, shared, strict=False):
        if hit.doc.kind == "workflow" and overlap >= max(2, *shared):
            return [hit._replace(score=hits[0].score), *(other for other in hits if other is not hit)]
    return hits
