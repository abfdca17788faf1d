"""Which project a folder belongs to, and that project's transcripts."""

import os
import re
from pathlib import Path

from hugskill.errors import BadInput
from hugskill.library.git import Repo
from hugskill.text import listed
from hugskill.transcripts.locations import host_folders, transcripts_of
from hugskill.transcripts.redaction import Redactor

UNKNOWN = "unknown"
_WORKTREE = re.compile(r"[/\\](?:\.claude[/\\]worktrees|\.worktrees)[/\\].*")


def project_of(cwd: str | None) -> str:
    """The name in the git remote, else the repository's folder, else the folder's own. Worktrees are one project."""
    folder = _WORKTREE.sub("", cwd or "")
    repo = Repo.around(Path(folder)) if os.path.isabs(folder) and os.path.isdir(folder) else None
    place = (repo.remote_url() or str(next(iter(repo.worktrees())))) if repo else folder
    name = re.split(r"[/\\:]", Redactor().message(place).rstrip("/\\").removesuffix(".git").rstrip("/"))[-1]
    return name or UNKNOWN


def find_transcripts(cwd: Path, required: bool) -> list[Path]:
    """Those of sessions that began in this project, in a worktree of it, or in a folder below either."""
    repo = Repo.around(cwd)
    roots = list(repo.worktrees()) if repo else [cwd]
    found = transcripts_of(roots)
    if required and not found:
        raise BadInput(
            f"There are no transcripts for {roots[0]} in {listed(map(str, host_folders()), 'or')}.",
            "Run this in a project where you have used an agent, or name transcripts: hugskill learn --dry-run PATH",
        )
    return found
