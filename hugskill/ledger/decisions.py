"""What was merged, rejected and rolled back. It is read from git's history, so there is no second record."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any, Literal

from hugskill.git.repository import Commit, File, Repo
from hugskill.git.store import Store
from hugskill.git.tree import CONFIG, NOTES, ONTOLOGY, SKILLS, SOUL, WORKFLOWS
from hugskill.git.withdrawn import newest_of, taken_in, withdrawn
from hugskill.ledger.messages import PREFIX, UNDO, proposals_in, pull_in, reverted_in, title_of, trailers
from hugskill.ledger.migration import apart_from_migration
from hugskill.library.lessons import LESSONS, parse_lessons
from hugskill.library.notes import parse_note
from hugskill.library.skills import folder_of
from hugskill.library.yamlfile import BrokenFile
from hugskill.text import slug

REJECTED = "refs/hugskill/rejected/"
MERGED = "refs/hugskill/merged/"
"""Branches that were squashed or rebased elsewhere, which may have left no trace of their ids."""
GOVERNED = (SKILLS, WORKFLOWS, NOTES, ONTOLOGY, CONFIG, *SOUL)
_REBASE_SECONDS = 5
Action = Literal["approved", "rejected", "rolled back"]
"""What was done with a Proposal."""
_OPPOSITE: dict[Action, Action] = {"approved": "rolled back", "rolled back": "approved"}


@dataclass(frozen=True)
class LogEntry:
    """One decision: which Proposal was approved, rejected or rolled back, by whom and when."""

    action: Action
    id: str
    title: str
    commit: str
    by: str
    time: str
    receipt: str = ""
    reason: str = ""
    pull_request: int | None = None
    lessons: frozenset[str] = frozenset()
    start: str = ""
    """The commit before it. A rebase merge can put several between the two."""
    changes: dict[str, tuple[str, str]] = field(default_factory=dict, compare=False)

    @property
    def seconds(self) -> float:
        """Its time, in seconds since 1970."""
        return datetime.fromisoformat(self.time).timestamp()

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {key: value for key, value in vars(self).items() if key not in ("lessons", "start", "changes")}


def _event(action: Action, name: str, commit: Commit) -> LogEntry:
    fields = trailers(commit)
    return LogEntry(
        action,
        name,
        title_of(commit),
        commit.sha,
        commit.author,
        commit.time,
        fields.get("receipt", ""),
        fields.get("reason", ""),
        pull_in(commit),
        frozenset(fields.get("lessons", "").split()),
        next(iter(commit.parents), ""),
        commit.changes,
    )


class _Reading:
    """Reads decisions out of the base's history. A Proposal is known by its message, or else by its content."""

    def __init__(self, repo: Repo, tip: str) -> None:
        self._repo, self._tip = repo, tip
        self.events: list[LogEntry] = []
        self._places: dict[object, int] = {}
        """Where in `events` a commit is, the last word on an id, and the change that would undo one."""
        self._files: dict[str, str] = {}
        self._commits = [
            apart_from_migration(repo, commit)
            for commit in repo.history(tip, paths=GOVERNED)
            if (commit.changes or _is_of_cases(commit)) and not _starts_the_hub(commit)
        ]
        for commit in self._commits:
            for name, part in _shares_of(commit):
                self._read(part, name)

    def _read(self, commit: Commit, name: str | None) -> None:
        fields = trailers(commit)
        is_revert = bool(reverted_in(commit)) or commit.subject.startswith('Revert "')
        is_told = all(self._files.get(path) == new for path, (_, new) in commit.changes.items())
        if len(commit.parents) > 1 and (is_revert or not name) and (is_told or not pull_in(commit)):
            if is_told:
                self._places[commit.sha] = len(self.events) - 1
        elif name and name.startswith(UNDO):
            self._undo(commit, name.removeprefix(UNDO), "rolled back")
        elif is_revert and (undone := self._at(reverted_in(commit)) or self._at(name)):
            self._undo(commit, undone.id, _OPPOSITE[undone.action])
        elif is_revert and name:
            self._undo(commit, name, "rolled back")
        elif name:
            self._add(commit, _event("approved", name, commit))
        elif self.events and _continues(self.events[-1], commit, fields.get("edit")):
            last = self.events.pop()
            changes = {path: (last.changes.get(path, pair)[0], pair[1]) for path, pair in commit.changes.items()}
            self._add(commit, replace(last, commit=commit.sha, changes=last.changes | changes))
        elif origin := self._branch_of(commit):
            named = _event("approved", trailers(origin)["proposal"], origin)
            if named.id.startswith(UNDO):
                self._undo(commit, named.id.removeprefix(UNDO), "rolled back")
            else:
                self._add(
                    commit, replace(_event("approved", named.id, commit), title=named.title, lessons=named.lessons)
                )
        elif (undone := self._at(frozenset(commit.changes.items()))) and self._at(undone.id) == undone:
            self._undo(commit, undone.id, _OPPOSITE[undone.action])
        elif name := self._name_for(commit):
            self._add(commit, _event("approved", name, commit))

    def _at(self, key: object) -> LogEntry | None:
        return self.events[self._places[key]] if key in self._places else None

    def _undo(self, commit: Commit, name: str, action: Action) -> None:
        event, undone = _event(action, name, commit), self._at(name)
        self._add(commit, replace(event, title=undone.title, lessons=undone.lessons) if undone else event)

    def _add(self, commit: Commit, event: LogEntry) -> None:
        """Record a decision. A merge stands for the commits of the branch that it brings."""
        place = self._places.get(event.id, len(self.events))
        inner = self.events[place] if place < len(self.events) else None
        if inner and inner.action == event.action and len(commit.parents) > 1:
            self.events[place] = replace(
                event, title=inner.title, lessons=inner.lessons, reason=event.reason or inner.reason
            )
        else:
            place = len(self.events)
            self.events.append(event if event.lessons else replace(event, lessons=self._taught(commit)))
        inverse = frozenset((path, (new, old)) for path, (old, new) in event.changes.items())
        self._places |= dict.fromkeys([commit.sha, event.id, inverse], place)
        self._files |= {path: new for path, (_, new) in event.changes.items()}

    @cached_property
    def _branches(self) -> list[Commit]:
        globs = (f"--branches={PREFIX}*", f"--remotes=*/{PREFIX}*", f"--glob={MERGED}*")
        commits = self._repo.history(*globs, "--no-merges", "--not", self._tip, paths=GOVERNED)
        return [apart_from_migration(self._repo, one) for one in commits if one.changes and "proposal" in trailers(one)]

    def _branch_of(self, commit: Commit) -> Commit | None:
        """Return the Proposal that this commit is a squash of, if this clone has seen its branch."""
        for origin in self._branches:
            shared = origin.changes.items() & commit.changes.items()
            is_alike = any(new for _, (_, new) in shared) or len(shared) == len(origin.changes)
            if (
                is_alike
                and not self._at(trailers(origin)["proposal"])
                and not self._repo.is_ancestor(commit.sha, origin.sha)
            ):
                return origin
        return None

    def _name_for(self, commit: Commit) -> str | None:
        """Make up an id for a change that names no Proposal, if it brings a lesson or came by a pull request."""
        taught, number = self._taught(commit), pull_in(commit)
        if taught and not any(taught & event.lessons for event in self.events):
            name = _document_at(next(path for path in commit.changes if _has_lessons(path)))
            return f"{name}-{commit.sha[:6]}" if self._at(name) else name
        return f"pr-{number}" if number else None

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        changes = (
            item for commit in self._commits if "lessons" not in trailers(commit) for item in commit.changes.items()
        )
        oids = list({oid for path, pair in changes if _has_lessons(path) for oid in pair if oid})
        return dict(zip(oids, self._repo.blobs(oids), strict=True))

    def _taught(self, commit: Commit) -> frozenset[str]:
        return frozenset(
            key
            for path, (old, new) in commit.changes.items()
            if _has_lessons(path)
            for key in _keys_in(path, self._contents.get(new)) - _keys_in(path, self._contents.get(old))
        )


