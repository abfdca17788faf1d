"""Find a Rule's needles: texts of which a call must have one for it to apply. Replay passes over all other calls.

It knows the few forms that learned guards have. Of any other condition it says nothing, and the gate sees every call.
"""

import re
from functools import lru_cache

from hugskill.ontology.cel_source import split_at, tokens_of, without_parentheses
from hugskill.ontology.rules import Rule
from hugskill.traces.call_index import FOLDER_MARK

Needles = frozenset[str]

_TEXT = r"""(?:'(?:[^'\\]|\\\\)*'|"(?:[^"\\]|\\\\)*")"""
_TEXTS = rf"\[ {_TEXT}(?: , {_TEXT})* \]"
_KEYS = re.compile(rf"{_TEXTS}|\( tool == {_TEXT} \? {_TEXTS} : {_TEXTS} \)")
_WORDS = re.compile(r"cmd \. (?:operands|paths)|\( cmd \. paths \+ \[ cmd \. path \] \)")
_IS_A_WORD = re.compile(r"'([\w./=:@+-]+)' in cmd \. (?:operands|flags)", re.ASCII)
_IS_IN_A_FOLDER = re.compile(r"cwd \. matches \( '\^([\w/-]+)\(/\|\$\)' \)", re.ASCII)
_LITERAL = r"[\w/~ -]|\[\.\]"
_PIECE = rf"(?:{_LITERAL}|[$^.]|\\x\{{\w+\}}|\[[\w-]+\]|\((?!\?)(?:[^()\[\\]|\[\.\])*\))[?*+]?"


def needles_of(rule: Rule) -> Needles | None:
    """Return texts such that the Rule finds nothing in a call that has none of them, or None if none are known.

    A call has a text if it is in a string among its arguments, in a word, flag or path of one of its commands, or in
    its working directory with `FOLDER_MARK` before it.
    """
    if rule.stage != "call" or not rule.when or rule.selector.targets:
        return None
    of_shell = bool(rule.selector.commands)
    return _needles_in(rule.when[0].source, of_shell and not rule.selector.tools, of_shell)


@lru_cache(maxsize=1024)
def _needles_in(source: str, has_command: bool, shell_has_command: bool) -> Needles | None:
    """Return texts without which a condition is false. An error is not false, since it breaks the Rule.

    `has_command` says that `cmd` is surely there, and `shell_has_command` that it is where the tool is the shell.
    """
    tokens = without_parentheses(tokens_of(source))

    def needles(part: list[str], has_command: bool = has_command) -> Needles | None:
        return _needles_in(" ".join(part), has_command, shell_has_command)

    if len(choice := split_at(tokens, "?")) > 1:
        ways = split_at(choice[1], ":")
        if choice[0] != ["tool", "==", '"shell"'] or len(choice) != 2 or len(ways) != 2:
            return None
        return _all_of([needles(ways[0], shell_has_command), needles(ways[1])])
    if len(parts := split_at(tokens, "||")) > 1:
        return _all_of(list(map(needles, parts)))
    if len(parts := split_at(tokens, "&&")) > 1:
        # In CEL one false operand makes the whole false, even where another is an error.
        return max(filter(None, map(needles, parts)), key=lambda some: min(map(len, some)), default=None)
    if has_command and (word := _IS_A_WORD.fullmatch(" ".join(tokens))):
        return frozenset([word[1]])
    if folder := _IS_IN_A_FOLDER.fullmatch(" ".join(tokens)):
        return frozenset([FOLDER_MARK + folder[1]])
    return _needles_in_search(tokens, has_command)


def _all_of(each: list[Needles | None]) -> Needles | None:
    return frozenset().union(*filter(None, each)) if all(each) else None


def _needles_in_search(tokens: list[str], has_command: bool) -> Needles | None:
    """Return the needle in `items.exists(name, test)`, where the test matches a word or an argument with a pattern."""
    *_, search = split_at(tokens, ".")
    inside = without_parentheses(search[1:])
    if search[:1] != ["exists"] or inside[1:2] != [","] or any(len(split_at(inside, mark)) > 1 for mark in ("||", "?")):
        return None
    items, name = " ".join(tokens[: -len(search) - 1]), inside[0]
    tests = [" ".join(test) for test in split_at(inside[2:], "&&")]
    if has_command and _WORDS.fullmatch(items):
        value = name
    elif _KEYS.fullmatch(items) and {f"{name} in args", f"type ( args [ {name} ] ) == string"} <= set(tests):
        value = f"args [ {name} ]"
    else:
        return None
    matches = (re.fullmatch(rf"{re.escape(value)} \. matches \( ({_TEXT}) \)", test) for test in tests)
    needle = next((_longest_literal(found[1][1:-1].replace("\\\\", "\\")) for found in matches if found), "")
    return frozenset([needle]) if needle else None


def _longest_literal(pattern: str) -> str:
    """Return the longest text that every match of a plain pattern has, or "" if the pattern is not plain."""
    pieces = re.findall(_PIECE, pattern, re.ASCII)
    if "".join(pieces) != pattern:
        return ""
    spelled = "".join(piece.strip("[]") if re.fullmatch(_LITERAL, piece) else "\n" for piece in pieces)
    return max(spelled.split("\n"), key=len)
