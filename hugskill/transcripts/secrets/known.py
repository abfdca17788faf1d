"""Values that were found to be credentials in one place, and so are credentials wherever else they stand."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from hugskill.transcripts.secrets.values import Span

SHORTEST = 6
"""A shorter value, such as a PIN, is also too many other things. It is redacted only in the call that shows it."""
_STANDS_ALONE = 12
"""A shorter value counts only where it is not part of a longer word."""
_FEW = 64
_WORD = re.compile(r"[A-Za-z0-9]+")
_AFTER_AN_ESCAPE = re.compile(r"(?:\\[nrt]|%[0-9A-Fa-f]{2}|\[[\d;]*m| -[a-zA-Z])$")


class Known:
    """A set of credentials, each with its kind and with the spellings that it has in JSON and in a URL."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.kinds: dict[str, str] = {}
        self._by_word: dict[str, list[str]] = {}
        for value in values:
            self.add(value)

    def __len__(self) -> int:
        return len(self.kinds)

    def add(self, value: str, kind: str = "credential") -> None:
        """Take in a credential. One that is known already keeps its kind."""
        if value in self.kinds:
            return
        for spelling in dict.fromkeys([value, json.dumps(value)[1:-1], quote(value, safe="", errors="replace")]):
            if spelling not in self.kinds:
                self.kinds[spelling] = kind
                self._by_word.setdefault(max(_WORD.findall(spelling), key=len, default=""), []).append(spelling)

    def values_in(self, text: str) -> list[str]:
        """Return those of them that a text has."""
        return [text[start:end] for _, start, end in self.spans_in(text)]

    def spans_in(self, text: str) -> Iterator[Span]:
        """Yield each place where one of them stands. Many are looked up by the text's words, to stay linear."""
        values: Iterable[str] = self.kinds
        if len(self.kinds) > _FEW:
            words = dict.fromkeys(["", *_WORD.findall(text), *_WORD.findall(re.sub(r"\\[nrt]|\[[\d;]*m", " ", text))])
            values = [value for word in words for value in self._by_word.get(word, ())]
        for value in values:
            at = 0
            while (start := text.find(value, at)) >= 0:
                at = start + len(value)
                if len(value) >= _STANDS_ALONE or _is_a_word(text, start, at):
                    yield self.kinds[value], start, at


def _is_a_word(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 12) : start]
    begins = not (_WORD.match(before[-1:]) and _WORD.match(text[start])) or bool(_AFTER_AN_ESCAPE.search(before))
    # The name inside a mark is no credential, whatever was found to be one.
    is_a_mark = "[redacted" in text[max(0, start - 20) : end] and text[end : end + 1] in ("]", "-")
    return begins and not is_a_mark and not (_WORD.match(text[end : end + 1]) and _WORD.match(text[end - 1]))
