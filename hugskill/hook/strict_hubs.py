"""Remember outside a hub that it has `on_fault: deny`, so that this still holds when its folder is gone."""

import os
from contextlib import suppress

from hugskill.connections import data_folder
from hugskill.text import digest


def _mark(hub: str) -> str:
    return os.path.join(data_folder(), "deny-on-fault", digest(os.path.realpath(os.path.expanduser(hub))))


def note_policy(hub: str, on_fault: str) -> None:
    """Record what the hub in this folder wants done with a call that cannot be checked."""
    with suppress(OSError):
        if on_fault != "deny":
            os.unlink(_mark(hub))
        elif not was_strict(hub):
            from hugskill.disk import write_whole

            write_whole(_mark(hub), os.fsencode(hub))


def was_strict(hub: str) -> bool:
    """Say whether the hub in this folder had `on_fault: deny` when it was last read."""
    return os.path.exists(_mark(hub))
