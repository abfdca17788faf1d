"""Try each piece of a connection as its host would use it, and say whether Rules are known to hold."""

import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from hugskill.cases.projects import find_transcripts
from hugskill.connect import probes
from hugskill.connect.connecting import main_checkout
from hugskill.connect.settings_files import Settings, has_plugin, setting
from hugskill.connections import CONNECTION, connection_around, git_dir_of, private_folder, text_at, upwards
from hugskill.errors import HugskillError
from hugskill.export.copies import Copies
from hugskill.extras import has_mcp, install_command
from hugskill.git.store import Store
from hugskill.hook.compiling import compile_hub
from hugskill.hook.launching import FETCH, LEARN, REMEMBER, stamp_of
from hugskill.hook.main import SWITCH, is_off
from hugskill.hook.queueing import SEEN
from hugskill.hook.session_log import Session
from hugskill.hosts.host import Host, Wire
from hugskill.hosts.registry import all_hosts, host_named
from hugskill.ledger.decisions import only_fetched
from hugskill.ontology.packs import Ontology
from hugskill.ontology.rules import Rule
from hugskill.runs import REFLECT_SKILL
from hugskill.text import count, listed, one_line
from hugskill.transcripts.files import read_file

_OPTIONAL_EVENTS = {"delegate", "compact", "end"}
_NO_MATTER_FOR_RULES = ("MCP server", "skills", "skills folder", "team")


class Check(NamedTuple):
    """One piece of a connection that `doctor` tried, with the `fix` if it does not work."""

    name: str
    status: Literal["ok", "todo", "fail"]
    detail: str
    fix: str = ""


def rules_hold(checks: Iterable[Check]) -> bool:
    """Say whether these checks prove that Rules hold. Nothing may be left to do in what they depend on."""
    open_ones = (check.name.rpartition(": ")[2] for check in checks if check.status != "ok")
    return all(name in _NO_MATTER_FOR_RULES or name.startswith("background") for name in open_ones)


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
        checks.append(Check("hooks", "fail", f"{SWITCH} switches them off here.", "Unset it."))
    store, root, project = Store.open(Path(place)), Path(connection["root"]), connection["project"]
    rules = Ontology(store.in_force()).loaded.rules
    checks += _near_names(rules, project)
    binding = [rule for rule in rules if rule.mode in ("enforce", "review") and project in (rule.projects or [project])]
    for host in map(host_named, connection["hosts"]):
        found = [
            *_wires(host, main_checkout(root), folder.resolve(), Path(place)),
            *_skills(host, root, fields["commit"]),
        ]
        found += [*_rules_that_escape(host, binding), _use(host, root, store)]
        checks += [check._replace(name=f"{host.name}: {check.name}") for check in found]
    return [*checks, *_background(store)]


def _background(store: Store) -> Iterator[Check]:
    """Yield what went wrong when hugskill last worked unasked, and whether the clone lags behind its remote."""
    for job, command in ((LEARN, "learn"), (FETCH, "sync"), (REMEMBER, "remember")):
        if fault := text_at(str(stamp_of(store.repo.own_dir, job).with_suffix(".fault"))):
            yield Check(f"background {job}", "todo", one_line(fault, 600), f"Run `hugskill {command}` yourself.")
    if store.awaited:
        detail = f"The hub is only on {store.base_name}, and {store.awaited} has none yet."
        yield Check("team", "todo", detail, f"Merge {store.base_name} into {store.awaited}, and fetch.")
    elif only_fetched(store):
        detail = f"Agents have the team's newest decisions, and your {store.base_name} does not."
        yield Check("team", "todo", detail, "Run `hugskill sync`, or pull.")


def _near_names(rules: Iterable[Rule], project: str) -> Iterator[Check]:
    """Yield a failure if Rules name the project in another spelling, and so never fire in it."""
    for rule in rules:
        names = rule.projects or ()
        if project not in names and (near := [name for name in names if name.lower() == project.lower()]):
            yield Check(
                "rules",
                "fail",
                f"{rule.id} is for the project {near[0]}, and this one is {project}.",
                "Mend that name.",
            )
            return


