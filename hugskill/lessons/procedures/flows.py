"""Where the values that a step is given come from."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.lessons.procedures.choices import heard, holds, is_an_answer, speaks_of, spells
from hugskill.lessons.procedures.shared_steps import Path, Trace
from hugskill.text import as_text, parsed
from hugskill.traces.changes import OPERAND, arguments
from hugskill.traces.steps import Step, Words, leaves

_USUALLY = 0.8
_SOURCES = 3
_CHOOSERS = 1 / 3
"""If users named a value in this share of the Runs, it is theirs to choose, even if they all chose the same."""


class InputSource(NamedTuple):
    """One place that a step's value can come from."""

    kind: Literal["constant", "request", "argument", "result", "agent"]
    """An `argument` or a `result` is one of an earlier step. `agent` means that the agent made the value up."""
    step: Words = ()
    field: str = ""


class Input(NamedTuple):
    """One argument of a step, with where its values came from."""

    name: str
    sources: tuple[InputSource, ...]
    """The commonest first. Between them they account for most Runs."""
    examples: list[Any]
    """One from each Run."""

    @property
    def source(self) -> InputSource:
        """Where its value most often came from."""
        return self.sources[0]


def given(step: Step, name: Words) -> dict[str, list[Any]]:
    """Return a step's values by the name of each top-level argument or option."""
    if not step.command:
        return {key: [value for _, value in leaves(item)] for key, item in step.call.args.items()}
    values = arguments(step)
    owned = {value for key, items in values.items() if key != OPERAND for value in items}
    operands = [word for word in values.pop(OPERAND) if word not in name and word not in owned]
    return values | ({OPERAND: operands} if operands else {})


def result_fields(step: Step) -> Iterator[tuple[str, Any]]:
    """Yield each plain value of a result. A key that is itself an id shows as `*`."""
    result = parsed(step.call.result)
    for path, value in leaves(result) if isinstance(result, dict | list) else ():
        yield _general(path), value


@lru_cache(maxsize=1 << 14)
def _general(path: str) -> str:
    return ".".join("*" if is_identifier(part) else part for part in path.split("."))


def inputs_of(traces: Sequence[Trace], path: Path, at: int) -> list[Input]:
    """Return the inputs that most Runs give to one step of a path."""
    return inputs_in(uses_of(traces, path, path[at]), path[at])


def uses_of(traces: Sequence[Trace], path: Path, name: Words) -> list[tuple[Trace, Step]]:
    """Return one call of a step from each Run: the one at its place in the path, or the first if it has no place."""
    if name not in path:
        return [(trace, step) for trace in traces for step in trace.all(name)[:1]]
    at = path.index(name)
    return [(trace, step) for trace in traces if (places := trace.places(path)) and (step := trace.steps[places[at]])]


def inputs_in(uses: Sequence[tuple[Trace, Step]], step_name: Words) -> list[Input]:
    """Return the inputs that most of these calls of one step were given."""
    values = [given(step, step_name) for _, step in uses]
    found = []
    for name, runs in Counter(name for each in values for name in each).items():
        if runs > len(uses) / 2:
            cases = [
                (trace, step, each[name]) for (trace, step), each in zip(uses, values, strict=True) if name in each
            ]
            examples = [items[0] if len(items) == 1 else items for _, _, items in cases]
            found.append(Input(name, _sources(cases, examples), examples))
    return found


def is_chosen(item: Input, uses: Sequence[tuple[Trace, Step]], varies: bool) -> bool:
    """Say whether users chose a value that all these calls share.

    They did if they spelled it. They also did if they spoke of its argument, and the value is a yes or a no or `varies`
    in other Runs: "I don't need a receipt" chooses `receipt: false`.
    """
    example = item.examples[0]
    values = example if isinstance(example, list) else [example]

    def is_named(text: str) -> bool:
        if is_an_answer(example):
            return speaks_of(text, item.name)
        is_spelled = bool(values) and all(spells(text, value) for value in values)
        return is_spelled or (varies and speaks_of(text, item.name))

    return sum(is_named(heard(trace, step)) for trace, step in uses) >= _CHOOSERS * len(uses)


def _sources(cases: list[tuple[Trace, Step, list[Any]]], examples: list[Any]) -> tuple[InputSource, ...]:
    open_ = [list(dict.fromkeys(_origins(*case))) for case in cases]
    is_asked_for = 2 * sum(InputSource("request") in origins for origins in open_) > len(cases)
    if (
        all(example == examples[0] for example in examples)
        and not is_asked_for
        and not re.search(r"\d{3}", as_text(examples[0]))
    ):
        return (InputSource("constant"),)
    found: list[InputSource] = []
    while len(found) < _SOURCES and len(open_) > (1 - _USUALLY) * len(cases) and any(open_):
        found.append(Counter(source for origins in open_ for source in origins).most_common(1)[0][0])
        open_ = [origins for origins in open_ if found[-1] not in origins]
    return tuple(found) if len(open_) <= 0.3 * len(cases) else (InputSource("agent"),)


def _origins(trace: Trace, step: Step, values: list[Any]) -> Iterator[InputSource]:
    """Yield each place where the Run had already met these values, in the order that one would name them."""
    texts = [as_text(value).removesuffix(".0") for value in values if not isinstance(value, bool)]
    said = heard(trace, step)
    steps = [
        (name, other)
        for name, other in zip(trace.names, trace.steps, strict=True)
        if other and other.number < step.number
    ]
    is_telling = any(len(text) > 1 for text in texts)
    for name, other in steps if is_telling else ():
        yield from (InputSource("argument", name, key) for key, items in given(other, name).items() if items == values)
    if texts and _holds_most(said.lower().replace("_", " "), [text.lower().replace("_", " ") for text in texts]):
        yield InputSource("request")
    for name, other in steps if is_telling else ():
        if len(texts) == 1:
            yield from (InputSource("result", name, path) for path, value in result_fields(other) if value == values[0])
        if _holds_most(as_text(other.call.result), texts):
            yield InputSource("result", name)


def _holds_most(text: str, values: list[str]) -> bool:
    return sum(holds(text, value) for value in values) >= 0.7 * len(values)
