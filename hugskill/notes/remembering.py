"""Remember and forget. A person's own command authorises itself, and an agent's request waits for a person."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from hugskill.check.report import Report
from hugskill.errors import BadInput
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.git.tree import NOTES
from hugskill.ledger.receipts import Receipt, change_notes
from hugskill.library.notes import FORGOTTEN, Note, current_notes, gist_of
from hugskill.library.schemas import suggestion
from hugskill.proposals.propose import open_proposal
from hugskill.text import count, digest, one_line
from hugskill.traces.preferences import relation
from hugskill.transcripts.fields import time_of
from hugskill.transcripts.redaction import Redactor

_REQUESTS = "requests/"
_LONGEST = 2000


@dataclass(frozen=True)
class Remembered:
    """The Note or the request that was kept or forgotten, and what that did to other Notes."""

    id: str
    superseded: list[Note] = field(default_factory=list)
    doubts: list[Note] = field(default_factory=list)
    """Notes that may be about the same thing. Both are kept, and recalled together."""
    report: Report | None = None
    """The Proposal, where the change is to a shared Note."""
    is_waiting: bool = False

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        others = {"superseded": [note.id for note in self.superseded], "doubts": [note.id for note in self.doubts]}
        return {
            "id": self.id,
            **others,
            "waiting": self.is_waiting,
            **({"proposal": self.report.brief()} if self.report else {}),
        }


def notes(store: Store) -> list[Note]:
    """Return the current Notes, both shared and personal."""
    return current_notes(store.base(), store.inbox())


def _find(known: list[Note], name: str) -> Note:
    if note := next((note for note in known if note.id == name), None):
        return note
    raise BadInput(
        f"There is no current Note {name}.",
        f"{suggestion(name, [note.id for note in known][-5:])} `hugskill notes` lists them.".strip(),
    )


def _relation(text: str, note: Note) -> str | None:
    """Say how a new text stands to a Note. A pinned one is replaced only when a person says so."""
    how = relation(text, note.text)
    return "doubt" if how == "replaces" and note.pinned else how


def _spend(store: Store, changes: dict[str, File | None], subject: str) -> None:
    change_notes(store, Receipt.issue(store, store.inbox().commit, changes), changes, subject)


def _hiding(old: list[Note]) -> dict[str, File | None]:
    """Return the changes that hide these Notes, with a mark that lasts even if what replaced them is forgotten."""
    marks = {FORGOTTEN + name: File(b"") for note in old for name in note.supersedes}
    marks |= {FORGOTTEN + note.id: File(gist_of(note.lesson.said).encode()) for note in old}
    return {**{note.path: None for note in old if not note.shared}, **marks}


def remember(
    store: Store,
    text: str,
    project: str | None = None,
    supersedes: str | None = None,
    share: bool = False,
    pin: bool = False,
    ask: Callable[[Note], bool] | None = None,
) -> Remembered:
    """Keep a Note, or with `share` propose it. `ask` says whether a Note that is in doubt is replaced."""
    text, project = cleaned(text), project and Redactor().text(project)
    alike = {
        note.id: _relation(text, note)
        for note in notes(store)
        if note.project == project and (note.shared or not share)
    }
    # Nobody is kept waiting for the lock while a person thinks.
    agreed = {
        note.id for note in notes(store) if ask and not supersedes and alike.get(note.id) == "doubt" and ask(note)
    }
    with store.lock():
        known = notes(store)
        alike = {note.id: _relation(text, note) for note in known if note.project == project}
        old = [note for note in known if alike.get(note.id) in ("same", "replaces") or note.id in agreed]
        old += [_find(known, supersedes)] if supersedes and all(note.id != supersedes for note in old) else []
        doubts = [note for note in known if alike.get(note.id) == "doubt" and note not in old]
        twin = next((note for note in old if note.text == text and (note.shared == share)), None)
        now = time_of(datetime.now(UTC).isoformat())
        note = (
            twin._replace(time=now, renewals=twin.renewals + 1, pinned=pin or twin.pinned)
            if twin
            else Note(f"note-{digest(text, project, now)}", text, project, None, now, pinned=pin)
        )
        old = [other for other in old if other.id != note.id]
        if share:
            note = note._replace(supersedes=(*note.supersedes, *(other.id for other in old)))
            changes = {note.path: note.file(), **{other.path: None for other in old if other.shared}}
            return Remembered(
                note.id, old, doubts, open_proposal(store, note.id, f"Note: {one_line(text, 90)}", changes)
            )
        _spend(store, {note.path: note.file(), **_hiding(old)}, f"Remember {note.id}")
    return Remembered(note.id, old, doubts)


def carry_over(old: Store, new: Store, old_name: str, project: str) -> int:
    """Copy the personal Notes that hold in a project to its new hub, where they stay private. Return how many."""
    own = [note for note in notes(old) if not note.shared and note.applies_to(old_name)]
    with new.lock():
        known = {*new.inbox().paths(NOTES)}
        fresh = [note for note in own if known.isdisjoint([note.path, FORGOTTEN + note.id])]
        if fresh:
            files = {note.path: note._replace(project=note.project and project).file() for note in fresh}
            _spend(new, dict(files), f"Carry over {count(len(fresh), 'Note')}")
    return len(fresh)


def share(store: Store, name: str) -> Remembered:
    """Propose a personal Note to the team. It goes on holding for its owner until the shared one takes its place."""
    note = _find(notes(store), name)
    if note.shared:
        raise BadInput(f"{name} is shared already.", "`hugskill notes` lists your own Notes too.")
    return remember(store, note.text, note.project, share=True, pin=note.pinned)


def cleaned(text: str) -> str:
    """Return a Note's text without its secrets, or raise BadInput if it is empty or too long."""
    if not text.strip() or len(text) > _LONGEST:
        raise BadInput(
            f"A Note has from 1 to {_LONGEST:,} characters.", "Say one fact or preference. A method belongs in a Skill."
        )
    return Redactor().text(text.strip())


