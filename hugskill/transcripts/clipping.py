"""Shorten the long strings and the large JSON of a Run, and keep the shape of that JSON."""

import json
from collections.abc import Iterable
from typing import Any

from hugskill.runs import CLIPPED, Call, Run
from hugskill.text import map_strings, parsed
from hugskill.traces.splitting import call_steps
from hugskill.transcripts.cuts import cut

_PROSE = 6000
_COMMAND = 8000
_ARGUMENT = 2000
_RESULT = 1200
_FAILED_RESULT = 3000
_SLACK = 100
_JSON_RESULT, _JSON_ARGUMENTS = 20_000, 60_000
_CUTS = ((50, 200), (20, 100), (10, 50), (5, 50), (2, 50), (1, 20), (1, 5), (0, 0))
"""How many items each list keeps, and how many fields each object, in the order in which they are tried."""
_COMPLAINTS, _UNDER_A_RULE = 20, 2


def clip_run(run: Run) -> Run:
    """Return a Run whose long strings and large JSON are cut to the sizes that a Case keeps."""
    return run._replace(
        task=clip(run.task, _PROSE),
        calls=tuple(map(_clip_call, run.calls)),
        user_messages=tuple(said._replace(text=clip(said.text, _PROSE)) for said in run.user_messages),
        output=_clip_value(run.output, _PROSE, _JSON_ARGUMENTS),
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
    args = _clip_value(call.args, _COMMAND if call.command else _ARGUMENT, _JSON_ARGUMENTS)
    limit = _FAILED_RESULT if call.failed else _RESULT
    is_long_text = isinstance(call.result, str) and len(call.result) > limit and parsed(call.result) is call.result
    if is_long_text and len(call.result) > limit + _SLACK and (call.failed or call.command):
        return call._replace(args=args, result=clip(call.result, limit, _causes_in(call)))
    result = _clip_value(call.result, limit, _JSON_RESULT)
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


def _clip_value(value: Any, limit: int, most: int) -> Any:
    """Clip each string of a value to `limit`, and cut its lists and objects until its JSON has at `most` that size."""

    def shorten(text: str) -> str:
        if len(text) > limit and (inner := parsed(text)) is not text:
            return json.dumps(_clip_value(inner, limit, most), ensure_ascii=False)
        return clip(text, limit)

    return within(map_strings(value, shorten), most)


def within(value: Any, most: int) -> Any:
    """Return a JSON value whose lists and objects have lost their later entries, if it is longer than `most`."""
    if not isinstance(value, (list, dict)) or _size_of(value) <= most:
        return value
    shorter = (cut(value, items, fields) for items, fields in _CUTS)
    return next(one for one in shorter if _size_of(one) <= most)


def _size_of(value: Any) -> int:
    """Return about how many characters a value has as JSON. That is quicker than writing it."""
    size = 2
    if type(value) is dict:
        size += sum(map(len, value)) + 4 * len(value)
        value = value.values()
    for item in value:
        kind = type(item)
        size += len(item) + 4 if kind is str else (_size_of(item) if kind in (list, dict) else len(str(item))) + 2
    return size
