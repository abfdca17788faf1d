"""Shorten the long strings of a Run, and keep the shape of its JSON."""

import json
from typing import Any

from hugskill.runs import CLIPPED, Call, Run
from hugskill.text import map_strings, parsed
from hugskill.traces.symptoms import error_line

_PROSE = 6000
_COMMAND = 8000
_ARGUMENT = 2000
_RESULT = 1200
_FAILED_RESULT = 3000


def clip_run(run: Run) -> Run:
    return run._replace(
        task=clip(run.task, _PROSE),
        calls=tuple(map(_clip_call, run.calls)),
        user_messages=tuple(said._replace(text=clip(said.text, _PROSE)) for said in run.user_messages),
        output=_clip_value(run.output, _PROSE),
    )


def clip(text: str, limit: int, keep: str = "") -> str:
    """Both ends of a long text, and the line `keep` if it would fall between them."""
    if len(text) <= limit + 100:
        return text
    head, tail = text[: limit // 2], text[-limit // 2 :]
    mark = f"\n[{len(text) - limit}{CLIPPED}\n"
    if keep and keep not in head and keep not in tail:
        mark += f"{keep}\n[more{CLIPPED}\n"
    return head + mark + tail


def _clip_call(call: Call) -> Call:
    args = _clip_value(call.args, _COMMAND if call.command else _ARGUMENT)
    is_long_text = isinstance(call.result, str) and len(call.result) > _FAILED_RESULT
    if call.failed and is_long_text and parsed(call.result) is call.result:
        return call._replace(args=args, result=clip(call.result, _FAILED_RESULT, error_line(call.result)))
    return call._replace(args=args, result=_clip_value(call.result, _FAILED_RESULT if call.failed else _RESULT))


def _clip_value(value: Any, limit: int) -> Any:
    def shorten(text: str) -> str:
        if len(text) > limit and (inner := parsed(text)) is not text:
            return json.dumps(_clip_value(inner, limit), ensure_ascii=False)
        return clip(text, limit)

    return map_strings(value, shorten)
