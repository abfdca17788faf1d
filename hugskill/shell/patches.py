"""The files that a patch changes: a unified diff, or the `*** Begin Patch` form that several hosts use."""

import re

from hugskill.runs import CLIPPED

_HEADER = r"[ \t]*\*\*\* ?(?:(?:Add|Update|Delete|Move) File|Move to): *(.+)"


def changed_by(patch: str, strip: int | None = None) -> dict[str, str]:
    """Return each file that a patch adds, changes, moves or deletes, with the lines that it adds there.

    `strip` is the number of leading folders to drop from the names in a diff. By default only `a/` and `b/` go.
    """
    added: dict[str, list[str]] = {}
    current: list[str] = []
    lines = patch.replace("\r\n", "\n").split("\n")
    is_diff = not re.search(f"(?m)^{_HEADER}", patch)
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if names := _names_in_diff(before, line, after, strip) if is_diff else _names_in_header(line):
            for name in names:
                current = added.setdefault(name, [])
        elif line.startswith("+") or CLIPPED in line:
            current.append(line[1:])
        elif current and current[-1]:
            # Lines that are added in different places are different paragraphs.
            current += [] if line.startswith("-") else [""]
    return {name: "\n".join(text).rstrip("\n") for name, text in added.items() if name != "/dev/null"}


def _names_in_header(line: str) -> list[str]:
    found = re.match(_HEADER, line) if "***" in line else None
    return [name.strip() for name in found[1].split(" -> ")] if found else []


def _names_in_diff(before: str, line: str, after: str, strip: int | None) -> list[str]:
    if line.startswith(("rename from ", "rename to ", "copy to ")):
        return [line.split(" ", 2)[2]]
    if (line.startswith("--- ") and after.startswith("+++ ")) or (line[:4] == "+++ " and before.startswith("--- ")):
        name = line[4:].partition("\t")[0].strip().strip('"')
    elif line.startswith("diff --git ") and " b/" in line:
        name = f"b/{line.rpartition(' b/')[2]}"
    else:
        return []
    if strip is None or name == "/dev/null":
        return [name[2:] if name.startswith(("a/", "b/")) else name]
    return [name.split("/", strip)[-1]]
