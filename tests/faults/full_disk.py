"""Run one command on a disk with from no room to enough. It is started in a mount namespace of its own."""

import os
import subprocess
import sys
from pathlib import Path

from hugskill import HugskillError
from tests.faults.rig import copy, prepare, state, verify

BLOCK = 4096


def main(name):
    command, disk = prepare(Path("template").absolute())[name], Path("disk").absolute()
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
    before = state(copy("template", disk / "place"))
    command(place := copy("template", disk / "place"))
    after, failures = state(place), 0
    for room in (0, 1, 2, 3, 4, 5, 7, 10, 14, 20, 28, 40, 56, 80):
        place = copy("template", disk / "place")
        (disk / "filler").write_bytes(bytes((os.statvfs(disk).f_bavail - room) * BLOCK))
        try:
            command(place)
        except (HugskillError, OSError) as error:
            failures += 1
            assert "disk" in f"{error} {getattr(error, 'hint', 'disk')}", error
        (disk / "filler").unlink()
        verify(place, command, before, after)
    assert 0 < failures < 14


if __name__ == "__main__":
    main(sys.argv[1])