def _is_of_cases(commit: Commit) -> bool:
    """Say whether a commit that changes nothing else is a Proposal that publishes or deletes Cases."""
    return "receipt" in trailers(commit) or any(name.startswith("cases-") for name in proposals_in(commit))


def _shares_of(commit: Commit) -> list[tuple[str | None, Commit]]:
    """Split a squash of several Proposals into one commit each. Any other commit stays whole."""
    names = proposals_in(commit)
    if len(names) > 1:
        parts = ((name, _part_of(commit, name)) for name in names)
        shares: list[tuple[str | None, Commit]] = [(name, part) for name, part in parts if part.changes]
        if shares:
            return shares
    return [(next(iter(names), None), commit)]


def _part_of(commit: Commit, name: str) -> Commit:
    """Return one Proposal's share of a squash. Its id starts with the name of what it changes."""
    own = {
        path: pair
        for path, pair in commit.changes.items()
        if re.fullmatch(rf"{slug(_document_at(path))}(-\w{{1,6}})*", name)
    }
    return commit._replace(changes=own, message=commit.subject)


def _document_at(path: str) -> str:
    return PurePosixPath(folder_of(path) or path).stem


def _starts_the_hub(commit: Commit) -> bool:
    return not commit.parents or (CONFIG in commit.changes and not commit.changes[CONFIG][0])


def _has_lessons(path: str) -> bool:
    return path.endswith(f"/{LESSONS}") or path.startswith(NOTES)


def _keys_in(path: str, data: bytes | None) -> set[str]:
    if data and path.startswith(NOTES):
        note = parse_note(path, File(data), shared=True)
        return note.lesson.keys if note.learned_from else set()
    with suppress(BrokenFile):
        return {key for lesson in (parse_lessons(path, File(data)) if data else ()) for key in lesson.keys}
    return set()


