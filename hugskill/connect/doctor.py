"""Try each piece of a connection as its host would use it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from hugskill.connect.settings_files import Settings, has_plugin
from hugskill.connections import connection_around, private_folder, text_at
from hugskill.errors import HugskillError
from hugskill.export.copies import Copies
from hugskill.extras import has_mcp, install_command
from hugskill.git.store import Store
from hugskill.hook.compiling import compile_hub
from hugskill.hook.launching import FETCH, LEARN, REMEMBER, stamp_of
from hugskill.hook.main import SWITCH, is_off
from hugskill.hook.queueing import SEEN
from hugskill.hosts.host import Host, Wire
from hugskill.hosts.registry import all_hosts, host_named
from hugskill.ledger.decisions import only_fetched
from hugskill.runs import REFLECT_SKILL, REFUSAL_MARK
from hugskill.text import count, listed, one_line

_SECONDS = 60
_OPTIONAL_EVENTS = {"delegate", "end"}
_MCP_PROBE = """
import anyio, sys
from mcp import Client, StdioServerParameters

async def main():
    async with Client(StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])) as client:
        result = await client.call_tool("recall", {"query": "doctor"})
    sys.exit(result.content[0].text if result.is_error else 0)

anyio.run(main)
"""


class Check(NamedTuple):
    """One piece of a connection that `doctor` tried, with the `fix` if it does not work."""

    name: str
    status: Literal["ok", "todo", "fail"]
    detail: str
    fix: str = ""


def examine(folder: Path, hub: Path) -> list[Check]:
    """Check the hub, and then each host that the project is connected to."""
    connection = connection_around(str(folder))
    place = connection["hub"] if connection else str(hub)
    try:
        fields = compile_hub(place).fields
    except HugskillError as error:
        return [Check("hub", "fail", error.message, error.hint)]
    checks = [Check("hub", "fail", fields["fault"]) if fields["fault"] else Check("hub", "ok", f"{place} opens.")]
    if not connection:
        return [*checks, Check("connection", "todo", f"{folder} is not connected.", "Run `hugskill connect HOST`.")]
    if is_off():
        checks.append(Check("hooks", "todo", f"{SWITCH} switches them off here.", "Unset it."))
    for host in connection["hosts"]:
        found = _host(host_named(host), Path(connection["root"]), Path(place), fields["commit"])
        checks += [check._replace(name=f"{host}: {check.name}") for check in found]
    return [*checks, *_background(Store.open(Path(place)))]


def _background(store: Store) -> Iterator[Check]:
    """Yield what went wrong when hugskill last worked unasked, and whether the clone lags behind its remote."""
    for job, command in ((LEARN, "learn"), (FETCH, "sync"), (REMEMBER, "remember")):
        if fault := text_at(str(stamp_of(store.repo.own_dir, job).with_suffix(".fault"))):
            yield Check(f"background {job}", "todo", one_line(fault, 600), f"Run `hugskill {command}` yourself.")
    if only_fetched(store):
        detail = f"Agents have the team's newest decisions, and your {store.base_name} does not."
        yield Check("team", "todo", detail, "Run `hugskill sync`, or pull.")


def _host(host: Host, root: Path, hub: Path, commit: str) -> Iterator[Check]:
    for wire in host.wires(root, hub):
        try:
            yield _wire(host, root, wire)
        except HugskillError as error:
            yield Check(wire.what, "fail", error.message, error.hint)
    copies = Copies(root / host.skills_folder)
    gone = [name for name in copies.skills if not (copies.folder / name).is_dir()]
    if (root / ".git").is_file() and not copies.skills:
        yield Check(
            "skills",
            "todo",
            "This worktree has no copies; the hooks still bring the lessons.",
            f"Run `hugskill export {root}`.",
        )
    elif edited := next(filter(None, (copies.edited(name, {}) for name in copies.skills)), None):
        yield Check("skills", "todo", f"{edited} has been edited, and no longer follows the hub.", "Propose the edit.")
    elif gone or (copies.skills and copies.commit != commit):
        yield Check("skills", "todo", f"{copies.folder} may be behind the hub.", f"Run `hugskill export {root}`.")
    else:
        yield Check(
            "skills",
            "ok",
            f"{copies.folder} has {count(len(copies.skills.keys() - {REFLECT_SKILL}), 'Skill')} from the hub.",
        )
    if not host.hooked_events:
        yield Check("use", "todo", "Only the agent can show that it works.", host.by_hand)
    elif Path(private_folder(str(root)), SEEN + host.name).exists():
        yield Check("use", "ok", "The host has called the hook.")
    else:
        yield Check("use", "todo", "The host has not called the hook yet.", host.by_hand)


def _wire(host: Host, root: Path, wire: Wire) -> Check:
    settings, again = Settings(wire.path), f"Run `hugskill connect {host.name}`."
    if has_plugin(host, root):
        # The plugin brings the same parts.
        for part in (part for part in wire.parts if not settings.has(part)):
            settings.add(part)
    if wire.what == "MCP server" and not has_mcp():
        return Check(wire.what, "todo", "The mcp package is missing.", f"Run `{install_command('mcp')}`. {again}")
    missing = [part.keys[-1] for part in wire.parts if not settings.has(part)]
    if missing and wire.what == "hooks" and {host.events[name] for name in missing} <= _OPTIONAL_EVENTS:
        return Check(wire.what, "todo", f"{wire.path} has no hook for {listed(missing)}. Rules hold without it.", again)
    if missing:
        return Check(wire.what, "fail", f"{wire.path} lacks the {wire.what}.", again)
    if wire.what == "MCP server":
        server = settings.at(wire.parts[0])
        command = [server.get("command", ""), *server.get("args", ())]
        return _tried(wire.what, command, [sys.executable, "-c", _MCP_PROBE, *command], root)
    if wire.what != "hooks":
        return Check(wire.what, "ok", f"{wire.path} names it.")
    for path, key in host.hook_switches(root):
        if Settings(path).value.get(key):
            return Check("hooks", "fail", f"{path} sets {key}.", "Remove that.")
    handler = wire.parts[0].value.get("hooks", [wire.parts[0].value])[0]
    command = shlex.split(handler["command"])
    event = next(name for name in host.hooked_events if host.events[name] == "before")
    probe = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "hugskill approve ID"}}
    return _tried("hooks", command, command, root, json.dumps({**probe, "cwd": str(root)}), REFUSAL_MARK)


def _tried(name: str, program: list[str], command: list[str], root: Path, stdin: str = "", says: str = "") -> Check:
    if not shutil.which(program[0]):
        return Check(name, "fail", f"{program[0]} is not on PATH.", "Put it on the PATH that the agent starts with.")
    unset = {SWITCH, *(host.project_variable for host in all_hosts())}
    env = {key: value for key, value in os.environ.items() if key not in unset}
    try:
        done = subprocess.run(
            command, input=stdin, cwd=root, env=env, capture_output=True, text=True, timeout=_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return Check(name, "fail", f"`{shlex.join(program)}` did not answer in {_SECONDS} seconds.")
    if done.returncode or says not in done.stdout:
        said = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        return Check(name, "fail", f"`{shlex.join(program)}` does not work: {one_line(said, 300)}")
    return Check(name, "ok", f"`{shlex.join(program)}` {'refuses a forbidden call' if says else 'answers'}.")
