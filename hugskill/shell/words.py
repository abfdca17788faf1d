"""The value of a shell word, as far as it can be known without running anything."""

import re

from tree_sitter import Node

_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)(?::?[-?=][^}]*)?\}?")
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.DOTALL)
_LOCATED = re.compile(r"(?:\$\(|`)(?:which|command -v) ([\w.-]+)[)`]")
_MAX_EXPANSIONS = 64


class Variables:
    """The variables that a line has set. They can multiply a short line, so the work of expanding them is counted."""

    def __init__(self, allowance: int) -> None:
        self.values = {"HOME": "~"}
        self._allowance = allowance

    def spend(self, characters: int) -> None:
        """Count characters against the allowance, and raise RecursionError when it is used up."""
        self._allowance -= characters
        if self._allowance < 0:
            raise RecursionError

    def get(self, name: str, default: str) -> str:
        """Return a variable's value, and count its length."""
        value = self.values.get(name, default)
        self.spend(len(value))
        return value


def source(node: Node) -> str:
    """Return the text of a node."""
    return (node.text or b"").decode(errors="replace")


def words_of(node: Node, variables: Variables) -> list[str]:
    """Return the words that an argument expands to, with braces and unquoted variables split."""
    value = value_of(node, variables)
    if node.type in ("simple_expansion", "expansion"):
        return value.split()
    words = [value]
    if node.type == "concatenation" and any(source(child) == "{" for child in node.children):
        while len(words) < _MAX_EXPANSIONS and any(_BRACES.search(word) for word in words):
            words = [expanded for word in words for expanded in _expand_braces(word, variables)]
    return words


def _expand_braces(word: str, variables: Variables) -> list[str]:
    found = _BRACES.search(word)
    if not found:
        return [word]
    variables.spend(len(word) * found[1].count(","))
    return [word[: found.start()] + choice + word[found.end() :] for choice in found[1].split(",")]


def value_of(node: Node, variables: Variables) -> str:
    """Return the word without its quotes. An unknown variable or a substitution stays as written."""
    text = source(node)
    match node.type:
        case "word":
            return re.sub(r"\\(.)", r"\1", text.replace("\\\n", "")) if "\\" in text else text
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return _C_ESCAPE.sub(_c_character, text[2:-1])
        case "string":
            return _quoted(node, variables)
        case "concatenation":
            return "".join(value_of(child, variables) for child in node.children)
        case "command_substitution":
            located = _LOCATED.fullmatch(text)
            return located[1] if located else text
        case "simple_expansion" | "expansion":
            name = _VARIABLE.fullmatch(text.strip())
            return variables.get(name[1], text) if name else text
    return text


def _quoted(node: Node, variables: Variables) -> str:
    raw, parts, at = node.text or b"", [], 1
    for child in node.named_children:
        if child.type in ("simple_expansion", "expansion"):
            # The grammar counts blanks before an expansion as part of it.
            start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
            parts += [_unescaped(raw[at:start]), value_of(child, variables).lstrip()]
            at = child.end_byte - node.start_byte
    return "".join([*parts, _unescaped(raw[at:-1])])


def _unescaped(raw: bytes) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", raw.decode(errors="replace"))


def _c_character(escape: re.Match[str]) -> str:
    body = escape[1]
    if body[0] == "x" and len(body) > 1:
        return chr(int(body[1:], 16))
    return chr(int(body, 8)) if body[0] in "01234567" else {"n": "\n", "t": "\t"}.get(body, body)
