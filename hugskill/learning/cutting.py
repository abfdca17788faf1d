"""Cut a Run down for as long as a test still holds: its calls, then its fields, and then the lines in those.

It knows nothing of lessons. It only ever takes away, so whatever is left did happen.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from hugskill.cases.excerpts import Excerpt
from hugskill.runs import Call, Run, UserMessage
from hugskill.shell.parser import is_well_formed
from hugskill.text import parsed
from hugskill.traces.splitting import call_steps, did_fail

T = TypeVar("T")
Test = Callable[[T], bool]

_ALWAYS = ("calls", "id", "project", "time", "outcome", "session", "parent", "platform")
"""These fields say which session a Run was of, and when and how it went, so that it counts as its whole Case would."""
_NOTHING = Run("", ())
_LINES, _SENTENCES, _COMMANDS = r"\n+", r"(?<=[.!?])\s+", r" *(?:&&|;) +"
_LONG_LINE = 160
_WORDS_AT_ONCE = 4


def fewest(items: Sequence[T], holds: Test[list[T]]) -> list[T]:
    """Return as few of the items as the test needs, in their order. It is taken to hold for all of them."""
    kept = list(items)
    size = len(kept)
    while size:
        # Going from the end keeps the first of several that would do.
        for start in reversed(range(0, len(kept), size)):
            if holds(rest := kept[:start] + kept[start + size :]):
                kept = rest
        size = min(len(kept), (size + 1) // 2) if size > 1 else 0
    return kept


def with_fewest_calls(excerpt: Excerpt, likely: Sequence[int], holds: Test[Excerpt]) -> Excerpt:
    """Drop the calls that the test does not need. To save time, the calls numbered in `likely` are tried first."""
    start = likely if holds(excerpt.with_calls(likely)) else excerpt.numbers
    return excerpt.with_calls(fewest(start, lambda numbers: holds(excerpt.with_calls(numbers))))


def with_fewest_fields(excerpt: Excerpt, holds: Test[Excerpt]) -> Excerpt:
    """Drop the fields of the Run, and the messages, that the test does not need."""
    run = excerpt.run
    optional = [name for name in Run._fields if name not in _ALWAYS and getattr(run, name)]

    def keeping(names: list[str]) -> Excerpt:
        return excerpt.with_run(**{name: getattr(_NOTHING, name) for name in optional if name not in names})

    # Who wrote a task matters for as long as the task is there, or a script's words would pass for a person's.
    needed = fewest([name for name in optional if name != "asked_by"], lambda some: holds(keeping([*some, "asked_by"])))
    cut = keeping([*needed, "asked_by"] if "task" in needed else needed)
    messages = fewest(cut.run.user_messages, lambda some: holds(cut.with_run(user_messages=tuple(some))))
    return cut.with_run(user_messages=tuple(messages))


def with_fewest_words(excerpt: Excerpt, holds: Test[Excerpt]) -> Excerpt:
    """Drop the sentences, arguments and lines that the test does not need."""

    def cut(field: str, cutter: Callable[[Any, Test[Any]], Any]) -> None:
        nonlocal excerpt
        value = cutter(getattr(excerpt.run, field), lambda value: holds(excerpt.with_run(**{field: value})))
        excerpt = excerpt.with_run(**{field: value})

    cut("task", _cut_speech)
    cut("user_messages", lambda messages, test: tuple(_each(messages, _cut_message, lambda some: test(tuple(some)))))
    cut("calls", lambda calls, test: tuple(_each(calls, _cut_call, lambda some: test(tuple(some)))))
    cut("output", _cut_value)
    for field in ("skills", "offered"):
        cut(field, lambda names, test: tuple(fewest(names, lambda some: test(tuple(some)))))
    return excerpt


def _each(items: Sequence[T], cutter: Callable[[T, Test[T]], T], holds: Test[list[T]]) -> list[T]:
    """Cut each of the items in turn."""
    done: list[T] = []

    def cut(item: T, later: Sequence[T]) -> T:
        return cutter(item, lambda shorter: holds([*done, shorter, *later]))

    for at, item in enumerate(items):
        done.append(cut(item, items[at + 1 :]))
    return done


def _cut_message(said: UserMessage, holds: Test[UserMessage]) -> UserMessage:
    return said._replace(text=_cut_speech(said.text, lambda text: holds(said._replace(text=text))))


def _cut_speech(text: str, holds: Test[str]) -> str:
    """Keep whole sentences, since a part of one could say the opposite."""
    return _cut_at(_SENTENCES, _cut_at(_LINES, text, holds), holds)


def _cut_call(call: Call, holds: Test[Call]) -> Call:
    """Cut a call's notes, result and arguments. It still fails if it failed, and runs nothing that it did not run."""
    failed, heads = did_fail(call), {step.head for step in call_steps(call._replace(blocked=None))}
    was_well_formed = is_well_formed(call.command)

    def is_true(other: Call) -> bool:
        is_readable = other.command == call.command or not was_well_formed or is_well_formed(other.command)
        return is_readable and bool(other.command) == bool(call.command) and did_fail(other) == failed and holds(other)

    def runs_the_same(command: str) -> bool:
        steps = call_steps(Call(call.tool, {"command": command}))
        return {step.head for step in steps} <= heads and is_true(call._replace(args={**call.args, "command": command}))

    if call.command:
        command = _cut_at(_COMMANDS, _cut_at(_LINES, call.command, runs_the_same), runs_the_same)
        call = call._replace(args={**call.args, "command": _cut_long_lines(command, runs_the_same)})
    optional = [name for name in ("cwd", "seconds", "tokens", "result") if getattr(call, name) is not None]

    def keeping(names: list[str]) -> Call:
        return call._replace(**{name: None for name in optional if name not in names})

    call = keeping(fewest(optional, lambda names: is_true(keeping(names))))
    call = call._replace(result=_cut_value(call.result, lambda result: is_true(call._replace(result=result))))
    command_only = {"command": call.command} if call.command else {}
    rest = {name: value for name, value in call.args.items() if name not in command_only}
    rest = _cut_value(rest, lambda args: is_true(call._replace(args=command_only | args)))
    return call._replace(args=command_only | rest)


