"""Conditions that could tell a value that fails from one that works."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from hugskill.grouping import common_start
from hugskill.ontology.constraints import cel_text
from hugskill.text import code, listed

_PIECES = re.compile(r"[a-z]+|[A-Z]+|\d+|.", re.DOTALL)
_IDENTIFIER = re.compile(r"[A-Za-z#][_-]?\d{3}|^(?=.*\d)[A-Z\d]{5,}$|[\da-f]{12}|\[redacted-")
_LONGEST = 80
_FEW = 3
_CASES = {"^[a-z]+$": "all lowercase", "^[A-Z]+$": "all uppercase", "^[0-9]+$": "only digits"}


class Sign(NamedTuple):
    """A condition on one value, as CEL and in words."""

    condition: str
    """CEL, with `§` for the value."""
    words: str
    """How a person would say it, after the argument's name."""

    def about(self, value: str) -> str:
        """Return the condition, applied to this CEL expression."""
        return self.condition.replace("§", value)


def is_identifier(value: Any) -> bool:
    """Say whether a value looks like the id of one record, from which nothing carries over to the next."""
    return isinstance(value, str) and bool(_IDENTIFIER.search(value))


def signs_of(failed: list[list[Any]], worked: list[list[Any]], by_form: bool = True) -> Iterator[Sign]:
    """Yield the conditions that hold for a value of each failed call and of no working one, the plainest first.

    Each inner list holds one call's values, of which one is the culprit.
    """
    good = [value for values in worked for value in values]
    bad = [
        [value for value in values if not any(value == other and type(value) is type(other) for other in good)]
        for values in failed
    ]
    if not bad or not all(bad):
        return
    for literal in _common(bad, _literal, good):
        yield Sign(_is(json.loads(literal)), f"is {code(str(json.loads(literal)))}")
    yield from _bounds([values[0] for values in bad], good)
    for kind in _common(bad, _kind, good):
        yield Sign(_KINDS[kind], f"is {kind}")
    yield from _text_signs(
        [[value for value in values if isinstance(value, str)] for values in bad],
        [value for value in good if isinstance(value, str)],
        by_form,
    )
    literals = sorted({literal for values in bad for literal in _literal(values[0])})
    if 1 < len(literals) <= min(_FEW, len(bad) - 1) and all(_literal(values[0]) for values in bad):
        values = [json.loads(literal) for literal in literals]
        yield Sign(f"({' || '.join(map(_is, values))})", f"is {listed((code(str(value)) for value in values), 'or')}")


def _common(bad: list[list[Any]], traits: Callable[[Any], list[str]], good: list[Any]) -> list[str]:
    """Return the traits that every failed call has in some value, and no working value has."""
    shared = set.intersection(*({trait for value in values for trait in traits(value)} for values in bad))
    return sorted(shared - {trait for value in good for trait in traits(value)}, key=lambda trait: (-len(trait), trait))


def _literal(value: Any) -> list[str]:
    text = json.dumps(value)
    return [text] if len(text) <= _LONGEST and not is_identifier(value) else []


_KINDS = {
    "text": "type(§) == string",
    "a number": "(type(§) == int || type(§) == double)",
    "true or false": "type(§) == bool",
    "null": "§ == null",
}


def _kind(value: Any) -> list[str]:
    if value is None:
        return ["null"]
    return ["text" if isinstance(value, str) else "true or false" if isinstance(value, bool) else "a number"]


def _is(value: Any) -> str:
    if value is None:
        return _KINDS["null"]
    return f"{_KINDS[_kind(value)[0]]} && § == {cel_text(value) if isinstance(value, str) else json.dumps(value)}"


def _bounds(bad: list[Any], good: list[Any]) -> Iterator[Sign]:
    values = [*bad, *good]
    if good and all(type(value) in (int, float) for value in values):
        test, number = _KINDS["a number"], "§"
    elif good and all(isinstance(value, str) and re.fullmatch("[0-9]{1,6}", value) for value in values):
        test, number, bad, good = (
            "type(§) == string && §.matches('^[0-9]{1,6}$')",
            "int(§)",
            [*map(int, bad)],
            [*map(int, good)],
        )
    else:
        return
    if min(bad) > max(good):
        yield Sign(f"{test} && {number} > {max(good)}", f"is above {max(good)}")
    elif max(bad) < min(good):
        yield Sign(f"{test} && {number} < {min(good)}", f"is below {min(good)}")


def _text_signs(bad: list[list[str]], good: list[str], by_form: bool) -> Iterator[Sign]:
    if not all(bad):
        return
    test = _KINDS["text"]
    for start in _common(bad, lambda text: re.findall(r"^[^\d\W_]*[\W_]", text), good):
        yield Sign(f"{test} && §.startsWith({cel_text(start)})", f"starts with {code(start)}")
    if any(" " in text for texts in bad for text in texts):
        for word in _common(bad, lambda text: re.findall(r"(?<!\S)[^\W\d]+(?!\S)", text), good):
            yield Sign(f"{test} && {cel_text(word)} in §.split(' ')", f"has the word {code(word)}")
        by_form = by_form and all(len(text) < 24 for texts in bad for text in texts)
    if by_form:
        yield from _form_signs(bad, good)
    start = re.sub(r"(?<=[\W_])[^\W_]*$|^[^\W_]*$", "", "".join(common_start(map(tuple, good))) if good else "")
    if start and not any(text.startswith(start) for texts in bad for text in texts):
        yield Sign(f"{test} && !§.startsWith({cel_text(start)})", f"does not start with {code(start)}")


def _form_signs(bad: list[list[str]], good: list[str]) -> Iterator[Sign]:
    test = _KINDS["text"]
    for end in _common(bad, lambda text: re.findall(r"[\W_][^\d\W_]{0,8}$", text), good):
        yield Sign(f"{test} && §.endsWith({cel_text(end)})", f"ends in {code(end)}")
    for shape in _common(bad, _shape, good):
        if shape in _CASES:
            yield Sign(f"{test} && §.matches({cel_text(shape)})", f"is {_CASES[shape]}")
        yield Sign(
            f"{test} && §.matches({cel_text(shape)})",
            f"has the form of {code(next(text for text in bad[0] if shape in _shape(text)))}",
        )
    for mark in _common(bad, lambda text: re.findall(r"\W|_", text), good):
        yield Sign(
            f"{test} && §.contains({cel_text(mark)})", "contains a space" if mark == " " else f"contains {code(mark)}"
        )
    if len(shapes := {shape for text in good for shape in _shape(text)}) == 1 and len(set(good)) > 1:
        yield Sign(f"{test} && !§.matches({cel_text(shapes.pop())})", f"does not have the form of {code(good[0])}")


def _shape(text: str) -> list[str]:
    """Return a pattern that keeps the punctuation and the kinds of character, and nothing else."""

    def general(piece: str) -> str:
        if not piece.isascii():
            return piece
        if piece.isalnum():
            return "[0-9]+" if piece.isdigit() else "[a-z]+" if piece.islower() else "[A-Z]+"
        return f"\\x{ord(piece):02x}" if piece in "\\^[]" or not piece.isprintable() else f"[{piece}]"

    return [f"^{''.join(map(general, _PIECES.findall(text)))}$"] if 0 < len(text) <= _LONGEST else []
