"""Write pieces as a new Skill or Workflow, or as a small edit to an existing Skill."""

import re
from typing import Any

from hugskill.decoding import decode
from hugskill.git.repository import File
from hugskill.git.tree import SKILLS, WORKFLOWS
from hugskill.lessons.drafts import DESCRIPTION, Draft, Piece
from hugskill.lessons.project import Scene
from hugskill.lessons.registry import KINDS, kind_of
from hugskill.lessons.subjects import TOPICS
from hugskill.library import frontmatter, yamlfile
from hugskill.library.advice import lines_of
from hugskill.library.lessons import LESSONS, Lesson, lessons_file, title_for
from hugskill.library.skills import GUARDS, PAGE
from hugskill.ontology.constraints import cel_text
from hugskill.text import digest, listed, one_line, plain, prose, slug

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


def in_order(pieces: list[Piece]) -> list[Piece]:
    """The piece that says most about what the Skill is for comes first."""
    return sorted(pieces, key=lambda piece: (KINDS.index(kind_of(piece.lesson)), -piece.seen.sessions))


def name_for(project: str, pieces: list[Piece], taken: set[str]) -> str:
    lead = pieces[0]
    are_pitfalls = lead.lesson.kind == "pitfall" and sum(piece.lesson.kind == "pitfall" for piece in pieces) > 1
    topic = f"{min(lead.subjects, key=len)} pitfalls" if are_pitfalls and lead.topic not in TOPICS else lead.topic
    name = slug(f"{slug(project, 24)} {topic}", _NAME) or "lesson"
    # A name that lost part of the project's could be another project's too.
    is_ambiguous = name in taken or slug(project, 24) != re.sub("[_.]", "-", project.lower())
    return f"{name}-{digest(project, lead.lesson.id, length=4)}" if is_ambiguous else name


def compose(scene: Scene, name: str, pieces: list[Piece]) -> Draft:
    """The change that writes these pieces into a Skill. Two projects' pieces with the same advice share a guard."""
    firsts = {piece.lesson.summary: piece for piece in reversed(pieces)}
    names = {summary: f"{name}.{piece.lesson.id}" for summary, piece in firsts.items() if piece.guard}
    lessons = tuple(piece.lesson._replace(guard=names.get(piece.lesson.summary)) for piece in pieces)
    guards = [
        {"id": names[piece.lesson.summary], **piece.guard, "mode": "warn"}
        for piece in pieces
        if piece.guard and firsts[piece.lesson.summary] is piece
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
    title = title_for(name if is_patch else scene.project or "Every project", lessons)
    return Draft(name, title, changes, lessons, tuple(piece.seen for piece in pieces), is_patch)


def _sections(pieces: list[Piece]) -> dict[str, str]:
    texts = {
        heading: [piece.sections[heading] for piece in pieces if piece.sections.get(heading)] for heading in _HEADINGS
    }
    return {heading: "\n".join(parts) for heading, parts in texts.items() if parts}


def _new_page(project: str, name: str, pieces: list[Piece]) -> str:
    lead, sections = pieces[0], _sections(pieces)
    place, topic = project or "every project", {"topic": lead.topic} if lead.topic in TOPICS else {}
    if kind_of(lead.lesson).is_method:
        title, description = lead.topic.capitalize(), f"{lead.lesson.summary}. Use in {project} {lead.occasion}."
    elif topic and (len(pieces) > _SPELLED_OUT or lead.lesson.cause or not project):
        holds, occasion = TOPICS[lead.topic]
        title = f"{lead.topic.capitalize()} in {place}"
        description = f"{holds}{_keywords(pieces)}. Read this in {place} {occasion}."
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
    metadata = {"project": project or None, "origin": "learned", **topic, **lead.metadata}
    return frontmatter.render(name, plain(description), metadata, f"# {prose(plain(title))}\n\n{body}")


def _keywords(pieces: list[Piece]) -> str:
    """The first name in each lesson, by which recall can find the Skill."""
    spans = (span for piece in pieces for span in piece.lesson.summary.split("`")[1:2] if span.strip())
    names = (one_line(span if len(span) <= 40 else span.rstrip("/").rpartition("/")[2], 40) for span in spans)
    return f", such as {listed(found)}" if (found := list(dict.fromkeys(names))[:_KEYWORDS]) else ""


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
    """Add lines to the list in a section, or else at its end. Nothing in a code block is a heading or an item."""
    lines, prose_lines = body.rstrip().split("\n"), [line for line in lines_of(body, first=0) if not line.is_code]
    headings = [line for line in prose_lines if re.match(r"#+ ", line.text)]
    # A Skill about one topic has its list right under its title.
    is_flat = len(headings) == 1 and "\n- **" in body and not re.match("##", headings[0].text)
    start = next(
        (one.number for one in headings if is_flat or re.match(rf"(?i)#+ {re.escape(heading)}\b", one.text)), None
    )
    if start is None:
        return f"{body.rstrip()}\n\n## {heading}\n\n{addition}\n"
    end = next((line.number for line in headings if line.number > start), len(lines))
    items = [line.number for line in prose_lines if start < line.number < end and re.match(r" *[-*] ", line.text)]
    if items:
        at = next((at for at in range(items[-1] + 1, end) if lines[at][:1].strip()), end)
    else:
        at, addition = end, f"\n{addition}"
    while not lines[at - 1].strip():
        at -= 1
    return "\n".join([*lines[:at], addition, *lines[at:]]) + body[len(body.rstrip()) :]


def _with_guards(text: str, project: str, guards: list[dict[str, Any]]) -> str:
    if not guards:
        return text
    if not text and not project:
        return yamlfile.dump({"constraints": guards})
    text = text.rstrip("\n") + "\n" if text else yamlfile.dump({"projects": [project]})
    pack = yamlfile.load(text, GUARDS).value or {}
    if project and pack.get("projects") != [project]:
        here = f"project == {cel_text(project)}"
        guards = [{**guard, "when": f"{here} && ({guard['when']})" if "when" in guard else here} for guard in guards]
    whole = {**pack, "constraints": [*(pack.get("constraints") or []), *guards]}
    appended = text + yamlfile.dump(guards)
    try:
        return appended if yamlfile.load(appended, GUARDS).value == whole else yamlfile.dump(whole)
    except yamlfile.BrokenFile:
        return yamlfile.dump(whole)
