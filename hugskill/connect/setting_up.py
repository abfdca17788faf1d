"""Set a project up in one step: its hub, and every host that is installed."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hugskill.connect.connecting import Wired, connect, main_checkout
from hugskill.connect.finding_a_hub import Found, Team, checked_address, hub_for, name_team, team_of
from hugskill.connections import TEAM_FILE, connection_at, git_dir_of, upwards
from hugskill.errors import BadInput
from hugskill.git.store import NoHub, Store
from hugskill.hosts.host import Host
from hugskill.hosts.registry import NAMES, all_hosts
from hugskill.library.skills import read_skills
from hugskill.notes.remembering import carry_over
from hugskill.progress import Progress
from hugskill.text import count, listed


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
    before = connection_at(str(root))
    done = SetUp(found, [connect(store, one, root, project, adopts, progress) for one in hosts])
    if before and Path(before["hub"]).resolve() != store.repo.root.resolve():
        with suppress(NoHub):
            done.hosts[0].warnings.append(
                _moved(Store.open(Path(before["hub"])), store, before["project"], done.hosts[0])
            )
    if team and team_address:
        name_team(root, team._replace(project=done.hosts[0].project))
        done.hosts[0].changes.append((root / TEAM_FILE, "named the team's hub"))
        done.hosts[0].todo.append(f"Commit {TEAM_FILE}, so that `hugskill connect` finds the hub in each clone.")
    return done


def _moved(old: Store, new: Store, old_name: str, wired: Wired) -> str:
    """Bring a person's Notes along to a project's new hub, and say what has stayed behind."""
    carried = carry_over(old, new, old_name, wired.project or old_name)
    left = [old.repo.root / skill.folder for skill in read_skills(old.base()) if old_name in skill.projects]
    notes = f" {count(carried, 'Note')} of your own came along." if carried else ""
    skills = f" To bring its Skills too, run: {shlex.join(['hugskill', 'import', *map(str, left)])}" if left else ""
    return f"The project has left the hub in {old.repo.root}, which keeps its Cases and Proposals.{notes}{skills}"


def _top_of(folder: Path) -> Path:
    """Return the top of the repository that a folder is in. A home folder is no project, even if it is one of those."""
    home = Path.home().resolve()
    above = (Path(one) for one in upwards(str(folder.resolve())) if git_dir_of(one))
    top = next((one for one in above if one != home), folder) if folder.is_dir() else folder
    if top.resolve() == home:
        raise BadInput("This is your home folder, and no project.", "Run `hugskill connect` in a project's folder.")
    return top
