"""Fetch from a remote and push to it, with GitPython. Only the commands that need the network import this."""

import os

from git import Git

from hugskill.git.repository import GitError, Repo


def fetch(repo: Repo, remote: str, *refspecs: str, prune: bool = False) -> None:
    """Fetch these refs and no tags. A shallow clone gets its whole history."""
    options = {"no_recurse_submodules": True, "prune": prune, "unshallow": repo.is_shallow}
    _call(repo, "fetch", remote, *refspecs, no_tags=True, **options)


def push(repo: Repo, remote: str, commit: str, branch: str, replacing: str | None) -> None:
    """Push one commit to a branch, if the remote still has that at `replacing`. Not even a tag goes with it."""
    ref = f"refs/heads/{branch}"
    options = {"recurse_submodules": "no", "force_with_lease": f"{ref}:{replacing or ''}"}
    _call(repo, "push", remote, f"{commit}:{ref}", no_follow_tags=True, **options)
    repo.run("update-ref", f"refs/remotes/{remote}/{branch}", commit)


def _call(repo: Repo, command: str, *args: str, **options: str | bool) -> None:
    """Run a git command, and raise all that it said if it fails.

    GitPython's `Remote` is not used, because its errors leave out the lines in which a server gives its reason.
    """
    run = getattr(Git(repo.root), command)
    status, out, said = run(
        *args, quiet=True, env=_own_places(repo), with_extended_output=True, with_exceptions=False, **options
    )
    if status:
        raise GitError(command, repo.root, (said or out).strip())


def _own_places(repo: Repo) -> dict[str, str]:
    """Point at this repository the variables that a git hook has set for another. GitPython cannot unset them."""
    places = {
        "GIT_DIR": repo.git_dir,
        "GIT_COMMON_DIR": repo.git_dir,
        "GIT_OBJECT_DIRECTORY": repo.git_dir / "objects",
        "GIT_INDEX_FILE": repo.git_dir / "index",
        "GIT_WORK_TREE": repo.root,
    }
    return {name: str(place) for name, place in places.items() if name in os.environ}
