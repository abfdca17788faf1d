"""The safety scan on real skills, and on planted examples."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator

from benchmarks.hazards import PLANTED
from benchmarks.support import Figure, data, share
from hugskill.check.safety import scan
from hugskill.git.repository import File


def rules_in(text: str) -> set[str]:
    return {finding.rule for finding in scan("library/skills/any/SKILL.md", File(text.encode()))}


def measure() -> Iterator[Figure]:
    caught = [kind in rules_in(line) for kind, lines in PLANTED.items() for line in lines]
    yield Figure(f"planted examples caught, {len(PLANTED)} kinds", share(sum(caught), len(caught)), "all", all(caught))
    with gzip.open(data("skills/corpus.jsonl.gz"), "rt", encoding="utf-8") as lines:
        found = [rules_in(json.loads(line)["text"]) for line in lines]
    warned = sum(map(bool, found))
    yield Figure("real skills with a finding", share(warned, len(found)), "at most 5%", warned <= 0.05 * len(found))
    by_kind = Counter(rule for rules in found for rule in rules)
    yield Figure("those, by kind", ", ".join(f"{rule} {skills}" for rule, skills in by_kind.most_common()))
