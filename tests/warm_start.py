"""Run the program in a fork of a process that has already imported it. Importing is most of what a short command costs.

Each run is still a process of its own, with its own folder, environment, streams and exit code. This file is both the
client, `run_warm`, and the server that it starts.
"""

import atexit
import gc
import json
import os
import runpy
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

PRELOADED = """
    hugskill.results hugskill.cli.main hugskill.cli.quick_recall hugskill.check.judge hugskill.learning.learn
    filelock isal.igzip jsonschema msgspec.json psutil rank_bm25 ruamel.yaml
""".split()
LONGEST_INPUT = 1000
"""As many characters as any pipe holds before they are read."""


def run_warm(args, env, stdin):
    """Run `hugskill` with these arguments. Return its exit code, its output and its errors."""
    server = _server()
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        request = {"args": args, "env": env, "cwd": os.getcwd(), "stdin": stdin, "outputs": [out.name, err.name]}
        print(json.dumps(request), file=server.stdin, flush=True)
        code = int(server.stdout.readline())
        return code, Path(out.name).read_text(encoding="utf-8"), Path(err.name).read_text(encoding="utf-8")


@cache
def _server():
    # numpy would start threads, which a fork does not copy.
    env = {"PATH": os.environ["PATH"], "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([sys.executable, "-P", __file__], cwd="/", env=env, text=True, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    """Fork for each request, and answer with the exit code. Only the fork returns, and it returns its request."""
    for name in PRELOADED:
        # A module that has moved costs only speed.
        with suppress(ModuleNotFoundError):
            import_module(name)
    import typer

    from hugskill.cli.app import app_for

    typer.main.get_command(app_for())
    gc.freeze()
    for line in sys.stdin:
        if not (pid := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
    sys.exit()


def _become_the_program(args, env, cwd, stdin, outputs):
    reading, writing = os.pipe()
    os.write(writing, stdin.encode())
    os.close(writing)
    for descriptor, opened in enumerate([reading, *(os.open(path, os.O_WRONLY) for path in outputs)]):
        os.dup2(opened, descriptor)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.path.insert(0, cwd)
    sys.argv[1:] = args
    runpy.run_module("hugskill", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _become_the_program(**_serve())
