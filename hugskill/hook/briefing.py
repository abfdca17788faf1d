"""At the start of a session or a sub-agent, and on each prompt: the lessons and Notes that fit, each only once."""

import json
import os
import re
import time
from contextlib import suppress
from typing import Any

from hugskill.hook.events import HookEvent, notice
from hugskill.hook.launching import FETCH, LEARN, start_what_is_due
from hugskill.hook.news import news
from hugskill.hook.queueing import enqueue
from hugskill.hook.remembering import remember_from
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import LACKS_PAST, OFFERED, RAN, REPLY, SAID, SESSIONS, TASK, safe_name
from hugskill.hook.telling import Teller
from hugskill.progress import no_progress
from hugskill.ranking.stages import tokens_in
from hugskill.recall.recalling import Recaller
from hugskill.runs import REFUSAL_MARK
from hugskill.transcripts.tags import without_elements

_KEPT_SECONDS = 30 * 86400
_PROMPT_READ = 20_000


def brief(scope: Scope) -> dict[str, Any]:
    """Return the lessons and Notes that fit this prompt and that its agent lacks, and what its person should know."""
    event, teller, kept = scope.event, Teller(scope), None
    prompt = event.text("prompt") if event.kind == "prompt" else ""
    # Some hosts have no event for a session's start.
    has_start = "start" in event.host.events.values()
    is_start = event.kind == "start" or (not has_start and scope.session.mark("begun"))
    if is_start:
        _tidy(scope)
        if event.text("source") in ("resume", "fork", "compact") and not scope.session.records():
            scope.session.mark(LACKS_PAST)
    if scope.session.lacks_its_past:
        from hugskill.hook.inheriting import inherit

        inherit(scope)
    if event.kind == "start" and event.text("source") in event.host.forgets_after:
        scope.session.empty_context(event.agent)
    if event.kind == "prompt":
        if typed := _typed_by_a_person(event, prompt):
            _hear(scope, typed)
            kept = remember_from(scope, typed)
        enqueue(scope)
    lessons = teller.on_a_prompt(prompt[:_PROMPT_READ])
    recalled = recalled_for(scope, prompt[:_PROMPT_READ], max(0, scope.book.fields["budget"] - tokens_in(lessons)))
    context = "\n\n".join(filter(None, [kept and kept.for_the_agent, recalled, lessons]))
    if is_start or not has_start:
        start_what_is_due(scope, LEARN, FETCH)
    line = kept.for_the_person if kept else news(scope, is_start)
    return event.context(context) | (notice(line) if line else {})


def recalled_for(scope: Scope, prompt: str, budget: int) -> str:
    """Return the Skills and Notes for a prompt that this agent has not been offered since its context was emptied."""
    session, agent = scope.session, scope.event.agent and safe_name(scope.event.agent)
    offers = [(when, names) for when, names, *who in session.values(OFFERED) if "".join(who) == agent]
    since = offers[max((at + 1 for at, (_, names) in enumerate(offers) if names is None), default=0) :]
    known = {*scope.book.fields["all tips"], *(name for _, names in since for name in names)}
    recaller = Recaller(scope.store, None, no_progress)
    context, names = recaller.unasked(prompt, scope.project, budget, known, since[0][0] if since else None)
    if names or not since:
        session.append(OFFERED, [time.time(), names, agent])
    return context


def _typed_by_a_person(event: HookEvent, prompt: str) -> str:
    """Return a prompt without what its host has added, or "" if no person wrote it.

    Notifications, other agents' messages, a sub-agent's task and the hook's own refusals come as prompts too.
    """
    host = event.host
    is_relayed = event.fields.get("is_relayed") or (host.relayed_prompt and re.match(host.relayed_prompt, prompt))
    typed = (without_elements(prompt, host.own_tags) if host.own_tags else prompt).strip()
    return "" if event.agent or is_relayed or typed.startswith(REFUSAL_MARK) else typed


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
            last = os.path.getmtime(log if os.path.exists(log := f"{entry.path}/log") else entry.path)
            if entry.name != scope.session.name and time.time() - last > _KEPT_SECONDS:
                shutil.rmtree(entry.path, ignore_errors=True)
    if scope.connection:
        follow_quietly(scope.store, scope.connection["root"], scope.book.fields["commit"])
