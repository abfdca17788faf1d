"""Propose what to do about a guard that agents keep overriding."""

from collections.abc import Iterator

from hugskill.decoding import decode
from hugskill.errors import Refused
from hugskill.git.repository import Changes, File
from hugskill.git.tree import Tree
from hugskill.lessons.drafts import Draft, Frequency
from hugskill.lessons.project import Library
from hugskill.library import yamlfile
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.library.skills import GUARDS, Skill, folder_of
from hugskill.proposals.lesson_removal import without_lesson
from hugskill.replay.evidence import Evidence
from hugskill.replay.overrides import Holds, answers_to, holds_in, warned_by


def overridden_guards(library: Library, evidence: Evidence, config: Config, busy: set[str]) -> Iterator[Draft]:
    """Yield a draft for each Skill with such a guard, unless the Skill is `busy` with another.

    If the calls then worked, the lesson no longer holds and goes. If they failed, it is true and stays, and its
    guard only logs from now on, since the warning has changed nothing.
    """
    warned = {name for card in evidence.cards.values() for name in card.held_by}
    skills = {skill.folder: skill for skill in library.skills if skill.name not in busy}
    for rule in (rule for rule in library.rules.rules if rule.id in warned and rule.mode == "warn"):
        cases = warned_by(rule.id, evidence)
        holds = holds_in(rule.id, cases, evidence)
        if holds.is_overridden(config) and (skill := skills.pop(folder_of(rule.path or "") or "", None)):
            verb, changes = _remedy(library, skill, rule.id, holds)
            title = f"{verb}: {holds.account}"
            overriding = evidence.one_each(case for case in cases if any(answers_to(rule.id, case)))
            yield Draft(
                skill.name,
                title,
                changes,
                (Lesson("overridden", "", title, (), goal=(rule.id,)),),
                (Frequency("", 0),),
                is_patch=True,
                is_upkeep=True,
                witnesses=tuple(case.id for case in overriding[-config.min_sessions :]),
            )


def _remedy(library: Library, skill: Skill, guard: str, holds: Holds) -> tuple[str, Changes]:
    lessons = library.lessons.get(skill.folder, [])
    own = [lesson for lesson in lessons if lesson.guard == guard]
    if own and 2 * holds.worked > holds.overridden:
        if own == lessons and skill.listed("origin") == ["learned"] and not skill.is_pinned:
            return f"Retire {skill.name}", dict.fromkeys(library.tree.paths(skill.folder))
        try:
            before = Tree() if skill.listed("origin") == ["learned"] else library.tree
            return f"Drop the lesson of {guard}", without_lesson(before, library.tree, skill.folder, own)
        except Refused:
            # A person has reworded it, so its text is theirs to mend.
            pass
    return f"Let {guard} only log", _only_logging(library.tree, skill.folder + GUARDS, guard)


def _only_logging(tree: Tree, path: str, guard: str) -> Changes:
    """Return the change that sets a guard's mode to `log`, by editing one line where that is enough."""
    file = tree.file(path)
    text = decode(file.data) if file else ""
    document = yamlfile.load(text, path)
    specs = document.value["constraints"]
    at = next(at for at, spec in enumerate(specs) if spec["id"] == guard)
    wanted = {**document.value, "constraints": [*specs[:at], {**specs[at], "mode": "log"}, *specs[at + 1 :]]}
    lines, number = text.split("\n"), document.line(["constraints", at, "mode"]) - 1
    lines[number] = lines[number].replace("mode: warn", "mode: log", 1)
    edited = "\n".join(lines)
    return {path: File((edited if yamlfile.load(edited, path).value == wanted else yamlfile.dump(wanted)).encode())}
