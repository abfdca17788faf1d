"""Find a project's hub for `connect`: the one that it has, its team's, or a new one of the person's own."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from hugskill.connect.new_hub import start
from hugskill.connect.turns import own_turn
from hugskill.connections import TEAM_FILE, data_folder, git_dir_of, hub_around
from hugskill.decoding import decode
from hugskill.disk import write_whole
from hugskill.errors import BadInput
from hugskill.git.repository import GitError, Repo
from hugskill.git.store import NoHub, Store
from hugskill.library import yamlfile
from hugskill.text import digest, one_line, slug
from hugskill.transcripts.redaction import Redactor

_ADDRESS = re.compile(r"(?:(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:|[\w.-]+:(?!:)|/)[^\x00-\x1f]+")
"""What git can clone without running a helper that the address names."""


class Team(NamedTuple):
    """What a project says of its team's hub."""

    address: str
    project: str | None = None
    """The project's name in that hub, where a fork or a renamed clone would otherwise get another."""


class Found(NamedTuple):
    """A hub, and how it came to be here."""

    path: Path
    how: Literal["found", "made", "cloned"]
    is_the_teams: bool = False


def team_of(root: Path) -> Team | None:
    """Read the file in which a project names its team's hub."""
    path = root / TEAM_FILE
    if not path.is_file():
        return None
    value = yamlfile.load(decode(path.read_bytes()), TEAM_FILE).value
    if not isinstance(value, dict) or not isinstance(value.get("hub"), str):
        raise BadInput(f"{path} names no hub.", "Give it a line such as `hub: git@example.com:team/hub.git`.")
    return Team(checked_address(value["hub"]), str(value["project"]) if value.get("project") else None)


def checked_address(address: str) -> str:
    """Return a git address that is safe to commit and to clone, or raise BadInput."""
    address = address.strip()
    if address.startswith("-") or not _ADDRESS.fullmatch(address):
        raise BadInput(
            f"{one_line(address)} is not a git address.", "Give one that starts with https://, ssh:// or git@."
        )
    if Redactor().message(address) != address:
        raise BadInput("The hub's address has a password or a token in it.", "Leave that to git's credential helper.")
    return address


def name_team(root: Path, team: Team) -> None:
    """Write the file that names a project's hub, for its owner to commit."""
    text = yamlfile.dump({"hub": team.address, "project": team.project})
    write_whole(root / TEAM_FILE, f"# `hugskill connect` offers to clone this hub.\n{text}".encode())


def hub_for(
    root: Path, named: Path | None, team: Team | None, may_clone: Callable[[str], bool], may_make: bool
) -> Found:
    """Return the hub that the user has `named`, or else the team's, or else the one that the project has.

    With none of these it is the person's own, which is made if need be and if `may_make`.
    """
    if named:
        with own_turn():
            is_new = may_make and not _is_hub(named) and not (named.exists() and any(named.iterdir()))
            return _made(named) if is_new else Found(named, "found")
    # A repository can be a hub although the branch that is checked out is older than that.
    found = hub_around(str(root)) or (root if git_dir_of(str(root)) else None)
    present = Path(found) if found and _is_hub(Path(found)) else None
    if team:
        clone = Path(data_folder(), "teams", f"{slug(Path(team.address).stem, 40)}-{digest(team.address, length=8)}")
        for known in (present, clone):
            if known and _is_hub(known) and Repo(known).remote_url() == team.address:
                return Found(known, "found", is_the_teams=True)
        if may_clone(team.address):
            with own_turn():
                if _is_hub(clone) and Repo(clone).remote_url() == team.address:
                    return Found(clone, "found", is_the_teams=True)
                return Found(_cloned(team.address, clone), "cloned", is_the_teams=True)
    if present:
        return Found(present, "found")
    if not may_make:
        raise BadInput(NoHub(root).message, "Run `hugskill connect` with no host to make one, or name one with --hub.")
    own = Path(data_folder(), "hub")
    with own_turn():
        return Found(own, "found") if _is_hub(own) else _made(own)


def _is_hub(folder: Path) -> bool:
    try:
        Store.open(folder)
    except NoHub:
        return False
    return True


def _made(folder: Path) -> Found:
    start(folder, (), github=False, action=None)
    return Found(folder, "made")


def _cloned(address: str, folder: Path) -> Path:
    """Clone a hub. It gets its name only when it is whole, so a clone that was cut short is in nobody's way."""
    from hugskill.git import transfer

    if folder.exists():
        raise BadInput(f"{folder} is in the way, and is no clone of {address}.", "Move it, and connect again.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".cloning-"))
    try:
        transfer.clone(address, str(draft))
        if not _is_hub(draft):
            raise BadInput(f"{address} is not a hub.", f"Mend {TEAM_FILE}, or run `hugskill init` there and push.")
        draft.rename(folder)
    except GitError as error:
        said = one_line(Redactor().text(error.said), 600)
        raise BadInput(f"Cannot clone {address}: {said}", "Check the network, the address and your access.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder
