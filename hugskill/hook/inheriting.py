"""Give a session that was forked, or resumed after its log was dropped, the history that its transcript has."""

import os
from pathlib import Path

from filelock import FileLock

from hugskill.hook.after_call import keep_call
from hugskill.hook.judging import redacted
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import LACKS_PAST, SAID, TASK
from hugskill.transcripts.files import read_file


def inherit(scope: Scope) -> None:
    """Log what the session's transcript holds.

    A host may write a fork's transcript only when the model has answered, so this is tried until the first call.
    """
    session, event = scope.session, scope.event
    path = event.host.transcript_of(event.fields)
    with FileLock(f"{session.folder}/lock", timeout=50):
        if not session.lacks_its_past:
            return
        files = event.host.files_of(Path(path)) if path else []
        runs = sorted((run for file in files for run in read_file(file, [])), key=lambda run: run.time or "")
        for run in runs:
            is_a_persons = not run.parent and run.asked_by not in ("agent", "host")
            if is_a_persons:
                session.append(TASK, [redacted(run.task)])
            for number in range(-1, len(run.calls)):
                if number >= 0 and not run.calls[number].blocked and run.calls[number].result is not None:
                    keep_call(scope, run.calls[number])
                for message in run.user_messages if is_a_persons else ():
                    if message.after_call == number:
                        session.append(SAID, [redacted(message.text)])
        if runs or event.kind == "before":
            os.unlink(f"{session.folder}/{LACKS_PAST}")
