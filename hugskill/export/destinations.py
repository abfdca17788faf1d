"""What `export DIR` means: a skills folder, or a project with the skills folders of its hosts."""

from pathlib import Path

from hugskill.cases.projects import project_of
from hugskill.connections import connection_at
from hugskill.errors import BadInput
from hugskill.export import connected_projects
from hugskill.export.skills_folder import Exported, export
from hugskill.git.store import Store
from hugskill.hosts.host import Host
from hugskill.hosts.registry import index_files
from hugskill.library import listing


def export_at(store: Store, given: Path, project: str | None, index: Path | bool, budget: int | None) -> Exported:
    """Export to a skills folder, or to those of the hosts that a project uses."""
    path = given.expanduser().absolute()
    if path.exists() and not path.is_dir():
        raise BadInput(f"{given} is not a folder.", "Name a skills folder, such as .claude/skills, or a project.")
    if path.resolve().is_relative_to(store.repo.root.resolve() / "library"):
        raise BadInput(f"{given} is in the hub's own library.", "Name a host's skills folder.")
    folders = _folders(path)
    place = f"{folders[0].parent.name}/{folders[0].name}"
    # A host's folder in the user's home serves every project, and its index is not at the top of that home.
    root = folders[0].parents[1] if place in index_files() and folders[0].parents[1] != Path.home() else None
    connection = connection_at(str(root)) if root else None
    project = project or (connection["project"] if connection else project_of(str(root)) if root else None)
    done = Exported(str(folders[0]))
    for folder in folders:
        own = root / index_files()[f"{folder.parent.name}/skills"] if root and index is True else None
        one = export(store, folder, project, index if isinstance(index, Path) else own, budget or listing.BUDGET)
        for name in ("skills", "written", "removed", "warnings"):
            setattr(done, name, list(dict.fromkeys([*getattr(done, name), *getattr(one, name)])))
        done.index = done.index or one.index
    if root and connection:
        connected_projects.hide_copies(root)
    return done


def _folders(path: Path) -> list[Path]:
    if connection := connection_at(str(path)):
        return connected_projects.folders_of(connection)
    hosts = [
        path / place
        for place, index in index_files().items()
        if (path / place).parent.is_dir() or (path / index).exists()
    ]
    return hosts or [path / Host.skills_folder if (path / ".git").exists() else path]
