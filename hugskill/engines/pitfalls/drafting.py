"""Write related pitfalls as one Skill, or add them to the learned Skill that has their subject."""

import posixpath
from collections.abc import Iterable
from typing import Any

from hugskill.engines.pitfalls.pitfall import Pitfall
from hugskill.engines.pitfalls.wording import Wording
from hugskill.library import frontmatter, yamlfile
from hugskill.library.git import File
from hugskill.library.lessons import LESSONS, Lesson, lessons_file
from hugskill.library.skills import GUARDS, PAGE
from hugskill.library.tree import SKILLS, Tree
from hugskill.ontology.rules import literal
from hugskill.text import digest, listed, one_line, prose, slug
from hugskill.traces import activity
from hugskill.traces.steps import Words
from hugskill.transcripts.records import decode

_NAME = 56


def lesson_of(pitfall: Pitfall, skill: str) -> Lesson:
    identity = digest(pitfall.project, pitfall.triggers[0], pitfall.fix, length=6)
    guard = f"{skill}.{identity}" if pitfall.guard else None
    wording = Wording(pitfall)
    # The Case that the text cites comes first, so that it is among those that the Proposal brings.
    sessions = {
        sighting.session: sighting.case.id
        for sighting in (wording.example, *reversed(pitfall.sightings), wording.example)
    }
    return Lesson(
        identity, pitfall.project, wording.summary, pitfall.triggers, pitfall.fix, guard, tuple(sessions.values())
    )


def subjects_of(lesson: Lesson) -> set[str]:
    """What a lesson is about. Lessons that share a subject belong in one Skill."""
    subjects = {_subject(trigger.call) for trigger in lesson.triggers}
    if lesson.fix.kind in ("replace", "setup", "env"):
        subjects.add(_subject(lesson.fix.words) if lesson.fix.kind == "replace" else " ".join(lesson.fix.words))
    return subjects


def _subject(words: Words) -> str:
    rest = [word for word in words[1:] if not word.startswith("-")]
    return posixpath.basename(rest[0] if rest and activity.is_interpreter(posixpath.basename(words[0])) else words[0])


def name_for(pitfalls: list[Pitfall], taken: Iterable[str]) -> str:
    project, first = pitfalls[0].project, pitfalls[0]
    topic = Wording(first).topic() if len(pitfalls) == 1 else f"{_subject(first.triggers[0].call)} pitfalls"
    name = slug(f"{slug(project, 24)} {topic}", _NAME) or "pitfall"
    # A name that lost part of the project's could be another project's too.
    is_ambiguous = name in taken or slug(project, 24) != project.lower().replace("_", "-").replace(".", "-")
    return f"{name}-{digest(project, first.triggers[0], length=4)}" if is_ambiguous else name


def title_for(pitfalls: list[Pitfall]) -> str:
    more = f", and {len(pitfalls) - 1} more" if len(pitfalls) > 1 else ""
    return one_line(f"{pitfalls[0].project}: {_plain(Wording(pitfalls[0]).summary)}", 100) + more


def _plain(markdown: str) -> str:
    return markdown.replace("`", "")


def new_skill(name: str, pitfalls: list[Pitfall]) -> dict[str, File]:
    project, wordings = pitfalls[0].project, [Wording(pitfall) for pitfall in pitfalls]
    lessons = " ".join(f"{wording.summary}." for wording in wordings[:3])
    occasions = listed(dict.fromkeys(wording.occasion for wording in wordings if wording.pitfall.guard), "or")
    when = f"{occasions}, or after the error {wordings[0].errors}" if occasions else "after that error"
    description = _plain(f"{lessons} Read this in {project} {when}.")
    body = f"# Pitfalls in {prose(project)}\n\n" + "\n".join(wording.bullet() for wording in wordings)
    page = frontmatter.render(name, description, {"project": project, "origin": "learned"}, body)
    files = {PAGE: File(page.encode()), LESSONS: lessons_file(lesson_of(pitfall, name) for pitfall in pitfalls)}
    if guards := _constraints(name, pitfalls):
        files[GUARDS] = File(yamlfile.dump({"projects": [project], "constraints": guards}).encode())
    return {f"{SKILLS}{name}/{file}": content for file, content in files.items()}


def patched_skill(base: Tree, name: str, known: list[Lesson], pitfalls: list[Pitfall]) -> dict[str, File]:
    """Only adds lines, so whatever a person has written there stays. A known fix gets no second bullet."""
    folder = f"{SKILLS}{name}/"
    files = {LESSONS: lessons_file([*known, *(lesson_of(pitfall, name) for pitfall in pitfalls)])}
    elsewhere = {lesson.fix for lesson in known if lesson.fix.kind == "replace"}
    bullets = [Wording(pitfall).bullet() for pitfall in pitfalls if pitfall.fix not in elsewhere]
    if bullets and (page := base.file(folder + PAGE)):
        files[PAGE] = File(_with_bullets(decode(page.data), bullets).encode())
    if guards := _constraints(name, pitfalls):
        files[GUARDS] = File(_with_guards(base.file(folder + GUARDS), pitfalls[0].project, guards).encode())
    return {folder + file: content for file, content in files.items()}


def _with_bullets(page: str, bullets: list[str]) -> str:
    lines = page.rstrip("\n").split("\n")
    after = max((at + 1 for at, line in enumerate(lines) if line.startswith("  - Evidence:")), default=None)
    if after is None:
        return "\n".join([*lines, "", *bullets, ""])
    return "\n".join([*lines[:after], *bullets, *lines[after:], ""])


def _with_guards(file: File | None, project: str, guards: list[dict[str, Any]]) -> str:
    text = decode(file.data).rstrip("\n") + "\n" if file else yamlfile.dump({"projects": [project]})
    pack = yamlfile.load(text, GUARDS).value or {}
    whole = {**pack, "constraints": [*(pack.get("constraints") or []), *guards]}
    appended = text + yamlfile.dump(guards)
    try:
        return appended if yamlfile.load(appended, GUARDS).value == whole else yamlfile.dump(whole)
    except yamlfile.BrokenFile:
        return yamlfile.dump(whole)


def _constraints(name: str, pitfalls: list[Pitfall]) -> list[dict[str, Any]]:
    return [
        {
            "id": lesson_of(pitfall, name).guard,
            **pitfall.guard.spec,
            "mode": "warn",
            "message": literal(wording.cause(named=True)),
            "fix": literal(f"{wording.summary}. This worked: {wording.worked}"),
        }
        for pitfall, wording in zip(pitfalls, map(Wording, pitfalls), strict=True)
        if pitfall.guard
    ]
