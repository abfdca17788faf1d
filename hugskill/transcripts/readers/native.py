"""hugskill's own format: one JSON object a Run. Cases are stored in it too."""

import re
from typing import Any

from hugskill.errors import BadInput
from hugskill.runs import BLOCKERS, Call, Run, Usage, UserMessage, make_call
from hugskill.text import digest, parsed
from hugskill.transcripts.fields import name_of, outcome_of, time_of, usage_of

_NAMES = ("id", "project", "session", "parent", "host", "model", "root", "platform", "machine", "asked_by")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "none": True}


def recognises(value: Any) -> bool:
    """Say whether a value is meant as a Run in hugskill's own format."""
    return isinstance(value, dict) and ("calls" in value or ("task" in value and "messages" not in value))


def read(value: Any) -> list[Run]:
    """Return the one Run in a value."""
    run = run_from_json(value)
    return [run._replace(usage_by_message={digest(value): run.usage}) if run.usage else run]


def run_from_json(record: Any) -> Run:
    """Make a Run of a JSON object, or raise BadInput with the field that is wrong."""
    if not isinstance(record, dict) or not isinstance(record.get("task"), str):
        raise BadInput("a Run needs `task`, as a string")
    if not isinstance(record.get("calls"), list):
        raise BadInput("a Run needs `calls`, as a list")
    calls = tuple(call_from_json(call, f"call {at}") for at, call in enumerate(record["calls"]))
    names: dict[str, Any] = {name: name_of(record.get(name)) for name in _NAMES}
    return Run(
        task=record["task"],
        calls=calls,
        time=time_of(record.get("time")),
        ended=time_of(record.get("ended")),
        outcome=outcome_of(record.get("outcome")),
        skills=tuple(map(str, _list(record, "skills"))),
        offered=tuple(map(str, _list(record, "offered"))),
        user_messages=user_messages_from_json(record, len(calls)),
        output=record.get("output"),
        cwd=name_of(record.get("cwd")),
        system_prompt=name_of(record.get("system_prompt")),
        usage=usage_of(record.get("usage"), *Usage._fields),
        **names,
    )


def call_from_json(record: Any, where: str) -> Call:
    """Make a Call of a JSON object. `where` names it in an error."""
    if not isinstance(record, dict) or not isinstance(record.get("tool"), str) or not record["tool"].strip():
        raise BadInput(f"{where} needs `tool`, as a string")
    args = parsed(record.get("args")) or {}
    if not isinstance(args, dict):
        raise BadInput(f"`args` of {where} must be an object")
    ok = _TRUTH.get(str(record.get("ok")).strip().lower())
    if ok is None:
        raise BadInput(f"`ok` of {where} must be true or false")
    blocked = str(record.get("blocked") or "").strip().lower() or None
    if blocked not in (None, *BLOCKERS):
        raise BadInput(f"`blocked` of {where} must be user, host or hugskill")
    tokens, seconds = (_amount(record, name) for name in ("tokens", "seconds"))
    return make_call(record["tool"].strip(), args)._replace(
        result=record.get("result"),
        ok=ok,
        blocked=blocked,
        cwd=name_of(record.get("cwd")),
        tokens=None if tokens is None else round(tokens),
        seconds=seconds,
    )


def _amount(record: dict[str, Any], name: str) -> float | None:
    """Return a cost, or None if it is not a number, since other programs use these names for other things."""
    value = record.get(name)
    return value if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e12 else None


def user_messages_from_json(record: dict[str, Any], calls: int) -> tuple[UserMessage, ...]:
    """Return a record's user messages in order. One that does not say when it came follows the last call."""
    messages = []
    for item in _list(record, "user_messages"):
        fields = item if isinstance(item, dict) else {"text": item}
        position = str(fields.get("after_call", calls - 1)).strip().removesuffix(".0")
        if not isinstance(fields.get("text"), str) or not re.fullmatch(r"-?\d{1,18}", position):
            raise BadInput("each of `user_messages` needs `text`, and a whole number for `after_call`")
        messages.append(UserMessage(max(-1, min(int(position), calls - 1)), fields["text"]))
    return tuple(sorted(messages, key=lambda said: said.after_call))


def _list(record: dict[str, Any], name: str) -> list[Any]:
    value = record.get(name) or []
    if not isinstance(value, list):
        raise BadInput(f"`{name}` must be a list")
    return value


def run_to_json(run: Run) -> dict[str, Any]:
    """Return a Run as a JSON object, without its empty fields."""
    record = {
        **{name: getattr(run, name) for name in (*_NAMES, "time", "ended", "outcome", "task")},
        "skills": list(run.skills) or None,
        "offered": list(run.offered) or None,
        "user_messages": [said._asdict() for said in run.user_messages] or None,
        "output": run.output,
        "usage": run.usage and run.usage._asdict(),
        "calls": [
            _given({**call._asdict(), "cwd": call.cwd, "tokens": call.tokens, "seconds": call.seconds})
            for call in run.calls
        ],
    }
    return _given(record)


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
