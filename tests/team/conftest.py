import os
import threading

import pytest

from tests.support import git
from tests.team.github import URL, GitHub


@pytest.fixture
def github(hub, program, tmp_path, monkeypatch):
    """`hub` has been pushed to it. For github.localhost, `gh` speaks plain HTTP, and the stand-in is its proxy."""
    bare = tmp_path / "remote.git"
    git(".", "init", "-q", "--bare", "-b", "main", bare)
    git(".", "config", "--global", f"url.{bare}.insteadOf", URL)
    git(hub, "remote", "add", "origin", URL)
    git(hub, "push", "-qu", "origin", "main")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/gh").symlink_to(program("gh"))
    with GitHub(bare) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("GH_TOKEN", "made-up")
        monkeypatch.setenv("GH_TELEMETRY", "false")
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
        yield server
        server.shutdown()
