"""Find the headings, list items and code blocks of a Markdown page, as CommonMark reads them."""

from functools import lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt

# Skills wrap Markdown in tags such as <example>, which agents read through. Text within a line is not parsed.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["html_block", "inline"])


class Heading(NamedTuple):
    """A heading that lies in no list or quote."""

    line: int
    level: int
    title: str


class CodeBlock(NamedTuple):
    """A fenced or indented block of code."""

    lines: range
    """The lines of the whole block, with its fences."""
    code: range
    language: str


class Outline(NamedTuple):
    """The structure of a page. Lines count from 0."""

    headings: list[Heading]
    bullets: list[range]
    """The lines of each item in a bulleted list that lies in no other list."""
    code_blocks: list[CodeBlock]
    paragraphs: list[range]
    """The lines of each paragraph, heading and table cell, also those in a list."""


@lru_cache(maxsize=64)
def outline_of(text: str) -> Outline:
    """Parse a page. Its lines are those of `text.split("\\n")`."""
    outline, tokens = Outline([], [], [], []), _PARSER.parse(text.replace("\r\n", "\n").replace("\r", " "))
    for at, token in enumerate(tokens):
        lines = range(*token.map or (0, 0))
        if token.type == "heading_open" and not token.level:
            outline.headings.append(Heading(lines.start, int(token.tag[1]), tokens[at + 1].content))
        elif token.type == "list_item_open" and token.level == 1 and token.markup in "-*+":
            outline.bullets.append(lines)
        elif token.type == "fence":
            length = len(token.content.removesuffix("\n").split("\n")) if token.content else 0
            language = next(iter(token.info.lower().split()), "")
            outline.code_blocks.append(CodeBlock(lines, lines[1 : 1 + length], language))
        elif token.type == "code_block":
            outline.code_blocks.append(CodeBlock(lines, lines, ""))
        elif token.type == "inline":
            outline.paragraphs.append(lines)
    return outline


def passages_of(text: str) -> list[str]:
    """Return each paragraph, list item, table row and line of code as one line, however it was wrapped."""
    lines, outline = text.split("\n"), outline_of(text)
    prose = (" ".join(lines[at].strip() for at in paragraph) for paragraph in dict.fromkeys(outline.paragraphs))
    return [*prose, *(lines[at] for block in outline.code_blocks for at in block.code)]
