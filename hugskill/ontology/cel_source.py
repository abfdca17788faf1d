"""Read the text of a CEL condition: the fields it names, its patterns, and its comparisons."""

import re
from typing import Any

Fields = dict[str, Any]
"""A tree of field names. None at a leaf means that the whole value is needed."""

_LONG_STRING = r'"{3}[\s\S]*?"{3}' r"|'{3}[\s\S]*?'{3}"
_RAW_STRING = rf"""[rR](?:{_LONG_STRING}|"[^"\n]*"|'[^'\n]*')"""
_STRING = rf"""{_RAW_STRING}|[bB]?(?:{_LONG_STRING}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_TOKEN = re.compile(rf"//[^\n]*|{_STRING}|\d[\w.]*|[A-Za-z_]\w*|==|!=|<=|>=|&&|\|\||\S")
_NAME = re.compile(r"[A-Za-z_]\w*")
_OPENS, _CLOSES = ("(", "[", "{"), (")", "]", "}")
_LOOSER = ("&&", "||", "?", ":", ",")
_RELATIONS = ("==", "!=", "<", ">", "<=", ">=", "in")
_COPY_LIMIT = 60


def tokens_of(source: str) -> list[str]:
    """Split a condition into its tokens, without comments."""
    return [token for token in _TOKEN.findall(source) if not token.startswith("//")]


def fields_named(tokens: list[str], variables: frozenset[str]) -> Fields:
    """Return the parts of the variables that a condition reads. Passing only these is what keeps it fast."""
    tree: Fields = {}
    for at, token in enumerate(tokens):
        if token not in variables or tokens[at - 1 : at] == ["."]:
            continue
        path, end = [token], at + 1
        while (
            tokens[end : end + 1] == ["."] and tokens[end + 2 : end + 3] != ["("] and _NAME.fullmatch(tokens[end + 1])
        ):
            path.append(tokens[end + 1])
            end += 2
        node: Fields | None = tree
        for name in path[:-1]:
            node = None if node is None else node.setdefault(name, {})
        if node is not None:
            node[path[-1]] = None
    return tree


def patterns_in(tokens: list[str]) -> list[str]:
    """Return the string literals given to `matches`, as written."""
    return [
        tokens[at + 2]
        for at, token in enumerate(tokens)
        if token == "matches" and tokens[at + 3 : at + 4] == [")"] and tokens[at + 2][-1] in "'\""
    ]


def split_at(tokens: list[str], mark: str) -> list[list[str]]:
    """Split tokens at each `mark` that is in no brackets."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token in _OPENS) - (token in _CLOSES)
        if token == mark and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def without_parentheses(tokens: list[str]) -> list[str]:
    """Drop the parentheses that enclose all of these tokens."""
    while tokens[:1] == ["("] and _closing(tokens, 0) == len(tokens) - 1:
        tokens = tokens[1:-1]
    return tokens


def with_strict_equality(tokens: list[str]) -> str:
    """Rewrite a condition so that comparing values of different types is an error.

    In CEL `1 != "1"` is simply true, which would let a wrongly typed argument slip past a Rule. `<` has no such
    leniency, and accepts any two numbers, so it serves as the test. Anything may be compared with null.
    """
    parts: list[str] = []
    operand: list[str] = []
    at = 0
    while at < len(tokens):
        if tokens[at] in _OPENS:
            end = _closing(tokens, at)
            operand.append(f"{tokens[at]}{with_strict_equality(tokens[at + 1 : end])}{tokens[end]}")
            at = end
        elif tokens[at] in _LOOSER:
            parts += [_relation(operand), tokens[at]]
            operand = []
        else:
            operand.append(tokens[at])
        at += 1
    return " ".join([*parts, _relation(operand)])


def _closing(tokens: list[str], start: int) -> int:
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] in _OPENS) - (tokens[at] in _CLOSES)
        if not depth:
            break
    return at


def _relation(tokens: list[str]) -> str:
    plain = " ".join(tokens)
    places = [at for at, token in enumerate(tokens) if token in _RELATIONS]
    if len(places) != 1 or tokens[places[0]] not in ("==", "!=", "in"):
        return plain
    sign, left, right = tokens[places[0]], " ".join(tokens[: places[0]]), " ".join(tokens[places[0] + 1 :])
    sample = right
    if sign == "in":
        items = tokens_of(right)
        if items[0] != "[" or items[-1] != "]" or "null" in items or items[2:3] not in ([","], ["]"]):
            return plain
        if len({item[-1] in "'\"" for item in items[1:-1:2]}) > 1:
            return plain
        sample = items[1]
    # Each side is copied several times, so nested comparisons would grow without a limit.
    if "null" in (left, right) or max(len(tokens_of(left)), len(tokens_of(sample))) > _COPY_LIMIT:
        return plain
    a, b = f"dyn({left})", f"dyn({sample})"
    mismatch = f"{a} != null && {b} != null && (type({a}) == type({b}) ? false : {a} < {b} ? false : false)"
    strict = f"({left} {'in' if sign == 'in' else '=='} {right} || {mismatch})"
    return f"!{strict}" if sign == "!=" else strict
