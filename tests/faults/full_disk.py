"""Run one command on a disk with less and less room. It is started in a mount namespace of its own."""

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
    place = copy("template", disk / "place")
    free = os.statvfs(disk).f_bavail
    command(place)
    needed, after, failures = max(20, free - os.statvfs(disk).f_bavail + 2), state(place), 0
    for room in sorted({needed * step // 9 for step in range(10)}):
        place = copy("template", disk / "place")
        (disk / "filler").write_bytes(bytes((os.statvfs(disk).f_bavail - room) * BLOCK))
        try:
            command(place)
        except (HugskillError, OSError) as error:
            failures += 1
            assert "disk" in f"{error} {getattr(error, 'hint', 'disk')}", error
        (disk / "filler").unlink()
        verify(place, command, before, after)
    assert failures > 2


if __name__ == "__main__":
    main(sys.argv[1])
