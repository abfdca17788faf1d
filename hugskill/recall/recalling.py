"""Recall in a hub. Its imports are few, because it runs once for every prompt."""

from __future__ import annotations

import json
import operator
import re
import time
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, NamedTuple

from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.progress import Progress
from hugskill.ranking import stages
from hugskill.ranking.postings import Doc, Hit
from hugskill.ranking.search import DEPTH, workflow_first
from hugskill.ranking.terms import query_of, terms_of
from hugskill.recall.indexing import DAMAGE, open_index, state

if TYPE_CHECKING:
    from hugskill.ranking.embeddings import Embedder

_CASES_SHOWN = 3
_TERMS_EXPLAINED = 8
_UNASKED = 3
_STANDING = 60
_GENERAL = 10
"""How many of the newest Notes that hold in every project open a session."""
_BODY = re.compile(r"\A\ufeff?\s*---.*?^---[ \t\r]*$", re.DOTALL | re.MULTILINE)
_CONDITION = re.compile(r"\s*([\w.+-]+?)\s*(>=|<=|==|!=|>|<|=)\s*v?(\d[\d.]*)\s*")
_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


class Request(NamedTuple):
    """What limits a recall: how many results, which project, how many tokens, and what the agent has."""

    k: int | None = None
    project: str | None = None
    budget: int | None = None
    tools: Sequence[str] = ()
    """What the agent has. With none given, no Skill is left out for its tools."""
    versions: Mapping[str, str] = {}


class Recalled(NamedTuple):
    """What recall found: Skills and Notes as `hits`, like `cases`, and the `context` to put into a prompt."""

    hits: list[Hit]
    cases: list[Hit]
    context: str

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        """Return what `recall --json` prints. With `explain`, each result says which terms scored."""
        results = [
            {
                "name": hit.doc.name,
                "kind": hit.doc.kind,
                "score": round(hit.score, 4),
                "path": hit.doc.key,
                "description": hit.doc.description,
                "weak": hit.is_weak,
                **{key: hit.doc.extra[key] for key in ("stale", "doubts") if hit.doc.extra.get(key)},
                **({"why": reasons(hit)} if explain else {}),
            }
            for hit in self.hits
        ]
        cases = [
            {"id": hit.doc.name, "task": hit.doc.description, "count": hit.doc.extra["alike"]} for hit in self.cases
        ]
        return {"results": results, "cases": cases, "context": self.context, "tokens": stages.tokens_in(self.context)}


def reasons(hit: Hit) -> dict[str, dict[str, float]]:
    """Return the terms that added most, by field."""
    ranked = {
        field: sorted(gains.items(), key=lambda item: (-item[1], item[0])) for field, gains in hit.why.items() if gains
    }
    return {field: {term: round(gain, 3) for term, gain in gains[:_TERMS_EXPLAINED]} for field, gains in ranked.items()}


