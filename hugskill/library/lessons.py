"""lessons.yaml: what a learned Skill teaches, in a form that replay can test."""

from collections.abc import Iterable
from typing import NamedTuple

from hugskill.library import yamlfile
from hugskill.library.git import File
from hugskill.library.schemas import load_checked
from hugskill.library.skills import files_named
from hugskill.library.tree import Tree
from hugskill.text import digest
from hugskill.traces.changes import Fix
from hugskill.traces.recovery import Failure
from hugskill.traces.steps import Words

LESSONS = "lessons.yaml"


class Trigger(NamedTuple):
    """One way in which a mistake shows: the first words of the call, and the signature of its error."""

    call: Words
    error: str

    def matches(self, failure: Failure) -> bool:
        return failure.error.signature == self.error and failure.step.head[: len(self.call)] == self.call


class Lesson(NamedTuple):
    id: str
    project: str
    summary: str
    triggers: tuple[Trigger, ...]
    fix: Fix
    guard: str | None
    """The id of its Rule in guards.yaml. None if the call gives no sign beforehand."""
    learned_from: tuple[str, ...]
    """One Case of each session that it was drawn from. All other sessions are held out."""

    @property
    def keys(self) -> set[str]:
        """What makes it the same lesson in another clone, or with more evidence: any one shared key."""
        whole = {digest(self.project, trigger) for trigger in self.triggers}
        return whole | {digest(self.project, trigger.call[0], trigger.error, self.fix) for trigger in self.triggers}

    def explains(self, failure: Failure) -> bool:
        return any(trigger.matches(failure) for trigger in self.triggers)


def parse_lessons(path: str, file: File) -> list[Lesson]:
    return [
        Lesson(
            item["id"],
            item["project"],
            item["summary"],
            tuple(Trigger(tuple(trigger["call"]), trigger["error"]) for trigger in item["triggers"]),
            Fix(item["fix"]["kind"], tuple(item["fix"]["words"])),
            item.get("guard"),
            tuple(item["learned_from"]),
        )
        for item in load_checked(file, path, "lessons").value["lessons"]
    ]


def read_lessons(tree: Tree) -> dict[str, list[Lesson]]:
    """The lessons of each Skill, by its folder. `lint` names a file that cannot be read."""
    found = {}
    for path, file in files_named(tree, LESSONS).items():
        try:
            found[path.removesuffix(LESSONS)] = parse_lessons(path, file)
        except yamlfile.BrokenFile:
            continue
    return found


def lessons_file(lessons: Iterable[Lesson]) -> File:
    items = [
        {
            "id": lesson.id,
            "kind": "pitfall",
            "project": lesson.project,
            "summary": lesson.summary,
            "triggers": [{"call": list(trigger.call), "error": trigger.error} for trigger in lesson.triggers],
            "fix": {"kind": lesson.fix.kind, "words": list(lesson.fix.words)},
            "guard": lesson.guard,
            "learned_from": list(lesson.learned_from),
        }
        for lesson in lessons
    ]
    return File(yamlfile.dump({"lessons": items}).encode())
