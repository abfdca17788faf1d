"""The upkeep of the library: what to retire, merge or let fade. All of it is Proposals."""

import re
import time
import zlib
from collections.abc import Iterator
from heapq import nsmallest

from hugskill.english import content_words
from hugskill.git.repository import Changes, File
from hugskill.grouping import grouped
from hugskill.lessons.drafts import Declined, Draft, Frequency
from hugskill.lessons.project import Library
from hugskill.library import frontmatter
from hugskill.library.advice import lines_of
from hugskill.library.lessons import Lesson
from hugskill.library.notes import Note, fading_time
from hugskill.library.skills import Skill
from hugskill.replay.evidence import Evidence
from hugskill.text import digest, listed
from hugskill.traces.preferences import key_of, relation
from hugskill.upkeep.health import Examiner, Health

_ALIKE = 0.8
_SKETCH = 3


def _draft(name: str, kind: str, title: str, changes: Changes, about: object) -> Draft:
    lesson = Lesson(kind, "", title, (), goal=(digest(about),))
    return Draft(f"{kind}-{name}"[:60].rstrip("-"), title, changes, (lesson,), (Frequency("", 0),), is_upkeep=True)


def upkeep(examiner: Examiner, patched: set[str]) -> Iterator[Draft | Declined]:
    """Yield a draft for each Skill or Note to retire, merge or let fade.

    `patched` are the Skills for which a patch is being proposed, which is tried before a retirement.
    """
    library = examiner.library
    health = {skill.name: examiner.health(skill) for skill in library.skills}
    needed = {
        member: skill.name
        for skill in library.skills
        for key in ("skills", "optional-skills")
        for member in skill.listed(key)
    }
    busy = set(patched)
    for skill in (skill for skill in library.skills if skill.name not in busy and not skill.is_faded):
        report = health[skill.name]
        if report.stale and (skill.is_pinned or skill.name in needed):
            held = "It is pinned" if skill.is_pinned else f"The Workflow {needed[skill.name]} needs it"
            yield Declined(f"{skill.name} is stale: {report.stale}", f"{held}, so mend it by hand.")
        elif report.stale:
            yield _retirement(library, skill, report)
        elif report.is_fading and skill.name not in needed and (file := library.tree.file(skill.path)):
            faded = File(frontmatter.with_metadata(file.data.decode(errors="replace"), status="faded").encode())
            yield _draft(
                skill.name,
                "fade",
                f"Let {skill.name} fade: it keeps being offered and passed over",
                {skill.path: faded},
                skill.name,
            )
        else:
            continue
        busy.add(skill.name)
    for pair in _near_duplicates([skill for skill in library.skills if skill.name not in busy and not skill.is_faded]):
        kept, gone = sorted(
            pair,
            key=lambda skill: (
                skill.name not in needed,
                not skill.is_pinned,
                -health[skill.name].loaded,
                -len(skill.body),
            ),
        )
        has_own_files = len(library.tree.paths(gone.folder)) > 1
        if (
            not busy.intersection([kept.name, gone.name])
            and gone.name not in needed
            and not gone.is_pinned
            and not has_own_files
            and _code_in(gone) <= _code_in(kept)
        ):
            busy |= {kept.name, gone.name}
            yield _merged(library, kept, gone)
    yield from _note_upkeep(examiner.evidence, [note for note in library.notes if note.shared and not note.is_faded])


def _retirement(library: Library, skill: Skill, report: Health) -> Draft:
    title = f"Retire {skill.name}: {report.stale}"
    return _draft(skill.name, "retire", title, dict.fromkeys(library.tree.paths(skill.folder)), skill.name)


def _near_duplicates(skills: list[Skill]) -> Iterator[tuple[Skill, Skill]]:
    """Yield the pairs of Skills that read nearly the same.

    Only those that share one of their few lowest shingles are compared, so this stays near linear.
    """
    buckets: dict[tuple[object, ...], list[Skill]] = {}
    for skill in skills:
        own = _shingles(skill.body)
        keys = [(skill.kind, tuple(skill.projects), shingle) for shingle in nsmallest(_SKETCH, own)]
        for other in {other.name: other for key in keys for other in buckets.get(key, [])[-4:]}.values():
            theirs = _shingles(other.body)
            if len(own & theirs) >= _ALIKE * len(own | theirs):
                yield other, skill
        for key in keys:
            buckets.setdefault(key, []).append(skill)


def _code_in(skill: Skill) -> set[str]:
    """Return a Skill's commands. Two that differ in one are for different things, however alike they read."""
    lines = list(lines_of(skill.body))
    spans = {span for line in lines if not line.is_code for span in re.findall("`(.+?)`", line.text)}
    return spans | {line.text.strip() for line in lines if line.is_code}


def _shingles(text: str) -> set[int]:
    words = text.lower().encode(errors="replace").split()
    return {zlib.crc32(b" ".join(words[at : at + 2])) for at in range(len(words) - 4)}


def _merged(library: Library, kept: Skill, gone: Skill) -> Draft:
    """Merge one Skill into another. Lines that only the first had are carried over, so that nothing is lost."""
    have = {line.strip() for line in kept.body.splitlines()}
    extra = [line for line in gone.body.splitlines() if line.strip() not in have and not re.match(r"#|\s*```", line)]
    changes: dict[str, File | None] = {gone.path: None}
    if file := library.tree.file(kept.path):
        head, body = frontmatter.cut(file.data.decode(errors="replace"))
        if not set(content_words(gone.description)) <= set(content_words(kept.description)):
            head = frontmatter.extend_description(head, gone.description)
        body = body.rstrip() + "\n".join([f"\n\n## From {gone.name}\n", *extra, ""]) if extra else body
        changes |= {kept.path: new} if (new := File((head + body).encode())) != file else {}
    return _draft(
        gone.name,
        "merge",
        f"Merge {gone.name} into {kept.name}, which says nearly the same",
        changes,
        sorted([kept.name, gone.name]),
    )


def _note_upkeep(evidence: Evidence, notes: list[Note]) -> Iterator[Draft]:
    for group in grouped(notes, lambda note: (note.project, note.user, tuple(key_of(note.text)))).values():
        *older, newest = sorted(group, key=lambda note: (note.pinned, note.time or ""))
        if twins := [note for note in older if relation(newest.text, note.text) == "same" and not note.pinned]:
            title = f"Merge {listed(note.id for note in twins)} into {newest.id}, which says the same"
            yield _draft(
                digest(newest.id, length=8),
                "merge",
                title,
                dict.fromkeys(note.path for note in twins),
                [note.id for note in group],
            )
            continue
        good = [
            card.time for card in evidence.cards.values() if card.outcome == "success" and newest.id in card.offered
        ]
        fades = fading_time(max([newest.time or "", *good]), newest.renewals + len(good))
        if fades and fades < time.time() and not newest.pinned:
            changes = {newest.path: newest._replace(is_faded=True).file()}
            yield _draft(
                digest(newest.id, length=8),
                "fade",
                f"Let {newest.id} fade: nothing has confirmed it for years",
                changes,
                newest.id,
            )
