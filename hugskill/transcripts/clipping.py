"""Shorten the long strings of a Run, and keep the shape of its JSON."""

import json
from collections.abc import Iterable
from typing import Any

from hugskill.runs import CLIPPED, Call, Run
from hugskill.text import map_strings, parsed
from hugskill.traces.splitting import call_steps

_PROSE = 6000
_COMMAND = 8000
_ARGUMENT = 2000
_RESULT = 1200
_FAILED_RESULT = 3000
_SLACK = 100
_COMPLAINTS, _UNDER_A_RULE = 20, 2


def clip_run(run: Run) -> Run:
    """Return a Run whose long strings are cut to the sizes that a Case keeps."""
    return run._replace(
        task=clip(run.task, _PROSE),
        calls=tuple(map(_clip_call, run.calls)),
        user_messages=tuple(said._replace(text=clip(said.text, _PROSE)) for said in run.user_messages),
        output=_clip_value(run.output, _PROSE),
    )


def clip(text: str, limit: int, keep: Iterable[str] = ()) -> str:
    """Cut the middle out of a long text, but keep the lines of `keep` that would go with it."""
    if len(text) <= limit + _SLACK:
        return text
    head, tail = text[: limit // 2], text[-limit // 2 :]
    mark = f"\n[{len(text) - limit}{CLIPPED}\n"
    if lost := [line for line in dict.fromkeys(keep) if line and line not in head and line not in tail]:
        mark += "\n".join([*lost, f"[more{CLIPPED}\n"])
    return head + mark + tail


def _clip_call(call: Call) -> Call:
    args = _clip_value(call.args, _COMMAND if call.command else _ARGUMENT)
    limit = _FAILED_RESULT if call.failed else _RESULT
    is_long_text = isinstance(call.result, str) and len(call.result) > limit and parsed(call.result) is call.result
    if is_long_text and len(call.result) > limit + _SLACK and (call.failed or call.command):
        return call._replace(args=args, result=clip(call.result, limit, _causes_in(call)))
    result = _clip_value(call.result, limit)
    return call if result is call.result and args == call.args else call._replace(args=args, result=result)


def _causes_in(call: Call) -> list[str]:
    """Return the line that says why a call failed, and the first complaints under each rule."""
    from hugskill.traces.complaints import complaints_in

    steps = call_steps(call)
    causes = [step.error.line for step in steps if step.error]
    by_rule: dict[str, list[str]] = {}
    for complaint in complaints_in(call.result) if not all(step.only_looks for step in steps) else ():
        by_rule.setdefault(complaint.rule, []).append(complaint.lines)
    return [*causes, *[lines for found in by_rule.values() for lines in found[:_UNDER_A_RULE]][:_COMPLAINTS]]


def _clip_value(value: Any, limit: int) -> Any:
    def shorten(text: str) -> str:
        if len(text) > limit and (inner := parsed(text)) is not text:
            return json.dumps(_clip_value(inner, limit), ensure_ascii=False)
        return clip(text, limit)

    return map_strings(value, shorten)
