"""Tell who speaks in the user's role in Claude Code: a person, a script, another agent or the host itself."""

import re
from collections.abc import Iterator
from typing import Any

from hugskill.hosts.claude_code import FROM_AN_AGENT, NOTIFICATION, OWN_TAGS
from hugskill.transcripts.fields import dig
from hugskill.transcripts.questions import typed_among
from hugskill.transcripts.tags import inside, without_elements

_FROM_AN_AGENT = re.compile(FROM_AN_AGENT)
_FROM_THE_HOST = re.compile(
    r"Implement the following plan:|\w*Stop hook feedback:|Continue from where you left off|Tool loaded\.$"
    r"|The user wants to clarify these questions"
)
_REASON = re.compile(r"(?s)(?:reason for the rejection|the user said):\s*(.+?)(?:\n\nNote: The user's next .*)?$")
_ANSWER = re.compile(r'(?s)"="(.*?)"(?: user notes: (.*?))?(?=, "|\. You can now |$)')
_EXIT_CODE = re.compile(r"exit code (-?\d+)")


def without_host_text(text: str) -> str:
    """Remove the elements that the host added to a message. A notification is the host's from start to end."""
    return "" if text.lstrip().startswith(NOTIFICATION) else without_elements(text, OWN_TAGS).strip()


def author_of(text: str, record: Any) -> str | None:
    """Return who wrote a message, if no person did: `agent`, `host` or `script`."""
    origin = dig(record, "origin", "kind")
    if origin == "human":
        return None
    if dig(record, "isSidechain") or origin == "peer" or _FROM_AN_AGENT.match(text):
        return "agent"
    if origin or dig(record, "promptSource") == "system" or _FROM_THE_HOST.match(text):
        return "host"
    return "script" if dig(record, "entrypoint") == "sdk-cli" else None


def reason_in(rejection: str) -> str | None:
    """Return what a person typed when they refused a call."""
    found = _REASON.search(rejection)
    return found[1].strip() if found and not _FROM_THE_HOST.match(found[1]) else None


def typed_answers(result: str, asked: Any) -> list[str]:
    """Return what a person typed in answer to questions. An option that they picked is in the agent's words."""
    return typed_among((part for found in _ANSWER.finditer(result[:20_000]) for part in found.groups()), asked)


def endings_in(text: str) -> Iterator[tuple[str, str, bool]]:
    """Yield the task id, the summary and the success of each background command that a message reports as done."""
    for notification in text.split(NOTIFICATION)[1:]:
        summary = inside(notification, "summary") or ""
        if codes := _EXIT_CODE.findall(summary):
            yield inside(notification, "task-id") or "", summary, codes[-1] == "0"
