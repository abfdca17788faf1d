"""Write pieces as a new Skill or Workflow, or as a small edit to an existing Skill."""

import re
from typing import Any

from hugskill.engines.drafts import Draft, Piece
from hugskill.engines.scene import Scene
from hugskill.library import frontmatter, yamlfile
from hugskill.library.git import File
from hugskill.library.lessons import LESSONS, Lesson, lessons_file
from hugskill.library.skills import GUARDS, PAGE
from hugskill.library.tree import SKILLS, WORKFLOWS
from hugskill.ontology.constraints import cel_text
from hugskill.text import digest, listed, one_line, prose, slug
from hugskill.transcripts.records import decode

DESCRIPTION = "description"
"""Stands for a heading where a piece adds to the description."""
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
_LEADS = ("workflow", "procedure", "checkpoint", "pitfall", "replacement", "correction", "contrast", "description")
_NAME = 56


def in_order(pieces: list[Piece]) -> list[Piece]:
    """The piece that says most about what the Skill is for comes first."""
    return sorted(pieces, key=lambda piece: (_LEADS.index(piece.lesson.kind), -piece.seen.sessions))


def name_for(project: str, pieces: list[Piece], taken: set[str]) -> str:
    lead = pieces[0]
    are_pitfalls = lead.lesson.kind == "pitfall" and sum(piece.lesson.kind == "pitfall" for piece in pieces) > 1
    topic = f"{min(lead.subjects, key=len)} pitfalls" if are_pitfalls else lead.topic
    name = slug(f"{slug(project, 24)} {topic}", _NAME) or "lesson"
    # A name that lost part of the project's could be another project's too.
    is_ambiguous = name in taken or slug(project, 24) != re.sub("[_.]", "-", project.lower())
    return f"{name}-{digest(project, lead.lesson.id, length=4)}" if is_ambiguous else name


def compose(scene: Scene, name: str, pieces: list[Piece]) -> Draft:
    lessons = tuple(
        piece.lesson._replace(guard=(piece.guard and f"{name}.{piece.lesson.id}") or None) for piece in pieces
    )
    guards = [
        {"id": lesson.guard, **piece.guard, "mode": "warn"}
        for lesson, piece in zip(lessons, pieces, strict=True)
        if piece.guard
    ]
    is_patch = name in scene.pages
    folder = (
        scene.pages[name].folder if is_patch else f"{WORKFLOWS if lessons[0].kind == 'workflow' else SKILLS}{name}/"
    )
    old = {file: scene.library.tree.file(folder + file) for file in (PAGE, GUARDS)}
    known: list[Lesson] = scene.library.lessons.get(folder, [])
    files = {
        PAGE: _patched_page(decode(page.data), pieces)
        if (page := old[PAGE])
        else _new_page(scene.project, name, pieces),
        GUARDS: _with_guards(
            _swapped_fixes(decode(file.data), pieces) if (file := old[GUARDS]) else "", scene.project, guards
        ),
    }
    changes = {
        folder + file: File(text.encode()) for file, text in files.items() if text and File(text.encode()) != old[file]
    }
    changes[folder + LESSONS] = lessons_file([*known, *lessons])
    more = f", and {len(pieces) - 1} more" if len(pieces) > 1 else ""
    title = one_line(f"{name if is_patch else scene.project}: {_plain(lessons[0].summary)}", 100) + more
    return Draft(name, title, changes, lessons, tuple(piece.seen for piece in pieces), is_patch)


def _plain(markdown: str) -> str:
    return re.sub(r"\\(.)", r"\1", markdown.replace("`", ""))


def _sections(pieces: list[Piece]) -> dict[str, str]:
    texts = {
        heading: [piece.sections[heading] for piece in pieces if piece.sections.get(heading)] for heading in _HEADINGS
    }
    return {heading: "\n".join(parts) for heading, parts in texts.items() if parts}


def _new_page(project: str, name: str, pieces: list[Piece]) -> str:
    lead, sections = pieces[0], _sections(pieces)
    if lead.lesson.kind in ("workflow", "procedure"):
        title, description = lead.topic.capitalize(), f"{lead.lesson.summary}. Use in {project} {lead.occasion}."
    else:
        title = (
            f"{next(iter(sections))} in {project}"
            if len(sections) == 1 and not lead.lesson.goal
            else f"{lead.topic.capitalize()} in {project}"
        )
        occasions = listed(list(dict.fromkeys(piece.occasion for piece in pieces))[:3], "or")
        description = " ".join(
            [*(f"{piece.lesson.summary}." for piece in pieces[:3]), f"Read this in {project} {occasions}."]
        )
    body = "\n\n".join(text if len(sections) == 1 else f"## {heading}\n\n{text}" for heading, text in sections.items())
    metadata = {"project": project, "origin": "learned", **lead.metadata}
    return frontmatter.render(name, _plain(description), metadata, f"# {prose(_plain(title))}\n\n{body}")


def _patched_page(text: str, pieces: list[Piece]) -> str:
    """Swaps single commands and adds lines. Everything else that a person wrote stays as it is."""
    newline = "\r\n" if "\r\n" in text else "\n"
    head, body = frontmatter.cut(text.replace("\r\n", "\n"))
    for piece in pieces:
        for old, new in piece.swaps:
            body = _swapped(body, old, new)
        if addition := piece.sections.get(DESCRIPTION):
            head = frontmatter.extend_description(head, addition)
    for heading, addition in _sections(pieces).items():
        body = _under(heading, body, addition)
    return (head + body).replace("\n", newline)


def _swapped(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w./-]){re.escape(old)}(?![\w/-])", lambda _: new, text)


def _swapped_fixes(guards: str, pieces: list[Piece]) -> str:
    """A guard that recommends the replaced command now recommends the new one."""
    swaps = [(old, new) for piece in pieces for old, new in piece.swaps if not re.search("['\"\\\\{}#]|: ", new)]
    lines = guards.split("\n")
    for old, new in swaps:
        lines = [_swapped(line, old, new) if line.lstrip().startswith("fix:") else line for line in lines]
    return "\n".join(lines)


def _under(heading: str, body: str, addition: str) -> str:
    section = re.search(rf"(?ims)^#+ {re.escape(heading)}\b.*?(?=\s*^#+ |\s*\Z)", body)
    if section is None:
        return f"{body.rstrip()}\n\n## {heading}\n\n{addition}\n"
    items = list(re.finditer(r"(?m)^ *[-*] .*(?:\n +\S.*)*", section[0]))
    end = section.start() + items[-1].end() if items else section.end()
    return body[:end] + ("\n" if items else "\n\n") + addition + body[end:]


def _with_guards(text: str, project: str, guards: list[dict[str, Any]]) -> str:
    if not guards:
        return text
    text = text.rstrip("\n") + "\n" if text else yamlfile.dump({"projects": [project]})
    pack = yamlfile.load(text, GUARDS).value or {}
    if pack.get("projects") != [project]:
        here = f"project == {cel_text(project)}"
        guards = [{**guard, "when": f"{here} && ({guard['when']})" if "when" in guard else here} for guard in guards]
    whole = {**pack, "constraints": [*(pack.get("constraints") or []), *guards]}
    appended = text + yamlfile.dump(guards)
    try:
        return appended if yamlfile.load(appended, GUARDS).value == whole else yamlfile.dump(whole)
    except yamlfile.BrokenFile:
        return yamlfile.dump(whole)
