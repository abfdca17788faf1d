"""Find the code blocks of a Markdown page, and parse no more of it than that takes.

A fence at the margin ends every list, quote and paragraph before it, so what lies between two such blocks can be read
by itself. Most of that plainly has no code, and the parser gets only the rest.
"""

import re
from collections.abc import Iterator

from hugskill.library.markdown import CodeBlock, outline_of

# With a bar in it, the line could be the head of a table instead.
_OPENING = re.compile(r"^(`{3,}+(?=[^`\n]*+$)|~{3,}+)([^|\n]*+)$", re.MULTILINE)
_CLOSING = re.compile(r"^ {0,3}(`{3,}+|~{3,}+)[ \t]*+$", re.MULTILINE)
# Code starts with a fence or a wide indent, behind nothing but the marks of lists and quotes.
_MAY_OPEN_CODE = re.compile(r"^[ >*+\-0-9.)]*?(?:```|~~~|    |\t)", re.MULTILINE)
_AFRESH = re.compile(r"\n\n(?=[^ \t\n])")
"""After a blank line, text at the margin lies in no earlier list item or quote."""


def code_blocks_of(page: str) -> list[CodeBlock]:
    """Return the blocks that `outline_of` finds, and also any after a list that is nested too deeply for it."""
    text = page.replace("\r\n", "\n").replace("\r", " ").replace("\0", "\ufffd")
    blocks: list[CodeBlock] = []
    at = line = 0
    while opening := _OPENING.search(text, at):
        before = _among_prose(text[at : opening.start()], line)
        closing = next(
            (found for found in _CLOSING.finditer(text, opening.end()) if found[1].startswith(opening[1])), None
        )
        if before is None or closing is None:
            break
        first = line + text.count("\n", at, opening.start())
        last = first + text.count("\n", opening.start(), closing.start())
        language = next(iter(opening[2].lower().split()), "")
        blocks += [*before, CodeBlock(range(first, last + 1), range(first + 1, last), language)]
        at, line = closing.end() + 1, last + 1
    return [*blocks, *(_parsed(text[at:], line) if _MAY_OPEN_CODE.search(text, at) else ())]


def _among_prose(text: str, line: int) -> list[CodeBlock] | None:
    """Return the blocks in what comes before a fence at the margin, or None if that fence may lie in one of them."""
    if not (found := _MAY_OPEN_CODE.search(text)):
        return []
    start = max((afresh.end() for afresh in _AFRESH.finditer(text, 0, found.start() + 1)), default=0)
    # The heading stands in for the fence. A block that takes it in is still open.
    blocks = list(_parsed(f"{text[start:]}#\n", line + text.count("\n", 0, start)))
    return None if blocks and blocks[-1].lines.stop > line + text.count("\n") else blocks


def _parsed(text: str, line: int) -> Iterator[CodeBlock]:
    """Yield the blocks in a part of a page that starts at this line."""
    for lines, code, language in outline_of(text).code_blocks:
        yield CodeBlock(
            range(lines.start + line, lines.stop + line), range(code.start + line, code.stop + line), language
        )
