"""Scripts that an agent wrote for itself, and what they printed when it ran them."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.runs import CLIPPED
from hugskill.text import digest
from hugskill.traces import activity
from hugskill.traces.steps import Step, whole_file

_SUFFIXES = (".py", ".sh", ".js", ".rb", ".pl")
_TOKEN = re.compile(r"""\"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*|\w+|\S""")
_BOUND = re.compile(r"(?m)(?:^\s*(?=\w+ *=[^=])|\b(?:def|for|as|const|let|var|function) +)(\w+)")
_SHORTEST = 20


class Helper(NamedTuple):
    """A script that an agent wrote, with each time that it ran it."""

    name: str
    source: str
    uses: tuple[dict[str, Any], ...] = ()
    """Each with the `input` that it was given and the `output` that it gave."""

    @property
    def shape(self) -> str:
        """A hash that is the same for two scripts that differ only in comments, blanks, quotes and variables' names."""
        names = {name: str(at) for at, name in enumerate(dict.fromkeys(_BOUND.findall(self.source)))}
        tokens = [token for token in _TOKEN.findall(self.source) if token[0] != "#"]
        return digest([f"${names[token]}" if token in names else token.replace("'", '"') for token in tokens])


def helpers_in(steps: list[Step]) -> list[Helper]:
    """Return the scripts that the agent wrote, then ran on their own, and that printed something."""
    files: dict[str, str] = {}
    found: dict[str, Helper] = {}
    for step in (step for step in steps if step.call.worked):
        if written := dict(_contents(step)):
            files |= written
        elif step.edits:
            touched = str(step.call.args)
            files = {path: text for path, text in files.items() if posixpath.basename(path) not in touched}
        elif (name := posixpath.basename(step.stem[-1])).endswith(_SUFFIXES) and (use := _use(step, files)):
            source = next((text for path, text in reversed(files.items()) if posixpath.basename(path) == name), "")
            if len(_TOKEN.findall(source)) >= _SHORTEST:
                known = found.get(source, Helper(name, source))
                found[source] = known._replace(uses=(*known.uses, use))
    return list(found.values())


def _contents(step: Step) -> Iterator[tuple[str, str]]:
    """Yield a whole file that this step wrote or printed."""
    command = step.command
    if command is None:
        pairs = [whole] if (whole := whole_file(step)) else []
    elif command.program == "cat" and command.stdin and ">>" not in step.call.command:
        pairs = [(path, command.stdin.rstrip("\n") + "\n") for path in command.writes]
    else:
        is_shown = command.program == "cat" and len(command.args) == len(activity.commands(step.call)) == 1
        pairs = (
            [(command.args[0], step.call.result)]
            if is_shown and not command.writes and not command.args[0].endswith(_SUFFIXES)
            else []
        )
    yield from (
        (path, text) for path, text in pairs if isinstance(path, str) and isinstance(text, str) and CLIPPED not in text
    )


def _use(step: Step, files: dict[str, str]) -> dict[str, Any] | None:
    command, output = step.command, step.call.result
    others = [other for other in activity.commands(step.call) if other != command]
    is_alone = all(other.writes or other.program in ("cd", "chmod") for other in others)
    if not command or not is_alone or command.piped or command.writes or command.reads or command.env:
        return None
    if not isinstance(output, str) or not output.strip() or CLIPPED in output:
        return None
    args = list(command.argv[len(step.stem) :])
    inputs = {arg: text for arg in args for path, text in files.items() if f"/{path}".endswith(f"/{arg}")}
    given = {
        "args": args,
        **({"files": inputs} if inputs else {}),
        **({"stdin": command.stdin} if command.stdin else {}),
    }
    return {"input": given, "output": {"stdout": output.rstrip()}}
