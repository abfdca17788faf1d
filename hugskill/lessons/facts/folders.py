"""The directory to run in: a folder that a command needs, or the root that an earlier `cd` has left."""

import posixpath
from collections.abc import Iterator
from functools import partial

from hugskill.friction.clusters import Friction, Occurrence, sessions_in
from hugskill.grouping import grouped
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drawing import Advice, Drafter
from hugskill.lessons.kind import Mining
from hugskill.lessons.pitfalls.guards import selector_for
from hugskill.lessons.remedies import FROM_THE_ROOT, IN_FOLDER
from hugskill.ontology.constraints import cel_text
from hugskill.text import code, listed
from hugskill.traces import paths, symptoms
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble

_NEXT_CALLS = 5


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield the Frictions that another working directory would have avoided, each with a drafter."""
    for friction in mining.unclaimed(Trouble.ASTRAY):
        known = {path for case in mining.project.cases for path in case.paths}
        lost = [one for one in friction.occurrences if _would_work_from_the_root(one, known)]
        yield from [(friction._replace(occurrences=lost), _astray)] if lost else []
    for friction in mining.unclaimed(Trouble.ERROR, Trouble.ABSENT):
        for folder, same in grouped(friction.occurrences, _folder_that_worked).items():
            if folder and 2 * len(sessions_in(same)) > len(friction.sessions):
                yield friction._replace(occurrences=same), partial(_in_a_folder, folder)


def _folder_that_worked(one: Occurrence) -> str | None:
    """Return where the very same command then worked, if that was another folder of the repository."""
    root, command = one.case.run.root, one.step.command
    for step in one.within(_NEXT_CALLS):
        if step.edits or not command:
            break
        if step.command and step.command.argv == command.argv and not step.error:
            here, there = (paths.locate(root, *paths.folders_of(other)) for other in (one.step, step))
            return there if here != there and paths.is_inside(there) else None
    return None


def _in_a_folder(folder: str, friction: Friction) -> Advice:
    heads = list(dict.fromkeys(one.step.head for one in friction.occurrences))
    there = cel_text(f"(^|/){as_pattern(posixpath.basename(folder))}(/|$)")
    return Advice(
        f"Run {listed(code(' '.join(head)) for head in heads[:3])} in {code(f'{folder}/')}",
        f"Elsewhere that fails with {code(symptoms.without_paths(friction.occurrences[0].setback.said), 140)}.",
        Fix(IN_FOLDER, (folder,)),
        [{**selector_for(heads, is_shell=True), "when": f"![cwd, cmd.cwd].exists(p, p.matches({there}))"}],
    )


def _would_work_from_the_root(one: Occurrence, known: set[str]) -> bool:
    if written := posixpath.normpath(one.setback.detail) if one.setback.detail else "":
        return any(paths.is_within(path, written) for path in known)
    root = one.case.run.root
    again = (step for step in one.later[:6] if step.head == one.step.head and not step.error)
    return any(not paths.locate(root, *paths.folders_of(step)) for step in again)


def _astray(friction: Friction) -> Advice:
    one = min(friction.occurrences, key=lambda one: len(one.step.text) + len(one.setback.said))
    tops = sorted({(one.step.call.cwd or "").partition("/")[0] for one in friction.occurrences})
    heads = list(dict.fromkeys(one.step.head for one in friction.occurrences if not one.setback.detail))
    # A path that begins as the working directory does was written for the root.
    doubled = " || ".join(
        f"cwd.matches({cel_text(f'^{as_pattern(top)}(/|$)')})"
        f" && cmd.operands.exists(v, v.matches({cel_text(f'^([.]/)?{as_pattern(top)}(/|$)')}))"
        for top in tops
    )
    lost = list(dict.fromkeys(one.step.head[:2] for one in friction.occurrences if one.step.stem != ("cd",)))
    selectors = [{"command": "*"}, *([selector_for(lost, is_shell=True)] if lost else [])]
    guards = [{**selector, "when": f'cmd.cwd == "" && !("-C" in cmd.flags) && ({doubled})'} for selector in selectors]
    guards += [{**selector_for(heads, is_shell=True), "when": 'cwd != "" && cmd.cwd == ""'}] if heads else []
    return Advice(
        f"Stay in the repository root and give commands their paths from there, or go back after a {code('cd')}",
        f"The shell keeps its directory between calls, so {code(one.setback.detail or one.step.text, 80)} was not found"
        f" from {code(f'{one.step.call.cwd}/')}.",
        Fix(FROM_THE_ROOT, ("cd",)),
        guards,
    )
