"""Wait for what a hook has started in the background."""

import os
import time

import psutil


def jobs_of(hub):
    """The background processes that work on this hub."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if {"hugskill.background", str(hub.path)} <= set(process.info["cmdline"] or ())
    ]


def until_idle(hub):
    deadline = time.monotonic() + 280
    while jobs_of(hub):
        assert time.monotonic() < deadline, "a background job did not end"
        time.sleep(0.05)


def age_stamps(hub, seconds=3600):
    """Let so much time have passed since each job last started."""
    for stamp in (hub.path / ".git/hugskill/background").glob("*.started"):
        os.utime(stamp, (time.time() - seconds,) * 2)
