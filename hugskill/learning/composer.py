"""Write candidates as a new Skill or Workflow, or as a small edit to an existing Skill."""

import re

from hugskill.decoding import decode
from hugskill.english import plain_words
from hugskill.git.repository import File
from hugskill.learning.patching import with_command_swapped, with_fixes_swapped, with_guards, with_lines_under
from hugskill.lessons.drafts import DESCRIPTION, Candidate, Draft
from hugskill.lessons.pitfalls.kind import PITFALL
from hugskill.lessons.project import Project
from hugskill.lessons.registry import KINDS, kind_of
from hugskill.lessons.subjects import TOPICS
from hugskill.library import frontmatter
from hugskill.library.lessons import LESSONS, Lesson, lessons_file, title_for
from hugskill.library.skills import GUARDS, PAGE
from hugskill.text import digest, listed, one_line, prose, slug, without_markup

_HEADINGS = (
    "When to use",
    "Hard rules",
    "Inputs",
    "Steps",
    "Hand-offs",
    "Review",
    "Checkpoints",
    "Pitfalls",
    "Evidence",
)
_NAME = 56
_SPELLED_OUT = 3
"""A description repeats up to this many lessons. With more, it names their topic."""
_KEYWORDS = 8


def in_order(candidates: list[Candidate]) -> list[Candidate]:
    """Sort candidates so that the one which says most about what the Skill is for comes first."""
    return sorted(candidates, key=lambda candidate: (KINDS.index(kind_of(candidate.lesson)), -candidate.seen.sessions))


def name_for(project: str, candidates: list[Candidate], taken: set[str]) -> str:
    """Name a new Skill after its project and its first candidate's topic."""
    lead = candidates[0]
    pitfalls = [candidate for candidate in candidates if kind_of(candidate.lesson) is PITFALL]
    are_pitfalls = len(pitfalls) > 1 and pitfalls[0] is lead
    topic = f"{min(lead.subjects, key=len)} pitfalls" if are_pitfalls and lead.topic not in TOPICS else lead.topic
    if lead.lesson.kind == "playbook":
        # People call a playbook by its name, so that is kept short.
        topic = " ".join([word for word in plain_words(topic) if len(word) > 1][:4]) or topic
    name = slug(f"{slug(project, 24)} {topic}", _NAME) or "lesson"
    # A name that lost part of the project's could be another project's too.
    is_ambiguous = name in taken or slug(project, 24) != re.sub("[_.]", "-", project.lower())
    return f"{name}-{digest(project, lead.lesson.id, length=4)}" if is_ambiguous else name


def compose(project: Project, name: str, candidates: list[Candidate]) -> Draft:
    """Return the draft that writes these candidates into a Skill. Those with the same advice share a guard."""
    firsts = {candidate.lesson.summary: candidate for candidate in reversed(candidates)}
    names = {summary: f"{name}.{candidate.lesson.id}" for summary, candidate in firsts.items() if candidate.guard}
    lessons = tuple(
        candidate.lesson._replace(guard=names.get(candidate.lesson.summary), saving=candidate.seen.saving)
        for candidate in candidates
    )
    guards = [
        {"id": names[candidate.lesson.summary], **candidate.guard, "mode": "warn"}
        for candidate in candidates
        if candidate.guard and firsts[candidate.lesson.summary] is candidate
    ]
    is_patch = name in project.pages
    folder = project.pages[name].folder if is_patch else f"{kind_of(lessons[0]).folder}{name}/"
    old = {file: project.library.tree.file(folder + file) for file in (PAGE, GUARDS)}
    known: list[Lesson] = project.library.lessons.get(folder, [])
    files = {
        PAGE: _patched_page(decode(page.data), candidates)
        if (page := old[PAGE])
        else _new_page(project.name, name, candidates),
        GUARDS: with_guards(
            with_fixes_swapped(decode(file.data), candidates) if (file := old[GUARDS]) else "", project.name, guards
        ),
    }
    changes = {
        folder + file: File(text.encode()) for file, text in files.items() if text and File(text.encode()) != old[file]
    }
    changes[folder + LESSONS] = lessons_file([*known, *lessons])
    title = title_for(name if is_patch else project.name or "Every project", lessons)
    return Draft(name, title, changes, lessons, tuple(candidate.seen for candidate in candidates), is_patch)


def _sections(candidates: list[Candidate]) -> dict[str, str]:
    texts = {
        heading: [candidate.sections[heading] for candidate in candidates if candidate.sections.get(heading)]
        for heading in _HEADINGS
    }
    return {heading: "\n".join(parts) for heading, parts in texts.items() if parts}


def _new_page(project: str, name: str, candidates: list[Candidate]) -> str:
    lead, sections = candidates[0], _sections(candidates)
    place, topic = project or "every project", {"topic": lead.topic} if lead.topic in TOPICS else {}
    if kind_of(lead.lesson).is_method:
        title = lead.topic[:1].upper() + lead.topic[1:]
        description = f"{lead.lesson.summary}. Use in {project} {lead.occasion}."
    elif topic and (len(candidates) > _SPELLED_OUT or lead.lesson.cause or not project):
        holds, occasion = TOPICS[lead.topic]
        title = f"{lead.topic.capitalize()} in {place}"
        description = f"{holds}{_keywords(candidates)}. Read this in {place} {occasion}."
    else:
        title = (
            f"{next(iter(sections))} in {project}"
            if len(sections) == 1 and not lead.lesson.goal
            else f"{lead.topic.capitalize()} in {project}"
        )
        occasions = listed(list(dict.fromkeys(candidate.occasion for candidate in candidates))[:3], "or")
        description = " ".join(
            [*(f"{candidate.lesson.summary}." for candidate in candidates[:3]), f"Read this in {project} {occasions}."]
        )
    body = "\n\n".join(text if len(sections) == 1 else f"## {heading}\n\n{text}" for heading, text in sections.items())
    metadata = {"project": project or None, "origin": "learned", **topic, **lead.metadata}
    return frontmatter.render(
        name, without_markup(description), metadata, f"# {prose(without_markup(title))}\n\n{body}"
    )


def _keywords(candidates: list[Candidate]) -> str:
    """Return the first name in each lesson, by which recall can find the Skill."""
    spans = (span for candidate in candidates for span in candidate.lesson.summary.split("`")[1:2] if span.strip())
    names = (one_line(span if len(span) <= 40 else span.rstrip("/").rpartition("/")[2], 40) for span in spans)
    return f", such as {listed(found)}" if (found := list(dict.fromkeys(names))[:_KEYWORDS]) else ""


def _patched_page(text: str, candidates: list[Candidate]) -> str:
    """Swap single commands and add lines. Everything else that a person wrote stays as it is."""
    newline = "\r\n" if "\r\n" in text else "\n"
    head, body = frontmatter.cut(text.replace("\r\n", "\n"))
    for candidate in candidates:
        for old, new in candidate.swaps:
            body = with_command_swapped(body, old, new)
        if addition := candidate.sections.get(DESCRIPTION):
            head = frontmatter.extend_description(head, addition)
    for heading, addition in _sections(candidates).items():
        body = with_lines_under(heading, body, addition)
    return (head + body).replace("\n", newline)
