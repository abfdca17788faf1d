"""After a call: keep it for the Rules, check its result, and give the fix for a known error."""

import marshal
from typing import Any

from hugskill.hook.finished_calls import finished_call
from hugskill.hook.judging import judge_result, redacted, worded
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import RAN
from hugskill.runs import Call
from hugskill.text import map_strings
from hugskill.traces.splitting import call_steps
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
    scope.session.append(RAN, [args, result, call.ok], call.tool, scope.event.call_id)
    misfit = [f"Do not rely on this result.\n{worded(findings)}"] if findings else []
    return scope.event.context("\n".join([*misfit, *_known_fixes(scope, call._replace(args=args, result=result))]))


def _known_fixes(scope: Scope, call: Call) -> list[str]:
    known = [fix[1:] for fix in marshal.loads(scope.book.fields["fixes"]) if fix[0] == scope.project]
    errors = [(step.head, step.error.signature) for step in call_steps(call) if step.error] if known else []
    return [
        f"This error is known here. {summary}. (From the Skill {name}.)"
        for start, signature, name, summary in known
        if any(head[: len(start)] == start and error == signature for head, error in errors)
        and scope.session.is_first(scope.event.agent, name, summary)
    ]
