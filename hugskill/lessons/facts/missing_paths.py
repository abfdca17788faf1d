"""The path that agents keep guessing, and the one that exists."""

import fnmatch
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache, partial

from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction, Occurrence, joined
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, Spec, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.project import Project
from hugskill.lessons.remedies import GO_WITHOUT, USE_PATH
from hugskill.ontology.constraints import cel_text
from hugskill.text import code
from hugskill.traces import paths
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble

_NEXT_CALLS = 12
_ALIKE = 0.6
_SAME_START = 7
"""Names that begin with this many of the same characters are of one series."""
_AGREEMENT = 0.3
_FEW_NAMESAKES = 2
_SPARED = 5
_READERS = ("cat", "cd", "find", "head", "ls", "sed", "tail")


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield each missing path with the misses below it, and a drafter. A missing folder explains all of those."""
    frictions = mining.unclaimed(Trouble.ABSENT, Trouble.UNMATCHED)
    known = _last_shown(mining.project) if frictions else {}

    def since_last_seen(path: str, misses: Iterable[Friction]) -> Friction:
        """Keep only the misses since a call last showed the path to exist."""
        whole = joined((Trouble.ABSENT.value, path), misses)
        return whole._replace(occurrences=[one for one in whole.occurrences if one.case.order > known.get(path, ())])

    named = {one.cause[1]: one for one in frictions if one.trouble is Trouble.ABSENT and one.cause[1]}
    missing = {path for path, friction in named.items() if since_last_seen(path, [friction]).occurrences}
    for path in sorted(missing):
        if not paths.is_scratch(path) and not missing.intersection(_above(path)):
            below = (one for one in frictions if paths.is_within(one.cause[1], path))
            yield since_last_seen(path, below), partial(_advice, mining, known)


@lru_cache(maxsize=1 << 14)
def _above(path: str) -> list[str]:
    return [path[: found.start()] for found in re.finditer("/", path) if found.start()]


def _last_shown(project: Project) -> dict[str, tuple[str, str, str]]:
    """Return each path that some call has shown to exist, with the order of the last Case that did."""
    shown: dict[str, tuple[str, str, str]] = {}
    for case in project.cases:
        shown |= case.once("paths and folders", partial(_shown_by, case))
    return shown


def _shown_by(case: Case) -> dict[str, tuple[str, str, str]]:
    return dict.fromkeys((known for path in case.paths for known in (path, *_above(path))), case.order)


def _advice(mining: Mining, known: dict[str, tuple[str, str, str]], friction: Friction) -> Advice:
    wrong, occurrences = friction.cause[1], friction.occurrences
    ranked = by_sessions(occurrences, lambda one: _counterparts(wrong, one))
    # Agents open files in the folder above whatever they missed. It counts only if it has what they were guessing at.
    if len(_found_above(wrong, occurrences, known)) < 2:
        ranked = [(path, sessions) for path, sessions in ranked if path != posixpath.dirname(wrong)]
    name = posixpath.basename(wrong)
    # A name that many folders have, such as that of a manifest, says nothing of which one was meant.
    namesakes = [path for path in known if path.rpartition("/")[2] == name and path != wrong]
    ranked = [(path, times) for path, times in ranked if path not in namesakes or len(namesakes) <= _FEW_NAMESAKES]
    sessions = len(friction.sessions)
    if not ranked or ranked[0][1] < max(min(2, sessions - 1), _AGREEMENT * sessions):
        return _never_there(friction, known)
    right = ranked[0][0]
    for later in mining.frictions:
        is_gone = later.trouble is Trouble.ABSENT and later.cause[1] and paths.is_within(right, later.cause[1])
        if is_gone and any(one.case.order > known.get(later.cause[1], ()) for one in later.occurrences):
            raise NoLesson(f"It has stopped being true: {code(later.cause[1])} has since gone too.")
    is_folder = any(right in _above(path) for path in known)
    old, new = (f"{path}/" if is_folder else path for path in (wrong, right))
    is_personal = right.startswith("~")
    proviso = " if this machine has it" if is_personal else ""
    return Advice(
        f"{'Look in' if is_folder else 'Use'} {code(new, 200)}{proviso}, not {code(old, 200)}",
        f"That {'folder' if is_folder else 'file'} {'no longer exists' if wrong in known else 'does not exist'}.",
        Fix(USE_PATH, (right,)),
        list(_guards(wrong, occurrences, [path for path in known if path.startswith(f"{wrong}/")])),
        is_of_one_home=is_personal,
        names_its_place=is_personal,
        names=(wrong, right),
        swaps=_swaps(old, new),
    )


def _never_there(friction: Friction, known: Collection[str]) -> Advice:
    """Draft a lesson about a document that agents are sent to, and that nothing stands for.

    One at the top of the repository gets none, since agents often only look whether it is there.
    """
    wrong, occurrences = friction.cause[1], friction.occurrences
    is_opened = all(not one.step.command and one.setback.trouble is Trouble.ABSENT for one in occurrences)
    is_named = sum(posixpath.basename(wrong) in one.case.run.task for one in occurrences) or wrong.endswith(".md")
    is_nested = paths.is_inside(wrong) and any(folder in known for folder in _above(wrong)) and wrong not in known
    if not (is_opened and is_named and is_nested):
        raise NoLesson("No path that exists stands for it. It needs sessions that go on to open the same one.")
    return Advice(
        f"Do not look for {code(wrong, 200)}, even if a prompt names it",
        "That file does not exist.",
        Fix(GO_WITHOUT, (wrong,)),
        list(_guards(wrong, occurrences, [])),
        is_absolute=True,
    )


def _counterparts(wrong: str, one: Occurrence) -> Iterator[str]:
    """Yield the paths that could be what this call was after, among those that the next calls opened or listed."""
    folder, name = posixpath.split(wrong)
    nearby = one.within(_NEXT_CALLS)
    shown = dict.fromkeys(path for step in nearby for path in paths.paths_shown(step, one.case.run.root))
    beside = (other for path in shown for other in (path, *_above(path)) if posixpath.dirname(other) == folder)
    likeness = {path: _likeness(name, posixpath.basename(path)) for path in beside}
    yield from (path for path in sorted(likeness, key=lambda path: -likeness[path])[:1] if likeness[path] >= _ALIKE)
    if "." in name[1:]:
        yield from (path for path in shown if posixpath.basename(path) == name)
        return
    # A folder of the same name counts only if it holds what was looked for, or its path ends as the wrong one does.
    inside = one.setback.cause[1].removeprefix(wrong) if one.setback.trouble is Trouble.ABSENT else ""
    yield from (path.removesuffix(inside) for path in shown if inside and path.endswith(inside))
    yield from (other for path in shown for other in (path, *_above(path)) if other.endswith(f"/{wrong}"))
    yield from (folder for path in shown if folder and posixpath.dirname(path) == folder)


def _likeness(wrong: str, other: str) -> float:
    """Return how alike two names are, from 0 to 1.

    A shared extension makes no likeness, and a file is not like a folder.
    """
    (stem, suffix), (other_stem, other_suffix) = posixpath.splitext(wrong), posixpath.splitext(other)
    if bool(suffix) != bool(other_suffix):
        return 0
    is_same_start = len(posixpath.commonprefix([stem, other_stem])) >= _SAME_START
    return max(SequenceMatcher(None, stem, other_stem).ratio(), _ALIKE if is_same_start else 0)


def _found_above(wrong: str, occurrences: list[Occurrence], known: Iterable[str]) -> set[str]:
    """Return the names and patterns that were looked for in a missing folder, and that the folder above it has."""
    above = posixpath.dirname(wrong)
    names = [posixpath.basename(path) for path in known if posixpath.dirname(path) == above]
    sought = (
        one.setback.detail if one.setback.trouble is Trouble.UNMATCHED else one.setback.cause[1] for one in occurrences
    )
    patterns = {posixpath.basename(path.rstrip("/")) for path in sought} - {posixpath.basename(wrong)}
    return {
        pattern for pattern in patterns if posixpath.splitext(pattern)[0].strip("*") and fnmatch.filter(names, pattern)
    }


def _guards(wrong: str, occurrences: list[Occurrence], once_there: list[str]) -> Iterator[Spec]:
    """Yield guards against looking at a path, from the widest to the most careful."""
    steps, path = [one.step for one in occurrences], as_pattern(wrong.lstrip("/"))
    tools = sorted({"Glob", "Grep", "Read", *(step.call.tool for step in steps if not step.command and not step.edits)})
    # A search's first operand is a pattern, which a bare word could be.
    programs = {
        *_READERS,
        *(("grep", "rg") if "/" in wrong else ()),
        *(step.command.program for step in steps if step.command),
    }
    roots = sorted({posixpath.basename(one.case.run.root or "") for one in occurrences} - {""})
    tops = "|".join(["^", "^[.]/", *(f"/{as_pattern(root)}/" for root in roots), "worktrees/[^/]+/"])
    # A plain word can also name something deeper down, so it counts only right below the root.
    starts = [*(["^|/"] if "/" in wrong or "." in wrong else []), *([] if "/" in wrong else [tops])]
    spared = "".join(f" && !§.endsWith({cel_text(known)})" for known in once_there[:_SPARED])
    keys = '(tool == "Glob" ? ["path", "pattern"] : ["file_path", "filePath", "path", "glob"])'
    for start in starts:
        test = f"§.matches({cel_text(f'({start}){path}(/|$)')}){spared}"
        of_tools = f"{keys}.exists(k, k in args && type(args[k]) == string && {test.replace('§', 'args[k]')})"
        of_commands = f"(cmd.paths + [cmd.path]).exists(p, {test.replace('§', 'p')})"
        for some in (programs, programs - {"cd", "ls"}):
            yield {"tool": tools, "command": sorted(some), "when": f'tool == "shell" ? {of_commands} : {of_tools}'}
        yield {"tool": tools, "when": of_tools}


def _swaps(old: str, new: str) -> tuple[tuple[str, str], ...]:
    return ((old, new), (old.rstrip("/"), new.rstrip("/"))) if old.endswith("/") else ((old, new),)
