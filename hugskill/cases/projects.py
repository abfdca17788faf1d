"""Which project a folder belongs to, and that project's transcripts."""

import os
import re
from functools import cache
from glob import escape, glob
from pathlib import Path

from hugskill.connections import connection_at
from hugskill.errors import BadInput
from hugskill.git.repository import Repo
from hugskill.hosts.registry import all_hosts
from hugskill.runs import Run, relative_to
from hugskill.text import listed
from hugskill.transcripts.homes import machine_of
from hugskill.transcripts.locations import transcripts_of
from hugskill.transcripts.redaction import Redactor

UNKNOWN = "unknown"
_WORKTREE_FOLDERS = [re.escape(f"/{host.worktrees_folder}") for host in all_hosts() if host.worktrees_folder]
_WORKTREE = re.compile(
    "|".join(f"{folder}/.*" for folder in [*_WORKTREE_FOLDERS, r"(?:/?\.|-|__?)worktrees"]).replace("/", r"[/\\]")
)
"""How hosts and people name the folder that holds a repository's worktrees, inside it or beside it."""


def project_of(cwd: str | None, branch: str | None = None) -> str:
    """Return a folder's project: the name in the git remote, or else that of the repository's folder or its own.

    All the worktrees of a repository are one project. One that is connected has the name that it was given then.
    """
    repo = _repository_of(cwd or "", branch)
    if repo and (connection := connection_at(str(repo.root))):
        return str(connection["project"])
    place = (repo.remote_url() or str(next(iter(repo.worktrees())))) if repo else _WORKTREE.sub("", cwd or "")
    name = re.split(r"[/\\:]", Redactor().message(place).rstrip("/\\").removesuffix(".git").rstrip("/"))[-1]
    return name or UNKNOWN


def _repository_of(cwd: str, branch: str | None) -> Repo | None:
    """Return the repository that a folder is in, or that it was a worktree of."""
    for folder in (cwd, _WORKTREE.sub("", cwd)):
        if _is_folder(folder) and (repo := Repo.around(Path(folder))):
            return repo
    if not branch or _is_folder(cwd) or not _is_folder(os.path.dirname(cwd)):
        return None
    beside = (Repo.around(Path(found).parent) for found in sorted(glob(f"{escape(os.path.dirname(cwd))}/*/.git/")))
    owners = [repo for repo in beside if repo and _has_had(repo, branch)]
    return owners[0] if len(owners) == 1 else None


def _is_folder(path: str) -> bool:
    return os.path.isabs(path) and os.path.isdir(path)


def _has_had(repo: Repo, branch: str) -> bool:
    """Say whether a repository has this branch or has merged it. A name that every repository has shows nothing."""
    if branch in ("main", "master", "develop", "trunk", "HEAD"):
        return False
    log = repo.git_dir / "logs" / "HEAD"
    is_merged = log.is_file() and f"\tmerge {branch}:" in log.read_text(errors="replace")
    return is_merged or bool(repo.refs(f"refs/heads/{branch}", f"refs/remotes/*/{branch}"))


def placed(run: Run) -> Run:
    """Give a Run the root of its checkout, its platform and its machine, in place of its working directory."""
    if not run.cwd:
        return run._replace(branch=None)
    root = run.root or _checkout_around(run.cwd)
    platform, machine = machine_of(run.cwd)
    return run._replace(
        calls=tuple(call._replace(cwd=relative_to(root, call.cwd or run.cwd) or None) for call in run.calls),
        cwd=None,
        branch=None,
        root=root,
        platform=run.platform or platform,
        machine=run.machine or machine,
    )


def _checkout_around(cwd: str) -> str:
    """Return the top of the checkout. Where that is not on this machine, the session's first folder stands for it."""
    above = (Path(cwd), *Path(cwd).parents) if _is_folder(cwd) else ()
    return next((str(folder) for folder in above if os.path.exists(folder / ".git")), cwd)


def find_transcripts(cwd: Path, required: bool) -> list[Path]:
    """Return the transcripts of sessions that began in this project, or in a worktree that it has or had."""
    repo = Repo.around(cwd)
    roots = list(repo.worktrees()) if repo else [cwd]

    @cache
    def was_a_worktree(folder: str, branch: str | None) -> bool:
        owner = _repository_of(folder, branch)
        return owner is not None and next(iter(owner.worktrees())) == roots[0]

    found = transcripts_of(roots, was_a_worktree)
    if required and not found:
        folders = sorted(str(host.transcripts_folder()) for host in all_hosts())
        raise BadInput(
            f"There are no transcripts for {roots[0]} in {listed(folders, 'or')}.",
            "Run this in a project where you have used an agent, or name transcripts: hugskill insights PATH",
        )
    return found
