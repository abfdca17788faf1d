"""Let the HEXACO traits in SOUL.md tip the ranking. They reorder close matches, and never bring in another."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from hugskill.ranking.postings import Hit

if TYPE_CHECKING:
    from hugskill.library.skills import Skill

FAVOURS = {
    "honesty-humility": "rests on evidence",
    "emotionality": "warns of pitfalls",
    "extraversion": "involves the user",
    "agreeableness": "keeps to people's wishes",
    "conscientiousness": "checks its work",
    "openness": "comes from outside the project",
}
"""Each trait, and what a result is like if a high value favours it. A low value holds it back."""
_MOST = 0.2
"""The share by which all traits together can change a score."""
_SIGNS = {
    "emotionality": r"(?im)^#+ .*\b(?:pitfall|warning|caution|risk|safety|gotcha|troubleshoot)",
    "extraversion": r"(?i)\b(?:ask|tell|consult|confirm with|check with|report to) the user\b",
    "agreeableness": r"(?im)^#+ .*\b(?:hard rules|house rules|preferences|conventions)",
    "conscientiousness": r"(?im)^#+ .*\b(?:check|verif|validat|test)|^\s*- \[ \]",
}


def traits_of(skill: "Skill") -> list[str]:
    """Return the traits that favour a Skill: those in its `metadata.traits`, or else those that its page shows."""
    if stated := [name for name in map(str.lower, skill.listed("traits")) if name in FAVOURS]:
        return stated
    by_origin = {"honesty-humility": skill.listed("origin") == ["learned"], "openness": not skill.projects}
    shown = (name for name, sign in _SIGNS.items() if re.search(sign, skill.body))
    return [*(name for name, holds in by_origin.items() if holds), *shown]


def tipped(hits: list[Hit], traits: Mapping[str, float]) -> list[Hit]:
    """Return the hits in their new order. A trait is from 0 to 1, and at 0.5 it changes nothing."""
    return sorted((_tipped(hit, traits) for hit in hits), key=lambda hit: -hit.score) if traits else hits


def _tipped(hit: Hit, traits: Mapping[str, float]) -> Hit:
    leanings = {name: 2 * traits[name] - 1 for name in hit.doc.extra["traits"] if traits.get(name, 0.5) != 0.5}
    if not leanings:
        return hit
    scale = hit.score * _MOST / max(1, sum(map(abs, leanings.values())))
    gains = {f"{name} {traits[name]:g}, as it {FAVOURS[name]}": scale * leaning for name, leaning in leanings.items()}
    return hit._replace(score=hit.score + sum(gains.values()), why={**hit.why, "traits": gains})
