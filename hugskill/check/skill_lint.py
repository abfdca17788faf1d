"""Lint one SKILL.md strictly, and mend what can be mended without changing what it says."""

import codecs
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.decoding import decode
from hugskill.findings import Finding, Level
from hugskill.git.repository import File
from hugskill.library import frontmatter
from hugskill.library.skills import Skill, parse_skill
from hugskill.library.yamlfile import BrokenFile
from hugskill.text import as_text, one_line

NAME_FIX = "Use up to 64 lowercase letters, digits and single hyphens."
LONGEST_DESCRIPTION = 1024
_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_KEYS = ("name", "description", "license", "allowed-tools", "metadata", "compatibility")
_MENDS = "`hugskill lint --fix` does that."


class _Fault(NamedTuple):
    finding: Finding
    key: str | None = None
    """The key to write anew, if that mends it."""


def is_valid_name(name: object) -> bool:
    """Say whether a Skill may have this name."""
    return isinstance(name, str) and len(name) <= 64 and name == name.lower() and bool(_NAME.fullmatch(name))


def lint_page(path: str, file: File) -> list[Finding]:
    """Return the faults of one SKILL.md."""
    return [fault.finding for fault in _faults(parse_skill(path, file), file)]


def _faults(skill: Skill, file: File) -> Iterator[_Fault]:
    front, fields = skill.front, skill.front.value
    if file.data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\n", b"\r", b" ")):
        message = "A byte-order mark or a blank stands before the first `---`, and some hosts then skip the Skill."
        yield _Fault(
            Finding("first-line", message, f"Remove it. {_MENDS}", "warning", skill.path, 1), next(iter(fields))
        )
    lines = {front.line([key]): key for key in fields}
    yield from (_Fault(fault, lines.get(fault.line or 0)) for fault in skill.faults)
    source = frontmatter.cut(decode(file.data))[0].split("\n")
    for key, value in fields.items():
        start = front.line([key]) - 1
        end = min((line - 1 for line in lines if line - 1 > start), default=len(source) - 2)
        written = "\n".join(source[start:end])
        level: Level = "error" if key in _KEYS else "warning"
        if key not in _KEYS:
            yield _Fault(
                front.finding(
                    [key],
                    "extra-key",
                    f"Some hosts refuse the key {key}.",
                    "Keep it if your host reads it. Otherwise move it under metadata.",
                    level,
                )
            )
        if "---" in written:
            yield _Fault(
                front.finding(
                    [key],
                    "dashes",
                    "Some readers end the frontmatter at a `---` inside a value.",
                    f"Escape it. {_MENDS}",
                    level,
                ),
                key,
            )
        elif isinstance(value, list | dict) and re.search(r"(?m)^[^\S\n]*(?:[\w.-]+:|-)\s+[\[{]", written):
            yield _Fault(
                front.finding(
                    [key],
                    "flow-style",
                    f"The reference validator refuses brackets in {key}.",
                    f"Write one item a line. {_MENDS}",
                    level,
                ),
                key,
            )
    yield from map(_Fault, _content_faults(skill))
    metadata = fields.get("metadata")
    for key in (
        (key for key, value in metadata.items() if not isinstance(value, str)) if isinstance(metadata, dict) else ()
    ):
        # Hosts keep their own settings here as mappings, which flattening would break.
        fault = front.finding(
            ["metadata", key], "metadata", f"metadata.{key} is not a string.", "Write it as one string.", "warning"
        )
        yield _Fault(fault, None if isinstance(metadata[key], dict) else "metadata")


def _content_faults(skill: Skill) -> Iterator[Finding]:
    front, fields = skill.front, skill.front.value
    name = fields.get("name")
    if not is_valid_name(name):
        yield front.finding(
            ["name"],
            "name",
            f"{one_line(repr(name), 80)} is not a valid name." if name else "There is no name.",
            NAME_FIX,
        )
    elif name != skill.name:
        yield front.finding(
            ["name"], "name", f"The name {name} differs from its folder, {skill.name}.", "Make them the same."
        )
    if not isinstance(fields.get("description"), str) or not skill.description.strip():
        yield front.finding(
            ["description"], "description", "There is no description.", "Say what it does, and when to use it."
        )
    elif len(skill.description) > LONGEST_DESCRIPTION:
        message = f"The description is over {LONGEST_DESCRIPTION:,} characters."
        yield front.finding(["description"], "description", message, "Move the detail into the body.")
    if not isinstance(fields.get("metadata") or {}, dict):
        yield front.finding(
            ["metadata"], "metadata", "metadata is not a mapping.", "Write it as indented `key: value` lines."
        )


def mended(path: str, file: File) -> File:
    """Return a SKILL.md with its faulty keys written anew. A name is never changed, since others may refer to it."""
    skill, text = parse_skill(path, file), decode(file.data)
    fields, best = skill.front.value, file
    for key in dict.fromkeys(fault.key for fault in _faults(skill, file) if fault.key):
        wanted = {**fields, key: flattened(fields[key]) if key == "metadata" else fields[key]}
        changed = frontmatter.with_key(text, key, wanted[key])
        if _says(changed, wanted):
            fields, text, best = wanted, changed, file._replace(data=changed.encode())
    return best


def _says(text: str, fields: dict[str, Any]) -> bool:
    """Say whether an edited page has just these fields.

    Where unusual YAML spoils an edit, the fault is left to a person.
    """
    try:
        found = frontmatter.split(text, "").document.value
    except BrokenFile:
        return False
    return frontmatter.block(found) == frontmatter.block(fields)


def flattened(metadata: Any) -> Any:
    """Turn the values under `metadata` into strings, except for mappings."""
    if not isinstance(metadata, dict):
        return metadata
    return {key: value if isinstance(value, dict) else _as_string(value) for key, value in metadata.items()}


def _as_string(value: Any) -> str:
    return ", ".join(map(as_text, value)) if isinstance(value, list) else "" if value is None else as_text(value)
