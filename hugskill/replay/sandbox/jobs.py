"""A job for a sandbox, and the one stream that carries it there and back.

Files go in and come out as a tar stream, so no folder of this machine is shared, and any command that can run
`sh` somewhere is a back end.
"""

import io
import shlex
import tarfile
from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

from hugskill.git.repository import EXECUTABLE, REGULAR, SYMLINK, File

STARTED = b"hugskill-started\n"
"""The first thing on standard error once the back end itself has worked."""
PATH = "/usr/local/bin:/usr/bin:/bin"
MEGABYTE = 1 << 20


class Limits(NamedTuple):
    """What a job may use."""

    seconds: float = 5
    memory: int = 128
    """In megabytes, for all its processes together, and again for its files."""
    processes: int = 32
    output: int = MEGABYTE


class Job(NamedTuple):
    """A command to run in the sandbox, with its files."""

    command: Sequence[str]
    files: Mapping[str, File]
    """It starts in `work/`, with `home/` as its home. $JOB is the folder above."""
    stdin: bytes = b""
    limits: Limits = Limits()
    env: Mapping[str, str] = {}
    keep: Sequence[str] = ()
    """Folders to bring back."""
    network: bool = False
    mounts: Sequence[str] = ()
    """Paths of this machine that it may read."""


class Result(NamedTuple):
    """How a job ended, with what it printed and the files that it kept."""

    code: int
    stdout: bytes
    stderr: bytes
    seconds: float
    limit: str | None = None
    """`time`, `memory` or `output`, if it was stopped for that."""
    files: Mapping[str, File] = {}

    @property
    def trouble(self) -> str | None:
        """What went wrong, in words, or None."""
        if self.limit:
            return f"it ran over its {self.limit} limit"
        last = self.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
        return f"it exited with {self.code}{': ' if last else ''}{last}" if self.code else None


def script_for(job: Job) -> str:
    """Return the script that a back end runs, with the job's stream on standard input. It holds nothing secret."""
    limits = job.limits
    run = f'timeout -s KILL {ceil(limits.seconds) + 1} env -i JOB="$JOB" sh ../run <../stdin'
    capped = f"(ulimit -d {limits.memory * 1024}; ulimit -f {limits.memory * 2048}; ulimit -c 0; cd work; exec {run})"
    kept = f"{capped} >stdout; code=$?; tar cf - stdout {shlex.join(job.keep)} 2>/dev/null; exit $code"
    return (
        'JOB=${JOB:-$(mktemp -d)} && cd "$JOB" || exit; trap \'cd /; rm -rf "$JOB" 2>/dev/null\' EXIT;'
        f" mkdir work home && tar xf - || exit; echo {STARTED.decode().strip()} >&2; {kept if job.keep else capped}"
    )


def packed(job: Job) -> bytes:
    """Pack a job's files, command and input as a tar stream."""
    variables = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in job.env.items())
    run = (
        f'export PATH={PATH} HOME="$JOB/home" LANG=C.UTF-8\n{variables}rm "$JOB/run"\nexec {shlex.join(job.command)}\n'
    )
    files = {**job.files, "run": File(run.encode(errors="replace")), "stdin": File(job.stdin)}
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", format=tarfile.GNU_FORMAT) as archive:
        # Links go last, so that no file is written through one.
        for name, file in sorted(files.items(), key=lambda item: item[1].mode == SYMLINK):
            member = tarfile.TarInfo(name)
            member.mode, member.mtime = 0o755 if file.mode == EXECUTABLE else 0o644, 1_700_000_000
            if file.mode == SYMLINK:
                member.type, member.linkname = tarfile.SYMTYPE, file.data.decode(errors="surrogateescape")
            else:
                member.size = len(file.data)
            archive.addfile(member, io.BytesIO(file.data))
    return stream.getvalue()


def unpacked(data: bytes, keep: Sequence[str]) -> dict[str, File]:
    """Unpack a job's files into memory. It may have forged the stream, so a name that was not asked for is dropped."""
    files: dict[str, File] = {}
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for member in archive:
                is_asked = member.name == "stdout" or member.name.startswith(tuple(f"{name}/" for name in keep))
                if not is_asked or ".." in member.name.split("/") or member.issparse():
                    continue
                if member.issym():
                    files[member.name] = File(member.linkname.encode(errors="surrogateescape"), SYMLINK)
                elif member.islnk() and member.linkname in files:
                    files[member.name] = files[member.linkname]
                elif member.isreg() and (content := archive.extractfile(member)):
                    files[member.name] = File(content.read(), EXECUTABLE if member.mode & 0o100 else REGULAR)
    except tarfile.TarError:
        return {}
    return files
