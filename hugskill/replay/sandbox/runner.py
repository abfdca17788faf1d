"""Run a job in the configured sandbox, and stop it at its limits."""

import os
import re
import selectors
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hugskill.errors import Inconclusive
from hugskill.replay.sandbox import bubblewrap
from hugskill.replay.sandbox.jobs import MEGABYTE, STARTED, Job, Limits, Result, packed, script_for, unpacked
from hugskill.text import one_line

_POLL = 0.02
_STARTUP_SECONDS = 120
_STDERR = 64_000


class NoSandbox(Inconclusive):
    """Raised when no sandbox can be started."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"There is no sandbox to run it in: {reason}",
            "Install bubblewrap, or set `sandbox.command` in hugskill.yaml; docs/replay.md has examples.",
        )


class Sandbox:
    """Runs jobs in bubblewrap, or by a configured command. `settings` are the config's `sandbox`."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._template: list[str] = settings.get("command") or []
        self.limits = Limits(
            **{name: settings[name] for name in ("seconds", "memory", "processes") if name in settings}
        )

    @property
    def is_local(self) -> bool:
        """Whether it is bubblewrap on this machine."""
        return not self._template

    def run(self, job: Job) -> Result:
        """Run a job. It raises NoSandbox rather than run anything outside one."""
        script, stream, reasons = script_for(job), packed(job), []
        for command in [self._filled(job, script)] if self._template else bubblewrap.ways(job, script):
            try:
                result = _supervise(command, stream, job.limits, self.is_local)
            except OSError as error:
                reasons.append(f"{command[0]} cannot be started ({error.strerror}).")
                continue
            before, started, stderr = result.stderr.partition(STARTED)
            if started:
                files = unpacked(result.stdout, job.keep) if job.keep else {}
                stdout = files.pop("stdout").data if "stdout" in files else b"" if job.keep else result.stdout
                return result._replace(stdout=stdout, stderr=stderr, files=files)
            reasons.append(one_line(before.decode(errors="replace"), 300) or f"{command[0]} did not start the job.")
        raise NoSandbox(reasons[0])

    def _filled(self, job: Job, script: str) -> list[str]:
        values = {
            **{name: str(value) for name, value in job.limits._asdict().items()},
            "script": script,
            "bubblewrap": shlex.join(bubblewrap.as_user(job, script)),
            "network": "bridge" if job.network else "none",
        }
        return [re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), word) for word in self._template]


def _supervise(command: list[str], stream: bytes, limits: Limits, is_local: bool) -> Result:
    """Run a back end, and stop it at the limits. The clock starts when it has, and only local memory is weighed."""
    with tempfile.TemporaryFile() as stdin, selectors.DefaultSelector() as pipes:
        stdin.write(stream)
        stdin.seek(0)
        env = {"PATH": os.environ.get("PATH", os.defpath)} if is_local else None
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=stdin, stdout=pipe, stderr=pipe, env=env, start_new_session=True
        ) as process:
            assert process.stdout and process.stderr
            out, err = bytearray(), bytearray()
            pipes.register(process.stdout, selectors.EVENT_READ, out)
            pipes.register(process.stderr, selectors.EVENT_READ, err)
            began = weighed = time.monotonic()
            allowed, limit = _STARTUP_SECONDS, None
            try:
                while not limit and (pipes.get_map() or process.poll() is None):
                    for key, _ in pipes.select(_POLL if pipes.get_map() else 0.001):
                        key.data.extend(chunk := os.read(key.fd, 1 << 20))
                        if not chunk:
                            pipes.unregister(key.fileobj)
                    now = time.monotonic()
                    if allowed == _STARTUP_SECONDS and STARTED in err:
                        began, allowed = now, limits.seconds  # type: ignore[assignment]
                    limit = (
                        "output" if len(out) + len(err) > limits.output else "time" if now - began > allowed else None
                    )
                    if is_local and not limit and now - weighed > max(_POLL, (now - began) / 50):
                        weighed, limit = now, "memory" if _weight(process.pid) > limits.memory * MEGABYTE else None
            finally:
                if process.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
    shown = bytes(err if len(err) < 2 * _STDERR else err[:_STDERR] + err[-_STDERR:])
    return Result(process.returncode, bytes(out), shown, time.monotonic() - began, limit)


def _weight(pid: int) -> int:
    import psutil

    total = 0
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total
