"""OpenAI chat messages: a bare list, or an object with `messages`."""

from collections import Counter
from typing import Any

from hugskill.runs import Run
from hugskill.text import digest
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import keyword_of, name_of, objects, optional_time, outcome_of, text_of, time_of
from hugskill.transcripts.tool_results import reads_as_error

_ROLES = ("user", "assistant", "tool", "function", "system", "developer")


def recognises(value: Any) -> bool:
    """Say whether a value holds chat messages."""
    return any("role" in message for message in messages_in(value)[:3])


def read(value: Any, unknown: Counter[str]) -> list[Run]:
    """Return the Runs of one conversation."""
    return runs_of(value if isinstance(value, dict) else {}, converse(messages_in(value), True, unknown))


def runs_of(fields: dict[str, Any], conversation: Conversation) -> list[Run]:
    """Return a conversation's Runs, with the id, project, time and outcome that `fields` give them."""
    run_id = name_of(fields.get("id"))
    runs = conversation.runs(
        Run(
            "",
            (),
            id=run_id,
            session=run_id,
            project=name_of(fields.get("project")),
            model=name_of(fields.get("model")),
            time=time_of(fields.get("time")) or optional_time(fields.get("created")),
            outcome=outcome_of(fields.get("outcome")),
            system_prompt=text_of(fields.get("system")) or None,
        )
    )
    if run_id is None and len(runs) > 1:
        session = digest(runs[0].task, runs[0].calls)
        return [run._replace(session=session) for run in runs]
    return runs


def messages_in(value: Any) -> list[dict[str, Any]]:
    """Return the messages of a bare list, or of an object with `messages`."""
    return objects(value.get("messages") if isinstance(value, dict) else value)


def converse(
    messages: list[dict[str, Any]], split: bool, unknown: Counter[str], late_results: bool = False
) -> Conversation:
    """Feed chat messages to a Conversation."""
    conversation = Conversation(split)
    # In a chat, an exchange with no calls is more of the same conversation rather than a task.
    last_call = max((at for at, message in enumerate(messages) if _calls(message)), default=-1)
    has_task = False
    for at, message in enumerate(messages):
        role, text = keyword_of(message.get("role")), text_of(message.get("content"))
        if role == "user" and text.strip():
            (conversation.remark if has_task and at > last_call else conversation.user)(text.strip())
            has_task = True
        elif role == "assistant":
            conversation.agent(text)
            conversation.chat_calls(_calls(message), late_results)
        elif role in ("tool", "function") and message.get("requestor") != "user":
            failed = message.get("error") or message.get("is_error") or reads_as_error(text)
            conversation.result(message.get("tool_call_id") or message.get("id"), text, ok=not failed)
        elif role in ("system", "developer") and not has_task:
            conversation.system_prompt = text
        elif role not in _ROLES:
            unknown[name_of(message.get("role") or message.get("type")) or "untyped"] += 1
    return conversation


def _calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    calls = objects(message.get("tool_calls")) or objects([message.get("function_call")])
    return calls if keyword_of(message.get("role")) == "assistant" else []
