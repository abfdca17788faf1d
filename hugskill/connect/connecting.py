"""`connect` and `disconnect`. Every settings file is read and checked before the first is written."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hugskill.check.report import Report
from hugskill.connect.naming import new_name
from hugskill.connect.settings_files import has_plugin
from hugskill.connect.this_machine import (
    connected_here,
    drop_original,
    keep_original,
    note_connected,
    note_disconnected,
    originals_of,
    remove_empty_folders,
)
from hugskill.connect.turns import own_turn
from hugskill.connect.wiring import Wiring, encoded
from hugskill.connections import CONNECTION, connection_at, git_dir_of, private_folder
from hugskill.disk import write_whole
from hugskill.errors import BadInput, HugskillError
from hugskill.export import connected_projects
from hugskill.export.copies import Copies
from hugskill.export.skills_folder import adopt, withdraw
from hugskill.extras import has_mcp, install_command
from hugskill.git.store import Store
from hugskill.hook.compiling import compile_hub
from hugskill.hook.queueing import SEEN
from hugskill.hosts.host import Host, Wire
from hugskill.hosts.registry import host_named
from hugskill.library.marked import MARKDOWN, put_block
from hugskill.library.skills import PAGE, parse_loosely, read_skills
from hugskill.progress import Progress
from hugskill.proposals.importing import import_skills
from hugskill.text import count, listed
from hugskill.transcripts.redaction import Redactor

_BEFORE = "settings-before.json"
"""Each settings file as it was, so that `disconnect` can give back its very bytes."""


@dataclass
class Wired:
    """What `connect` or `disconnect` changed, and what is left for the user `todo`."""

    host: str
    root: Path
    project: str | None
    changes: list[tuple[Path, str]] = field(default_factory=list)
    todo: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    adoption: Report | None = None

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {
            "host": self.host,
            "root": str(self.root),
            "project": self.project,
            "changes": [{"path": str(path), "change": change} for path, change in self.changes],
            "todo": self.todo,
            "warnings": self.warnings,
            **({"proposal": self.adoption.brief()} if self.adoption else {}),
        }


def main_checkout(folder: Path) -> Path:
    """Return the folder that keeps a project's connection."""
    if not folder.is_dir():
        raise BadInput(f"There is no folder {folder}.", "Name the project's folder.")
    # All the worktrees of a project have one connection, which is the main checkout's.
    common = Path(git_dir_of(str(folder)) or folder).resolve()
    return common.parent if common.name == ".git" and (folder / ".git").is_file() else folder.resolve()


def _before(private: Path) -> dict[str, str | None]:
    with suppress(OSError, ValueError):
        return dict(json.loads((private / _BEFORE).read_bytes()))
    return {}


def _save(root: Path, connection: dict[str, Any], before: dict[str, str | None]) -> None:
    private = Path(private_folder(str(root)))
    if not git_dir_of(str(root)):
        write_whole(private / ".gitignore", b"*\n")
    write_whole(private / _BEFORE, json.dumps(before).encode(), 0o600)
    write_whole(
        private / CONNECTION, json.dumps({key: connection[key] for key in ("hub", "project", "hosts")}).encode()
    )


def connect(
    store: Store, host: Host, folder: Path, project: str | None, adopts: Callable[[list[str]], bool], progress: Progress
) -> Wired:
    """Add hugskill to a host's settings for a project, and export the Skills into it."""
    root = main_checkout(folder)
    with own_turn():
        done, connection = _wire(store, host, root, project)
    # Nobody is kept waiting while the user is asked.
    _offer_adoption(store, root / host.skills_folder, done, adopts, progress)
    with own_turn():
        exports = connected_projects.export_to(store, connection_at(str(root)) or connection)
    for exported in exports:
        if exported.written:
            done.changes.append((Path(exported.folder), f"wrote {listed(exported.written)}"))
        done.warnings += exported.warnings
    compile_hub(str(store.repo.root))
    if host.needs_hugskill_on_path and not shutil.which("hugskill"):
        done.todo.append("Put `hugskill` on the PATH that the agent starts with. The shared settings call it by name.")
    done.todo.append(host.by_hand if not has_plugin(host, root) else host.by_hand_with_plugin)
    return done


def _wire(store: Store, host: Host, root: Path, project: str | None) -> tuple[Wired, dict[str, Any]]:
    """Write the host's settings and the project's connection. Return what changed, and that connection."""
    old = connection_at(str(root)) or {"hosts": [], "project": None}
    given = Redactor().text(project or "") or old["project"]
    name, warning = (given, None) if given else new_name(store, root)
    wiring = Wiring(host)
    done = Wired(host.name, root, name, wiring.changes, wiring.todo, [warning] if warning else [])
    for wire in host.former_wires():
        wiring.remove(wire, {}, is_connected=True)
    for wire in () if has_plugin(host, root) else host.wires(root, store.repo.root):
        if wire.what == "MCP server" and not has_mcp():
            done.todo.append(f"For the MCP server, run `{install_command('mcp')}`, and connect again.")
        else:
            wiring.add(wire)
    contents = wiring.contents()
    user_wide = _user_wide_files(host, root).intersection(wiring.changed_settings)
    before = {str(path): encoded(path) for path in wiring.changed_settings if path not in user_wide}
    hosts = sorted({*old["hosts"], host.name})
    connection = {"hub": str(store.repo.root), "project": done.project, "hosts": hosts, "root": str(root)}
    with store.lock():
        _save(root, connection, before | _before(Path(private_folder(str(root)))))
        connected_projects.register(store, str(root))
    note_connected(root)
    for path in user_wide:
        keep_original(path)
    _write(contents, root)
    return done, connection