def _continues(event: LogEntry, commit: Commit, edited: str | None) -> bool:
    """Say whether this is a later commit of the same branch.

    A rebase gives them all one time, after they were written.
    """
    lag = datetime.fromisoformat(commit.time).timestamp() - event.seconds
    is_rebased = commit.written < event.seconds and 0 <= lag <= _REBASE_SECONDS and not event.receipt
    is_alike = set(map(_document_at, commit.changes)) <= set(map(_document_at, event.changes))
    return edited == event.id or (is_rebased and is_alike and not pull_in(commit))


@lru_cache(maxsize=4)
def _landed(repo: Repo, tip: str) -> list[LogEntry]:
    return _Reading(repo, tip).events


def merges_and_reverts(store: Store) -> list[LogEntry]:
    """Return the merges and rollbacks, oldest first, whether they were made by hugskill, plain git or GitHub."""
    tip = store.base().commit
    return _landed(store.repo, tip) if tip else []


def only_fetched(store: Store) -> list[LogEntry]:
    """Return the team's decisions that a fetch has shown, and that the base still lacks.

    A merge that a force push has removed is among them as a rejection, and a removed rollback as an approval.
    """
    base, theirs = store.base().commit, store.their_tip()
    if not base or not theirs:
        return []
    removed = [
        replace(event, action="approved" if is_in_force else "rejected")
        for event, is_in_force in removed_from(store, theirs)
    ]
    if store.repo.is_ancestor(theirs, base):
        return removed
    ours = {event.commit for event in _landed(store.repo, base)}
    return [*(event for event in _landed(store.repo, theirs) if event.commit not in ours), *removed]


def removed_from(store: Store, theirs: str) -> list[tuple[LogEntry, bool]]:
    """Return the decisions that force pushes have removed from `theirs` since the last `sync`.

    Each comes with whether its Proposal is in force there. A merge that was only given another hash, or squashed, is
    not among them.
    """
    repo, removed = store.repo, {}
    gone = withdrawn(repo, store.tracking, theirs) - taken_in(repo, store.tracking)
    if not gone:
        return []
    standing = {event.id: event for event in _landed(repo, theirs) if event.changes}
    written = ever_written(repo, theirs)
    for tip in newest_of(repo, gone, theirs):
        differing = repo.differences(tip, theirs)
        for event in {one.id: one for one in _landed(repo, tip) if one.commit in gone and one.changes}.values():
            twin, lost = standing.get(event.id), event.changes.keys() & differing.keys()
            if twin and twin.action == event.action:
                continue
            if event.action != "approved":
                is_back = any(differing[path][1] and (path, event.changes[path][0]) in written for path in lost)
                removed[event.id] = event, bool(twin) or is_back
            elif not twin and any((path, event.changes[path][1]) not in written for path in lost):
                removed[event.id] = event, False
    return list(removed.values())


def ever_written(repo: Repo, tip: str) -> set[tuple[str, str]]:
    """Return the path and the object id of each version of a Skill, Note, pack or config in a commit's history."""
    return {(path, new) for one in repo.history(tip, paths=GOVERNED) for path, (_, new) in one.changes.items()}


def plain_commit(store: Store, name: str) -> LogEntry | None:
    """Return a commit on the base that changes the hub and is no Proposal's, by its id."""
    sha = store.repo.resolve(name) if re.fullmatch("[0-9a-f]{7,}", name) else None
    found = (
        store.repo.history("-1", sha, paths=GOVERNED)
        if sha and store.repo.is_ancestor(sha, store.base().commit or "")
        else []
    )
    return next(
        (_event("approved", one.sha[:10], one) for one in found if one.changes and not _starts_the_hub(one)), None
    )


def rejections(store: Store) -> list[LogEntry]:
    """Return the rejections. One that was made on GitHub says by whom and when."""
    commits = store.repo.log("--no-walk", f"--glob={REJECTED}*") if store.repo.refs(REJECTED) else []
    return [
        replace(
            _event("rejected", fields["proposal"], commit),
            by=fields.get("by", commit.author),
            time=fields.get("time", commit.time),
            pull_request=int(fields["pull"]) if "pull" in fields else None,
        )
        for commit in commits
        for fields in [trailers(commit)]
    ]


def forget_rejection(repo: Repo, commit: str) -> None:
    """Take back the rejection that this commit records."""
    for ref in (ref for ref, record in repo.refs(REJECTED).items() if record == commit):
        repo.move_ref(ref, None, commit)


def events(store: Store) -> list[LogEntry]:
    """Return all decisions, newest first."""
    every = [*reversed(rejections(store)), *merges_and_reverts(store)]
    return sorted(every, key=lambda event: event.seconds)[::-1]


def refused_lessons(store: Store) -> dict[str, str]:
    """Return for the key of each lesson that people have turned down or taken out what happened to it."""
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
