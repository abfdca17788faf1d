"""The transcripts that wait for `hugskill learn`: a small file for each session."""

import json
import os

from hugskill.connections import private_folder
from hugskill.disk import write_whole
from hugskill.hook.scope import Scope
from hugskill.transcripts.redaction import Redactor

QUEUE = "queue"
SEEN = "seen-"
"""Before a host's name, beside a project's connection: that host has called the hook."""


def enqueue(scope: Scope) -> None:
    """Note the session's transcript for the next `learn`, and that this host has called the hook."""
    event = scope.event
    path = event.host.transcript_of(event.fields)
    if scope.connection and not os.path.exists(
        seen := f"{private_folder(scope.connection['root'])}/{SEEN}{event.host.name}"
    ):
        write_whole(seen, b"")
    # A path with a secret in it cannot be kept, and redacted it would lead nowhere.
    if path and Redactor().message(path) == path:
        session = Redactor().text(event.session)
        entry = {"transcript": path, "session": session, "host": event.host.name, "project": scope.project}
        write_whole(f"{scope.git_dir}/hugskill/{QUEUE}/{scope.session.name}.json", json.dumps(entry).encode())
