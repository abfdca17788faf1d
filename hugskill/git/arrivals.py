"""What a background fetch has brought of the team's decisions. It holds for agents although no branch has moved."""

from contextlib import suppress

from hugskill.connections import text_at
from hugskill.disk import write_whole
from hugskill.git.repository import GitError, Repo
from hugskill.git.tree import CASES, CONFIG, LIBRARY, ONTOLOGY, SOUL, Conflict, carried_over

FETCHED_REF, FETCHED = "refs/hugskill/fetched", "fetched"
"""The remote's base as the last background fetch found it. The file, in the hub's private folder, needs no git."""
_JOINED = "joined"


def note_arrival(repo: Repo, theirs: str | None) -> None:
    """Record the remote's base, or with None that only this clone's base counts."""
    if theirs is None:
        (repo.own_dir / FETCHED).unlink(missing_ok=True)
    elif text_at(str(repo.own_dir / FETCHED)) != theirs:
        write_whole(repo.own_dir / FETCHED, theirs.encode())


def with_arrivals(repo: Repo, ours: str) -> str:
    """Return a commit that has both this clone's decisions and the team's.

    Where each side has some that the other lacks, it is a merge that no ref points to. In a file that both have
    changed in ways that do not merge, the team's version holds.
    """
    theirs = text_at(str(repo.own_dir / FETCHED))
    if not theirs or theirs == ours or not (fork := repo.merge_base(ours, theirs)) or fork == theirs:
        return ours
    if fork == ours:
        return theirs
    *sides, joined = text_at(str(repo.own_dir / _JOINED)).split() or [""]
    if sides == [ours, theirs] and repo.resolve(joined):
        return joined
    with suppress(GitError, OSError):
        joined = _join(repo, fork, ours, theirs)
        write_whole(repo.own_dir / _JOINED, f"{ours} {theirs} {joined}".encode())
        return joined
    return theirs


def _join(repo: Repo, fork: str, ours: str, theirs: str) -> str:
    own = {path for path in repo.differences(fork, ours) if path.startswith((LIBRARY, ONTOLOGY, CONFIG, *SOUL))}
    try:
        changes = carried_over(repo, fork, ours, theirs, leave=CASES, only=own)
    except Conflict as conflict:
        # The other files of a Skill go with the one that conflicts, so that no half of it is left.
        folders = tuple("/".join(path.split("/")[:3]) for path in conflict.paths)
        rest = {path for path in own if "/".join(path.split("/")[:3]) not in folders}
        changes = carried_over(repo, fork, ours, theirs, leave=CASES, only=rest)
    return repo.commit([theirs, ours], changes, "Join this clone's decisions with the remote's\n")
