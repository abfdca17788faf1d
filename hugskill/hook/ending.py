"""At the end of a turn, queue the transcript and check the final answer. At the end of a session, start to learn."""

from typing import Any

from hugskill.hook.events import notice
from hugskill.hook.judging import held_for, judge, redacted
from hugskill.hook.queueing import enqueue
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import REPLY, SAID, TASK
from hugskill.ontology.gate import output_call

_TRIES = 2
_REPLY_KEPT = 400


def finish(scope: Scope) -> dict[str, Any]:
    """Queue the transcript, and send a final answer back if it breaks a Rule."""
    event, session = scope.event, scope.session
    enqueue(scope)
    if event.agent:
        return {}
    # In a host with no event for a session's end, any turn may be the last.
    if event.kind == "end" or "end" not in event.host.events.values():
        from hugskill.hook.launching import LEARN, start_what_is_due

        start_what_is_due(scope, LEARN)
    if event.kind == "end":
        return {}
    output = event.host.answer_in(event.fields)
    session.append(REPLY, [redacted(output)[-_REPLY_KEPT:]])
    call = output_call(output)
    if not scope.book.pickles(call.tool):
        return {}
    decision = judge(scope, call)
    if not (reason := held_for(scope, call, decision)):
        return {}
    # An agent that cannot meet a Rule must not be kept going round for ever, and it cannot hurry a sign-off.
    turn = len(session.values(TASK, SAID))
    tries = 1 if decision.decision == "review" else _TRIES
    if event.is_heard and any(session.is_first("stop", turn, attempt) for attempt in range(tries)):
        return event.refusal(reason)
    return notice(f"the final answer breaks a Rule. {reason}")