def forget(store: Store, name: str) -> Remembered:
    """Keep a Note from this user at once. A shared one is also proposed for removal from the team's library."""
    with store.lock():
        note = _find(notes(store), name)
        _spend(store, _hiding([note]), f"Forget {note.id}")
        report = (
            open_proposal(store, f"forget-{digest(note.id, length=8)}", f"Forget {note.id}", {note.path: None})
            if note.shared
            else None
        )
    return Remembered(note.id, report=report)


def request(store: Store, action: str, **fields: Any) -> Remembered:
    """Keep an agent's wish to `remember` or `forget`. Nothing changes until a person accepts it."""
    with store.lock():
        if action == "remember":
            fields = {**Redactor().value(fields), "text": cleaned(fields["text"])}
        else:
            _find(notes(store), fields["name"])
        name = f"request-{digest(action, fields, length=8)}"
        file = File(json.dumps({"action": action, **fields}, ensure_ascii=False).encode())
        store.write_inbox(store.inbox(), {f"{_REQUESTS}{name}": file}, f"Keep {name}\n")
    return Remembered(name, is_waiting=True)


def requests(store: Store) -> dict[str, dict[str, Any]]:
    """Return the agents' requests, each with `replaces`: the text of the Notes that accepting it would take away."""
    known = notes(store)
    return {
        name: {
            **fields,
            "replaces": [
                note.text
                for note in known
                if note.id in (fields.get("name"), fields.get("supersedes"))
                or (
                    "text" in fields
                    and note.project == fields["project"]
                    and _relation(fields["text"], note) == "replaces"
                )
            ],
        }
        for name, fields in _requests(store).items()
    }


def _requests(store: Store) -> dict[str, dict[str, Any]]:
    return {path.removeprefix(_REQUESTS): json.loads(file.data) for path, file in store.inbox().files(_REQUESTS)}


def answer(store: Store, name: str, accept: bool) -> Remembered:
    """Carry out an agent's request, or drop it."""
    with store.lock():
        if (fields := _requests(store).get(name)) is None:
            raise BadInput(f"No request {name} is waiting.", "`hugskill notes` lists those that are.")
        action: Callable[..., Remembered] = remember if fields.pop("action") == "remember" else forget
        result = action(store, **fields) if accept else Remembered(name)
        store.write_inbox(store.inbox(), {f"{_REQUESTS}{name}": None}, f"{'Accept' if accept else 'Decline'} {name}\n")
    return result
