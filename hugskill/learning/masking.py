"""Keep people's data out of lessons: mask it in their text, and turn away a lesson that cannot do without it."""

from collections.abc import Iterable
from dataclasses import replace

from hugskill.lessons.drafts import Candidate, Declined, Draft, NoLesson
from hugskill.lessons.kind import Found
from hugskill.library.lessons import Lesson
from hugskill.personal_data import Masker
from hugskill.replay.evidence import Evidence
from hugskill.text import as_text

_REASON = "It would hold a person's data, such as a mail address or a customer's id. If you want it, write it by hand."
_WORDING = ("message", "fix")
"""The parts of a guard that are only read, and decide nothing."""


def without_personal_data(found: Found, evidence: Evidence) -> Found:
    """Return what a miner or a model has found with personal values masked, or decline it if that would break it."""
    if isinstance(found, Candidate):
        try:
            return masked_candidate(found, evidence)
        except NoLesson as why:
            return Declined(found.lesson.summary, str(why), found.seen)
    if isinstance(found, Draft) and has_personal_data(found, evidence):
        return Declined(found.title, _REASON, found.seen[0])
    return found


def has_personal_data(draft: Draft, evidence: Evidence) -> bool:
    """Say whether the files of a draft that patches nothing hold a personal value."""
    texts = [draft.title, *(file.data.decode(errors="replace") for file in draft.changes.values() if file)]
    return list(map(_masker_for(draft.lessons, evidence).text, texts)) != texts


def masked_candidate(candidate: Candidate, evidence: Evidence) -> Candidate:
    """Return a candidate with the personal values in its text masked. Raises NoLesson if it needs one."""
    lesson, guard, masker = candidate.lesson, candidate.guard, _masker_for([candidate.lesson], evidence)
    logic = {key: value for key, value in (guard or {}).items() if key not in _WORDING}
    # A mask matches no real call, so a guard or a proof that had one would never hold.
    tested = as_text([logic, lesson.triggers, lesson.fix, lesson.steps, lesson.goal, lesson.cause, lesson.quotes])
    if masker.text(tested) != tested:
        raise NoLesson(_REASON)
    summary, detail, said = map(masker.text, (lesson.summary, lesson.detail, lesson.said))
    return replace(
        candidate,
        lesson=lesson._replace(summary=summary, detail=detail, said=said),
        sections={heading: masker.text(text) for heading, text in candidate.sections.items()},
        topic=masker.text(candidate.topic),
        occasion=masker.text(candidate.occasion),
        guard=guard and {key: masker.value(value) if key in _WORDING else value for key, value in guard.items()},
        swaps=tuple((old, masker.text(new)) for old, new in candidate.swaps),
    )


def _masker_for(lessons: Iterable[Lesson], evidence: Evidence) -> Masker:
    """Return a Masker that knows the values in the lessons' Cases, but for names, which can be everyday words."""
    masker = Masker(keeps_masks=True)
    for case in evidence.load(name for lesson in lessons for name in lesson.learned_from):
        masker.notice(pair for pair in case.personal_values() if pair[0] != "name")
    return masker
