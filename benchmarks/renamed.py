"""Rename the programs, files and project throughout each real history, and see whether the same lessons come out.

The names of the programs, rules, folders and files that its lessons speak of are replaced wherever they stand: in
commands, results and prompts. What hosts, git and POSIX call things is left, as it is the same everywhere.
"""

import codecs
import gzip
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.histories import WORKED_ON, passing_lessons
from benchmarks.support import Figure, data, share

NAMES = {
    "entire-cli": "entire entireio golangci mise gh checkpoint logging logger errcheck wrapcheck gosec Troy linear",
    "skill-forge": "bmad bmb skf forge npm npx prettier markdownlint eslint unicorn pytest uv gh artifacts assess",
    "agentv": "agentv bun bunx biome gh workmux dispatch bd",
    "context-evaluator": "evaluator rtk bun biome husky tsc frontend",
    "cc-backend": "backend ClusterCockpit golangci",
}
CODING = "pytest sympy"


def renamed(text: str, names: str) -> str:
    """Each name is shifted by 13 letters, which keeps its length and its capitals, and undoes itself."""
    words = "|".join(word for name in names.split() for word in (name, codecs.encode(name, "rot13")))
    # In JSON, a name can follow an escaped line break or a colour's code.
    pattern = rf"(?i)(?:(?<![a-z\\])|(?<=\\[nt])|(?<=\dm))(?:{words})(?![a-z])"
    return re.sub(pattern, lambda found: codecs.encode(found[0], "rot13"), text)


def _copy(source: Path, names: str, folder: Path) -> Path:
    for path in source.iterdir():
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        text = renamed(content.decode(errors="replace"), names)
        (folder / path.name.removesuffix(".gz")).write_text(text, encoding="utf-8")
    return folder


def _advice(lessons: list[dict[str, Any]], names: str = "") -> set[frozenset[str]]:
    """Each lesson as the words of its first sentence. Names can be listed in another order."""
    return {
        frozenset(re.findall(r"\w+", renamed(one["summary"], names) if names else one["summary"])) for one in lessons
    }


def _compare(source: Path, project: str, names: str) -> Counter[str]:
    before = _advice(passing_lessons(source, project))
    with tempfile.TemporaryDirectory() as folder:
        after = _advice(passing_lessons(_copy(source, names, Path(folder)), "renamed"), names)
    return Counter(before=len(before), same=len(before & after), new=len(after - before))


def measure() -> Iterator[Figure]:
    sources = {name: (data(f"histories/{name}"), NAMES[name]) for name in WORKED_ON}
    sources |= {folder.name: (folder, CODING) for folder in data("runs/coding").glob("sympy*/")}
    total: Counter[str] = Counter()
    for project, (source, names) in sources.items():
        total += (tally := _compare(source, project, names))
        yield Figure(project, f"{tally['same']} of {tally['before']} the same, and {tally['new']} others")
    same, before = total["same"], total["before"]
    yield Figure("lessons that come out the same", share(same, before), "at least 90%", same >= 0.9 * before)
