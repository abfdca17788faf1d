"""Start the hook and the MCP server with the very commands that a host's files hold."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from hugskill.hook.main import SWITCH
from hugskill.hosts.host import Host
from hugskill.hosts.registry import all_hosts
from hugskill.runs import REFUSAL_MARK
from hugskill.text import one_line, parsed

_SECONDS = 60
_FORBIDDEN = "hugskill approve ID"
_JUDGED = "is a person's decision"
_PLUGINS_COMMAND = r"COMMAND = (\[.*\])"
_COPILOTS_COMMAND = r'"bash": (".*")'
_MCP_PROBE = """
import anyio, sys
from mcp import Client, StdioServerParameters

async def main():
    async with Client(StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])) as client:
        result = await client.call_tool("recall", {"query": "doctor"})
    sys.exit(result.content[0].text if result.is_error else 0)

anyio.run(main)
"""


def hook_lines_in(text: str) -> list[str]:
    """Return the hook's command as a line for a shell, from one of hugskill's own files. Most have none."""
    if command := re.search(_PLUGINS_COMMAND, text):
        return [shlex.join(json.loads(command[1]))]
    return [json.loads(line) for line in dict.fromkeys(re.findall(_COPILOTS_COMMAND, text))]


def without_command(text: str) -> str:
    """Return one of hugskill's own files without the hook's command."""
    return re.sub(f"{_PLUGINS_COMMAND}|{_COPILOTS_COMMAND}", "", text)


def names_another_hub(line: str, hub: Path) -> bool:
    """Say whether a hook's command has a --hub of its own, which is not this one."""
    named = re.search(r"""--hub[ =]["']?(.+?)["']? hook """, line)
    return named is not None and Path(os.path.expandvars(named[1])).expanduser().resolve() != hub.resolve()


def fault_of_hooks(host: Host, lines: list[str], folder: Path) -> str | None:
    """Send a forbidden call to the hooks that a host would run in a folder, and say why none refuses it, if so."""
    name = next(name for name in host.hooked_events if host.events[name] == "before")
    event = {"hook_event_name": name, "tool_name": host.shell_tool, "tool_input": {"command": _FORBIDDEN}}
    env = {host.project_variable: str(folder)} if host.project_variable else {}
    said = "it lets a forbidden call run."
    for line in lines:
        done = _run(line, folder, json.dumps({**event, "cwd": str(folder)}), env)
        reason = re.search(rf'"({re.escape(REFUSAL_MARK)}[^"]*{_JUDGED}[^"]*)"', done.stdout)
        if reason and not done.returncode and parsed(done.stdout) == host.refusal("before", reason[1]):
            return None
        said = _last_words(done) or said
    return f"`{lines[-1]}` does not work in {folder}: {said}" if lines else f"No hook runs in {folder}."


def fault_of_server(command: list[str], folder: Path) -> str | None:
    """Start an MCP server and call a tool of it, and say why that fails, if so."""
    if not shutil.which(command[0]):
        return f"{command[0]} is not on PATH."
    done = _run([sys.executable, "-P", "-c", _MCP_PROBE, *command], folder, "", {})
    return f"`{shlex.join(command)}` does not work: {_last_words(done)}" if done.returncode else None


def _run(command: str | list[str], folder: Path, stdin: str, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    unset = {SWITCH, *(host.project_variable for host in all_hosts())}
    env = {key: value for key, value in os.environ.items() if key not in unset} | env
    try:
        return subprocess.run(
            command,
            shell=isinstance(command, str),
            input=stdin,
            cwd=folder,
            env=env,
            capture_output=True,
            text=True,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", f"it did not answer in {_SECONDS} seconds.")


def _last_words(done: subprocess.CompletedProcess[str]) -> str:
    return one_line((done.stderr or done.stdout).strip().rpartition("\n")[2], 300)
