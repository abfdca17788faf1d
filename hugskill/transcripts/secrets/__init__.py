"""Recognise credentials in text: by their own shape, by the name that they are stored under, or by their place.

A pattern is compiled and tried only where its keyword stands, which keeps ingest and the hook fast. Hashes, UUIDs
and other ids are deliberately not secrets by their shape, since Rules bind them.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from hugskill.transcripts.secrets.contexts import placed_in
from hugskill.transcripts.secrets.names import named_in
from hugskill.transcripts.secrets.tokens import SIGN, tokens_in
from hugskill.transcripts.secrets.values import Span, is_example

_SHORTEST = 9
# A terminal's escape, also as JSON, Python and a shell spell it, or the backslash that `repr` puts before a quote.
_ESCAPE = r"(?:\x1b|\\{1,8}(?:u001[bB]|x1[bB]|033|e))(?:\[[0-?]{0,40}[@-~]|\(B)|\\(?=')"

Screening = Callable[[bytes], Sequence[str]]
"""Says what is worth a search in an ASCII text, as `screen.Screen` does. It changes only how long a search takes."""


class Secret(NamedTuple):
    """The kind of a credential, and its place in a text."""

    kind: str
    start: int
    end: int


def find_secrets(
    text: str, sure: bool = False, screen: Screening | None = None, known: Sequence[Span] = ()
) -> list[Secret]:
    """Return the credentials in a text, in order and without overlaps.

    Redaction takes out whatever might be one. With `sure`, what reads like an example is passed over.
    `known` has the places of those that were found by other means.
    """
    if len(text) < _SHORTEST and not known:
        return []
    has_escapes = ("\x1b" in text or "\\" in text) and _has_escape(text)
    spans = _among_escapes(text, screen) if has_escapes else _in_plain(text, screen)
    found: list[Secret] = []
    for kind, start, end in sorted(chain(spans, known), key=lambda span: (span[1], -span[2])):
        if sure and is_example(kind, text[start:end]):
            continue
        if not found or start >= found[-1].end:
            found.append(Secret(kind, start, end))
        elif end > found[-1].end:
            found[-1] = found[-1]._replace(end=end)
    return found


def _has_escape(text: str) -> bool:
    return "\x1b" in text or any(mark in text for mark in ("1b[", "1B[", "\\033[", "\\e[", "\\'"))


def _in_plain(text: str, screen: Screening | None) -> Iterable[Span]:
    # One byte a character, so that a position in it is a position in the text.
    plain = text.encode("ascii", "replace")
    signs = screen(plain) if screen else None
    if signs is not None and not any(signs):
        return ()
    lowered = plain.lower().decode()
    tokens = tokens_in(text, plain) if signs is None or SIGN in signs else ()
    return chain(tokens, placed_in(text, lowered, signs or lowered), named_in(text, lowered, signs or lowered))


def _among_escapes(text: str, screen: Screening | None) -> Iterator[Span]:
    """Find secrets in text with terminal escapes, which can stand right before a secret or inside one."""
    yield from _in_plain(re.sub(_ESCAPE, lambda escape: "\n" * len(escape[0]), text), screen)
    parts = re.split(f"({_ESCAPE})", text)
    ends = list(accumulate(map(len, parts[::2])))
    dropped = list(accumulate(map(len, parts[1::2]), initial=0))
    for kind, start, end in _in_plain("".join(parts[::2]), screen):
        yield kind, start + dropped[bisect_right(ends, start)], end + dropped[bisect_right(ends, end - 1)]
