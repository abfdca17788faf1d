"""Which project a folder belongs to, and where Claude Code keeps that project's transcripts."""

import os
import re
from itertools import islice
from pathlib import Path

from hugskill.errors import BadInput
from hugskill.library.git import Repo
from hugskill.transcripts.fields import dig
from hugskill.transcripts.records import read_records

UNKNOWN = "unknown"
_WORKTREE = re.compile(r"[/\\](?:\.claude[/\\]worktrees|\.worktrees)[/\\].*")
_LINES_WITH_CWD = 50


def project_of(cwd: str | None) -> str:
    """The name in the git remote, else the repository's folder, else the folder's own. Worktrees are one project."""
    folder = _WORKTREE.sub("", cwd or "")
    repo = Repo.around(Path(folder)) if os.path.isabs(folder) and os.path.isdir(folder) else None
    place = (repo.remote_url() or str(next(iter(repo.worktrees())))) if repo else folder
    return re.split(r"[/\\:]", place.rstrip("/\\").removesuffix(".git").rstrip("/"))[-1] or UNKNOWN


def find_transcripts(cwd: Path, required: bool) -> list[Path]:
    """Those of sessions that began in this project, in a worktree of it, or in a folder below either."""
    repo = Repo.around(cwd)
    roots = list(repo.worktrees()) if repo else [cwd]
    names = [re.sub("[^A-Za-z0-9]", "-", str(root)) for root in roots]
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    found = [
        transcript
        for folder in sorted(home.glob("*"))
        # The folder of `shop/api` has the same name as that of `shop-api`. Only its records tell them apart.
        if folder.name in names
        or (folder.name.startswith(tuple(name[:200] for name in names)) and _began_below(folder, roots))
        for transcript in sorted(folder.rglob("*.jsonl"))
    ]
    if required and not found:
        raise BadInput(
            f"Claude Code has no transcripts for {roots[0]} in {home}.",
            "Run this in a project where you have used it, or name transcripts: hugskill learn --dry-run PATH",
        )
    return found


def _began_below(folder: Path, roots: list[Path]) -> bool:
    for transcript in folder.glob("*.jsonl"):
        try:
            with transcript.open(encoding="utf-8", errors="replace") as lines:
                records = [
                    record.value
                    for line in islice(lines, _LINES_WITH_CWD)
                    if '"cwd"' in line
                    for record in read_records(line, lambda _: None)
                ]
        except OSError:
            continue
        if cwd := next((cwd for record in records if isinstance(cwd := dig(record, "cwd"), str)), None):
            return any(Path(cwd).is_relative_to(root) for root in roots)
    return False
