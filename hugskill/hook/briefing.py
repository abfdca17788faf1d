"""At the start and on each prompt: the lessons and Notes that fit, each only once."""

import json
import os
import re
import time
from contextlib import suppress
from typing import Any

from hugskill.hook.queueing import enqueue
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import OFFERED, RAN, REPLY, SAID, SESSIONS, TASK
from hugskill.hosts.host import Host
from hugskill.progress import no_progress
from hugskill.recall.recalling import Recaller
from hugskill.transcripts.tags import without_elements

_KEPT_SECONDS = 30 * 86400
_PROMPT_READ = 20_000


def brief(scope: Scope) -> dict[str, Any]:
    """Return the lessons and Notes that fit this prompt, and that the session has not been given yet."""
    event, session = scope.event, scope.session
    prompt = event.text("prompt")
    if event.kind == "start":
        _tidy(scope)
        if event.text("source") in ("clear", "compact"):
            session.append(OFFERED, [time.time(), None])
    else:
        if _is_from_a_person(event.host, prompt):
            _hear(scope, prompt)
        enqueue(scope)
    # What was offered before the host last emptied the context is no longer in it.
    offers = [names for _, names in session.values(OFFERED)]
    since = offers[max((at + 1 for at, names in enumerate(offers) if names is None), default=0) :]
    context, names = Recaller(scope.store, None, no_progress).unasked(
        prompt[:_PROMPT_READ],
        scope.project,
        scope.book.fields["budget"],
        {name for names in since for name in names},
        is_first=not since,
    )
    if names or not since:
        session.append(OFFERED, [time.time(), names])
    return event.context(context)


def _is_from_a_person(host: Host, prompt: str) -> bool:
    """Tell a person's words from a notification or another agent's message, which come as prompts too."""
    if host.relayed_prompt and re.match(host.relayed_prompt, prompt):
        return False
    return bool((without_elements(prompt, host.own_tags) if host.own_tags else prompt).strip())


def _hear(scope: Scope, prompt: str) -> None:
    """Log what a person said. Tasks are told apart as in the transcript, so that the gate and an audit agree."""
    from hugskill.transcripts.redaction import Redactor

    records = scope.session.records()
    kinds = [record[0] for record in records]
    is_new = TASK not in kinds
    if not is_new:
        from hugskill.transcripts.tasks import Turn, starts_new_task

        current = records[len(kinds) - kinds[::-1].index(TASK) :]
        last = next((record for record in reversed(current) if record[0] in (RAN, REPLY)), None)
        reply = json.loads(last[3])[0] if last and last[0] == REPLY else ""
        has_calls = any(record[0] == RAN for record in current)
        is_new = starts_new_task(Turn(prompt, reply, has_calls, has_calls and not reply, None, None))
    scope.session.append(TASK if is_new else SAID, [Redactor().text(prompt)])


def _tidy(scope: Scope) -> None:
    """Drop old sessions, and bring exported Skills level with a base that was pulled."""
    import shutil

    from hugskill.export.connected_projects import follow_quietly

    with suppress(OSError):
        for entry in os.scandir(f"{scope.git_dir}/hugskill/{SESSIONS}"):
            if entry.name != scope.session.name and time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(entry.path, ignore_errors=True)
    if scope.connection:
        follow_quietly(scope.store, scope.connection["root"], scope.book.fields["commit"])
