"""OpenAI chat messages: a bare list, or an object with `messages`."""

import re
from typing import Any

from hugskill.runs import Run
from hugskill.text import digest, parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, name_of, objects, optional_time, outcome_of, text_of

_ERROR = re.compile(r"\s*(?:error\b|traceback \(most recent|exit code:? *[1-9])", re.IGNORECASE)
_EXIT_KEYS = ("exit_code", "returncode", "exitCode")


def recognises(value: Any) -> bool:
    return any("role" in message for message in _messages(value)[:3])


def read(value: Any) -> list[Run]:
    fields = value if isinstance(value, dict) else {}
    run_id = name_of(fields.get("id"))
    conversation = converse(_messages(value), split=True)
    runs = conversation.runs(
        Run(
            "",
            (),
            id=run_id,
            session=run_id,
            project=name_of(fields.get("project")),
            model=name_of(fields.get("model")),
            time=optional_time(fields.get("time") or fields.get("created")),
            outcome=outcome_of(fields.get("outcome")),
        )
    )
    if run_id is None and len(runs) > 1:
        session = digest(runs[0].task, runs[0].calls)
        return [run._replace(session=session) for run in runs]
    return runs


def _messages(value: Any) -> list[dict[str, Any]]:
    return objects(value.get("messages") if isinstance(value, dict) else value)


def converse(messages: list[dict[str, Any]], split: bool) -> Conversation:
    conversation = Conversation(split)
    # In a chat, an exchange with no calls is more of the same conversation rather than a task.
    last_call = max((at for at, message in enumerate(messages) if _calls(message)), default=-1)
    has_task = False
    for at, message in enumerate(messages):
        role, text = str(message.get("role")).strip().lower(), text_of(message.get("content"))
        if role == "user" and text.strip():
            (conversation.remark if has_task and at > last_call else conversation.user)(text.strip())
            has_task = True
        elif role == "assistant":
            conversation.agent(text)
            if _calls(message):
                conversation.abandon_calls()
            for call in _calls(message):
                function = call["function"] if isinstance(call.get("function"), dict) else call
                conversation.call(call.get("id"), name_of(function.get("name")) or "unknown", function.get("arguments"))
        elif role in ("tool", "function") and message.get("requestor") != "user":
            failed = message.get("error") or message.get("is_error") or _reads_as_error(text)
            conversation.result(message.get("tool_call_id") or message.get("id"), text, ok=not failed)
    return conversation


def _calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    calls = objects(message.get("tool_calls")) or objects([message.get("function_call")])
    return calls if str(message.get("role")).strip().lower() == "assistant" else []


def _reads_as_error(text: str) -> bool:
    """The format has no flag for failure, so tools say it in the content."""
    value = parsed(text)
    if not isinstance(value, dict):
        return bool(_ERROR.match(text))
    exit_code = next((code for key in _EXIT_KEYS if (code := value.get(key, dig(value, "metadata", key)))), 0)
    return bool(value.get("error") or exit_code or value.get("ok") is False or value.get("success") is False)
