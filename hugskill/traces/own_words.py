"""The sentences of a message that its sender wrote, without the tables, logs and quotations that they pasted."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hugskill.personal_data import masked
from hugskill.runs import Run

_READ = 8000
_LONG = 12
"""In a message with more lines than this, only the first and the last paragraph are taken for the sender's own."""
_ENCLOSED = re.compile(r'(?s)(`{3,}|~{3,}).*?(?:\1|$)|<(\w[\w-]*)[^<>\n]*>\n.*?</\2>|["“][^"“”]{40,}["”]')
_PASTED_LINE = re.compile(
    r"\t| {2,}\S|\s*(?:[|>#$%{}\[<]|[^\w\s@/`'\"“(*.~-]|\d+[-/:.]\d+|[A-Z]{4,}:?\s+(?:\S*[a-z]|\d)\S*[:\]]|\S+:\d+"
    r"|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|\w*Error|error|warning|fatal|hint)\b[:\]]?\s)|.*(?:\t|\|.*\|| {4})"
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=。)")
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?: +|$)")


@lru_cache(maxsize=1 << 12)
def own_sentences(message: str) -> list[str]:
    """Return a message's sentences in order, without what is pasted or introduced by a colon.

    Lessons are made of these sentences, so personal values in them are masked.
    """
    text = message[:_READ].strip()
    text = _ENCLOSED.sub("…", text[found.end() :] if (found := _SLASH_COMMAND.match(text)) else text)
    paragraphs = re.split(r"\n\s*\n", text)
    if text.count("\n") >= _LONG:
        paragraphs = [one for one in (paragraphs[0], *paragraphs[1:][-1:]) if one.count("\n") < _LONG]
    sentences: list[str] = []
    for paragraph in paragraphs:
        for line in paragraph.split("\n"):
            if not _PASTED_LINE.match(line):
                sentences += filter(None, map(str.strip, _SENTENCE_END.split(re.sub(r"^\s*[-*] +", "", line))))
            if line.rstrip().endswith((":", "：")):
                break
    return list(map(masked, sentences))


def typed_in(run: Run) -> list[tuple[int, str]]:
    """Return what people wrote themselves in each message, on one line, with the number of the call before it."""
    typed = ((after_call, " ".join(own_sentences(text))) for after_call, text in messages_of(run))
    return [(after_call, " ".join(text.split())) for after_call, text in typed if text]


def messages_of(run: Run) -> Iterator[tuple[int, str]]:
    """Yield what people typed, each with the number of the call before it. A sub-agent's user is another agent."""
    if not run.parent:
        yield from [(-1, run.task)] if run.task and not run.asked_by else []
        yield from run.user_messages
