"""What a fetch has brought of the team's decisions. It holds for agents although no branch has moved."""

from contextlib import suppress

from hugskill.connections import text_at
from hugskill.disk import write_whole
from hugskill.git.repository import GitError, Repo
from hugskill.git.tree import CASES, CONFIG, LIBRARY, ONTOLOGY, SOUL, Conflict, carried_over
from hugskill.git.withdrawn import commits_between, withdrawn
from hugskill.text import digest

FETCHED_REF, FETCHED = "refs/hugskill/fetched", "fetched"
"""The remote's base as the last background fetch found it. The file, in the hub's private folder, needs no git."""
_JOINED = "joined"


def note_arrival(repo: Repo, theirs: str | None, state: str = "") -> None:
    """Record the remote's base, or with None that the remote-tracking ref is as new as anything.

    `state` is what `state_of` said of that ref when the fetch began.
    """
    if theirs is None:
        (repo.own_dir / FETCHED).unlink(missing_ok=True)
    elif text_at(str(repo.own_dir / FETCHED)) != (text := f"{theirs} {state}"):
        write_whole(repo.own_dir / FETCHED, text.encode())


def state_of(repo: Repo, tracking: str) -> str:
    """Return a value that changes when a remote-tracking ref moves, even if it moves back to where it was."""
    with suppress(GitError):
        moves = repo.run("log", "-g", "-3", "--no-show-signature", "--date=raw", "--format=%H %gD", tracking, "--")
        return digest(repo.resolve(tracking), moves.hex())
    return ""


def last_fetched(repo: Repo, tracking: str, tracked: str | None) -> str | None:
    """Return the remote's base as the latest fetch found it, whether that was hugskill's or the user's own.

    `tracked` is the commit of the remote-tracking ref. After a force push the later of the two can be an ancestor of
    the earlier, so history cannot tell which it is.
    """
    arrived, _, state = text_at(str(repo.own_dir / FETCHED)).partition(" ")
    is_later = arrived and arrived != tracked and (not tracked or state == state_of(repo, tracking))
    return arrived if is_later and repo.resolve(arrived) else tracked


def with_arrivals(repo: Repo, ours: str, theirs: str, tracking: str) -> str:
    """Return a commit that has both this clone's decisions and the team's, and none that the remote has removed.

    Where each side has some that the other lacks, it is a merge that no ref points to. In a file that both have
    changed in ways that do not merge, the team's version holds.
    """
    if theirs == ours or (fork := repo.merge_base(ours, theirs)) == ours:
        return theirs
    gone = withdrawn(repo, tracking, theirs)
    gone = gone and gone.intersection(commits_between(repo, [theirs], [ours]))
    if ours in gone:
        return theirs
    if not gone and fork in (None, theirs):
        return ours
    *sides, joined = text_at(str(repo.own_dir / _JOINED)).split() or [""]
    if sides == [ours, theirs, str(len(gone))] and repo.resolve(joined):
        return joined
    with suppress(GitError, OSError):
        joined = _join(repo, fork, ours, theirs) if fork and not gone else _join_without(repo, gone, ours, theirs)
        write_whole(repo.own_dir / _JOINED, f"{ours} {theirs} {len(gone)} {joined}".encode())
        return joined
    return theirs


def _join(repo: Repo, fork: str, ours: str, theirs: str) -> str:
    return _carry(repo, fork, ours, [theirs, ours], set(repo.differences(fork, ours)))


def _join_without(repo: Repo, gone: set[str], ours: str, theirs: str) -> str:
    """Put on `theirs` what this clone has committed since it last had the withdrawn commits."""
    own = [commit for commit in repo.log("--first-parent", f"{theirs}..{ours}") if commit.sha not in gone]
    if not own[-1].parents:
        return theirs
    fork = own[-1].parents[0]
    pulls = (commit for commit in own if gone.intersection(commit.parents[1:]))
    pulled = {path for commit in pulls for path in repo.differences(commit.parents[0], commit.sha)}
    return _carry(repo, fork, ours, [theirs], repo.differences(fork, ours).keys() - pulled)


def _carry(repo: Repo, fork: str, ours: str, parents: list[str], paths: set[str]) -> str:
    own = {path for path in paths if path.startswith((LIBRARY, ONTOLOGY, CONFIG, *SOUL))}
    try:
        changes = carried_over(repo, fork, ours, parents[0], leave=CASES, only=own)
    except Conflict as conflict:
        # The other files of a Skill go with the one that conflicts, so that no half of it is left.
        folders = tuple("/".join(path.split("/")[:3]) for path in conflict.paths)
        rest = {path for path in own if "/".join(path.split("/")[:3]) not in folders}
        changes = carried_over(repo, fork, ours, parents[0], leave=CASES, only=rest)
    return repo.commit(parents, changes, "Join this clone's decisions with the remote's\n\nHugskill-Joined: yes\n")
