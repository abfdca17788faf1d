"""The Run that a session starts from, and a file for one that the hub could not keep."""

import json
import os
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping
from typing import Any

from hugskill.cases.projects import project_of
from hugskill.cases.recording import made_safe
from hugskill.connections import connection_around
from hugskill.errors import BadInput
from hugskill.library.schemas import suggestion
from hugskill.runs import Run
from hugskill.text import listed
from hugskill.transcripts.fields import time_of
from hugskill.transcripts.homes import this_machine
from hugskill.transcripts.readers.native import run_from_json, run_to_json

_FIELDS = ("id", "session", "parent", "host", "model", "system_prompt", "asked_by", "cwd")


class _Clock:
    """Gives no two sessions the same start, since Runs with one task, one start and the same calls are one Case."""

    def __init__(self) -> None:
        self._lock, self._last = threading.Lock(), 0

    def next_start(self) -> str | None:
        with self._lock:
            self._last = max(self._last + 1, time.time_ns() // 1_000_000)
            # The half keeps a float's rounding from landing in the millisecond before.
            return time_of(self._last + 0.5)


_CLOCK = _Clock()


def begun(task: str, project: str | None, fields: Mapping[str, Any]) -> Run:
    """Return a Run that has no calls yet. A mistake in its fields is raised now, and not when the work is done."""
    if not isinstance(task, str):
        raise BadInput(f"A task must be text, and this is {type(task).__name__}.", "Give what the user asked for.")
    for name in (name for name in fields if name not in _FIELDS):
        raise BadInput(f"A session has no field `{name}`.", suggestion(name, _FIELDS) or f"It has {listed(_FIELDS)}.")
    given = {name: str(value) for name, value in fields.items() if value is not None}
    cwd = os.path.abspath(os.path.expanduser(given.get("cwd", ".")))
    if not (project := str(project or "").strip()):
        project = str(connection["project"]) if (connection := connection_around(cwd)) else project_of(cwd)
    platform, machine = this_machine()
    run = run_from_json({"id": uuid.uuid4().hex, **given, "task": task, "calls": [], "project": project, "cwd": cwd})
    return run._replace(time=_CLOCK.next_start(), platform=platform, machine=machine)


def set_aside(run: Run) -> str:
    """Write a Run, redacted, to a temporary file that only this user can read, and return its path."""
    line = json.dumps(run_to_json(made_safe(run)))
    with tempfile.NamedTemporaryFile("w", prefix="hugskill-run-", suffix=".jsonl", delete=False) as file:
        file.write(line + "\n")
    return file.name
