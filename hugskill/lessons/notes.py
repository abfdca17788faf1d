"""Notes: the facts and preferences that users keep stating."""

from collections.abc import Iterator

from hugskill.cases.case import Case
from hugskill.grouping import grouped
from hugskill.lessons.drafts import Declined, Draft, Frequency
from hugskill.lessons.kind import LessonKind, Mining, attested
from hugskill.library.notes import Note, gist_of
from hugskill.replay.evidence import Evidence
from hugskill.text import digest, one_line
from hugskill.traces.preferences import key_of, preferences_in, relation


def _mine(mining: Mining) -> Iterator[Draft | Declined]:
    project = mining.project
    evidence, library = project.evidence, project.library
    stated = [(case, text) for case in project.cases for text in preferences_in(case.run)]
    for group in grouped(stated, lambda item: tuple(key_of(item[1]))).values():
        last, text = group[-1]
        sessions = _stated_in(text, project.cases, evidence)
        seen = Frequency(project.name, len(sessions), example={"said": text})
        known = {note: relation(text, note.text) for note in library.notes if note.applies_to(project.name)}
        later = [other for case, other in stated if case.order > last.order]
        later += [note.text for note in known if (note.time or "") > (last.run.time or "")]
        if twin := next((note for note, how in known.items() if how == "same"), None):
            yield Declined.covered(text, twin.id, seen)
        elif gist_of(text) in library.forgotten:
            yield Declined(text, "You have forgotten or replaced a Note that said this.", seen)
        elif len(sessions) < 2:
            yield Declined(text, "A user said it in one session. It needs one more, or `hugskill remember`.", seen)
        elif any(relation(other, text) == "replaces" for other in later):
            yield Declined(text, "A user has since said otherwise.", seen)
        else:
            old = [
                note
                for note, how in known.items()
                if how == "replaces" and note.shared and note.project == project.name
            ]
            name = f"note-{digest(project.name, key_of(text))}"
            note = Note(
                name,
                f"Users have said: “{text}.”",
                project.name,
                None,
                last.run.time,
                tuple(other.id for other in old),
                learned_from=tuple(case.id for case in sessions[:5]),
            )
            changes = {note.path: note.file(), **dict.fromkeys(other.path for other in old)}
            yield Draft(name, f"Note: {one_line(text, 90)}", changes, (note.lesson,), (seen,))


def _statements(preference: str, case: Case) -> list[str]:
    return [text for text in preferences_in(case.run) if relation(text, preference) == "same"]


def _stated_in(preference: str, cases: list[Case], evidence: Evidence) -> list[Case]:
    """Return one Case of each session in which a user stated it."""
    return evidence.one_each(case for case in cases if _statements(preference, case))


NOTE = LessonKind(
    "note",
    "Users keep stating this preference, which is a fact and no method.",
    mine=_mine,
    benefit=lambda inputs: attested(_stated_in(inputs.lesson.said, inputs.cases, inputs.evidence)),
    quote=lambda lesson, case: [("said", text) for text in _statements(lesson.said, case)[:1]],
    witnesses=2,
    is_attested=True,
)
