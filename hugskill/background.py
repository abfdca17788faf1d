"""The process that a hook starts and leaves: `python -m hugskill.background JOB HUB`. It does one job, and ends."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hugskill import switches
from hugskill.disk import write_whole
from hugskill.errors import HugskillError
from hugskill.git.repository import Repo
from hugskill.hook.launching import FETCH, LEARN, REMEMBER, is_due, stamp_of
from hugskill.hook.news import announce
from hugskill.hub import Hub
from hugskill.transcripts.redaction import Redactor

_LOWEST_PRIORITY = 19


def run(job: str, folder: str, project: str | None = None) -> None:
    """Do one job, unless another process is at it or has just done it. What goes wrong is kept for `doctor`."""
    hub, repo = Hub(folder), Repo(Path(folder))
    stamp = stamp_of(repo.own_dir, job)
    stamp.parent.mkdir(parents=True, exist_ok=True)
    fault = stamp.with_suffix(".fault")
    try:
        if job == REMEMBER:
            hub.remember(sys.stdin.buffer.read().decode(), project)
        else:
            with FileLock(stamp.with_suffix(".lock"), timeout=0):
                if not is_due(repo.own_dir, job):
                    return
                stamp.touch()
                {LEARN: _learn, FETCH: _fetch}[job](hub, repo)
                announce(repo.own_dir)
        fault.unlink(missing_ok=True)
    except Timeout:
        return
    except Exception as error:  # noqa: BLE001 - nobody is there to see a traceback.
        said = f"{error.message} {error.hint}" if isinstance(error, HugskillError) else f"{error!r}."
        with suppress(OSError):
            write_whole(fault, Redactor().message(said.strip()).encode(errors="replace"))


def _learn(hub: Hub, repo: Repo) -> None:
    if hasattr(os, "nice"):
        os.nice(_LOWEST_PRIORITY)
    hub.learn(queued=True, use_model=switches.is_on(repo, switches.AUTO_MODEL))
    if repo.remote and switches.is_on(repo, switches.AUTO_SHARE):
        hub.share_counts(unattended=True)


def _fetch(hub: Hub, repo: Repo) -> None:
    hub.fetch()


if __name__ == "__main__":
    run(*sys.argv[1:])
