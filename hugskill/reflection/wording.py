"""Turn a draft's text into Markdown in which nothing but its code spans has any effect."""

import re
from itertools import pairwise, zip_longest
from typing import NamedTuple

from hugskill.lessons.drafted.names import SPAN
from hugskill.lessons.drafts import NoLesson
from hugskill.text import code, escaped, printable

LONGEST, _LONGEST_PLAYBOOK = 500, 4000
_FENCE = re.compile(r"(?s)```\w*\n(.*?)\n\s*```")
_STEP = re.compile(r"\s*\(?\d+[.)]\s+")
_BULLET = re.compile(r"\s*[-*•]\s+")
_STEP_IN_A_LINE = re.compile(r"(?<=[.:;,]) +(?=\(?\d{1,2}[.)] )")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)[.!]\s+")


class PlaybookText(NamedTuple):
    """The parts of a playbook, each as one line of Markdown."""

    summary: str
    steps: list[str]
    rules: list[str]


def summary_and_detail(text: str) -> tuple[str, str]:
    """Return the first sentence of a lesson without its full stop, and the rest. Raises NoLesson."""
    # The limit in the brief is a little lower, since a model cannot count characters.
    if len(text) > 1.5 * LONGEST:
        raise NoLesson(f"It has {len(text):,} characters. Say one thing, in at most {LONGEST}.")
    first, *rest = sentences_in(_safe(_without_fences(text))) or [""]
    if len(re.findall(r"\w", first)) < 4:
        raise NoLesson("Its first sentence must say what to do.")
    return first.rstrip(".!。"), " ".join(rest)


def playbook_text(text: str) -> PlaybookText:
    """Read a playbook's first sentence, its numbered steps and its rules. Raises NoLesson."""
    if len(text) > _LONGEST_PLAYBOOK:
        raise NoLesson(f"It has {len(text):,} characters, and a playbook may have {_LONGEST_PLAYBOOK:,}.")
    text = _without_fences(text)
    lines = text.strip().split("\n") if "\n" in text.strip() else _split_at(_STEP_IN_A_LINE, text)
    lead: list[str] = []
    steps: list[str] = []
    rules: list[str] = []
    for line in filter(str.strip, lines):
        if steps and line.startswith("  ") and not _STEP.match(line) and not rules:
            steps[-1] += f" {_safe(_BULLET.sub('', line, 1) if _BULLET.match(line) else line)}"
        elif mark := _STEP.match(line) or _BULLET.match(line):
            (steps if mark.re is _STEP else rules).append(_safe(line[mark.end() :]))
        elif not line.rstrip().endswith(":") or not (lead or steps):
            (rules if steps else lead).extend(sentences_in(_safe(line.lstrip("# "))))
    if not steps:
        # Without numbers, the bullets are the steps, or else the sentences are.
        steps, rules, lead = (rules, [], lead) if rules else (lead[1:] or lead, [], lead[:1])
    return PlaybookText((lead or steps or [""])[0].rstrip(".:!"), steps, [*lead[1:], *rules])


def sentences_in(text: str) -> list[str]:
    """Split a text into sentences, and never within a code span."""
    return _split_at(_SENTENCE_END, text)


def _split_at(pattern: re.Pattern[str], text: str) -> list[str]:
    masked = SPAN.sub(lambda span: "x" * len(span[0]), text)
    cuts = [0, *(found.end() for found in pattern.finditer(masked)), len(text)]
    return [piece for start, end in pairwise(cuts) if (piece := text[start:end].strip())]


def _without_fences(text: str) -> str:
    return _FENCE.sub(lambda block: ", ".join(code(line, 400) for line in block[1].split("\n") if line.strip()), text)


def _safe(line: str) -> str:
    """Escape all of a line but its code spans. Bold marks are dropped, since the page sets its own."""
    pieces = SPAN.split(" ".join(printable(line).split()))
    texts = (escaped(text.replace("**", "")) for text in pieces[::3])
    spans = (code(text, 400) for text in pieces[2::3])
    return "".join(text + span for text, span in zip_longest(texts, spans, fillvalue="")).strip()
