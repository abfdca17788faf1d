"""Run a real host with an empty home, a made-up key, and no network but a scripted model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.hosts import scripted_model
from tests.hosts.recipes import CODEX_CONFIG, ENVIRONMENTS, PLACES, command_of, settings_of
from tests.support import write_tree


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


def clean_env(programs, others=()):
    """`programs` is the folder with the real `claude` and `codex`."""
    folders = [Path(sys.executable).parent, programs, *others, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
    Path("tmp").mkdir(exist_ok=True)
    own = {name: os.environ[name] for name in ("HOME", "HUGSKILL_BACKGROUND") if name in os.environ}
    return {**own, "PATH": os.pathsep.join(map(str, folders)), "TMPDIR": os.path.abspath("tmp")}


def host_env(programs, host, codex_config=""):
    """The environment in which a host talks to the scripted model."""
    with_newer_node = [programs.parents[1] / folder for folder in ("hosts/node_modules/.bin", "node/bin")]
    env = clean_env(programs, () if host in ("claude-code", "codex") else with_newer_node)
    if host == "codex":
        write_tree(env["HOME"], {".codex/config.toml": CODEX_CONFIG + codex_config})
    return env | ENVIRONMENTS[host]


def point_at_model(host, project):
    """Give a host the settings that it needs for the scripted model. That comes before `connect`, as a user's do."""
    write_tree(os.environ["HOME"], settings_of(host, project))


def run_agent(programs, host, project, task, script, *more, **variables):
    """The requests that reached the model, without side questions such as for a title."""
    env = host_env(programs, host, f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n')
    name, *words = command_of(host, task)
    program = programs.parents[1] / PLACES[host] / name
    done, requests = beside_model(script, [program, *words, *more], project, env | {"PWD": str(project)} | variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return [request for request in requests if json.loads(request).get("tools")]
