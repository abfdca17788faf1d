"""How a call ended in Codex, from its output's header and from the event that reports it."""

import re
from typing import Any, NamedTuple

from hugskill.text import as_text, parsed
from hugskill.transcripts.fields import dig, text_of
from hugskill.transcripts.marks import is_denial
from hugskill.transcripts.tool_results import reads_as_error

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process (?:exited|running)|Original token count|Total output lines"
    r"|Script (?:completed|failed|running))\b.*\r?\n)+Output:(?:\r?\n|$)"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,12})")
_PROCESS = re.compile(r"running with session ID (\S+)")
_BY_USER = re.compile(r".{0,400}?(?:rejected by user|aborted by user|user (?:rejected|cancelled) MCP)|aborted$")
_BY_HOST = re.compile(r".{0,400}?(?:blocked by \w+ hook|Rejected\()|(?:exec command|patch) rejected|approval policy is")
_FAILURE = re.compile(
    r"(?:\w+ )?(?:verification )?failed\b|unsupported (?:custom tool )?call|execution error|tool call (?:error|failed)"
    r"|command timed out|err: "
)


class Ending(NamedTuple):
    """What a call printed, and how it ended."""

    text: str
    ok: bool
    blocked: str | None = None
    process: str | None = None
    """The id by which the agent polls a command that has not exited."""


def ending_of(output: Any, event: dict[str, Any]) -> Ending:
    """Work out how a call ended from its output and its event. `event` is empty if the rollout has none."""
    text, header, exit_code = _unwrap(output)
    if exit_code is None and (found := _EXIT_CODE.search(header)):
        exit_code = int(found[1])
    has_run = bool(header) or exit_code is not None or event.get("status") == "completed"
    if not has_run and is_denial(text):
        return Ending(text, False, "hugskill")
    if event.get("status") == "declined" or (not has_run and _BY_USER.match(text)):
        return Ending(text, False, "user" if "user" in text[:400] or text == "aborted" else "host")
    if not has_run and _BY_HOST.match(text):
        return Ending(text, False, "host")
    if exit_code is not None:
        return Ending(text, exit_code == 0)
    if running := _PROCESS.search(header):
        return Ending(text, True, process=running[1])
    if event:
        return Ending(text, not has_failed(event))
    return Ending(text, not ("Script failed" in header or _FAILURE.match(text) or reads_as_error(text)))


def has_failed(event: dict[str, Any]) -> bool:
    """Say whether an event reports that its call failed."""
    result = dig(event, "result", "Ok") or event.get("result")
    return bool(
        event.get("exit_code")
        or event.get("status") == "failed"
        or event.get("success") is False
        or dig(result, "isError")
        or dig(result, "Err")
    )


def text_in(event: dict[str, Any]) -> str:
    """Return what an event says that its call printed."""
    result = dig(event, "result", "Ok") or event.get("result")
    said = dig(result, "content") or dig(result, "Err") or dig(event, "error", "message")
    return text_of(said or event.get("aggregated_output")) or _streams(event)


def _streams(fields: dict[str, Any]) -> str:
    return text_of(fields.get("stdout")) + text_of(fields.get("stderr"))


def _unwrap(output: Any) -> tuple[str, str, int | None]:
    """Return the output itself, the headers before it, and an exit code that came as a field."""
    fields = parsed(output)
    if isinstance(fields, dict):
        exit_code = dig(fields, "metadata", "exit_code") if "output" in fields else fields.get("exitCode")
        if isinstance(exit_code, int):
            return text_of(fields.get("output")) or _streams(fields), "", exit_code
    if isinstance(output, dict):
        output = output.get("text") or output.get("content") or output
    text = text_of(output) or (as_text(output) if output and not isinstance(output, str) else "")
    header = found[0] if (found := _HEADER.match(text)) else ""
    # A patch that was sent through the shell has the patch tool's header inside the shell's.
    if header and not re.search("code|running", header) and (inner := _HEADER.match(text, len(header))):
        header += inner[0]
    return text[len(header) :], header, None
