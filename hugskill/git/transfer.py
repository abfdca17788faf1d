"""Fetch from a remote and push to it, with GitPython. Only the commands that need the network import this."""

import os
from pathlib import Path

from git import Git

from hugskill.git.repository import GitError, Repo

_UNATTENDED_SECONDS = 120
_UNATTENDED_CONFIG = ["credential.interactive=false", "core.askPass=", "gc.auto=0", "maintenance.auto=false"]
_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_ONLY_THESE = ("--no-tags", "--no-recurse-submodules")


def fetch(repo: Repo, remote: str, *refspecs: str, prune: bool = False) -> None:
    """Fetch these refs and no tags. A shallow clone gets its whole history."""
    options = [*(["--prune"] if prune else []), *(["--unshallow"] if repo.is_shallow else [])]
    _call(repo, "fetch", *_ONLY_THESE, *options, remote, *refspecs)


def fetch_unattended(repo: Repo, remote: str, *refspecs: str) -> None:
    """Fetch these refs with nobody there: it fails rather than ask for a login, and gives up after two minutes."""
    # The empty refmap keeps out the remote's configured refspecs, which could name a local branch.
    options = ("--no-write-fetch-head", "--prune", "--refmap=")
    _call(repo, "fetch", *_ONLY_THESE, *options, remote, *refspecs, unattended=True)


def push(repo: Repo, remote: str, commit: str, branch: str, replacing: str | None) -> None:
    """Push one commit to a branch, if the remote still has that at `replacing`. Not even a tag goes with it."""
    ref = f"refs/heads/{branch}"
    lease = f"--force-with-lease={ref}:{replacing or ''}"
    _call(repo, "push", "--no-follow-tags", "--recurse-submodules=no", lease, remote, f"{commit}:{ref}")
    repo.run("update-ref", f"refs/remotes/{remote}/{branch}", commit)


def replace_ref(repo: Repo, remote: str, commit: str, ref: str, unattended: bool) -> None:
    """Set a ref of the remote that only this clone writes. It is no branch, so the repository's hooks do not run."""
    options = ("--no-follow-tags", "--recurse-submodules=no", "--no-verify")
    _call(repo, "push", *options, remote, f"+{commit}:{ref}", unattended=unattended)


def clone(address: str, folder: str) -> None:
    """Clone a repository into a new folder. Git asks for a login if it needs one."""
    beside = Repo(Path(folder).parent)
    status, out, said = Git(beside.root)(c="protocol.ext.allow=never").clone(
        "--quiet", "--", address, folder, with_extended_output=True, with_exceptions=False
    )
    if status:
        raise GitError("clone", beside.root, (said or out).strip())


def _call(repo: Repo, command: str, *args: str, unattended: bool = False) -> None:
    """Run a git command, and raise all that it said if it fails.

    GitPython's `Remote` is not used, because its errors leave out the lines in which a server gives its reason.
    """
    git, env, seconds = Git(repo.root), _own_places(repo), None
    if unattended:
        has_own_ssh = {"GIT_SSH", "GIT_SSH_COMMAND"} & os.environ.keys() or repo.config("core.sshCommand")
        env |= _NEVER_ASK | ({} if has_own_ssh else {"GIT_SSH_COMMAND": "ssh -o BatchMode=yes"})
        git, seconds = git(c=_UNATTENDED_CONFIG), None if os.name == "nt" else _UNATTENDED_SECONDS
    status, out, said = getattr(git, command)(
        "--quiet", *args, env=env, with_extended_output=True, with_exceptions=False, kill_after_timeout=seconds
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
