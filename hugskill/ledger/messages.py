"""The commit messages that hugskill writes, and what is left of them after a merge made elsewhere."""

import re
from collections.abc import Iterable

from hugskill.git.repository import Commit
from hugskill.text import JOINER, one_line, unlinked

PREFIX = "hugskill/"
"""Of a Proposal's branch."""
UNDO = "revert--"
"""A rollback that is a Proposal has this before the id that it undoes. No other id has two hyphens in a row."""

# `git merge --squash` indents the messages that it lists.
_TRAILER = re.compile(r"^(?:    )?Hugskill-(\w+): (.*?)\r?$", re.MULTILINE)
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,})", re.MULTILINE)
_MARK = re.compile(rf' \[{PREFIX}([^\s\]]+)\](?="?(?: \(#\d+\))?(?:"(?: \(#\d+\))?)?$)')
_MERGE = re.compile(
    rf"Merge (?:pull request #\d+ from [^/\s]+/|(?:remote-tracking )?branch '(?:\S*/)?){PREFIX}([^\s']+)"
)
_PULL = re.compile(r"^Merge pull request #(\d+) | \(#(\d+)\)$")


def message(subject: str, body: str, **trailers: str | Iterable[str]) -> str:
    """Write a commit message. `proposal="x"` becomes the trailer `Hugskill-Proposal: x`."""
    values = {name: value if isinstance(value, str) else " ".join(sorted(value)) for name, value in trailers.items()}
    lines = [f"Hugskill-{name.title()}: {one_line(value, 4000)}" for name, value in values.items() if value]
    return unlinked("\n\n".join(filter(None, [one_line(subject, 140), body.strip(), "\n".join(lines)]))) + "\n"


def pull_title(name: str, title: str) -> str:
    """Write a pull request's title. It names the branch, since the title may be all that a squash keeps."""
    return f"{unlinked(one_line(title, 160))} [{PREFIX}{name}]"


def trailers(commit: Commit) -> dict[str, str]:
    """Return a commit's `Hugskill-` trailers, which a squash can put anywhere in the message."""
    return {name.lower(): value.replace(JOINER, "") for name, value in _TRAILER.findall(commit.message)}


def _headline(commit: Commit) -> str:
    """Return a commit's subject, or for GitHub's merge commit the pull request's title below that."""
    is_merge = commit.subject.startswith("Merge pull request #")
    return (commit.message.partition("\n\n")[2].partition("\n")[0] if is_merge else "") or commit.subject


def title_of(commit: Commit) -> str:
    """Return the title of the Proposal that a commit brings."""
    return trailers(commit).get("title") or _PULL.sub("", _MARK.sub("", _headline(commit))).replace(JOINER, "")


def proposals_in(commit: Commit) -> list[str]:
    """Return the ids of the Proposals that a commit names.

    A squash of a branch that they were merged into has several.
    """
    found = _MERGE.match(commit.subject) or _MARK.search(_headline(commit))
    listed = (value for name, value in _TRAILER.findall(commit.message) if name == "Proposal")
    return [found[1]] if found else list(dict.fromkeys(listed))


def pull_in(commit: Commit) -> int | None:
    """Return the number of the pull request that a commit came by, or None."""
    found = _PULL.search(commit.subject)
    return int(found[1] or found[2]) if found else None


def reverted_in(commit: Commit) -> str | None:
    """Return the commit that this one says it reverts, or None."""
    return found[1] if (found := _REVERTS.search(commit.message)) else None
