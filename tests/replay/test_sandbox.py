import getpass
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from hugskill.git.repository import SYMLINK, File
from hugskill.replay.sandbox.jobs import Job, Limits
from hugskill.replay.sandbox.runner import NoSandbox, Sandbox
from tests.support import free_port, wait_for, write_tree


@pytest.fixture
def over_ssh(sandbox, tmp_path):
    """The documented template, against a real sshd on loopback."""
    if not shutil.which("ssh") or not Path("/usr/sbin/sshd").exists():
        pytest.skip("OpenSSH is not installed")
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name], check=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    port = free_port()
    config = f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
    config += f"StrictModes no\nPidFile none\nPasswordAuthentication no\nPermitUserRC no\nSetEnv HOME={tmp_path}/home\n"
    write_tree(".", {"sshd_config": config, "known": f"[127.0.0.1]:{port} {Path('host.pub').read_text()}"})
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", tmp_path / "sshd_config"]) as server:
        wait_for(port)
        client = [
            "ssh",
            "-F",
            "none",
            "-i",
            f"{tmp_path}/user",
            "-p",
            str(port),
            "-o",
            f"UserKnownHostsFile={tmp_path}/known",
        ]
        yield Sandbox(
            {"command": [*client, "-T", "-o", "BatchMode=yes", f"{getpass.getuser()}@127.0.0.1", "{bubblewrap}"]}
        )
        server.terminate()


@pytest.fixture(params=["sandbox", "over_ssh"])
def either(request):
    return request.getfixturevalue(request.param)


def python(box, source, **limits):
    return box.run(Job(["python3", "-c", source], {}, limits=Limits(**limits)))


def test_files_and_input_go_in_and_what_is_kept_comes_back(either):
    files = {"work/a b.txt": File("é\n".encode()), "work/link": File(b"a b.txt", SYMLINK)}
    command = ["sh", "-c", "cat link - > out; echo \"$WORD\" '$(x)'; echo oops >&2; exit 3"]
    result = either.run(Job(command, files, b"in", env={"WORD": "it's"}, keep=["work"]))
    assert (result.code, result.stdout, result.stderr) == (3, b"it's $(x)\n", b"oops\n")
    assert result.files == {**files, "work/out": File("é\nin".encode())}


def test_it_reads_and_writes_nothing_outside(either, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    secret = write_tree(tmp_path, {"secret": "s"}) / "secret"
    script = (
        f"cat {secret} /etc/shadow {__file__}; for f in {secret} /usr/planted /planted; do echo x > $f && echo $f; done"
    )
    assert either.run(Job(["sh", "-c", f"{script}; env | grep PRIVATE"], {})).stdout == b""
    assert (secret.read_text(), Path("/usr/planted").exists()) == ("s", False)


def test_it_cannot_reach_a_listener_unless_it_is_given_the_network(either):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        job = Job(["python3", "-c", f"import socket; socket.create_connection({listener.getsockname()}, 2)"], {})
        assert (b"ConnectionRefusedError" in either.run(job).stderr, either.run(job._replace(network=True)).code) == (
            True,
            0,
        )


def test_nothing_outlives_its_time_limit(either):
    mark = f"{os.getpid()}.5"
    result = either.run(
        Job(["sh", "-c", f"trap '' TERM HUP; setsid sleep {mark} & sleep {mark}"], {}, limits=Limits(0.5))
    )
    for _ in range(300):
        if not (alive := [one for one in psutil.process_iter(["cmdline"]) if one.info["cmdline"] == ["sleep", mark]]):
            break
        time.sleep(0.1)
    assert (result.limit, alive) == ("time", [])


def test_one_process_cannot_exceed_the_memory(either):
    assert [python(either, f"bytearray({size} << 20)", seconds=60).code for size in (50, 200)] == [0, 1]


@pytest.mark.parametrize(
    "source",
    [
        "import os, time; os.fork(); os.fork(); kept = b'x' * (70 << 20); time.sleep(60)",
        (
            "import mmap, time; m = mmap.mmap(-1, 400 << 20); [m.write(b'x' * (1 << 20)) for _ in range(400)];"
            " time.sleep(60)"
        ),
    ],
)
def test_nor_can_several_or_shared_memory(sandbox, source):
    assert python(sandbox, source, seconds=60).limit == "memory"


def test_processes_output_and_disk_are_limited(sandbox):
    forks = sandbox.run(Job(["sh", "-c", "for n in $(seq 60); do sleep 1 & done"], {}, limits=Limits(60, 1024, 8)))
    assert b"fork" in forks.stderr
    assert sandbox.run(Job(["yes"], {}, limits=Limits(60))).limit == "output"
    assert (
        b"No space"
        in sandbox.run(
            Job(["sh", "-c", "for n in 1 2 3; do head -c 50M /dev/zero > $n; done"], {}, limits=Limits(60))
        ).stderr
    )


@pytest.mark.parametrize("command", [["no-such-runner", "{script}"], ["false", "{script}"]])
def test_a_back_end_that_does_not_start_is_no_sandbox(command):
    with pytest.raises(NoSandbox, match=command[0]):
        Sandbox({"command": command}).run(Job(["true"], {}))
