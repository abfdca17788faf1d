"""What the hook keeps of one agent session: a log that is only appended to, and marks that are set once.

Each record is one write to a file in append mode, so parallel calls and sub-agents need no lock.
"""

import json
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hugskill.runs import Call

if TYPE_CHECKING:
    from hugskill.hook.session_secrets import SessionSecrets

RAN, REFUSED, STARTED, TASK, SAID, REPLY, OFFERED, TOLD = b"c", b"r", b"s", b"t", b"u", b"a", b"o", b"l"
SESSIONS = "sessions"
EMPTIED, LACKS_PAST = "emptied", "lacks-its-past"
_SHORTEST_TOKEN = 15

Record = list[bytes]
"""Its kind, the tool, the call's id, and a JSON array."""


def file_name(text: str) -> str:
    """Keep only those characters of an id that are safe in a file's name."""
    return "".join(letter for letter in text[:80] if letter.isascii() and (letter.isalnum() or letter in "-_")) or "_"


def _without_secrets(name: str) -> str:
    """Redact an id. Most are hex, which is no secret, so a hook that only reads is spared the import."""
    if len(name) < _SHORTEST_TOKEN or not name.strip("0123456789abcdef-_"):
        return name
    from hugskill.transcripts.redaction import Redactor

    return Redactor().text(name)


def safe_name(name: str) -> str:
    """Return an id as it can be kept, in a file or as a file's name."""
    return file_name(_without_secrets(name))


def marks_of(agent: str) -> str:
    """Return the folder, in its session's, with the marks of what an agent has been told."""
    return f"told-{safe_name(agent)}"


class Session:
    """The log and the marks of one session, in a folder of their own."""

    def __init__(self, state_dir: str, name: str) -> None:
        self.name = safe_name(name)
        self.folder = os.path.join(state_dir, SESSIONS, self.name)

    def open(self, name: str, flags: int) -> int:
        """Open one of the session's files for writing, and return its descriptor."""
        path = os.path.join(self.folder, name)
        for folder in dict.fromkeys([self.folder, os.path.dirname(path)]):
            os.makedirs(folder, mode=0o700, exist_ok=True)
        return os.open(path, os.O_WRONLY | os.O_CREAT | flags, 0o600)

    def append(self, kind: bytes, value: list[Any], tool: str = "", call_id: str = "") -> None:
        """Redact a record, and add it. A newline leads, so that a cut record spoils no other."""
        if kind in (TASK, SAID, REPLY):
            value = [self._secrets.words(value[0]), *value[1:]]
        elif kind == RAN:
            value = [*self.redacted(Call(tool, *value[:3]))[1:3], *value[2:]]
        elif kind in (REFUSED, STARTED):
            value = [*value[:-1], self.redacted(Call(tool, value[-1])).args]
        fields = (" ".join(_without_secrets(tool).split()), safe_name(call_id), json.dumps(value))
        file = self.open("log", os.O_APPEND)
        try:
            os.write(file, b"\n" + b"\t".join([kind, *(field.encode(errors="replace") for field in fields)]) + b"\t")
        finally:
            os.close(file)

    def redacted(self, call: Call) -> Call:
        """Return a call without its own secrets, and without those that the session has shown before."""
        return self._secrets.call(call, self._calls_newest_first())

    def _calls_newest_first(self) -> Iterator[Call]:
        for record in reversed(self.records()):
            if record[0] == RAN:
                yield Call(record[1].decode(), *json.loads(record[3])[:3])

    @property
    def _secrets(self) -> "SessionSecrets":
        from hugskill.hook.session_secrets import SessionSecrets

        return SessionSecrets(self.folder, self.open)

    def records(self) -> list[Record]:
        """Return the log's whole records, oldest first."""
        try:
            with open(os.path.join(self.folder, "log"), "rb") as file:
                return [line[:-1].split(b"\t", 3) for line in file.read().split(b"\n") if line.endswith(b"]\t")]
        except FileNotFoundError:
            return []

    def values(self, *kinds: bytes) -> list[Any]:
        """Return the values of the records of these kinds."""
        return [json.loads(record[3]) for record in self.records() if record[0] in kinds]

    @property
    def lacks_its_past(self) -> bool:
        """Whether it began before its log did, and has yet to read the earlier part from its transcript."""
        return os.path.exists(f"{self.folder}/{LACKS_PAST}")

    def empty_context(self, agent: str) -> None:
        """Note that an agent's context was cleared or compacted, so that lessons, fixes and warnings come again."""
        import shutil

        self.append(OFFERED, [time.time(), None, agent and safe_name(agent)])
        shutil.rmtree(f"{self.folder}/{marks_of(agent)}", ignore_errors=True)
        self.mark(f"{marks_of(agent)}/{EMPTIED}")

    def is_first(self, *what: Any, folder: str = ".") -> bool:
        """Set a mark for any values, as `mark` does."""
        from hugskill.text import digest

        return self.mark(f"{folder}/once-{digest(what, length=20)}")

    def mark(self, name: str) -> bool:
        """Set the mark with this file name, and return True for exactly one of all the processes that set it."""
        try:
            os.close(self.open(name, os.O_EXCL))
        except FileExistsError:
            return False
        return True
