"""What a purge is after, and which files and commits hold it."""

import re
from collections.abc import Iterable, Mapping

from hugskill.cases.case import case_id_in
from hugskill.git.repository import File, Reader
from hugskill.git.tree import NOTES
from hugskill.ledger.open_proposals import in_hub
from hugskill.library.notes import FORGOTTEN, parse_note
from hugskill.private.matching import Text
from hugskill.private.places import name_at


class Target:
    """Cases and Notes by their `names`, any Note with one of these `wordings`, and any file with the `text`."""

    def __init__(self, read: Reader, names: Iterable[str], text: Text | None) -> None:
        self._read, self.names, self.text = read, set(names), text
        self.wordings: set[str] = set()
        self._has_text: dict[str, bool] = {}

    def is_in_file(self, path: str, oid: str) -> bool:
        """Say whether a file holds it. Files outside the hub are the user's own, and are not looked into."""
        name = name_at(path)
        if not oid or not (name or in_hub(path)) or path.startswith(FORGOTTEN):
            return False
        if name in self.names:
            return True
        is_a_note = bool(self.wordings and name and path.startswith(NOTES))
        if is_a_note and parse_note(path, File(self._read(oid)), shared=False).text in self.wordings:
            return True
        if self.text and oid not in self._has_text:
            self._has_text[oid] = self.text.is_in(self._read(oid))
        return self._has_text.get(oid, False) or (not name and self.is_in_words(path))

    def lacks_the_text(self, path: str, oid: str) -> bool:
        """Say whether a file holds it only as a part of a Case that was found by a text, which this part lacks."""
        return self.text is not None and case_id_in(path) is not None and not self.text.is_in(self._read(oid))

    def is_in_words(self, words: str | bytes) -> bool:
        """Say whether the text is in these words."""
        return self.text is not None and self.text.is_in(words)

    def is_in_message(self, message: str) -> bool:
        """Say whether the text is in a commit message that hugskill wrote for a Proposal."""
        return "\nHugskill-Proposal: " in message and self.is_in_words(message)

    def brought_by(self, changes: Mapping[str, tuple[str, str]]) -> list[str]:
        """Return the files into which a commit puts it. One that had it before counts for the earlier commit."""
        return [
            path
            for path, (old, new) in changes.items()
            if self.is_in_file(path, new) and not self.is_in_file(path, old)
        ]

    def is_cited_by(self, changes: Mapping[str, tuple[str, str]]) -> bool:
        """Say whether a commit adds the id of one of the Cases to a file."""

        def ids_in(oid: str) -> set[str]:
            return set(re.findall(r"case-\w+", self._read(oid).decode(errors="replace"))) if oid else set()

        return any(self.names & (ids_in(new) - ids_in(old)) for old, new in changes.values())

    def masked(self, words: str) -> str:
        """Return words that can be shown without repeating the text."""
        return "[hidden]" if self.is_in_words(words) else words
