"""Keep Skills' descriptions within what a host shows its model, and list them for AGENTS.md."""

from collections.abc import Sequence
from typing import NamedTuple

from hugskill.library.skills import Skill
from hugskill.text import count, listed, one_line

BUDGET = 8000
"""The characters of names and descriptions past which Claude Code drops Skills from its list."""
_SHORTEST, _LONGEST = 120, 1024
_INDEX = 4000


class Fitted(NamedTuple):
    """Descriptions that fit a host's budget, and a warning if any had to be cut."""

    descriptions: dict[str, str]
    """By name, for the Skills that fit."""
    warning: str | None


def _size(name: str, description: str) -> int:
    return len(name) + len(description) + 4


def fit(ours: Sequence[Skill], others: Sequence[Skill], budget: int) -> Fitted:
    """Shorten the longest of `ours` to fit a budget, and if that is not enough leave out the last.

    `others` only take room.
    """
    room = budget - sum(_size(skill.name, skill.description) for skill in others)
    needed = sum(_size(skill.name, skill.description) for skill in ours)
    if needed <= room:
        return Fitted({skill.name: skill.description for skill in ours}, None)

    def fits(limit: int) -> bool:
        return sum(_size(skill.name, skill.description[:limit]) for skill in ours) <= room

    limit = next(filter(fits, range(_LONGEST, _SHORTEST, -8)), _SHORTEST)
    kept, left = {}, room
    for skill in ours:
        text = skill.description if len(skill.description) <= limit else one_line(skill.description, limit)
        if (left := left - _size(skill.name, text)) >= 0:
            kept[skill.name] = text
    largest = sorted([*ours, *others], key=lambda skill: -len(skill.description))[:5]
    dropped = (
        f", and {count(len(ours) - len(kept), 'Skill')} left out, which recall still finds"
        if (len(kept) < len(ours))
        else ""
    )
    return Fitted(
        kept,
        f"The descriptions come to {budget - room + needed:,} characters, and hosts drop Skills past {budget:,}. The"
        f" copies were cut to {limit}{dropped}. Shorten the largest:"
        f" {listed(f'{skill.name} ({len(skill.description):,})' for skill in largest)}.",
    )


def index_of(descriptions: dict[str, str], folder: str) -> str:
    """Write the list of Skills that goes into AGENTS.md or CLAUDE.md."""
    lines = [f"Before a task that one of these fits, read `{folder}/<name>/SKILL.md`.", ""]
    for at, (name, description) in enumerate(descriptions.items()):
        if sum(map(len, lines)) > _INDEX:
            lines.append(f"- … and {len(descriptions) - at:,} more in that folder.")
            break
        lines.append(f"- {name}: {one_line(description, 140).replace('<', '&lt;')}")
    return "\n".join(lines) if descriptions else ""
