"""Find the calls of a Run that have some words or some text, without going through them all."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import accumulate
from operator import or_

from hugskill.runs import Call
from hugskill.shell import parse
from hugskill.shell.command import resolve
from hugskill.traces.word_filters import ANY_WORD, has_any, words_of

FOLDER_MARK = "\0"
"""Stands before the working directory in the text of a call."""


class CallIndex:
    """The words and the text of each call of a Run. A miner tries many guards on one Case."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._filters = list(map(words_of, calls))
        self.words = reduce(or_, self._filters, 0)
        """A Bloom filter of the words of all the calls."""
        texts = ["\n".join(_texts_in(call)).encode(errors="backslashreplace") for call in calls]
        self._text, self._ends = b"".join(texts), list(accumulate(map(len, texts)))

    def reached(self, masks: Collection[int], needles: Iterable[str] | None = None) -> set[int]:
        """Return the numbers of the calls that have all the words of any mask, and that may have any of the needles."""
        if not (masks := [mask for mask in masks if self.words & mask == mask]):
            return set()
        if needles is None or self.words == ANY_WORD:
            return {number for mask in masks for number, words in enumerate(self._filters) if words & mask == mask}
        return {
            number for needle in needles for number in self._having(needle) if has_any(self._filters[number], masks)
        }

    def _having(self, needle: str) -> Iterator[int]:
        wanted, at = needle.encode(), 0
        while (at := self._text.find(wanted, at)) >= 0:
            yield (number := bisect_right(self._ends, at))
            at = self._ends[number]


def _texts_in(call: Call) -> Iterator[str]:
    yield from (value for value in call.args.values() if isinstance(value, str))
    yield FOLDER_MARK + (call.cwd or "")
    if call.command:
        folder = call.args.get("workdir")
        yield _text_of_commands(call.command, folder if isinstance(folder, str) else "")


@lru_cache(maxsize=1 << 10)
def _text_of_commands(line: str, folder: str) -> str:
    """Return the words, flags and paths of a line's commands, as far as the line does not spell them out itself."""
    texts: list[str] = []
    with suppress(RecursionError):
        for command in parse(line):
            cwd = resolve(folder, command.cwd) if folder else command.cwd
            texts += [*command.argv, *command.flags, *(resolve(cwd, word) for word in command.operands)]
    return "\n".join(text for text in dict.fromkeys(texts) if text not in line)
