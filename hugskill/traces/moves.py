"""A Run as the moves that a playbook is made of: which files, sources, sub-agents and commands it used."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from hugskill.runs import Run
from hugskill.text import as_text
from hugskill.traces import activity, paths
from hugskill.traces.achievements import AGENT, is_routine, method_steps, name_of
from hugskill.traces.steps import Step, Words, whole_file

_ADDRESS = re.compile(r"https?://(?:www\.)?([^\s/?#]+)([^\s?#]*)")
_PATCHED = re.compile(r"\*\*\* (Add|Update) File: ([^\s\\\"]+)")
_PRINTERS = ("cat", "head", "nl", "sed", "tail")
_EVERYDAY_GIT = frozenset("diff log show status".split())


class Verb(StrEnum):
    """The first word of a move's name. The comments say which words follow it."""

    READ = "read"  # a path
    FETCH = "fetch"  # a host, and perhaps a path on it
    SEARCH = "search"  # the tool that searches the web
    AGENT = "agent"  # the type of a sub-agent
    SKILL = "skill"  # the name of a Skill
    CALL = "call"  # a tool that is not the host's own
    RUN = "run"  # the first words of a command
    WRITE = "write"  # a path, which may have `*` for a file's name


ANY_EDIT = (Verb.WRITE.value, "*")
"""The name that all changes to files share."""


class Move(NamedTuple):
    """One step, under each name that other Runs may share with it. The most exact name comes first."""

    names: tuple[Words, ...]
    step: Step
    given: str = ""
    """The path or the address, as this Run had it."""

    @property
    def argv(self) -> Words:
        """The words of its command, if it is one."""
        return self.step.command.argv if self.step.command else ()

    @property
    def variables(self) -> dict[str, str]:
        """The variables that its command was given."""
        return self.step.command.env if self.step.command else {}

    @property
    def only_looks(self) -> bool:
        """Whether it is a command that only shows something."""
        return self.names[0][0] == Verb.RUN and self.step.only_looks


def moves_of(run: Run, steps: Sequence[Step]) -> list[Move]:
    """Return the moves that worked in a Run, in order. `steps` are the Run's own."""
    methodical = {id(step) for step in method_steps(steps)}
    working = (step for step in steps if not step.error and step.call.worked)
    return [move for step in working for move in _moves_in(step, run.root, id(step) in methodical)]


def fetch_in(step: Step) -> Move | None:
    """Return the move of a step that fetches an address, whether or not it worked."""
    is_download = step.command is not None and step.command.program in ("curl", "wget")
    given = step.text if is_download else "" if step.command else as_text(step.call.args.get("url") or "")
    if not (found := _ADDRESS.search(given)):
        return None
    host, path = found[1].lower(), _general(found[2].rstrip("/\"'"))
    return Move(
        (*([(Verb.FETCH.value, host, path)] if path else []), (Verb.FETCH.value, host)), step, found[0].rstrip("\"'")
    )


def _moves_in(step: Step, root: str | None, is_methodical: bool) -> Iterator[Move]:
    call, command = step.call, step.command
    if not command and (fetch := fetch_in(step)):
        yield fetch
    elif (name := name_of(step)[0]).startswith(AGENT):
        yield Move(((Verb.AGENT.value, name.removeprefix(AGENT)),), step)
    elif call.tool in ("Skill", "skill", "activate_skill"):
        skill = call.args.get("skill") or call.args.get("command") or call.args.get("name")
        yield Move(((Verb.SKILL.value, as_text(skill or "?")),), step)
    elif not command and re.fullmatch("(?i)(?:google_)?web_?search", call.tool):
        yield Move(((Verb.SEARCH.value, call.tool),), step)
    elif written := list(_written(step, root)):
        for path, is_whole in written:
            folder = posixpath.join(_general(posixpath.dirname(path)), f"*{posixpath.splitext(path)[1]}")
            names = [_general(path), *([folder] if is_whole and "/" in path else [])]
            yield Move((*((Verb.WRITE.value, name) for name in dict.fromkeys(names)), ANY_EDIT), step, path)
    elif read := _read(step, root):
        yield from (Move(((Verb.READ.value, _general(path)),), step, path) for path in read)
    elif command and (is_methodical or (step.stem == ("git",) and len(step.head) > 1)):
        shortest = min(len(step.head), len(step.stem) + 1)
        sizes = range(len(step.head), shortest - 1, -1)
        yield Move(tuple((Verb.RUN.value, *step.head[:size]) for size in sizes), step)
    elif is_methodical:
        yield Move(((Verb.CALL.value, call.tool),), step)


def _written(step: Step, root: str | None) -> Iterator[tuple[str, bool]]:
    """Yield each file that a step changes, and whether it writes all of it."""
    if not step.edits:
        return
    if step.command and step.command.program != "apply_patch":
        files = [(path, True) for path in activity.written_by(step.command)]
    elif patched := _PATCHED.findall(as_text(step.call.args)):
        files = [(path, action == "Add") for action, path in patched]
    else:
        files = [(place.written, bool(whole_file(step))) for place in paths.places_of(step, root)]
    located = ((paths.locate(root, *paths.folders_of(step), path), is_whole) for path, is_whole in files)
    yield from ((path, is_whole) for path, is_whole in located if _lasts(path))


def _read(step: Step, root: str | None) -> list[str]:
    reads = step.command.program in _PRINTERS if step.command else re.match("(?i)read|view", step.call.tool)
    places = paths.places_of(step, root) if reads else ()
    return [place.path for place in places if re.search(r"\.[A-Za-z]\w*$|/", place.path) and _lasts(place.path)]


@lru_cache(maxsize=1 << 12)
def _lasts(path: str) -> bool:
    """Say whether a path is a file of people's own, and not a scratch file or one that a host keeps."""
    return bool(path) and not paths.is_scratch(path) and not path.startswith("~/.")


@lru_cache(maxsize=1 << 12)
def _general(path: str) -> str:
    """Put `*` for each date or long number in a path, since that is new each time."""
    return re.sub(r"\d{2,}(?:[-_.]?W?\d+)*", "*", path)


def is_everyday(name: Words) -> bool:
    """Say whether a move is one that any agent makes anyway, so that it tells nothing about a job."""
    if name[0] == Verb.RUN:
        return is_routine(name[1:], True) or (name[1] == "git" and bool(_EVERYDAY_GIT.intersection(name)))
    return name == ANY_EDIT or (name[0] == Verb.CALL and is_routine(name[1:], False))


def label_of(name: Words) -> str:
    """Return a move's name as a page would write it, such as `git push` or `example.com/news`."""
    return "edits" if name == ANY_EDIT else ("" if name[0] == Verb.FETCH else " ").join(name[1:])
