"""The commits that a remote's branch once had and has lost to a force push. Nothing may bring those back unasked.

Git's reflog tells what a branch was at. hugskill keeps its own list too, since a reflog can be off or have expired, and
a background fetch leaves none. The lists hold only ids, so they keep no purged object alive.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hugskill.connections import text_at
from hugskill.disk import write_whole
from hugskill.git.repository import GitError, Repo
from hugskill.text import digest

_SEEN, _TAKEN_IN = "seen", "taken-in"


def _list(repo: Repo, tracking: str, name: str) -> Path:
    return repo.own_dir / "remote" / f"{digest(tracking)}.{name}"


def _read(path: Path) -> set[str]:
    return {word for word in text_at(str(path)).split() if len(word) >= 40 and not word.strip("0123456789abcdef")}


def note_seen(repo: Repo, tracking: str, *tips: str | None) -> None:
    """Record that the branch which this remote-tracking ref follows has been at these commits."""
    path = _list(repo, tracking, _SEEN)
    if new := set(filter(None, tips)) - _read(path):
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="ascii") as file:
                file.write("".join(f"\n{tip}" for tip in new))


def former_tips(repo: Repo, ref: str) -> set[str]:
    """Return the commits that a ref is at or has been at, as far as its reflog tells."""
    tips: list[str | None] = []
    with suppress(GitError):
        tips += repo.reflog(ref).values()
    # A clone logs nothing until the ref first moves, so the value before the oldest entry counts too.
    return set(filter(None, [*tips, repo.resolve(f"{ref}@{{{len(tips)}}}" if tips else ref)]))


def commits_between(repo: Repo, without: Iterable[str], tips: Iterable[str]) -> list[str]:
    """Return the commits that `tips` have and `without` lack, children first. Unknown ids are skipped."""
    names = "".join(f"{name}\n" for name in (*tips, *(f"^{one}" for one in without)))
    return repo.run("rev-list", "--topo-order", "--ignore-missing", "--stdin", data=names.encode()).decode().split()


def newest_of(repo: Repo, gone: set[str], theirs: str) -> list[str]:
    """Return those of the commits that `theirs` has lost which are in the history of no other, oldest first."""
    parents = set(commits_between(repo, [theirs], (f"{sha}^@" for sha in gone)))
    return [sha for sha in reversed(commits_between(repo, [theirs], gone)) if sha not in parents]


def withdrawn(repo: Repo, tracking: str, *present: str) -> set[str]:
    """Return the commits that the branch which `tracking` follows has had, and that those in `present` lack."""
    listed = _read(_list(repo, tracking, _SEEN)) | taken_in(repo, tracking)
    return set(commits_between(repo, present, listed | former_tips(repo, tracking)))


def taken_in(repo: Repo, tracking: str) -> set[str]:
    """Return the withdrawn commits that this clone has been brought level with, and has told its user of."""
    return _read(_list(repo, tracking, _TAKEN_IN))


def note_taken_in(repo: Repo, tracking: str, theirs: str, gone: set[str]) -> None:
    """Record that this clone is level with `theirs`, which has lost the commits in `gone`."""
    if gone != taken_in(repo, tracking):
        write_whole(_list(repo, tracking, _TAKEN_IN), "\n".join(sorted(gone)).encode())
    write_whole(_list(repo, tracking, _SEEN), theirs.encode())
