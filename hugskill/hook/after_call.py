"""After a call: keep it for the Rules, check its result, and give the fix for a known error."""

import os
from typing import Any

from hugskill.hook.finished_calls import finished_call
from hugskill.hook.judging import folder_before, judge_result, redacted, worded
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import EMPTIED, RAN, marks_of
from hugskill.hook.telling import Teller
from hugskill.runs import Call
from hugskill.text import map_strings
from hugskill.transcripts.clipping import clip

_WATCHED, _OTHER = 1_000_000, 2000
"""The longest string that is kept: of a tool that Rules look back at, and of any other."""


def after_call(scope: Scope) -> dict[str, Any]:
    """Log a finished call, and return what the model should know about its result."""
    call = finished_call(scope.event)
    if call.blocked:
        return {}
    findings = judge_result(scope, call)
    kept = keep_call(scope, call, scope.event.call_id)
    misfit = [f"Do not rely on this result.\n{worded(findings)}"] if findings else []
    if call.tool == scope.event.host.delegating_tool:
        scope.session.empty_context(scope.event.agent)
    if not scope.event.is_heard:
        return {}
    lessons = [_standing_context(scope), *_lessons(scope, kept)]
    return scope.event.context("\n".join(filter(None, [*misfit, *lessons])))


def keep_call(scope: Scope, call: Call, call_id: str = "") -> Call:
    """Add a finished call to the session's log, and return it as it is kept there: redacted and clipped."""
    limit = _WATCHED if scope.book.is_watched(call.tool) else _OTHER
    args = map_strings(redacted(call.args), lambda text: clip(text, _WATCHED if call.command else limit))
    result = map_strings(redacted(call.result), lambda text: clip(text, limit))
    scope.session.append(RAN, [args, result, call.ok, *folder_before(scope, call)], call.tool, call_id)
    return call._replace(args=args, result=result)


def _standing_context(scope: Scope) -> str:
    """Return the Notes and Skills that open a session, once after a compaction at which the hook was not heard."""
    marks = marks_of(scope.event.agent)
    if not os.path.exists(f"{scope.session.folder}/{marks}/{EMPTIED}") or not scope.session.mark(f"{marks}/briefed"):
        return ""
    from hugskill.hook.briefing import recalled_for

    return recalled_for(scope, "", scope.book.fields["budget"])


def _lessons(scope: Scope, call: Call) -> list[str]:
    """Return the fixes for a call's error, and the lessons about it that no hook before the call has told."""
    teller = Teller(scope)
    return teller.on_a_result(call) or [teller.on_a_call(call)]
