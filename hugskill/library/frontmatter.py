"""Markdown files that start with YAML between two `---` lines."""

import json
import re
from collections.abc import Mapping
from typing import Any

from hugskill.findings import Finding
from hugskill.library.yamlfile import BrokenFile, Document, load
from hugskill.text import one_line

_BLOCK = re.compile(r"\s*---[ \t]*\r?\n(.*?)^---[ \t]*\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w ,./()-]*(?<! )")


def split(text: str, path: str) -> tuple[Document, str, int]:
    """The frontmatter, the body, and the line on which the body starts."""
    block = _BLOCK.match(text)
    document = load(block[1], path, first_line=text.count("\n", 0, block.start(1)) + 1) if block else None
    if not block or not document or not isinstance(document.value, dict):
        fix = "Start the file with `---`, a name and a description, and another `---`."
        raise BrokenFile([Finding("frontmatter", "The file has no frontmatter.", fix, path=path, line=1)])
    return document, text[block.end() :], text.count("\n", 0, block.end()) + 1


def cut(text: str) -> tuple[str, str]:
    """The frontmatter with its fences, and the body, both as written."""
    end = block.end() if (block := _BLOCK.match(text)) else 0
    return text[:end], text[end:]


def extend_description(head: str, addition: str) -> str:
    """Add a sentence to the description, and leave every other line of the frontmatter alone."""
    old = str(split(head, "")[0].value.get("description") or "").strip()
    new = f"{old}{'' if old.endswith(('.', '!', '?')) or not old else '.'} {addition}"
    return re.sub(r"(?m)^description:.*(?:\n+[ \t].*)*", lambda _: f"description: {_scalar(new)}", head, count=1)


def render(name: str, description: str, metadata: Mapping[str, Any], body: str) -> str:
    """A SKILL.md that the Agent Skills reference validator accepts: flat strings, in block style."""
    lines = [f"name: {_scalar(name)}", f"description: {_scalar(description)}", "metadata:"]
    lines += [f"  {key}: {_scalar(str(value))}" for key, value in metadata.items() if value]
    return "\n".join(["---", *lines, "---", "", body.strip(), ""])


def _scalar(text: str) -> str:
    line = re.sub("[\ufffe\uffff]", "", one_line(text, 1024))
    if _PLAIN.fullmatch(line) and "---" not in line:
        return line
    # The reference validator ends the frontmatter at the first `---`, wherever it stands.
    return json.dumps(line, ensure_ascii=False).replace("---", "-\\x2d\\x2d")
