"""Set a project up in one step: its hub, and every host that is installed."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hugskill.connect.connecting import Wired, connect, main_checkout
from hugskill.connect.finding_a_hub import Found, Team, checked_address, hub_for, name_team, team_of
from hugskill.connections import TEAM_FILE, git_dir_of, upwards
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.hosts.host import Host
from hugskill.hosts.registry import NAMES, all_hosts
from hugskill.progress import Progress
from hugskill.text import listed


@dataclass(frozen=True)
class SetUp:
    """The hub that a project now works with, and what was done for each host."""

    hub: Found
    hosts: list[Wired]

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {"hub": str(self.hub.path), "how": self.hub.how, "hosts": [one.to_json() for one in self.hosts]}


def set_up(
    folder: Path,
    host: Host | None,
    named_hub: Path | None,
    project: str | None,
    team_address: str | None,
    may_clone: Callable[[str], bool],
    adopts: Callable[[list[str]], bool],
    progress: Progress,
) -> SetUp:
    """Connect one host, or with None all that are installed. A `team_address` is written into the project."""
    root = main_checkout(folder if host else _top_of(folder))
    hosts = [host] if host else [one for one in all_hosts() if one.is_installed()]
    if not hosts:
        raise BadInput(f"None of {listed(sorted(NAMES))} is installed here.", "Name one: hugskill connect HOST")
    team = Team(checked_address(team_address)) if team_address else team_of(root)
    found = hub_for(root, named_hub, team, (lambda _: True) if team_address else may_clone, may_make=not host)
    store = Store.open(found.path)
    project = project or (team.project if team and found.is_the_teams else None)
    done = SetUp(found, [connect(store, one, root, project, adopts, progress) for one in hosts])
    if team and team_address:
        name_team(root, team._replace(project=done.hosts[0].project))
        done.hosts[0].changes.append((root / TEAM_FILE, "named the team's hub"))
        done.hosts[0].todo.append(f"Commit {TEAM_FILE}, so that `hugskill connect` finds the hub in each clone.")
    return done


def _top_of(folder: Path) -> Path:
    """Return the top of the repository that a folder is in. A home folder is no project, even if it is one of those."""
    home = Path.home().resolve()
    above = (Path(one) for one in upwards(str(folder.resolve())) if git_dir_of(one))
    top = next((one for one in above if one != home), folder) if folder.is_dir() else folder
    if top.resolve() == home:
        raise BadInput("This is your home folder, and no project.", "Run `hugskill connect` in a project's folder.")
    return top
