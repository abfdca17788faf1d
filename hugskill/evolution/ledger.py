"""What was merged, rejected and rolled back. It is all in commit trailers, so there is no second record."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from hugskill.library.git import Commit
from hugskill.library.store import Store
from hugskill.text import one_line

REJECTED = "refs/hugskill/rejected/"
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,})", re.MULTILINE)


def message(subject: str, body: str, **trailers: str | Iterable[str]) -> str:
    """A commit message. `proposal="x"` becomes the trailer `Hugskill-Proposal: x`."""
    values = {name: value if isinstance(value, str) else " ".join(sorted(value)) for name, value in trailers.items()}
    lines = [f"Hugskill-{name.title()}: {one_line(value, 4000)}" for name, value in values.items() if value]
    return "\n\n".join(filter(None, [one_line(subject, 140), body.strip(), "\n".join(lines)])) + "\n"


def trailers(commit: Commit) -> dict[str, str]:
    last = commit.message.strip().rpartition("\n\n")[2]
    return {name.lower(): value for name, value in re.findall(r"^Hugskill-(\w+): (.*)$", last, re.MULTILINE)}


def subject(commit: Commit) -> str:
    return commit.message.partition("\n")[0]


@dataclass(frozen=True)
class Event:
    action: str
    """`approved`, `rejected` or `rolled back`."""
    id: str
    title: str
    commit: str
    by: str
    time: str
    receipt: str = ""
    reason: str = ""
    lessons: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "lessons"}


def _event(action: str, commit: Commit, about: Event | None = None) -> Event:
    fields = trailers(commit)
    return Event(
        action,
        about.id if about else fields["proposal"],
        about.title if about else fields.get("title", subject(commit)),
        commit.sha,
        commit.author,
        commit.time,
        fields.get("receipt", ""),
        fields.get("reason", ""),
        about.lessons if about else tuple(fields.get("lessons", "").split()),
    )


def merges_and_reverts(store: Store) -> list[Event]:
    """Oldest first. A Proposal that someone merged or reverted with plain git counts too."""
    tip = store.base().commit
    commits = (
        store.repo.log("--topo-order", "--reverse", "--grep=^Hugskill-Proposal: ", "--grep=^This reverts commit ", tip)
        if tip
        else []
    )
    approved = {
        trailers(commit).get("proposal")
        for commit in commits
        if "receipt" in trailers(commit) and len(commit.parents) > 1
    }
    events: dict[str, Event] = {}
    for commit in commits:
        fields, reverted = trailers(commit), _REVERTS.search(commit.message)
        if reverted and (undone := events.get(reverted[1])):
            events[commit.sha] = _event("rolled back" if undone.action == "approved" else "approved", commit, undone)
        elif not reverted and "proposal" in fields and ("receipt" in fields or fields["proposal"] not in approved):
            events[commit.sha] = _event("approved", commit)
    return list(events.values())


def _rejections(store: Store) -> list[Event]:
    tips = list(store.repo.refs(REJECTED).values())
    return [_event("rejected", commit) for commit in (store.repo.log("--no-walk", *tips) if tips else [])]


def events(store: Store) -> list[Event]:
    """Newest first."""
    every = [*reversed(_rejections(store)), *merges_and_reverts(store)]
    return sorted(every, key=lambda event: datetime.fromisoformat(event.time))[::-1]


def refused_lessons(store: Store) -> dict[str, str]:
    """For the key of each lesson that people have turned down or taken out, what happened to it."""
    reasons = {
        "approved": "It was merged as {id}, and has since been edited or removed.",
        "rejected": "It was rejected as {id}{why}.",
        "rolled back": "It was rolled back as {id}{why}.",
    }
    return {
        key: reasons[event.action].format(id=event.id, why=f" ({event.reason})" if event.reason else "")
        for event in reversed(events(store))
        for key in event.lessons
    }
