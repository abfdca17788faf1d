"""OpenCode sessions as `opencode export` writes them: `info`, and `messages` that each have `info` and `parts`."""

import re
from collections import Counter
from typing import Any

from hugskill.hosts.opencode import HOST
from hugskill.runs import Run, Usage
from hugskill.text import digest
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, keyword_of, name_of, objects, optional_time, text_of, usage_of
from hugskill.transcripts.marks import is_denial
from hugskill.transcripts.questions import typed_among

Part = dict[str, Any]

_PARTS = frozenset(
    "agent compaction file patch reasoning retry snapshot step-finish step-start subtask text tool".split()
)
_USERS_OWN_COMMAND = "The following tool was executed by the user"
_BY_USER = re.compile(r"The user (?:rejected permission|dismissed this question)|Tool execution aborted")
_BY_HOST = "The user has specified a rule which prevents"
_STOPPED = "User aborted the command"


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record is an OpenCode session."""
    messages = objects(value.get("messages"))
    return isinstance(value.get("info"), dict) and bool(messages) and {"info", "parts"} <= messages[0].keys()


def read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of each session. A sub-agent is a session that names its parent."""
    parents = {name_of(dig(record, "info", "id")): name_of(dig(record, "info", "parentID")) for record in records}
    return [run for record in records for run in _read(record, parents, unknown)]


def _read(session: dict[str, Any], parents: dict[str | None, str | None], unknown: Counter[str]) -> list[Run]:
    name, cwd = name_of(dig(session, "info", "id")), name_of(dig(session, "info", "directory"))
    author = "agent" if parents[name] else "script" if _is_unattended(session.get("info")) else None
    conversation, is_users_command = Conversation(split=author != "agent"), False
    for message in objects(session.get("messages")):
        info, parts = message.get("info"), objects(message.get("parts"))
        role, time = keyword_of(dig(info, "role")) or "untyped", optional_time(dig(info, "time", "created"))
        conversation.move_to(time, name_of(dig(info, "path", "cwd")))
        unknown.update(kind for part in parts if (kind := name_of(part.get("type")) or "untyped") not in _PARTS)
        if role == "user":
            is_users_command = any(part.get("text") == _USERS_OWN_COMMAND for part in parts)
            conversation.user(_unquoted(_words_in(parts)) if author == "script" else _words_in(parts), time, author)
        elif role != "assistant":
            unknown[role] += 1
        elif not is_users_command:
            _assistant(conversation, info, parts, time)
    lineage = [name]
    while (above := parents.get(lineage[-1])) and above not in lineage:
        lineage.append(above)
    return conversation.runs(Run("", (), name, session=lineage[-1], parent=parents[name], host=HOST.name, cwd=cwd))


def _is_unattended(info: Any) -> bool:
    """Say whether `opencode run` began the session. It forbids questions, since nobody is there to answer."""
    rules = objects(dig(info, "permission"))
    return any((rule.get("permission"), rule.get("action")) == ("question", "deny") for rule in rules)


def _unquoted(text: str) -> str:
    """Take off the quotation marks that `opencode run` puts round an argument with a space in it."""
    inner = text[1:-1]
    is_quoted = text == f'"{inner}"' and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if is_quoted else text


def _words_in(parts: list[Part]) -> str:
    """Return the text of a message, without what the host or a plugin added to it."""
    own = [part for part in parts if not part.get("synthetic") and not part.get("ignored")]
    texts = (text_of(part.get("text" if part.get("type") == "text" else "prompt")) for part in own)
    return "\n".join(filter(None, texts)).strip()


def _assistant(conversation: Conversation, info: Any, parts: list[Part], time: str | None) -> None:
    # A fork copies its messages under new ids, and keeps their times.
    conversation.begin_message(name := digest(time, info.get("time"), info.get("tokens")))
    if usage := _usage_of(info.get("tokens")):
        conversation.spend(name, usage)
    if info.get("summary") is True:
        return
    conversation.agent("", time, name_of(info.get("modelID")))
    for part in parts:
        if part.get("type") == "tool":
            _call(conversation, part)
        elif part.get("type") == "text":
            conversation.agent(_words_in([part]), optional_time(dig(part, "time", "end")))
    if dig(info, "error", "name") == "MessageAbortedError":
        conversation.interrupt()


def _usage_of(tokens: Any) -> Usage | None:
    """Read a message's counts. Some versions count reasoning as output and some apart, which the total shows."""
    flat = {**tokens, **tokens["cache"]} if isinstance(dig(tokens, "cache"), dict) else tokens
    if not (usage := usage_of(flat, "input", "output", "read", "write")):
        return None
    total, reasoning, *_ = usage_of(flat, "total", "reasoning") or Usage()
    is_apart = total == usage.fresh + usage.cache_read_tokens + reasoning
    return usage._replace(output_tokens=usage.output_tokens + reasoning) if is_apart else usage


def _call(conversation: Conversation, part: Part) -> None:
    call_id, state = part.get("callID"), part.get("state")
    tool, status, metadata = name_of(part.get("tool")) or "unknown", dig(state, "status"), dig(state, "metadata")
    conversation.move_to(optional_time(dig(state, "time", "start")), None)
    conversation.call(call_id, HOST.tool_named(tool), dig(state, "input"))
    conversation.move_to(optional_time(dig(state, "time", "end")), None)
    text = text_of(dig(state, "error" if status == "error" else "output"))
    # A command that was killed has null for its exit code.
    exit_code = metadata.get("exit", 0) if isinstance(metadata, dict) else 0
    if status == "error":
        _failure(conversation, call_id, text.removeprefix("Error: "))
    elif status != "completed":
        conversation.abandon_calls()
    elif exit_code is None and _STOPPED in text[-200:]:
        conversation.refuse(call_id, text)
    else:
        # The host answers a call of a tool that it does not have with the tool `invalid`.
        conversation.result(call_id, "" if text == "(no output)" else text, exit_code == 0 and tool != "invalid")
    if tool == "question" and isinstance(answers := dig(metadata, "answers"), list):
        given = (answer for several in answers if isinstance(several, list) for answer in several)
        for answer in typed_among(given, dig(state, "input")):
            conversation.remark(answer)


def _failure(conversation: Conversation, call_id: Any, error: str) -> None:
    if _BY_USER.match(error):
        conversation.refuse(call_id, error, error.partition("feedback:")[2])
    else:
        blocked = "hugskill" if is_denial(error) else "host" if error.startswith(_BY_HOST) else None
        conversation.result(call_id, error, False, blocked)
