"""A document as GitHub's Markdown."""

import re
from collections.abc import Callable, Iterator

from hugskill.reports.blocks import Block, CaseLink, Change, Code, Document, Excerpt, Line, Paragraph, Status
from hugskill.text import code, count, fenced, printable

LONGEST = 60_000
"""GitHub refuses a pull request's body over 65,536 characters."""
_DIFF_LINES = 150
# GitHub finds mentions, references, emoji and links after it has undone escapes, everywhere but in code.
_ACTIVE = re.compile(r"([^\s(“]*(?:@\w|#\d|GH-\d|\w://|www\.|:[a-z+-][\w+-]*:|mailto:|xmpp:)[^\s)”]*)", re.IGNORECASE)
_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~&$!]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
Address = Callable[[str], str | None]
"""Where a Case can be read, if anywhere."""


def markdown_of(document: Document, address: Address) -> str:
    """Write a document as Markdown. What does not fit is left out of its longest section first, and it says so."""
    head = f"### {code(document.name)}: **{document.verdict}** ({_text(document.about)})"
    rendered = [
        ([f"#### {_text(section.title)}"] if section.title else [])
        + [_block(block, address) for block in section.blocks]
        for section in document.sections
    ]
    for blocks in sorted(rendered, key=lambda blocks: -sum(map(len, blocks))):
        over, dropped = sum(len(block) + 2 for other in rendered for block in other) - LONGEST, 0
        while over > 0 and len(blocks) > 1:
            over, dropped = over - len(blocks.pop()) - 2, dropped + 1
        if dropped:
            blocks.append(f"… and {dropped:,} more; `hugskill check` shows all.")
    return "\n\n".join([head, *(block for blocks in rendered for block in blocks)]) + "\n"


def _text(text: str) -> str:
    pieces = _ACTIVE.split(re.sub(r"\s+", " ", printable(text)))
    return "".join(code(piece, 2000) if at % 2 else _SYNTAX.sub(r"\\\g<0>", piece) for at, piece in enumerate(pieces))


def _line(line: Line, address: Address) -> str:
    def parts() -> Iterator[str]:
        for part in line:
            if isinstance(part, str):
                yield _text(part)
            elif isinstance(part, Status):
                yield f"**{part.text}**"
            elif isinstance(part, Code) or not (isinstance(part, CaseLink) and (target := address(part.text))):
                yield code(part.text, 2000)
            else:
                yield f"[{_text(part.text)}]({target})"

    # Two code spans that touch would read as one, with the backticks between them.
    text = ""
    for part in parts():
        text += (" " if (text.endswith("`") and part.startswith("`")) else "") + part
    return text.strip()


def _block(block: Block, address: Address) -> str:
    if isinstance(block, Paragraph):
        return _line(block.line, address)
    if isinstance(block, Excerpt):
        return f"{_line(block.caption, address)}\n\n" + fenced("\n".join(f"{a:8}{b}" for a, b in block.lines))
    if isinstance(block, Change):
        return _change(block)
    rows = [[_in_cell(_line(cell, address)) for cell in row] for row in block.rows]
    if not block.header:
        return "\n".join(f"- {': '.join(_line(cell, address) for cell in row)}" for row in block.rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (block.header, ["---"] * len(block.header), *rows))


def _in_cell(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", text)


def _change(change: Change) -> str:
    diff = change.diff
    title = f"{code(diff.path, 300)} ({diff.state})"
    if change.is_folded:
        return f"{title}: the record of its evidence, in {count(len(diff.lines), 'line')}."
    rest = [f"… {count(len(diff.lines) - _DIFF_LINES, 'more line')}"] if len(diff.lines) > _DIFF_LINES else []
    lines = [line[:1000] + ("…" if len(line) > 1000 else "") for line in diff.lines[:_DIFF_LINES]]
    return f"{title}\n\n" + fenced("\n".join([*lines, *rest]), "diff")
