"""Run one command on a disk with from no room to enough. It is started in a mount namespace of its own."""

import os
import subprocess
import sys
from pathlib import Path

from hugskill import HugskillError
from tests.faults.rig import copy, prepare, state, verify

BLOCK = 4096
ROOMS = (0, 1, 2, 3, 4, 5, 7, 10, 14, 20, 28, 40, 56, 80)
"""How many blocks are free."""
FEWER_ROOMS = {"purge": (0, 4, 1, 10, 160), "reflect": (2, 20, 160), "background": (3, 40, 400)}


def main(name, is_thorough):
    command, disk = prepare(Path("template").absolute(), name), Path("disk").absolute()
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
    before = state(copy("template", disk / "place"))
    command(place := copy("template", disk / "place"))
    after, failures = state(place), 0
    rooms = FEWER_ROOMS[name][:: 1 if is_thorough else 2] if name in FEWER_ROOMS else ROOMS
    for room in rooms:
        place = copy("template", disk / "place")
        (disk / "filler").write_bytes(bytes((os.statvfs(disk).f_bavail - room) * BLOCK))
        try:
            command(place)
        except (HugskillError, OSError) as error:
            failures += 1
            assert "disk" in f"{error} {getattr(error, 'hint', 'disk')}", error
        (disk / "filler").unlink()
        verify(place, command, before, after)
    assert 0 < failures < len(rooms)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2] == "True")