def _user_wide_files(host: Host, root: Path) -> set[Path]:
    return {wire.path for wire in host.wires(root, root) if wire.is_for_all_projects}


def _write(contents: dict[Path, bytes | None], root: Path) -> None:
    """Write each file, or remove it with the folders that this leaves empty."""
    for path, data in contents.items():
        if data is not None:
            write_whole(path, data)
            continue
        path.unlink()
        # Python has put its bytecode beside the plugin for Hermes.
        for compiled in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
            compiled.unlink()
        remove_empty_folders(path.parent / "__pycache__", root if root in path.parents else Path.home())


def _offer_adoption(
    store: Store, folder: Path, done: Wired, adopts: Callable[[list[str]], bool], progress: Progress
) -> None:
    """Take over the project's own Skills that the hub has already, and offer to propose the others."""
    copies, base = Copies(folder), store.base()
    copies.drop_pending()
    pages = {page.parent.name: page for page in sorted(folder.glob(f"*/{PAGE}")) if copies.is_foreign(page.parent.name)}
    # A teammate may have had the same folders adopted already.
    library = {skill.name: skill.body for skill in read_skills(base) if skill.applies_to(done.project)} if pages else {}
    known = [name for name, page in pages.items() if library.get(name) == parse_loosely(name, page.read_bytes()).body]
    adopt(store, folder, {name: name for name in known}, base.commit or "")
    if not (new := [name for name in pages if name not in known]):
        return
    if not adopts(new):
        done.todo.append(
            f"{folder} has {count(len(new), 'Skill')} of its own. Connect again with --adopt, and merged patches will"
            " reach those files."
        )
        return
    try:
        imported = import_skills(store, [folder / name for name in new], progress, done.project)
    except BadInput as error:
        done.warnings.append(error.message)
        return
    names = {Path(path).name: name for path, name in imported.names.items() if Path(path).parent == folder}
    adopt(store, folder, names, imported.report.proposal.tip)
    done.adoption = imported.report
    done.warnings += [f"{item.path} was not adopted: {item.reason}" for item in imported.skipped]
    done.todo.append(f"To adopt {listed(names)}, run: hugskill approve {imported.report.proposal.id}")


def disconnect(host: Host, folder: Path) -> Wired:
    """Take out what `connect` added. It needs no hub, so that it works whatever state that is in."""
    root = main_checkout(folder)
    with own_turn():
        return _unwire(host, root)


def _unwire(host: Host, root: Path) -> Wired:
    connection, private = connection_at(str(root)), Path(private_folder(str(root)))
    wiring, before = Wiring(host), _before(private)
    done = Wired(host.name, root, connection["project"] if connection else None, wiring.changes, wiring.todo)
    is_connected = connection is not None and host.name in connection["hosts"]
    staying = [host_named(name) for name in (connection["hosts"] if connection else ()) if name != host.name]
    shared = {wire.path for other in staying for wire in other.wires(root, root)}
    wires = [wire for wire in host.wires(root, root) if wire.path not in shared]
    user_wide, files = [wire for wire in wires if wire.is_for_all_projects], _user_wide_files(host, root)
    # The first release kept the user's own files with each project.
    before = {path: data for path, data in before.items() if Path(path) not in files}
    originals = before | originals_of(files)
    is_last = connection is not None and is_connected and not _serves_others(host, connection, user_wide, wiring)
    for wire in (wire for wire in wires if is_last or wire not in user_wide):
        wiring.remove(wire, originals, is_connected)
    for wire in host.former_wires() if is_last else ():
        wiring.remove(wire, {}, is_connected)
    _write(wiring.contents(originals), root)
    for path in wiring.changed_settings:
        before.pop(str(path), None)
    for path in files if is_last else ():
        drop_original(path)
    if connection and is_connected:
        _release(host, root, connection, before, done)
    if done.changes:
        remove_empty_folders(root / host.skills_folder, root)
    return done


def _serves_others(host: Host, connection: dict[str, Any], wires: list[Wire], wiring: Wiring) -> bool:
    """Say whether another connected project needs what a host keeps for all of them."""
    settings = [wiring.settings(wire.path).value for wire in wires if wire.text is None]
    others = [*connected_here(), *(connection_at(root) for one in settings for root in host.projects_in(one) or ())]
    with suppress(HugskillError):
        others += connected_projects.connections(Store.open(Path(connection["hub"])))
    return any(other and other["root"] != connection["root"] and host.name in other["hosts"] for other in others)


def _release(host: Host, root: Path, connection: dict[str, Any], before: dict[str, str | None], done: Wired) -> None:
    """Remove the exported Skills and the connection, unless another host still needs them."""
    hosts, place = [other for other in connection["hosts"] if other != host.name], host.skills_folder
    if all(host_named(other).skills_folder != place for other in hosts):
        gone = withdraw(root / place)
        if gone.removed:
            done.changes.append((root / place, f"removed {listed(gone.removed)}"))
        done.warnings += gone.warnings
        index = root / host.instruction_files[0]
        if put_block(index, MARKDOWN, ""):
            done.changes.append((index, "removed the index"))
        connected_projects.hide_copies(root)
    private = Path(private_folder(str(root)))
    (private / f"{SEEN}{host.name}").unlink(missing_ok=True)
    if hosts:
        _save(root, {**connection, "hosts": hosts}, before)
        return
    for name in (CONNECTION, _BEFORE, ".gitignore"):
        (private / name).unlink(missing_ok=True)
    with suppress(OSError):
        private.rmdir()
    note_disconnected(root)
