"""The public skills, written out as folders, and rank-bm25 over them as the baseline."""

import gzip
import json
import re
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.support import data
from hugskill import Hub
from hugskill.git.repository import File, Repo
from hugskill.library import frontmatter
from hugskill.library.skills import parse_loosely

MODEL = "Xenova/all-MiniLM-L6-v2"


def rows(name: str) -> list[dict[str, Any]]:
    path = data(f"skills/{name}")
    with gzip.open(path, "rt", encoding="utf-8") if name.endswith(".gz") else path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_out(skills: Iterable[dict[str, Any]], root: Path) -> dict[str, dict[str, Any]]:
    """Each skill by the folder that it is put in."""
    folders = {}
    for number, skill in enumerate(skills):
        folder = root / str(number) / skill["dir_name"]
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_bytes(skill["text"].encode())
        folders[str(folder)] = skill
    return folders


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


@cache
def _pages() -> list[tuple[str, str]]:
    skills = [parse_loosely(row["dir_name"], row["text"].encode()) for row in rows("corpus.jsonl.gz")]
    return [
        (skill.path, frontmatter.block({"name": skill.path, "description": skill.description}) + skill.body)
        for skill in skills
    ]


def add_copies(hub: Hub, start: int, stop: int) -> None:
    """The public skills over and over, straight onto the base, as a pull would bring them."""
    repo, pages = Repo(hub.path), _pages()
    for first in range(start, stop, 5000):
        files = {}
        for number in range(first, min(stop, first + 5000)):
            name, text = pages[number % len(pages)]
            files[f"library/skills/{name}-{number}/SKILL.md"] = File(text.encode())
        head = repo.resolve("main") or ""
        repo.move_ref("refs/heads/main", repo.commit([head], files, "Add Skills\n"), head)


def commit_all(hub: Hub) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
    for args in (["add", "."], [*identity, "commit", "-qm", "Stock the library"]):
        subprocess.run(["git", "-C", str(hub.path), *args], check=True)
