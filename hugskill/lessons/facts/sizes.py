"""Files that are too large to read whole."""

import posixpath
from collections.abc import Iterator
from functools import partial

from hugskill.friction.clusters import Friction, joined
from hugskill.grouping import grouped
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, by_sessions
from hugskill.lessons.kind import Mining, fewer_sessions
from hugskill.lessons.project import Project
from hugskill.lessons.remedies import READ_A_PART
from hugskill.ontology.constraints import cel_text
from hugskill.text import code, listed
from hugskill.traces import paths
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble

_RANGES = ("offset", "limit", "view_range", "start_line", "end_line")


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield each file that was too large to read, or its folder if that has several, with a drafter.

    The second word of such a Friction's cause is the path. One that starts with `*` stands for all the scratch files
    of a kind. Files in the hidden folders of someone's home are no part of the project, and teach nothing.
    """
    files = [one for one in mining.unclaimed(Trouble.TOO_LARGE) if not one.cause[1].startswith("~/.")]
    for folder, same in grouped(files, lambda one: posixpath.dirname(one.cause[1])).items():
        rare = [one for one in same if len(one.sessions) <= fewer_sessions(mining.project.config)]
        if folder.startswith("*"):
            yield from ((one, _of_scratch_files) for one in same)
        elif folder and len(rare) > 2:
            yield joined((Trouble.TOO_LARGE.value, folder), same), _of_folder
        else:
            yield from ((one, partial(_of_file, mining)) for one in same)


def _how(friction: Friction) -> str:
    said = friction.occurrences[0].setback.said
    named = [code(name) for name in _RANGES if name in said]
    return f"with {listed(named)}" if named else "a range of lines at a time"


def _of_file(mining: Mining, friction: Friction) -> Advice:
    path, tool = friction.cause[1], friction.occurrences[0].step.call.tool
    last = max(
        one.case.order for other in mining.frictions if other.cause == friction.cause for one in other.occurrences
    )
    if _is_read_whole_after(mining.project, path, tool, last):
        raise NoLesson("It has stopped being true: the file has since been read whole.")
    pattern = cel_text(f"(^|/){as_pattern(path.lstrip('/'))}$")
    whole = " && ".join(f"!({cel_text(name)} in args)" for name in _RANGES)
    keys = '["file_path", "filePath", "path"]'
    named = f"{keys}.exists(k, k in args && type(args[k]) == string && args[k].matches({pattern}))"
    return Advice(
        f"Search {code(path, 200)} first, and read it {_how(friction)}",
        f"It is too large for {code(tool)} to take whole.",
        Fix(READ_A_PART, (path,)),
        [{"tool": tool, "when": f"{whole} && {named}"}],
    )


def _is_read_whole_after(project: Project, path: str, tool: str, last: tuple[str, str, str]) -> bool:
    return any(
        step.call.tool == tool and not step.error and not set(_RANGES) & set(step.call.args)
        for case in project.cases
        if case.order > last and path in case.paths
        for step in case.steps
        if any(place.path == path for place in paths.places_of(step, case.run.root))
    )


def _of_folder(friction: Friction) -> Advice:
    files = by_sessions(friction.occurrences, lambda one: [posixpath.basename(one.setback.cause[1])])
    tool = friction.occurrences[0].step.call.tool
    return Advice(
        f"Search the files in {code(friction.cause[1] + '/', 200)} first, and read them {_how(friction)}",
        f"Several are too large for {code(tool)} to take whole, such as {code(min(dict(files[:3]), key=len))}.",
        Fix(READ_A_PART, friction.cause[1:]),
    )


def _of_scratch_files(friction: Friction) -> Advice:
    pattern, tool = friction.cause[1].removeprefix("*/"), friction.occurrences[0].step.call.tool
    return Advice(
        f"Search the host's {code(pattern)} files, or read them {_how(friction)}",
        f"They are often too large for {code(tool)} to take whole.",
        Fix(READ_A_PART, friction.cause[1:]),
    )