class Recaller:
    """Answers any number of queries from the hub as it stood when this was made."""

    def __init__(self, store: Store, model: str | None, progress: Progress) -> None:
        self.store, self.model, self.progress = store, model, progress
        self._open(anew=False)

    def _open(self, anew: bool) -> None:
        self.index = open_index(self.store, self.progress, anew)
        self._embedder: Embedder | None = None

    def recall(self, text: str, request: Request) -> Recalled:
        """Find what fits a text. A damaged index is built again."""
        if (request.k is not None and request.k < 1) or (request.budget or 0) < 0:
            raise BadInput("k must be at least 1, and a budget cannot be negative.")
        try:
            return self._recall(text, request)
        except DAMAGE:
            self._open(anew=True)
            return self._recall(text, request)

    def _recall(self, text: str, request: Request) -> Recalled:
        pages, notes, like = self._found(text, request)
        cases = _as_one(like)[:_CASES_SHOWN]
        # A stale Skill is still listed, and no longer put into a prompt.
        offered = [hit for hit in pages if not hit.doc.extra["stale"]]
        budget = stages.BUDGET if request.budget is None else request.budget
        context, _ = stages.context(state(self.index, "soul"), offered, notes, cases, self._bodies_of(offered), budget)
        return Recalled(sorted([*pages, *notes], key=lambda hit: -hit.score)[: request.k or DEPTH], cases, context)

    def unasked(
        self, text: str, project: str, budget: int, known: Set[str], opened: float | None
    ) -> tuple[str, list[str]]:
        """Return for a hook a context of the strong matches that are not `known`, and their names.

        `opened` is when the agent had its first one. That one also has the project's reminders and Notes, whatever
        the text, and a later one has the Notes that were kept since.
        """
        try:
            return self._unasked(text, project, budget, known, opened)
        except DAMAGE:
            self._open(anew=True)
            return self._unasked(text, project, budget, known, opened)

    def _unasked(
        self, text: str, project: str, budget: int, known: Set[str], opened: float | None
    ) -> tuple[str, list[str]]:
        pages, notes, _ = self._found(text, Request(_UNASKED, project)) if text.strip() else ([], [], [])
        pages, notes = ([hit for hit in hits if not hit.is_weak] for hits in (pages, notes))
        stale = json.loads(state(self.index, "stale") or "{}")
        bodies = self._bodies_of([hit for hit in pages if hit.doc.name not in known])
        standing = [doc for doc in self.index.notes.own(project, _STANDING, general_too=True) if self._is_mine(doc)]
        if opened is not None:
            notes += [Hit(doc, 0) for doc in standing if doc.extra["kept"] > opened]
        else:
            pages += [Hit(doc, 0) for doc in self.index.pages.own(project, _STANDING) if doc.extra["is_reminder"]]
            general = [doc for doc in standing if not doc.extra["project"] and not doc.extra["pinned"]][_GENERAL:]
            doubted = {name for doc in standing if doc not in general for name in doc.extra["doubts"]}
            notes += [Hit(doc, 0) for doc in standing if doc not in general or doc.name in doubted]
        pages = [hit for hit in pages if not hit.doc.extra["by_request"]]
        pages, notes = (
            [
                hit
                for name, hit in {hit.doc.name: hit for hit in hits}.items()
                if name not in known and name not in stale
            ]
            for hits in (pages, notes)
        )
        return stages.context((state(self.index, "soul") if opened is None else ""), pages, notes, [], bodies, budget)

    def _found(self, text: str, request: Request) -> tuple[list[Hit], list[Hit], list[Hit]]:
        """Return the pages, the Notes and the like Cases that fit a text."""
        index, query, depth = self.index, query_of(text), request.k or DEPTH
        like = [hit for hit in index.like_cases(query, request.project) if self._lives(hit.doc)]
        hits = index.pages.search(query, request.project)
        if self.model:
            from hugskill.ranking.embeddings import Embedder

            self._embedder = self._embedder or Embedder(self.model, index, self._bodies, self.progress)
            hits = self._embedder.blend(text, hits, request.project)
        stale = json.loads(state(index, "stale") or "{}")
        fitting = [hit for hit in index.with_cases(hits, like, request.project) if _meets(hit.doc, request)]
        pages = [_with(hit, stale=stale.get(hit.doc.name)) for hit in workflow_first(fitting, query)[:depth]]
        return pages, self._notes(query, request.project, depth), like

    def _bodies_of(self, hits: list[Hit]) -> dict[str, str]:
        return dict(zip((hit.doc.key for hit in hits), self._bodies([hit.doc for hit in hits]), strict=True))

    def _is_mine(self, note: Doc) -> bool:
        return self._lives(note) and (not note.extra["user"] or note.extra["user"] == self.store.repo.identity[1])

    def _bodies(self, docs: list[Doc]) -> Iterator[str]:
        blobs = self.store.repo.blobs([doc.extra["oid"] for doc in docs])
        return (_BODY.sub("", blob.decode(errors="replace"), 1) for blob in blobs)

    def _lives(self, doc: Doc) -> bool:
        """Say whether a Case or a Note has not faded. A Case that a lesson cites never does."""
        fades = doc.extra["fades"]
        return (
            not fades
            or fades > time.time()
            or bool(self.index.db.execute("SELECT 1 FROM cites WHERE cited = ?", (doc.name,)).fetchone())
        )

    def _notes(self, query: Mapping[str, int], project: str | None, depth: int) -> list[Hit]:
        """Return the Notes that fit, each with any other that may speak of the same thing."""
        found = [hit for hit in self.index.notes.search(query, project) if self._is_mine(hit.doc)]
        best = [hit for hit in found[:depth] if hit.score >= found[0].score / 2]
        doubted = {name for hit in best for name in hit.doc.extra["doubts"]}
        chosen = best + [hit for hit in found[len(best) :] if hit.doc.name in doubted][:depth]
        return [hit._replace(score=hit.score * (0.45 if hit.is_weak else 0.9)) for hit in chosen]


def _with(hit: Hit, **extra: Any) -> Hit:
    return hit._replace(doc=hit.doc._replace(extra={**hit.doc.extra, **extra}))


def _as_one(cases: list[Hit]) -> list[Hit]:
    """Fold Cases that say the same into the best of them, with their count."""
    groups: list[tuple[set[str], list[Hit]]] = []
    for hit in cases:
        words = {term for term in terms_of(hit.doc.description) if not term.isdigit()}
        same = (
            group
            for others, group in groups
            if len(words & others) >= 0.6 * len(words | others)
            and group[0].doc.extra["outcome"] == hit.doc.extra["outcome"]
        )
        if group := next(same, None):
            group.append(hit)
        else:
            groups.append((words, [hit]))
    return [_with(group[0], alike=len(group)) for _, group in groups]


def _meets(doc: Doc, request: Request) -> bool:
    """Say whether the agent has what a Skill needs. What the request does not mention leaves nothing out."""
    if request.tools and not set(doc.extra["tools"]) <= set(request.tools):
        return False
    for condition in filter(None, map(_CONDITION.fullmatch, doc.extra["versions"])):
        name, sign, wanted = condition.groups()
        if name in request.versions:
            theirs, ours = (
                [int(part) for part in re.findall(r"\d+", text)] for text in (wanted, request.versions[name])
            )
            if not _COMPARE[sign]((ours + [0] * len(theirs))[: len(theirs)], theirs):
                return False
    return True
