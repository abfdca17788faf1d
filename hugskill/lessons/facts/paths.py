"""The path that agents keep guessing, and the one that exists."""

import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial

from hugskill.friction.clusters import Friction, Occurrence, joined
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, Spec, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.remedies import USE_PATH
from hugskill.lessons.scene import Scene
from hugskill.ontology.constraints import cel_text
from hugskill.text import code
from hugskill.traces import places
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble

_NEXT_CALLS = 12
_ALIKE = 0.6
_READERS = ("cat", "cd", "find", "head", "ls", "sed", "tail")
_SCRATCH = re.compile(r"(?:/private)?/(?:tmp|var)/")


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Each missing path, with the misses below it. A folder that is not there explains all of those."""
    frictions = mining.unclaimed(Trouble.ABSENT, Trouble.UNMATCHED)
    missing = {one.cause[1] for one in frictions if one.trouble is Trouble.ABSENT and one.cause[1]}
    known = _last_shown(mining.scene) if missing else {}
    # A call that misses a folder which others have opened failed for some other reason.
    folders = {path for path in missing if path not in known}
    for path in sorted(missing):
        if not _SCRATCH.match(path) and not folders.intersection(_above(path)):
            below = (
                one for one in frictions if one.cause[1] == path or (path in folders and path in _above(one.cause[1]))
            )
            yield joined((Trouble.ABSENT.value, path), below), partial(_advice, mining, known)


def _above(path: str) -> list[str]:
    return [path[: found.start()] for found in re.finditer("/", path) if found.start()]


def _last_shown(scene: Scene) -> dict[str, tuple[str, str, str]]:
    """Each path that some call has shown to exist, with the order of the last Case that did."""
    return {known: case.order for case in scene.cases for path in case.paths for known in (path, *_above(path))}


def _advice(mining: Mining, known: dict[str, tuple[str, str, str]], friction: Friction) -> Advice:
    wrong, occurrences = friction.cause[1], friction.occurrences
    if wrong in known and known[wrong] >= occurrences[0].case.order:
        raise NoLesson("It has been there in a later call, so it is missing only at times, or no longer.")
    ranked = by_sessions(occurrences, lambda one: _counterparts(wrong, one, known))
    if not ranked or ranked[0][1] < min(2, len(friction.sessions) - 1):
        raise NoLesson("No path that exists stands for it. It needs sessions that go on to open the same one.")
    right = ranked[0][0]
    for later in mining.frictions:
        is_gone = later.trouble is Trouble.ABSENT and later.cause[1] and places.is_within(right, later.cause[1])
        if is_gone and any(one.case.order > known.get(later.cause[1], ()) for one in later.occurrences):
            raise NoLesson(f"It has stopped being true: {code(later.cause[1])} has since gone too.")
    is_folder = any(right in _above(path) for path in known)
    old, new = (f"{path}/" if is_folder else path for path in (wrong, right))
    return Advice(
        f"Look in {code(new)}, not {code(old)}" if is_folder else f"Use {code(new, 200)}, not {code(old, 200)}",
        f"That {'folder' if is_folder else 'file'} {'no longer exists' if wrong in known else 'does not exist'}.",
        Fix(USE_PATH, (right,)),
        _guards(wrong, occurrences),
        is_of_the_system=not places.is_inside(right) and right.startswith("~"),
        names=(wrong, right),
        swaps=_swaps(old, new),
    )


def _counterparts(wrong: str, one: Occurrence, known: dict[str, tuple[str, str, str]]) -> Iterator[str]:
    """The paths that could be what this call was after, among those that the next calls opened or listed."""
    folder, name = posixpath.split(wrong)
    nearby = (step for step in one.later if step.number <= one.step.number + _NEXT_CALLS)
    shown = dict.fromkeys(path for step in nearby for path in places.paths_shown(step, one.case.run.root))
    inside = one.setback.cause[1].removeprefix(wrong) if one.setback.trouble is Trouble.ABSENT else ""
    beside = dict.fromkeys(
        other for path in shown for other in (path, *_above(path)) if posixpath.dirname(other) == folder
    )
    likeness = {path: SequenceMatcher(None, name, posixpath.basename(path)).ratio() for path in beside}
    alike = [path for path in beside if likeness[path] >= _ALIKE and ("." in name) == ("." in posixpath.basename(path))]
    yield from sorted(alike, key=lambda path: -likeness[path])[:1]
    # The same name in another folder, or the same file outside the folder that is missing.
    yield from (path for other in shown for path in (other, *_above(other)) if posixpath.basename(path) == name)
    yield from (path.removesuffix(inside) for path in shown if inside and path.endswith(inside) and path != inside)
    if inside and folder and folder + inside in known:
        yield folder


def _guards(wrong: str, occurrences: list[Occurrence]) -> list[Spec]:
    """Against looking there with any tool, or failing that with the host's own."""
    roots = sorted({posixpath.basename(one.case.run.root or "") for one in occurrences} - {""})
    # A bare name can also be that of something deeper down, so it counts only right below the root.
    start = (
        "(^|/)"
        if "/" in wrong
        else "(^|^[.]/" + "".join(f"|/{as_pattern(root)}/" for root in roots) + "|worktrees/[^/]+/)"
    )
    pattern = cel_text(f"{start}{as_pattern(wrong.lstrip('/'))}(/|$)")
    steps = [one.step for one in occurrences]
    tools = sorted({"Glob", "Grep", "Read", *(step.call.tool for step in steps if not step.command and not step.edits)})
    keys = '(tool == "Glob" ? ["path", "pattern"] : ["file_path", "path", "glob"])'
    of_tools = f"{keys}.exists(k, k in args && type(args[k]) == string && args[k].matches({pattern}))"
    programs = sorted({*_READERS, *(step.command.program for step in steps if step.command)})
    of_commands = f"(cmd.paths + [cmd.path]).exists(p, p.matches({pattern}))"
    return [
        {"tool": tools, "command": programs, "when": f'tool == "shell" ? {of_commands} : {of_tools}'},
        {"tool": tools, "when": of_tools},
    ]


def _swaps(old: str, new: str) -> tuple[tuple[str, str], ...]:
    return ((old, new), (old.rstrip("/"), new.rstrip("/"))) if old.endswith("/") else ((old, new),)
