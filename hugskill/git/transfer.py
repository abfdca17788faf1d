"""Fetch from a remote and push to it, with GitPython. Only the commands that need the network import this."""

import os
from collections.abc import Mapping
from typing import Any

from git import Git

from hugskill.git.repository import GitError, Repo

_UNATTENDED_SECONDS = 120


def fetch(repo: Repo, remote: str, *refspecs: str, prune: bool = False) -> None:
    """Fetch these refs and no tags. A shallow clone gets its whole history."""
    options: dict[str, Any] = {"no_recurse_submodules": True, "prune": prune, "unshallow": repo.is_shallow}
    _call(repo, "fetch", remote, *refspecs, no_tags=True, **options)


def fetch_unattended(repo: Repo, remote: str, *refspecs: str) -> None:
    """Fetch these refs with nobody there: it fails rather than ask for a login, and gives up after two minutes."""
    never_ask = {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
    }
    if not ({"GIT_SSH", "GIT_SSH_COMMAND"} & os.environ.keys() or repo.config("core.sshCommand")):
        never_ask["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes"
    git = Git(repo.root)(c=["credential.interactive=false", "core.askPass=", "gc.auto=0", "maintenance.auto=false"])
    # An empty refmap keeps the remote's configured refspecs, which could name a local branch, from being used too.
    options = ("--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--prune", "--refmap=")
    limit = None if os.name == "nt" else _UNATTENDED_SECONDS
    _call(repo, "fetch", *options, remote, *refspecs, git=git, env=never_ask, kill_after_timeout=limit)


def push(repo: Repo, remote: str, commit: str, branch: str, replacing: str | None) -> None:
    """Push one commit to a branch, if the remote still has that at `replacing`. Not even a tag goes with it."""
    ref = f"refs/heads/{branch}"
    options: dict[str, Any] = {"recurse_submodules": "no", "force_with_lease": f"{ref}:{replacing or ''}"}
    _call(repo, "push", remote, f"{commit}:{ref}", no_follow_tags=True, **options)
    repo.run("update-ref", f"refs/remotes/{remote}/{branch}", commit)


def _call(
    repo: Repo, command: str, *args: str, git: Git | None = None, env: Mapping[str, str] = {}, **options: Any
) -> None:
    """Run a git command, and raise all that it said if it fails.

    GitPython's `Remote` is not used, because its errors leave out the lines in which a server gives its reason.
    """
    run = getattr(git or Git(repo.root), command)
    status, out, said = run(
        *args, quiet=True, env={**_own_places(repo), **env}, with_extended_output=True, with_exceptions=False, **options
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
