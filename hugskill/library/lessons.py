"""lessons.yaml: what a learned Skill or Workflow teaches, in a form that replay can test."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from hugskill.english import key_words
from hugskill.git.repository import File
from hugskill.git.tree import Tree
from hugskill.library import yamlfile
from hugskill.library.schemas import load_checked
from hugskill.library.skills import files_named
from hugskill.runs import Run
from hugskill.text import digest, one_line, without_markup
from hugskill.traces.changes import Fix
from hugskill.traces.recovery import Failure
from hugskill.traces.remarks import Correction
from hugskill.traces.steps import Words

LESSONS = "lessons.yaml"


class Trigger(NamedTuple):
    """One way in which a mistake shows: the first words of the call, and the signature of its error."""

    call: Words
    error: str

    def matches(self, failure: Failure) -> bool:
        """Say whether a failure is this mistake."""
        return self.fits(failure.step.head, failure.error.signature)

    def fits(self, head: Words, signature: str) -> bool:
        """Say whether a call with these first words and this error is this mistake."""
        return signature == self.error and head[: len(self.call)] == self.call


class Lesson(NamedTuple):
    """One thing that a Skill teaches, with what replay needs to test it. Each kind uses some of the fields."""

    kind: str
    """One of the kinds of lessons.schema.json; or `note`, or a kind of upkeep, which are never stored."""
    project: str
    summary: str
    learned_from: tuple[str, ...]
    """One Case of each session that it was drawn from. All other sessions are held out."""
    guard: str | None = None
    """The id of its Rule in guards.yaml."""
    triggers: tuple[Trigger, ...] = ()
    fix: Fix | None = None
    steps: tuple[Words, ...] = ()
    goal: Words = ()
    """The step that gets the task done, or that a checkpoint guards."""
    asked: str = ""
    """A word that its tasks have, where other tasks share the goal. A playbook can have several."""
    said: str = ""
    last_seen: str = ""
    """The time of the newest Run that showed it when it was learned."""
    cause: Words = ()
    """The cause of the Friction that it ends, as `traces.setbacks` names it."""
    detail: str = ""
    """A sentence that follows the summary, such as what goes wrong otherwise."""
    platform: str = ""
    machine: str = ""
    """Where it holds, if not everywhere."""
    model: str = ""
    """The model that drafted it, if no miner did."""
    quotes: tuple[str, ...] = ()
    """The words by which a drafted lesson is found in the Cases."""
    replaces: tuple[str, ...] = ()
    """The keys of the mined lesson that a drafted one takes the place of."""
    sources: tuple[str, ...] = ()
    """Hashes of the sentences or causes that its quotes point to. They stay the same however a model quotes those."""
    saving: int = 0
    """What it would have saved in the Cases that it was found in, counted in calls."""
    files: tuple[str, ...] = ()
    """The endings of the files that a check complained of, such as `.go`."""

    @property
    def text(self) -> str:
        """The lesson as an agent reads it."""
        return f"{self.summary}. {self.detail}".strip()

    def holds_in(self, run: Run) -> bool:
        """Say whether a Run was made where this lesson holds, for all that is known."""
        places = ((self.platform, run.platform), (self.machine, run.machine))
        return all(not ours or theirs in (None, ours) for ours, theirs in places)

    @property
    def keys(self) -> set[str]:
        """The hashes that make it the same lesson in another clone, or with more evidence. One shared key is enough."""
        if self.model:
            return {*self._drafted_keys, *self.replaces, *self.sources}
        if self.kind == "playbook":
            words = sorted(self.asked.split())
            return {digest(self.project, self.kind, part) for part in combinations(words, min(2, len(words)))}
        if self.kind == "correction":
            return {digest(self.project, Correction(0, self.said).key)}
        if self.cause:
            errors = {digest((self.project, False), trigger) for trigger in self.triggers}
            return {digest(self.project, self.cause), *errors}
        if not self.triggers:
            return {digest(self.project, self.kind, self.goal, self.steps if self.kind == "checkpoint" else self.asked)}
        scope = (self.project, self.kind == "description")
        whole = {digest(scope, trigger) for trigger in self.triggers}
        return whole | {digest(scope, trigger.call[0], trigger.error, self.fix) for trigger in self.triggers}

    @property
    def _drafted_keys(self) -> set[str]:
        """A model words a lesson anew each time, so each quote is a key too. Lessons on one error can differ."""
        texts = (self.summary, *(self.quotes if self.kind in ("correction", "playbook") else [" ".join(self.quotes)]))
        return {digest(self.project, self.kind == "playbook", sorted(key_words(text)) or text) for text in texts}

    @property
    def id(self) -> str:
        """A short name, for reports and for `--lesson`."""
        if self.model:
            return digest(self.project, self.summary, length=6)
        return digest(self.project, self.cause, length=6) if self.cause else min(self.keys)[:6]

    def explains(self, failure: Failure) -> bool:
        """Say whether a failure is one that this lesson is about."""
        return any(trigger.matches(failure) for trigger in self.triggers)

    def is_asked_in(self, task: str) -> bool:
        """Say whether a task is of the kind that this lesson is for."""
        return not self.asked or self.asked in key_words(task)


def parse_lessons(path: str, file: File) -> list[Lesson]:
    """Read a lessons.yaml. Raises BrokenFile."""
    return [_from_json(item) for item in load_checked(file, path, "lessons").value["lessons"]]


def cited_in(path: str, data: bytes) -> list[str]:
    """Return the ids of the Cases that a lessons.yaml cites, or none if it cannot be read."""
    try:
        return [case_id for lesson in parse_lessons(path, File(data)) for case_id in lesson.learned_from]
    except yamlfile.BrokenFile:
        return []


def _from_json(item: dict[str, Any]) -> Lesson:
    return Lesson(**{name: item[name] for name in Lesson._fields if name in item})._replace(
        learned_from=tuple(item["learned_from"]),
        triggers=tuple(Trigger(tuple(trigger["call"]), trigger["error"]) for trigger in item.get("triggers", ())),
        fix=Fix(item["fix"]["kind"], tuple(item["fix"]["words"])) if "fix" in item else None,
        steps=tuple(map(tuple, item.get("steps", ()))),
        goal=tuple(item.get("goal", ())),
        cause=tuple(item.get("cause", ())),
        quotes=tuple(item.get("quotes", ())),
        replaces=tuple(item.get("replaces", ())),
        sources=tuple(item.get("sources", ())),
        files=tuple(item.get("files", ())),
    )


def _to_json(lesson: Lesson) -> dict[str, Any]:
    fields = lesson._asdict() | {
        "triggers": [{"call": list(trigger.call), "error": trigger.error} for trigger in lesson.triggers],
        "fix": lesson.fix and {"kind": lesson.fix.kind, "words": list(lesson.fix.words)},
        "steps": [list(step) for step in lesson.steps],
        "goal": list(lesson.goal),
        "cause": list(lesson.cause),
        "quotes": list(lesson.quotes),
        "replaces": list(lesson.replaces),
        "sources": list(lesson.sources),
        "files": list(lesson.files),
    }
    del fields["learned_from"]
    return {**{name: value for name, value in fields.items() if value}, "learned_from": list(lesson.learned_from)}


def read_lessons(tree: Tree) -> dict[str, list[Lesson]]:
    """Return the lessons of each Skill and Workflow, by its folder. `lint` names a file that cannot be read."""
    found = {}
    for path, file in files_named(tree, LESSONS).items():
        try:
            found[path.removesuffix(LESSONS)] = parse_lessons(path, file)
        except yamlfile.BrokenFile:
            continue
    return found


def lessons_file(lessons: Iterable[Lesson]) -> File:
    """Write a lessons.yaml."""
    return File(yamlfile.dump({"lessons": [_to_json(lesson) for lesson in lessons]}, compact=True).encode())


def title_for(place: str, lessons: Sequence[Lesson]) -> str:
    """Return the title of a Proposal: the project or Skill, its first lesson, and how many more it has."""
    others = len({lesson.summary for lesson in lessons}) - 1
    return one_line(f"{place}: {without_markup(lessons[0].summary)}", 100) + (f", and {others} more" if others else "")
