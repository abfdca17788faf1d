"""The command lines that put a script into bubblewrap."""

import os
import random
from collections.abc import Iterator

from hugskill.replay.sandbox.jobs import MEGABYTE, PATH, Job

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/ca-trust")
_OWN_PROCESSES = 6


def _walls(job: Job) -> list[str]:
    readable = (*_SYSTEM, *(_NETWORK if job.network else ()))
    scratch = ["--perms", "1777", "--size", str(job.limits.memory * MEGABYTE), "--tmpfs"]
    parents = sorted({parent for path in (*readable, *job.mounts) for parent in _above(path)} - {"/tmp"})
    return [
        *("--die-with-parent", "--new-session", "--clearenv", "--setenv", "PATH", PATH, "--setenv", "JOB", "/job"),
        *("--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"),
        *(["--unshare-net"] if not job.network else []),
        *("--proc", "/proc", "--dev", "/dev", *scratch, "/dev/shm", *scratch, "/tmp", *scratch, "/job"),
        *(word for parent in parents for word in ("--perms", "0755", "--dir", parent)),
        *(word for path in readable for word in ("--ro-bind-try", path, path)),
        *(word for path in job.mounts for word in ("--ro-bind", path, path)),
        *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/job"),
    ]


def _above(path: str) -> Iterator[str]:
    while (path := os.path.dirname(path)) not in ("/", ""):
        yield path


def _start(job: Job, script: str) -> list[str]:
    return ["prlimit", f"--nproc={job.limits.processes + _OWN_PROCESSES}", "sh", "-c", script]


def as_user(job: Job, script: str) -> list[str]:
    """Return the command line that runs a job as an ordinary user."""
    return ["bwrap", "--unshare-user", "--cap-drop", "ALL", *_walls(job), *_start(job, script)]


def ways(job: Job, script: str) -> list[list[str]]:
    """Return the command lines to try in turn.

    Root can ignore a limit on processes, so it becomes a user of no account.
    """
    if not _is_real_root():
        return [as_user(job, script)]
    user = random.SystemRandom().randrange(61184, 65519)
    drop = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--no-new-privs"]
    rights = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    return [["bwrap", *rights, *_walls(job), *drop, *_start(job, script)], [*drop, *as_user(job, script)]]


def _is_real_root() -> bool:
    """Say whether this is the machine's root. Root of a namespace with one user in it is only that user."""
    try:
        with open("/proc/self/uid_map") as mapping:
            return os.geteuid() == 0 and mapping.read().split()[2:] != ["1"]
    except OSError:
        return False
