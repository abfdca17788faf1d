"""The public skills, written out as folders, and rank-bm25 over them as the baseline."""

import gzip
import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.support import data
from hugskill import Hub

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


def commit_all(hub: Hub) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
    for args in (["add", "."], [*identity, "commit", "-qm", "Stock the library"]):
        subprocess.run(["git", "-C", str(hub.path), *args], check=True)