def _cut_value(value: Any, holds: Test[Any]) -> Any:
    """Cut the keys, items and lines of a JSON value."""
    if (inner := parsed(value)) is not value and holds(inner):
        value = inner
    if isinstance(value, dict):
        keys = fewest(list(value), lambda some: holds({key: value[key] for key in some}))
        items = _each([value[key] for key in keys], _cut_value, lambda some: holds(dict(zip(keys, some, strict=True))))
        return dict(zip(keys, items, strict=True))
    if isinstance(value, list):
        return _each(fewest(value, holds), _cut_value, holds)
    # Once a line has gone, one that was needed beside it often is not.
    while isinstance(value, str) and (shorter := _cut_long_lines(_cut_at(_LINES, value, holds), holds)) != value:
        value = shorter
    return value


def _cut_at(separator: str, text: str, holds: Test[str]) -> str:
    """Split a text, and keep the pieces that the test needs, and at least one."""
    parts = re.split(f"({separator})", text)
    pieces = list(zip(parts[::2], [*parts[1::2], ""], strict=True))

    def text_of(some: list[tuple[str, str]]) -> str:
        return "".join(piece + gap for piece, gap in some[:-1]) + some[-1][0]

    return text_of(fewest(pieces, lambda some: bool(some) and holds(text_of(some))))


def _cut_long_lines(text: str, holds: Test[str]) -> str:
    def cut(line: str, test: Test[str]) -> str:
        return _cut_words(line, test) if len(line) > _LONG_LINE else line

    return "\n".join(_each(text.split("\n"), cut, lambda lines: holds("\n".join(lines))))


def _cut_words(line: str, holds: Test[str]) -> str:
    """Put `…` for the stretches of a line that the test does not need."""
    words = line.split(" ")
    starts = range(0, len(words), _WORDS_AT_ONCE)

    def text_of(kept: list[int]) -> str:
        pieces = (" ".join(words[at : at + _WORDS_AT_ONCE]) if at in kept else "…" for at in starts)
        return re.sub("…(?: …)+", "…", " ".join(pieces))

    return text_of(fewest(starts, lambda kept: holds(text_of(kept))))
