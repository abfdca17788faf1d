"""The files that a short program opens, where its source is on the command line and spells out their names."""

import re
from collections.abc import Iterator

from hugskill.shell.command import Command

_INTERPRETERS = ("python", "pypy", "node", "bun", "deno", "ruby")
_TEXT = r"""['"]([^'"\n{}]{1,300})['"]"""
_NAMED = rf"(?m)(?:^|;)[ \t]*(?:const |let |var )?(\w+) *= *(?:(?:pathlib\.)?Path\()?{_TEXT}\)?[ \t]*(?=;|$)"
_FILE = rf"(?:{_TEXT}|(\w+))"
_USES = (
    rf"""\bopen\( *{_FILE} *(?:\)|, *(?:mode *= *)?(?:['"]([\w+]*))?)""",
    rf"\b(?:(?:write|append|read)File(?:Sync)?|File\.(?:write|read)|os\.(?:remove|unlink))\( *{_FILE} *[,)]()",
    rf"""(?:\bPath\({_TEXT}\)|\b(\w+))\.(?:(?:write|read)_(?:text|bytes)\(|unlink\(|open\((?:['"]([\w+]*))?)""",
)


def code_of(command: Command) -> str:
    """Return the source that an interpreter is given with `-c` or `-e`, or in a here-document."""
    if command.program.rstrip("0123456789.") not in _INTERPRETERS:
        return ""
    given = [command.options.get(option) for option in ("-c", "-e", "--eval", "-p")]
    return next((values[0] for values in given if values), command.stdin if command.operands[:1] in ([], ["-"]) else "")


def opened_in(code: str) -> Iterator[tuple[str, bool]]:
    """Yield each file that the source opens by a literal name, or by a variable set to one, and whether it writes."""
    assigned = list(re.finditer(_NAMED, code))[:200]
    for pattern in _USES:
        for use in re.finditer(pattern, code):
            values = (found[2] for found in reversed(assigned) if found[1] == use[2] and found.end() <= use.start())
            if path := use[1] or next(values, ""):
                verb = re.sub(_TEXT, "", use[0]).replace(use[2] or "\0", "", 1)
                yield path, bool(re.search("write|append|remove|unlink", verb) or re.search("[wax+]", use[3] or ""))