def _wires(host: Host, root: Path, folder: Path, hub: Path) -> Iterator[Check]:
    """Yield a check of the hooks, however many files they take, and one of each other piece."""
    wires = host.wires(root, hub)
    hooks = [wire for wire in wires if wire.what in ("hooks", "plugin")]
    for group in filter(None, [hooks, *([wire] for wire in wires if wire not in hooks)]):
        try:
            yield from _hooks(host, root, folder, hub, group) if group is hooks else [_other_wire(host, root, group[0])]
        except HugskillError as error:
            yield Check("hooks" if group is hooks else group[0].what, "fail", error.message, error.hint)


def _settings(host: Host, root: Path, wire: Wire) -> Settings:
    """Return a settings file as the host sees it. The plugin brings the same parts."""
    settings = Settings(wire.path, may_have_comments=host.settings_may_have_comments)
    for part in wire.parts if has_plugin(host, root) else ():
        if settings.lacks(part):
            settings.add(part)
    return settings


def _hooks(host: Host, root: Path, folder: Path, hub: Path, wires: list[Wire]) -> Iterator[Check]:
    """Yield whatever keeps the hooks from refusing a call, or else that they do."""
    again = f"Run `hugskill connect {host.name}`."
    problems = [
        Check("hooks", "fail" if obstacle.is_certain else "todo", obstacle.detail, obstacle.fix)
        for obstacle in host.obstacles(root, setting)
    ]
    lines: dict[bool, list[str]] = {False: [], True: []}
    for wire in wires:
        if wire.text is not None:
            # The path of Python may differ. Whether it works is tried below.
            if probes.without_command(text := text_at(str(wire.path))) != probes.without_command(wire.text):
                state = "is not what this hugskill writes" if text else "is missing"
                problems.append(Check("hooks", "fail", f"{wire.path} {state}.", again))
            lines[True] += probes.hook_lines_in(text)
            continue
        settings = _settings(host, root, wire)
        missing = [part.keys[-1] for part in wire.parts if settings.lacks(part)]
        if missing and {host.events.get(name) for name in missing} <= _OPTIONAL_EVENTS:
            problems.append(Check("hooks", "todo", f"{wire.path} has no hook for {listed(missing)}.", again))
        elif missing:
            elsewhere = ", which serve subfolders and worktrees" if wire.is_for_all_projects and lines[False] else ""
            problems.append(Check("hooks", "fail", f"{wire.path} lacks the {wire.what}{elsewhere}.", again))
        for part in (part for part in wire.parts if host.events.get(part.keys[-1]) == "before"):
            handlers = [handler for handler in settings.handlers(part) if not handler.get("async")]
            lines[wire.is_for_all_projects] += [handler["command"] for handler in handlers]
    for line in (line for line in (*lines[False], *lines[True]) if probes.names_another_hub(line, hub)):
        problems.append(Check("hooks", "fail", f"`{line}` asks another hub than {hub}.", "Take --hub out of it."))
    if not any(problem.status == "fail" for problem in problems):
        below = next((one for one in sorted(root.iterdir()) if one.is_dir() and not (one / ".git").exists()), root)
        for place in dict.fromkeys([root, folder, below]):
            # A host that says where it began reads a project's hooks only there, and another at the checkout's top.
            top = place if host.project_variable else next(filter(git_dir_of, upwards(str(place))), root)
            has_own = has_plugin(host, root) or Path(top, host.hooks_file or "").exists()
            if fault := probes.fault_of_hooks(host, [*(lines[False] if has_own else ()), *lines[True]], place):
                problems.append(Check("hooks", "fail", fault, f"Put hugskill on the agent's PATH. {again}"))
                break
    yield from problems or [Check("hooks", "ok", "They refuse a forbidden call, at the top of the project and below.")]


