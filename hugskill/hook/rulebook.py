"""The base branch's Rules and hook settings, compiled so that one tool's can be loaded by themselves."""

import marshal
import os
import sys
from typing import Any

from hugskill.connections import text_at
from hugskill.runs import Call, names_of

FILE = f"rules-{sys.version_info.major}.{sys.version_info.minor}"
WATCHED = "watched-refs"
"""The file that names the refs, beside the local base branch, which decide what is in force."""
_CUES_WITHIN = 4000
_MOST_LINKS = 5


def stamp(git_dir: str, base: str) -> list[Any]:
    """Return a value that changes whenever the base branch may have moved, or hugskill was upgraded."""
    watched = text_at(f"{git_dir}/hugskill/{WATCHED}").split() or [f"refs/remotes/origin/{base}"]
    names = [f"refs/heads/{base}", *watched]
    refs = [_ref_at(git_dir, name) for name in names]
    refs.append(text_at(f"{git_dir}/hugskill/fetched"))
    # The reflog shows a fetch that has taken the remote's base back to where it was.
    stores = (f"{git_dir}/{name}" for name in ("packed-refs", "reftable/tables.list", "config", f"logs/{watched[0]}"))
    states = [os.stat(path) for path in (*stores, __file__) if os.path.exists(path)]
    return [*refs, *((state.st_mtime_ns, state.st_size, state.st_ino) for state in states)]


def _ref_at(git_dir: str, name: str) -> str:
    """Return the text of a ref's file, after that of the ref which it is another name for, if it is symbolic."""
    whole = text = text_at(f"{git_dir}/{name}")
    for _ in range(_MOST_LINKS):
        if not text.startswith("ref:"):
            break
        text = text_at(f"{git_dir}/{text[4:].strip()}")
        whole = f"> {text}{whole}"
    return whole


def fits(pattern: str, tool: str) -> bool:
    """Say whether a Rule's name or pattern for tools covers this tool."""
    start = pattern.partition("*")[0].partition("?")[0].partition("[")[0]
    names = [name for name in names_of(tool) if name.startswith(start)]
    if not names or start == pattern:
        return pattern in names
    from fnmatch import fnmatchcase

    return any(fnmatchcase(name, pattern) for name in names)


class Rulebook:
    """A hub's compiled Rules and hook settings. `compiling.compiled` says what its fields hold."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields

    @classmethod
    def stored(cls, git_dir: str) -> "Rulebook | None":
        """Return the Rulebook as it was last compiled, which may be out of date."""
        try:
            with open(f"{git_dir}/hugskill/{FILE}", "rb") as file:
                fields = marshal.loads(file.read())
        except (OSError, ValueError, EOFError, TypeError):
            return None
        return cls(fields) if isinstance(fields, dict) and "stamp" in fields else None

    def pickles(self, tool: str) -> list[bytes]:
        """Return the pickled Rules that are about this tool."""
        named, globbed = self.fields["named"], self.fields["globbed"]
        return [
            *(named[name] for name in names_of(tool) if name in named),
            *(rules for pattern, rules in globbed.items() if fits(pattern, tool)),
        ]

    def enforces(self, tool: str, project: str | None) -> bool:
        """Say whether a binding Rule is about this tool in this project."""
        return any(
            fits(pattern, tool) and (projects is None or project is None or project in projects)
            for pattern, projects in marshal.loads(self.fields["enforced"])
        )

    def may_bring_a_tip(self, call: Call) -> bool:
        """Say whether a call has a word that some lesson waits for. Most have none, and are spared loading those."""
        texts = (value[:_CUES_WITHIN] for value in call.args.values() if isinstance(value, str))
        text = " ".join([call.tool, *texts]).replace("\\", "/")
        return any(cue in text for cue in self.fields["cues"])

    def is_watched(self, tool: str) -> bool:
        """Say whether a Rule about later calls looks back at this tool."""
        return any(fits(pattern, tool) for pattern in self.fields["watched"])
