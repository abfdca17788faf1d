"""Name a project that is being connected, so that two repositories of one name do not share their lessons."""

import re
from pathlib import Path

from hugskill.cases.projects import project_of
from hugskill.export.connected_projects import connections
from hugskill.git.repository import Repo
from hugskill.git.store import Store
from hugskill.transcripts.redaction import Redactor


def new_name(store: Store, root: Path) -> tuple[str, str | None]:
    """Return the name for a project, and a warning if another repository of this hub had the usual one."""
    usual = project_of(str(root))
    others = [(one["project"], Path(one["root"])) for one in connections(store) if one["root"] != str(root)]
    namesakes = [folder for name, folder in others if name == usual]
    if not namesakes or any(_may_be_one(root, folder) for folder in namesakes):
        return usual, None
    repo = Repo.around(root)
    owner = _words(repo.remote_url() or str(root.parent / usual))[-2:-1] if repo else []
    name = stem = Redactor().text("-".join([*owner, usual]))
    for number in range(2, len(others) + 3):
        if not any(name == taken and not _may_be_one(root, folder) for taken, folder in others):
            break
        name = f"{stem}-{number}"
    return name, (
        f"The name {usual} belongs to another repository, {namesakes[0]}, which has another remote or history. This"
        f" one is therefore {name}. To choose its name, connect again with --project."
    )


def _may_be_one(*folders: Path) -> bool:
    """Say whether two folders may be clones or forks of one repository: by a remote, or by their first commits."""
    ours, theirs = (_marks(repo) if (repo := Repo.around(folder)) else (set(), set()) for folder in folders)
    known = [(mine, other) for mine, other in zip(ours, theirs, strict=True) if mine and other]
    return not known or any(mine & other for mine, other in known)


def _marks(repo: Repo) -> tuple[set[str], set[str]]:
    """Return a repository's remotes as `owner/name`, and its first commits."""
    urls = (repo.config(f"remote.{name}.url") or "" for name in repo.run("remote").decode().split())
    first = b"" if repo.is_shallow else repo.run("rev-list", "--max-parents=0", "--branches")
    return {"/".join(_words(url)[-2:]).lower() for url in urls}, set(first.decode().split())


def _words(address: str) -> list[str]:
    return re.split(r"[/\\:@]+", address.rstrip("/\\").removesuffix(".git"))
