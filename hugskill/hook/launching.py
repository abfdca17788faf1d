"""Start a detached process for work that the hook cannot wait for. `hugskill.background` does it, and then ends."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from hugskill import switches
from hugskill.git.repository import Repo
from hugskill.hook.queueing import QUEUE
from hugskill.hook.scope import Scope

LEARN, FETCH, REMEMBER = "learn", "fetch", "remember"
_PAUSES = {LEARN: 600, FETCH: 300}
"""The least seconds from one start of a job to the next."""
_SWITCHES = {LEARN: switches.AUTO_LEARN, FETCH: switches.AUTO_FETCH}


def stamp_of(state_dir: Path, job: str) -> Path:
    """Return the file whose time says when a job last started."""
    return state_dir / "background" / f"{job}.started"


def is_due(state_dir: Path, job: str) -> bool:
    """Say whether a job's pause is over. A stamp from the future, after the clock was set back, holds up nothing."""
    with suppress(OSError):
        return not -1 < time.time() - stamp_of(state_dir, job).stat().st_mtime < _PAUSES[job]
    return True


def start_what_is_due(scope: Scope, *jobs: str) -> None:
    """Start those of these jobs that have something to do, are switched on, and have not run a moment ago."""
    repo, state_dir = Repo(Path(scope.hub).expanduser()), Path(scope.git_dir, "hugskill")
    for job in (job for job in jobs if is_due(state_dir, job)):
        has_work = any((state_dir / QUEUE).glob("*.json")) if job == LEARN else repo.remote
        if has_work and switches.is_on(repo, _SWITCHES[job]):
            with suppress(OSError):
                start(scope, job)


def start(scope: Scope, job: str, given: str = "") -> None:
    """Start a job with no terminal and none of the host's pipes, so that the host neither waits for it nor ends it."""
    import subprocess

    hub = os.path.abspath(os.path.expanduser(scope.hub))
    # With -P, a folder called hugskill in the working directory is not taken for this package.
    command = [sys.executable, "-P", "-m", "hugskill.background", job, hub, *([scope.project] if given else [])]
    windows_flags = sum(getattr(subprocess, name, 0) for name in ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS"))
    process = subprocess.Popen(
        command,
        cwd=hub,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=windows_flags,
    )
    if process.stdin:
        with process.stdin:
            process.stdin.write(given.encode())
