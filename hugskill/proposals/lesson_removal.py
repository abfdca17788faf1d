"""Take a lesson out of the files of a Skill, and leave the rest as it is."""

import re
from collections.abc import Sequence

from hugskill.decoding import decode
from hugskill.errors import Refused
from hugskill.git.repository import Changes, File
from hugskill.git.tree import Tree
from hugskill.library import frontmatter, yamlfile
from hugskill.library.lessons import LESSONS, Lesson, lessons_file, read_lessons
from hugskill.library.skills import GUARDS, PAGE, parse_skill
from hugskill.text import without_markup


def without_lesson(before: Tree, tree: Tree, folder: str, dropped: Sequence[Lesson]) -> Changes:
    """Return the changes that remove a lesson's item, guard and record.

    `before` is the library without the Proposal.
    """
    kept = [lesson for lesson in read_lessons(tree)[folder] if lesson not in dropped]
    changes: dict[str, File | None] = {folder + LESSONS: lessons_file(kept)}
    if page := tree.file(folder + PAGE):
        text = _without_item(decode(page.data), dropped[0])
        is_new = before.file(folder + PAGE) is None
        changes[folder + PAGE] = File((_described_anew(folder, text, dropped[0], kept) if is_new else text).encode())
    if dropped[0].guard and (file := tree.file(folder + GUARDS)):
        pack = yamlfile.load(decode(file.data), GUARDS).value
        others = [guard for guard in pack["constraints"] if guard["id"] != dropped[0].guard]
        changes[folder + GUARDS] = File(yamlfile.dump({**pack, "constraints": others}).encode()) if others else None
    return changes


def _without_item(page: str, lesson: Lesson) -> str:
    item = rf"(?m)^- \*\*{re.escape(lesson.summary)}\.\*\*.*\n?(?: +\S.*\n?)*"
    if not re.search(item, page):
        raise Refused(
            "That lesson is no single item of its Skill: it gives the steps, rewrites a line, or has been reworded.",
            "Edit the Skill in `hugskill review`, or reject the whole Proposal.",
        )
    return re.sub(r"\n## .*\n+(?=\n## |\Z)", "", re.sub(item, "", page))


def _described_anew(folder: str, page: str, dropped: Lesson, kept: Sequence[Lesson]) -> str:
    """Write a description anew if it repeats the dropped lesson, which would still put that into every prompt."""
    skill = parse_skill(folder + PAGE, File(page.encode()))
    if without_markup(dropped.summary) not in skill.description:
        return page
    place = next(iter(skill.projects), "every project")
    description = " ".join([*(f"{without_markup(lesson.summary)}." for lesson in kept[:3]), f"Read this in {place}."])
    if any(lesson.summary not in skill.body for lesson in kept):
        # A person has reworded a lesson, so their description is kept.
        description = skill.description.replace(f"{without_markup(dropped.summary)}.", "").strip()
    return frontmatter.render(
        skill.name, " ".join(description.split()), skill.front.value["metadata"], skill.body.strip()
    )
