"""Read a Markdown page for what it tells an agent to do, as against what it warns of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hugskill.library.code_blocks import code_blocks_of

_SPAN = re.compile(r"(`+)(.+?)\1(?!`)")
_WORD = re.compile(r"[A-Za-z_][\w-]*")
_TOOL_LIKE = re.compile(r"_|[a-z][A-Z]")
_MAY_SHOW_A_TOOL = re.compile(r"[`(_]|[a-z][A-Z]")
_STEP = re.compile(r"(?i)\s*(?:#+\s*)?(?:\*\*)?(?:step\s*)?\d+[.):]")
_PROMPT = re.compile(r"^\s*[$%] ")
_SHELL_FENCES = ("", "bash", "sh", "shell", "zsh", "console", "terminal", "shell-session", "text")
_NEGATION = re.compile(
    r"(?i)\b(?:never|avoid|not|no|nor|without|instead of|rather than|in place of|forbid\w*|prohibit\w*|refus\w+"
    r"|reject\w*|block(?:s|ed)?|den(?:y|ies|ied)|detect\w*|flag(?:s|ged)?|dangerous|bad|wrong|failed:|triggers on"
    r"|nunca|evit[ae]r?|errado|incorrecto|jamais|niemals|falsch|asla|yanlış|никогда|нельзя|неправильно)(?![\w-])"
    r"|n['’]t\b|[❌🚫⛔✗]|禁止|不要|切勿|避免|[错錯][误誤]|危[险險険]|[触觸][发發]条件|拦截|悪い|避け|금지|잘못"
)
_NEGATION_IN_LOWERCASE = re.compile(_NEGATION.pattern.removeprefix("(?i)"))
"""Several times as quick, and as good for ASCII text."""
_RESUMES = re.compile(
    r"(?i)\b(?:forget|hesitate|afraid|worry|matter)\b|(?:[,;:—]|\b(?:but|then|just|so))\s*(?:\w+"
    r" )?(?:run|use|call|try|do|execute|pass|add|set)\b|\bworked:"
)
_CONDITION = re.compile(r"(?i)\b(?:if|when|unless|where|once|should)\b[^,;:]*(?:[,;:]|\b(?=run|use|call|try))")
_CONDEMNS = re.compile(
    r"(?i)^\W*(?:\w+ )?(?:is|are|was|were) (?:forbidden|prohibited|not"
    r" allowed|never|blocked|refused|banned)|^\W*(?:fails?|must (?:not|never))\b"
)
# A comment that labels the commands under it, up to the next blank line or comment.
_BAD_EXAMPLE = re.compile(
    r"(?i)\s*#+ *(?:[❌🚫⛔✗]|(?:bad|wrong|incorrect|avoid|never|don['’]t|anti-?pattern|errado|incorrecto|yanlış|falsch"
    r"|неправильно|плохо|[错錯][误誤]|悪い|잘못된|나쁜)(?: ?\w+){0,2} *(?:[:：!—–-]|$))"
)
_SENTENCE_END = re.compile(r"[.!?。](?:\*\*)?\s")


class Line(NamedTuple):
    """One line of a page, with what the lines around it say about it."""

    number: int
    text: str
    is_code: bool
    is_shell: bool
    is_step: bool
    """Whether it is in an item of a numbered list."""
    is_warned_of: bool
    """Whether what leads up to this block or list says not to do it."""

    def advises(self, start: int, end: int) -> bool:
        """Say whether the text between these columns is something to do."""
        if self.is_warned_of:
            return False
        if self.is_code:
            return not (self.text.lstrip().startswith(("#", "//")) and _warns(self.text[:start]))
        return not _warns(self.text[:start]) and not _CONDEMNS.match(self.text[end:])


def _warns(lead: str) -> bool:
    """Say whether the sentence that is open at the end of this text says not to do what comes next."""
    sentence = _CONDITION.sub("", _SENTENCE_END.split(_SPAN.sub("_", lead[-600:]))[-1])
    pattern, text = (_NEGATION_IN_LOWERCASE, sentence.lower()) if sentence.isascii() else (_NEGATION, sentence)
    negations = list(pattern.finditer(text))
    return bool(negations) and not _RESUMES.search(sentence, negations[-1].end())


def lines_of(text: str, first: int = 1, is_script: bool = False) -> Iterator[Line]:
    """Yield the lines of a page, numbered from `first`, without its fences and the blank lines between paragraphs."""
    lines = text.split("\n")
    if is_script:
        yield from (Line(number, line, True, True, False, False) for number, line in enumerate(lines, first))
        return
    blocks = {at: block for block in code_blocks_of(text) for at in block.lines}
    in_step = lead_warns = is_bad_example = False
    for at, line in enumerate(lines):
        if block := blocks.get(at):
            if not line.strip() or line.lstrip().startswith("#"):
                is_bad_example = bool(_BAD_EXAMPLE.match(line))
            if at in block.code:
                is_shell = block.language in _SHELL_FENCES
                yield Line(first + at, line, True, is_shell, in_step, lead_warns or is_bad_example)
            if at == block.lines[-1]:
                lead_warns = is_bad_example = False
        elif line.strip():
            starts_step = bool(_STEP.match(line))
            is_item = starts_step or line.lstrip().startswith(("- ", "* ", "|"))
            in_step = starts_step or (in_step and line[0] in " \t")
            # Authors indent a command under a list item without the blank line that would make it a code block.
            is_indented = line.startswith(("    ", "\t")) and not is_item and "`" not in line
            yield Line(first + at, line, is_indented, is_indented, in_step, lead_warns and (is_item or is_indented))
            if not is_item and not is_indented:
                ending = line.strip().rstrip("*")
                lead_warns = (ending.endswith(":") or ending.startswith("#")) and _warns(ending)


def shown_tools(lines: list[Line]) -> Iterator[tuple[Line, int, str]]:
    """Yield each advised word that is set as code or spelled like a tool, with its line and column."""
    for line in (line for line in lines if _MAY_SHOW_A_TOOL.search(line.text)):
        for word in _WORD.finditer(line.text):
            before, after = line.text[word.start() - 1 : word.start()], line.text[word.end() : word.end() + 1]
            is_marked = (before == "`" and after == "`") or after == "(" or _TOOL_LIKE.search(word[0])
            if is_marked and line.advises(word.start() - (before == "`"), word.end()):
                yield line, word.start(), word[0]


def shown_commands(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Yield each whole shell block and each code span that is advice, with its first line."""
    block: list[Line] = []
    for line in (*lines, Line(-1, "", False, False, False, False)):
        if block and not (line.is_shell and line.number == block[-1].number + 1):
            yield block[0], "\n".join(_PROMPT.sub("", part.text) for part in block)
            block = []
        if line.is_shell and not line.is_warned_of:
            block.append(line)
        elif not line.is_code and "`" in line.text:
            yield from (
                (line, _PROMPT.sub("", span[2]).strip())
                for span in _SPAN.finditer(line.text)
                if line.advises(*span.span())
            )
