"""Notes: facts and preferences, as Markdown. Shared ones are on the base, and personal ones in the inbox."""

from datetime import datetime
from math import log2
from typing import NamedTuple

from hugskill.git.repository import File
from hugskill.git.tree import NOTES, Tree
from hugskill.library import frontmatter
from hugskill.library.lessons import Lesson
from hugskill.library.skills import parse_loosely
from hugskill.text import digest
from hugskill.traces.preferences import key_of
from hugskill.transcripts.fields import optional_time

FADED = 0.2
"""The strength below which a thing leaves recall."""
FORGOTTEN = f"{NOTES}.forgotten/"
"""In the inbox, a file for each Note that this user is never to be shown again, with the gist of its text."""
_HALF_LIFE = 365 * 86400


def fading_time(renewed: str | None, renewals: int = 0) -> float | None:
    """Return when a Note's strength falls to FADED. It halves each year, and more slowly with each renewal."""
    return (
        datetime.fromisoformat(renewed).timestamp() + _HALF_LIFE * (1 + renewals) * log2(1 / FADED) if renewed else None
    )


def gist_of(text: str) -> str:
    """Return a hash by which to know the same words again, and from which they cannot be read."""
    return digest(key_of(text))


class Note(NamedTuple):
    """A fact or a preference. It is personal unless it is `shared`."""

    id: str
    text: str
    project: str | None = None
    user: str | None = None
    """The git address of the one person that a shared Note is for."""
    time: str | None = None
    supersedes: tuple[str, ...] = ()
    renewals: int = 0
    pinned: bool = False
    is_faded: bool = False
    learned_from: tuple[str, ...] = ()
    shared: bool = False

    @property
    def path(self) -> str:
        """Where it is stored in the hub."""
        return f"{NOTES}{self.id}.md"

    @property
    def fades(self) -> float | None:
        """When a personal Note leaves recall. A shared one leaves it only by a Proposal."""
        return None if self.pinned or self.shared else fading_time(self.time, self.renewals)

    @property
    def lesson(self) -> Lesson:
        """What a learned Note claims, for replay."""
        said = self.text.partition("“")[2].rpartition("”")[0] or self.text
        return Lesson(
            "note", self.project or "", said.rstrip("."), self.learned_from, goal=tuple(key_of(said)), said=said
        )

    def applies_to(self, project: str | None) -> bool:
        """Say whether it holds in a project. None stands for any."""
        return None in (project, self.project) or project == self.project

    def file(self) -> File:
        """Return it as a Markdown file."""
        fields = {name: getattr(self, name) for name in ("project", "user", "time", "renewals")}
        fields |= {"supersedes": ", ".join(self.supersedes), "learned-from": ", ".join(self.learned_from)}
        fields |= {"pinned": ("true" if self.pinned else ""), "status": "faded" if self.is_faded else ""}
        return File(
            (
                frontmatter.block(
                    {"metadata": {"kind": "note", **{key: str(value) for key, value in fields.items() if value}}}
                )
                + f"\n{self.text}\n"
            ).encode()
        )

    def to_json(self) -> dict[str, object]:
        """Return it as a JSON object, in the form that the commands print."""
        return {
            name: value
            for name, value in self._asdict().items()
            if name not in ("is_faded", "renewals", "learned_from")
        }


def parse_note(path: str, file: File, shared: bool) -> Note:
    """Read a Note, which needs no frontmatter."""
    page = parse_loosely(path, file.data)

    def one(key: str) -> str | None:
        return ", ".join(page.listed(key)) or (str(page.front.value[key]) if page.front.value.get(key) else None)

    renewals = one("renewals") or ""
    return Note(
        path.removeprefix(NOTES).removesuffix(".md"),
        page.body.strip(),
        one("project"),
        one("user"),
        optional_time(one("time")),
        tuple(page.listed("supersedes")),
        int(renewals) if renewals.isdecimal() else 0,
        page.is_pinned,
        page.is_faded,
        tuple(page.listed("learned-from")),
        shared,
    )


def read_notes(tree: Tree, shared: bool = True) -> list[Note]:
    """Return all Notes in a version of the hub, or in the inbox."""
    return [parse_note(path, file, shared) for path, file in tree.files(NOTES) if path.endswith(".md")]


def current_notes(base: Tree, inbox: Tree) -> list[Note]:
    """Return the Notes that are neither superseded nor forgotten, oldest first."""
    notes = {note.id: note for note in (*read_notes(inbox, shared=False), *read_notes(base))}
    gone = {name for note in notes.values() for name in note.supersedes} | {
        path.removeprefix(FORGOTTEN) for path in inbox.paths(FORGOTTEN)
    }
    return sorted((note for note in notes.values() if note.id not in gone), key=lambda note: (note.time or "", note.id))