def _other_wire(host: Host, root: Path, wire: Wire) -> Check:
    settings, again = _settings(host, root, wire), f"Run `hugskill connect {host.name}`."
    if wire.what == "MCP server" and not has_mcp():
        return Check(wire.what, "todo", "The mcp package is missing.", f"Run `{install_command('mcp')}`. {again}")
    if any(map(settings.lacks, wire.parts)):
        return Check(wire.what, "fail", f"{wire.path} lacks the {wire.what}.", again)
    if wire.what != "MCP server":
        return Check(wire.what, "ok", f"{wire.path} names it.")
    server = settings.at(wire.parts[0])
    program = server.get("command", "")
    command = [*(program if isinstance(program, list) else [program]), *server.get("args", ())]
    if fault := probes.fault_of_server(command, root):
        return Check(wire.what, "fail", fault, f"Put hugskill on the agent's PATH. {again}")
    if "args" in server and wire.is_for_all_projects and server["args"][-2:] != wire.parts[0].value["args"][-2:]:
        return Check(wire.what, "todo", "It serves another hub, and the host has only one for all projects.", again)
    return Check(wire.what, "ok", f"`{' '.join(command)}` answers.")


def _skills(host: Host, root: Path, commit: str) -> Iterator[Check]:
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


def _rules_that_escape(host: Host, rules: list[Rule]) -> Iterator[Check]:
    """Yield the binding Rules that cannot hold in this host, however well it is connected."""
    if not host.hooked_events:
        return
    if host.answers_escape and (names := [rule.id for rule in rules if rule.stage == "output"]):
        yield Check(
            "rules", "todo", f"{host.answers_escape} That concerns {listed(names)}.", "Check with `hugskill audit`."
        )
    foreign = {tool for other in all_hosts() for tool in other.file_tools} - host.file_tools
    if names := [rule.id for rule in rules if rule.selector.tools and foreign.issuperset(rule.selector.tools)]:
        detail = f"It has none of the tools that are named in {listed(names)}."
        yield Check("rules", "todo", detail, "Select files with `writes:` or `reads:`, which hold in every host.")


def _use(host: Host, root: Path, store: Store) -> Check:
    """Say whether the host really calls the hook, which only its sessions can show."""
    if not host.hooked_events:
        return Check("use", "todo", "Only the agent can show that it works.", host.by_hand)
    private = Path(private_folder(str(root)))
    if missed := _session_without_the_hook(host, root, store, (private / CONNECTION).stat().st_mtime):
        fix = f"{host.by_hand} A session that calls the hook clears this. `hugskill audit` checks what was missed."
        return Check("use", "fail", f"Its latest session here, {missed}, ran without the hook.", fix)
    if (private / f"{SEEN}{host.name}").exists():
        return Check("use", "ok", "The host has called the hook.")
    return Check("use", "todo", "The host has not called the hook yet.", host.by_hand)


def _session_without_the_hook(host: Host, root: Path, store: Store, connected_at: float) -> str | None:
    """Return the host's latest session since `connect`, if it made calls and the hook knows nothing of it."""

    def written_at(path: Path) -> float:
        # A session in a database has no time of its own, and the latest changes are in the log beside it.
        files = (path, path.parent, Path(f"{path.parent}-wal"))
        return max((os.path.getmtime(file) for file in files if os.path.isfile(file)), default=0)

    found = (path for path in find_transcripts(root, required=False) if host.transcripts_folder() in path.parents)
    latest = sorted((path for path in found if written_at(path) > connected_at), key=written_at)[-5:]
    runs = [run for path in latest for run in read_file(path, []) if run.time and run.calls and not run.parent]
    run = max(runs, key=lambda run: run.time or "", default=None)
    if not run or not run.time or not run.session or datetime.fromisoformat(run.time).timestamp() < connected_at:
        return None
    return None if os.path.isdir(Session(str(store.repo.own_dir), run.session).folder) else run.session
