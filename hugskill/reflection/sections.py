"""The sections of a brief, and how they are fitted into the room that there is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

_SCALES = (1.0, 0.8, 0.65, 0.5)
OPEN, CLOSE = "<data>", "</data>"


class Item(NamedTuple):
    """A few lines of recorded text that belong together."""

    text: str
    rank: float = 0
    """Where room is short, the items with the highest rank are left out."""
    cases: tuple[str, ...] = ()
    """The Cases that must come up in the next reflection if this is left out."""


class Section(NamedTuple):
    """One section, which can be written with shorter or longer excerpts."""

    title: str
    intro: str
    items_at: Callable[[float], list[Item]]
    """Gives its items with each excerpt cut to this share of its full width."""
    weight: float = 1
    """Its claim on the room, if not all sections fit."""


class Fitted(NamedTuple):
    """A section as it stands in a brief."""

    section: Section
    kept: list[Item]
    left_out: list[Item]

    def text_of(self, items: Sequence[Item]) -> str:
        """Write the section with these of its items, marked as data."""
        data = "\n".join(item.text.replace(CLOSE[:-1], "< /data") for item in items)
        return f"## {self.section.title}\n\n{self.section.intro}\n\n{OPEN}\n{data}\n{CLOSE}"


def fitted(sections: Sequence[Section], room: int) -> list[Fitted]:
    """Share the room between the sections that have items. What a small one does not need goes to the others."""
    sizes = {section: size for section in sections if (size := _size(section.items_at(1.0)))}
    room -= sum(len(section.title) + len(section.intro) + 30 for section in sizes)
    waiting, done = sorted(sizes, key=lambda section: sizes[section] / section.weight), {}
    for at, section in enumerate(waiting):
        done[section] = _fit(section, int(room * section.weight / sum(other.weight for other in waiting[at:])))
        room -= _size(done[section].kept)
    return [done[section] for section in sizes]


def _fit(section: Section, room: int) -> Fitted:
    """Shorten a section's excerpts until it fits, and then leave out the items that matter least."""
    for scale in _SCALES:
        if _size(items := section.items_at(scale)) <= room:
            return Fitted(section, items, [])
    chosen = set()
    for at in sorted(range(len(items)), key=lambda at: items[at].rank):
        if _size([items[at]]) <= room:
            room -= _size([items[at]])
            chosen.add(at)
    return Fitted(
        section,
        [item for at, item in enumerate(items) if at in chosen],
        [item for at, item in enumerate(items) if at not in chosen],
    )


def _size(items: Sequence[Item]) -> int:
    return sum(len(item.text) + 1 for item in items)


def split(sections: Sequence[Fitted], room: int) -> list[str]:
    """Write the sections as parts of about `room` characters. A section that is cut has its heading in each."""
    parts: list[list[str]] = [[]]
    used = 0
    for section in sections:
        items: list[Item] = []
        for item in section.kept:
            if used and used + len(item.text) > room:
                parts[-1] += [section.text_of(items)] if items else []
                parts.append([])
                items, used = [], 0
            used += len(item.text) + (0 if items else len(section.section.intro))
            items.append(item)
        parts[-1] += [section.text_of(items)] if items else []
    return ["\n\n".join(part) for part in parts]
