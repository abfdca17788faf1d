"""After a call: keep it for the Rules, check its result, and give the fix for a known error."""

from typing import Any

from hugskill.hook.finished_calls import finished_call
from hugskill.hook.judging import folder_before, judge_result, redacted, worded
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import RAN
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
    limit = _WATCHED if scope.book.is_watched(call.tool) else _OTHER
    args = map_strings(redacted(call.args), lambda text: clip(text, _WATCHED if call.command else limit))
    result = map_strings(redacted(call.result), lambda text: clip(text, limit))
    findings = judge_result(scope, call)
    scope.session.append(RAN, [args, result, call.ok, *folder_before(scope, call)], call.tool, scope.event.call_id)
    misfit = [f"Do not rely on this result.\n{worded(findings)}"] if findings else []
    lessons = _lessons(scope, call._replace(args=args, result=result)) if scope.event.host.adds_to_calls else []
    return scope.event.context("\n".join(filter(None, [*misfit, *lessons])))


def _lessons(scope: Scope, call: Call) -> list[str]:
    """Return the fixes for a call's error, and the lessons about it that no hook before the call has told."""
    teller = Teller(scope)
    return teller.on_a_result(call) or [teller.on_a_call(call)]
