"""Find the plain text that a pattern cannot match without, and test for it first.

CEL compiles a pattern anew each time that it matches one, which takes far longer than the rest of a condition.
"""

import json
import re
from collections.abc import Callable

from hugskill.ontology.cel_source import tokens_of

_SIGN = r"[!-/:-@\[-^`{-~]"
# The part of RE2's syntax that is understood here. A pattern with flags or anything else has no cues.
_PIECE = re.compile(
    rf"(?P<literal>\\{_SIGN}|(?![\\.^$|?*+(){{}}\[\]])[ -~])"
    r"|(?P<repeat>[?*+]|\{[0-9]+(?:,[0-9]*)?\})"
    r"|(?P<open>\(\?:|\((?!\?))|(?P<close>\))|(?P<bar>\|)"
    rf"|(?P<other>[.^$]|\\[bBdDsSwW]|\[\^?+(?:[^\\\[\]]|\\{_SIGN}|\\[dDsSwW])+\])"
)
_NAME = re.compile(r"[A-Za-z_]\w*")
_LONGEST_PATTERN = 4000
_MOST_CUES = 16

_Part = str | set[str]
"""One literal character, or the cues of anything else. An empty set says that nothing is known."""


def cues_of(pattern: str) -> set[str]:
    """Return texts of which every match of a valid RE2 pattern holds at least one, or none if that is not known."""
    groups: list[list[list[_Part]]] = [[[]]]
    at = 0
    while at < len(pattern):
        if not (piece := _PIECE.match(pattern, at)):
            return set()
        at, parts = piece.end(), groups[-1][-1]
        match piece.lastgroup:
            case "literal":
                parts.append(piece[0][-1])
            case "repeat":
                parts[-1:] = [set()]
            case "open":
                groups.append([[]])
            case "close" if len(groups) > 1:
                cues = _of_choices(groups.pop())
                groups[-1][-1].append(cues)
            case "bar":
                groups[-1].append([])
            case _:
                parts.append(set())
    return _of_choices(groups[0])


def _of_choices(choices: list[list[_Part]]) -> set[str]:
    cues = list(map(_of_sequence, choices))
    return set[str]().union(*cues) if all(cues) else set()


def _of_sequence(parts: list[_Part]) -> set[str]:
    """Return the cues of the part whose shortest cue is longest. Literal characters in a row are one part."""
    runs = "".join(part if isinstance(part, str) else "\n" for part in parts).split("\n")
    known = [{run} for run in runs if run] + [part for part in parts if isinstance(part, set) and part]
    return max(known, key=lambda cues: min(map(len, cues)), default=set())


def with_cues_first(source: str, value_of: Callable[[str], object]) -> str | None:
    """Rewrite a condition so that `name.matches(pattern)` is tried only on text that has one of the pattern's cues.

    It gives the same values and errors. `value_of` evaluates a constant. Return None if nothing can be rewritten.
    """
    tokens = tokens_of(source)
    rewritten = list(tokens)
    for at in (at for at, token in enumerate(tokens) if token == "matches"):
        start, end = _start_of_name(tokens, at), _end_of_literals(tokens, at)
        if start is None or end is None:
            continue
        name, written = " ".join(tokens[start : at - 1]), " ".join(tokens[at + 2 : end])
        # A pattern that RE2 refuses must stay an error, whatever the text.
        is_valid = isinstance(value_of(f"''.matches({written})"), bool)
        pattern = value_of(written) if is_valid and len(written) <= _LONGEST_PATTERN else None
        if isinstance(pattern, str) and 0 < len(cues := cues_of(pattern)) <= _MOST_CUES:
            has_cue = " || ".join(f"{name}.contains({json.dumps(cue)})" for cue in sorted(cues))
            rewritten[start] = f"(type({name}) == type('') && !({has_cue}) ? false : {tokens[start]}"
            rewritten[end] = "))"
    return " ".join(rewritten) if rewritten != tokens else None


def _start_of_name(tokens: list[str], method: int) -> int | None:
    """Return where the receiver of a method starts, if it is just a name or a field of one."""
    start = method
    while start > 0 and tokens[start - 1] == ".":
        start -= 2
        if start < 0 or not _NAME.fullmatch(tokens[start]):
            return None
    return start if start < method else None


def _end_of_literals(tokens: list[str], method: int) -> int | None:
    """Return where the call of a method closes, if its argument is just string literals that are added up."""
    end, sign = method + 1, "("
    while tokens[end : end + 1] == [sign] and tokens[end + 1][-1] in "'\"":
        end, sign = end + 2, "+"
    return end if sign == "+" and tokens[end : end + 1] == [")"] else None
