"""Run the real Claude Code or Codex with an empty home, a made-up key, and no network but a scripted model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.hosts import scripted_model
from tests.support import write_tree

URL = f"http://127.0.0.1:{scripted_model.PORT}"
CLAUDE_ENV = {
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_API_KEY": "made-up",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}
CODEX_CONFIG = f"""
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 30000
[analytics]
enabled = false
[features]
plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""


def beside_model(script, command, cwd, env):
    """What the command gave, and the requests that reached the model."""
    folder = Path(tempfile.mkdtemp(dir="."))
    write_tree(folder, {"script": json.dumps(script), "log": ""})
    files = [str((folder / name).absolute()) for name in ("script", "log")]
    rig = [shutil.which("unshare"), "-n" if os.geteuid() == 0 else "-rn", sys.executable, scripted_model.__file__]
    done = subprocess.run(
        [*rig, *files, *map(str, command)], cwd=cwd, env=env, capture_output=True, text=True, timeout=300
    )
    return done, (folder / "log").read_text().splitlines()


def clean_env(programs):
    folders = [Path(sys.executable).parent, programs, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
    Path("tmp").mkdir(exist_ok=True)
    own = {name: os.environ[name] for name in ("HOME", "HUGSKILL_BACKGROUND") if name in os.environ}
    return {**own, "PATH": os.pathsep.join(map(str, folders)), "TMPDIR": os.path.abspath("tmp")}


def host_env(programs, host, codex_config=""):
    """The environment in which a host talks to the scripted model."""
    env = clean_env(programs)
    if host == "codex":
        write_tree(env["HOME"], {".codex/config.toml": CODEX_CONFIG + codex_config})
    return env | ({"SCRIPTED_KEY": "made-up"} if host == "codex" else CLAUDE_ENV)


def run_agent(programs, host, project, task, script):
    """The requests that reached the model."""
    env = host_env(programs, host, f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n')
    if host == "codex":
        command = ["codex", "exec", "--json", "-s", "workspace-write", "--dangerously-bypass-hook-trust", task]
    else:
        command = ["claude", "-p", task, "--permission-mode", "default", "--allowedTools", "Bash,Skill,mcp__hugskill"]
    done, requests = beside_model(script, [programs / command[0], *command[1:]], project, env)
    assert done.returncode == 0, done.stdout + done.stderr
    return requests
