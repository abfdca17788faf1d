"""Which Skills a call puts before the agent."""

import posixpath
import re
from itertools import pairwise

from hugskill.runs import Call
from hugskill.shell import Command, parse
from hugskill.transcripts.fields import name_of

_PAGE = re.compile(r"(?:^|/)(?:skills|workflows)/(?:[^/]+/)*?([^/*?${]+)/SKILL\.md$")
_LOADER = re.compile(r"(?i)skill|skill_view|activate_skill|(?:mcp_+)?(?:plugin_\w+_)?hugskill(?:_+|[./])load")
_READER = re.compile(r"(?i)read|read_?(?:text_)?file|view|view_?file")
_PRINTERS = frozenset("awk bat cat gc get-content head less more nl sed tail type".split())


def loaded_by(call: Call) -> list[str]:
    """Return the names of the Skills that a call loads, prints or shows."""
    if call.command:
        if "SKILL.md" not in call.command and "hugskill" not in call.command:
            return []
        try:
            return [name for command in parse(call.command) for name in _printed_by(command) or _shown_by(command)]
        except RecursionError:
            return []
    if _LOADER.fullmatch(call.tool):
        name = name_of(call.args.get("skill") or call.args.get("name") or call.args.get("command"))
        return [name.removeprefix("/")] if name else []
    if _READER.fullmatch(call.tool) or call.args.get("command") == "view":
        return _named_in([value for key, value in call.args.items() if "path" in key.lower() or key == "file"])
    return []


def _printed_by(command: Command) -> list[str]:
    is_edit = command.program == "sed" and any(flag.startswith(("-i", "--in-place")) for flag in command.flags)
    if command.program.lower() not in _PRINTERS or is_edit or set(command.writes) - {"/dev/null"}:
        return []
    return _named_in([posixpath.join(command.cwd, word) for word in (*command.args, *command.reads)])


def _shown_by(command: Command) -> list[str]:
    words = list(command.argv[2:] if command.args[:1] == ("-m",) else command.argv)
    if not words or posixpath.basename(words[0]) != "hugskill":
        return []
    operands = [word for before, word in pairwise(words) if before != "--hub" and word[:1] != "-"]
    return [name for name in operands[1:2] if not name.startswith("case-")] if operands[:1] == ["show"] else []


def _named_in(paths: list[object]) -> list[str]:
    return [found[1] for path in paths if (found := _PAGE.search(str(path)[-500:].replace("\\", "/")))]
