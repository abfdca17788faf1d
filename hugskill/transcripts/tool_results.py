"""What the content of a result says of its call, for formats and tools that have no flag for it."""

import re
from typing import Any

from hugskill.runs import Call
from hugskill.text import parsed
from hugskill.transcripts.fields import dig

STILL_RUNNING = "[still running]"
"""Ends the result of a command whose exit the transcript does not show."""

_ERROR = re.compile(r"\s*(?:error\b|traceback \(most recent|exit code:? *[1-9])", re.IGNORECASE)
_EXIT_KEYS = ("exit_code", "returncode", "exitCode")


def is_still_running(call: Call) -> bool:
    """Say whether a command had not exited when its result was recorded."""
    return isinstance(call.result, str) and call.result.endswith(STILL_RUNNING)


def reads_as_error(result: Any) -> bool:
    """Say whether a result's own content reports a failure."""
    value = parsed(result)
    if not isinstance(value, dict):
        return isinstance(value, str) and bool(_ERROR.match(value))
    return bool(
        value.get("error")
        or value.get("isError")
        or any(value.get(key, dig(value, "metadata", key)) not in (None, 0, "0", "") for key in _EXIT_KEYS)
        or value.get("ok") is False
        or value.get("success") is False
    )
