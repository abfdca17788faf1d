"""Import the public skills and tools, and rank them for the public queries, beside rank-bm25."""

import json
import re
from collections.abc import Callable, Iterator
from math import log2
from pathlib import Path
from statistics import mean
from typing import Any

from rank_bm25 import BM25Okapi

from benchmarks.skills import MODEL, rows, words, write_out
from benchmarks.support import Figure, share, temporary_hub
from hugskill import Hub

Row = dict[str, Any]


def _body(text: bytes) -> bytes:
    return re.sub(rb"(?ms)\A(?:\xef\xbb\xbf)?\s*---[ \t]*\r?\n.*?^---[ \t]*\r?(?:\n|\Z)", b"", text, count=1)


def imported(hub: Hub, skills: list[Row]) -> tuple[dict[str, str], int]:
    """The id of each merged Skill by its name, and how many have their bodies unchanged."""
    folders = write_out(skills, hub.path.parent / "source")
    done = hub.import_skills(hub.path.parent / "source")
    hub.approve(done.report.proposal.id)
    pages = {folder: hub.path / "library/skills" / name / "SKILL.md" for folder, name in done.names.items()}
    unchanged = sum(
        _body(page.read_bytes()) == _body(Path(folder, "SKILL.md").read_bytes()) for folder, page in pages.items()
    )
    return {name: folders[folder]["id"] for folder, name in done.names.items()}, unchanged


def _ndcg(query: Row, ranked: list[str]) -> float:
    twins = {twin for twins in query.get("same_name", {}).values() for twin in twins} - set(query["relevant"])
    top = [name for name in ranked if name not in twins][:10]
    best = sum(1 / log2(rank + 2) for rank in range(min(10, len(query["relevant"]))))
    return sum(1 / log2(rank + 2) for rank, name in enumerate(top) if name in query["relevant"]) / best


def _figure(name: str, queries: list[Row], rank: Callable[[str], list[str]], target: int = 0) -> Figure:
    scores = [100 * _ndcg(query, rank(query["query"])) for query in queries]
    value = f"{mean(scores):.1f} (even half {mean(scores[0::2]):.1f}, odd half {mean(scores[1::2]):.1f})"
    return Figure(name, value, f"at least {target}" if target else "", mean(scores) >= target if target else None)


def _rankings(
    title: str, hub: Hub, ids: dict[str, str], skills: list[Row], queries: list[Row], targets: tuple[int, int]
) -> Iterator[Figure]:
    baseline = BM25Okapi([words(skill["text"]) for skill in skills])
    yield _figure(
        f"{title}: rank-bm25",
        queries,
        lambda text: baseline.get_top_n(words(text), [skill["id"] for skill in skills], 15),
    )
    for label, model, target in (("no model", None, targets[0]), ("with embeddings", MODEL, targets[1])):
        ask = hub.recaller(k=15, budget=0, embeddings=model)
        yield _figure(
            f"{title}: {label}", queries, lambda text, ask=ask: [ids[hit.doc.name] for hit in ask(text).hits], target
        )


def measure() -> Iterator[Figure]:
    with temporary_hub() as hub:
        translations = rows("translations.jsonl.gz")
        unchanged = imported(hub, translations)[1]
        yield Figure(
            "translations imported unchanged",
            share(unchanged, len(translations)),
            "all",
            unchanged == len(translations),
        )
    with temporary_hub() as hub:
        skills = rows("corpus.jsonl.gz")
        ids, unchanged = imported(hub, skills)
        yield Figure("skills imported unchanged", share(unchanged, len(skills)), "at least 2,390", unchanged >= 2390)
        yield from _rankings("nDCG@10 on the skills", hub, ids, skills, rows("queries.jsonl"), (73, 77))
    with temporary_hub() as hub:
        page = "---\nname: {}\ndescription: {}\n---\n"
        tools = [
            {
                "id": tool["id"],
                "dir_name": "tool",
                "text": page.format(*map(json.dumps, (tool["name"], tool["description"]))),
            }
            for tool in rows("tools.jsonl")
        ]
        queries = [query for query in rows("tool_queries.jsonl") if query["relevant"]]
        yield from _rankings("nDCG@10 on ToolE", hub, imported(hub, tools)[0], tools, queries, (55, 70))
