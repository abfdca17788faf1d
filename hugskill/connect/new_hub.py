"""Make a hub, with its GitHub workflows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hugskill.disk import write_whole
from hugskill.git.store import Store
from hugskill.github import workflow_files


@dataclass(frozen=True)
class Started:
    """What `init` made: the hub's first commit, and the GitHub workflows that it wrote."""

    hub: str
    commit: str | None
    """None if it was a hub already."""
    workflows: list[str]
    warnings: list[str]
    branch: str = ""
    """The branch that has the hub."""
    awaited: str | None = None
    """The usual base branch, if the hub is on another that has yet to be merged into it."""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return dict(vars(self))


def start(folder: Path, optional: Sequence[str], github: bool, action: str | None) -> Started:
    """Make a hub. One that exists gets only the workflows that are asked for, as files for its owner to commit."""
    uses = action or workflow_files.action_in_use()
    asked = workflow_files.workflow_files(optional, uses)
    files = {**workflow_files.workflow_files((["check"] if github else []), uses), **asked}
    files = {path: file for path, file in files.items() if not (folder / path).exists()}
    store, commit = Store.create(folder, files)
    written = [path for path in files if commit or path in asked]
    for path in written if not commit else ():
        write_whole(folder / path, files[path].data)
    warnings = [f"{path} is there already, and was left as it is." for path in asked if path not in files]
    if written and uses == workflow_files.UNKNOWN:
        warnings.append(
            f"If this hub goes to GitHub, replace {uses} in .github/workflows/"
            " with the repository that you got hugskill from."
        )
    return Started(str(folder), commit, written, warnings, store.base_name, store.awaited)
