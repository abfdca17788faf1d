"""Excerpts as they are stored: the part of a private Run that one lesson rests on.

An excerpt is a folder `excerpt-<hash>/` inside its Case's folder, so two Proposals never write the same file. Where a
clone has the whole Case, that counts and its excerpts do not.
"""

import json
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from hugskill.runs import Call, Run, UserMessage
from hugskill.text import as_text
from hugskill.transcripts.readers.native import run_from_json, run_to_json

EXCERPT = "excerpt.json"
_json = json.JSONEncoder(ensure_ascii=False).encode


class Excerpt(NamedTuple):
    """Some calls and words of a Run, as a small Run of their own."""

    names: tuple[str, ...]
    """The ids of the lesson and of the guard that it was cut for. It proves nothing else."""
    run: Run
    numbers: tuple[int, ...]
    """The number that each of its calls has in the whole Run."""

    @classmethod
    def of(cls, names: tuple[str, ...], run: Run) -> "Excerpt":
        """Return an excerpt that still has all of a Run."""
        return cls(names, run, tuple(range(len(run.calls))))

    def with_run(self, **fields: Any) -> "Excerpt":
        """Return it with these fields of its Run changed."""
        return self._replace(run=self.run._replace(**fields))

    def with_calls(self, numbers: Sequence[int]) -> "Excerpt":
        """Return it with only the calls that have these numbers in the whole Run."""
        calls = dict(zip(self.numbers, self.run.calls, strict=True))
        return _placed(self.names, self.run, {number: calls[number] for number in numbers}, self.messages)

    @property
    def messages(self) -> list[UserMessage]:
        """What people said, each with the number in the whole Run of the last call here before it."""
        numbers = (-1, *self.numbers)
        return [said._replace(after_call=numbers[said.after_call + 1]) for said in self.run.user_messages]

    def to_json(self) -> dict[str, Any]:
        """Return it as it is stored: a Run in the native format, with `for`, and each call's number as `call`."""
        record = run_to_json(self.run._replace(user_messages=tuple(self.messages)))
        calls = zip(self.numbers, record.pop("calls"), strict=True)
        short = [{"call": number, **{k: v for k, v in call.items() if v != {}}} for number, call in calls]
        facts = {name: value for name, value in record.items() if value not in ("", "unknown")}
        return {"for": list(self.names), **facts, "calls": short}

    @property
    def text(self) -> str:
        """Its file, with one call a line."""
        record = self.to_json()
        calls = ",\n".join(f"  {_json(call)}" for call in record.pop("calls"))
        fields = [f" {_json(key)}: {_json(value)}" for key, value in record.items()]
        return "{\n" + ",\n".join([*fields, f' "calls": [\n{calls}\n ]' if calls else ' "calls": []']) + "\n}\n"


def excerpt_from_json(record: Any) -> Excerpt:
    """Read a stored excerpt. Raises BadInput, KeyError, TypeError or ValueError if it is none."""
    run = run_from_json({"task": "", **record, "user_messages": []})
    numbers = [int(call["call"]) for call in record["calls"]]
    messages = [UserMessage(int(said["after_call"]), str(said["text"])) for said in record.get("user_messages", ())]
    return _placed(tuple(map(str, record["for"])), run, dict(zip(numbers, run.calls, strict=True)), messages)


def joined(excerpts: Sequence[Excerpt]) -> Excerpt:
    """Put excerpts of one Run together. Of a call or a field that several have, the fullest form is taken."""
    if len(excerpts) == 1:
        return excerpts[0]
    pairs = (pair for one in excerpts for pair in zip(one.numbers, one.run.calls, strict=True))
    calls = dict(sorted(pairs, key=lambda pair: len(as_text(pair[1]))))
    fields = zip(*(one.run for one in excerpts), strict=True)
    run = Run._make(max(values, key=lambda value: len(as_text(value)) if value else 0) for values in fields)
    messages = list(dict.fromkeys(said for one in excerpts for said in one.messages))
    return _placed(tuple(dict.fromkeys(name for one in excerpts for name in one.names)), run, calls, messages)


def _placed(names: tuple[str, ...], run: Run, calls: dict[int, Call], messages: Sequence[UserMessage]) -> Excerpt:
    """Make an excerpt of calls and messages that are numbered as in the whole Run."""
    numbers = sorted(calls)
    in_order = sorted(messages, key=lambda said: said.after_call)
    placed = tuple(said._replace(after_call=bisect_right(numbers, said.after_call) - 1) for said in in_order)
    return Excerpt(names, run._replace(calls=tuple(map(calls.__getitem__, numbers)), user_messages=placed), (*numbers,))
