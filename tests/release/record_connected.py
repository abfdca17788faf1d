"""Store a hub and a connected project as a release wrote them. Run it once, with the folder of its source."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import git, mistaken_runs, write_runs

HERE = Path(__file__).absolute().parent
BUNDLE, FILES, ROOT = HERE / "connected.bundle", HERE / "connected.json", "<root>"
"""The hub's refs, the files that git does not carry, and what stands in those for the folder that held both."""


def runs():
    return [*mistaken_runs(6), *mistaken_runs(6, 10, project="blog"), *mistaken_runs(6, 20, project="wiki")]


def record(release):
    def hugskill(*words):
        command = [sys.executable, "-m", "hugskill", "--hub", "hub", *words, "--json"]
        return json.loads(subprocess.check_output(command, env={**os.environ, "PYTHONPATH": release}))

    git(".", "init", "-q", "shop")
    hugskill("init", "--no-github")
    hugskill("learn", write_runs(runs()))
    for host in ("claude-code", "codex"):
        hugskill("connect", host, "shop")
    hugskill("approve", "shop-use-tools-verify", "--yes")
    hugskill("reject", "wiki-use-tools-verify", "--reason", "Not wanted")
    hugskill("remember", "I prefer short commit subjects")
    hugskill("approve", hugskill("remember", "Releases are on Fridays", "--share")["proposal"]["id"], "--yes")
    git("hub", "bundle", "create", "-q", BUNDLE, "--all")
    patterns = (
        "shop/.[!g]*",
        "shop/.[!g]*/**/*",
        "shop/.git/hugskill/*",
        "shop/.git/info/*",
        "hub/.git/hugskill/*.json",
    )
    paths = sorted(path for pattern in patterns for path in Path().glob(pattern) if path.is_file())
    files = {path.as_posix(): path.read_text().replace(os.getcwd(), ROOT) for path in paths}
    FILES.write_text(json.dumps(files, indent=1) + "\n")


if __name__ == "__main__":
    source = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        kept = {"PATH": os.environ["PATH"], "HOME": folder, "GIT_CONFIG_NOSYSTEM": "1"}
        os.environ.clear()
        os.environ.update(kept)
        os.chdir(folder)
        Path(".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n")
        record(source)
