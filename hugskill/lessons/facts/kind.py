"""Facts as a kind of lesson."""

from collections.abc import Iterator

from hugskill.lessons.drafts import Candidate, Declined
from hugskill.lessons.drawing import drawn, quote_answer, same_answer
from hugskill.lessons.facts import arguments, detours, folders, missing_paths, options, programs, sizes, surroundings
from hugskill.lessons.kind import LessonKind, Mining, fewer_sessions

_FINDERS = (
    folders.candidates,
    surroundings.candidates,
    missing_paths.candidates,
    sizes.candidates,
    programs.candidates,
    options.candidates,
    arguments.candidates,
    detours.candidates,
)


def _mine(mining: Mining) -> Iterator[Candidate | Declined]:
    for finder in _FINDERS:
        for friction, drafter in finder(mining):
            yield from drawn(mining, FACT.name, friction, drafter)


FACT = LessonKind(
    "fact",
    "Sessions keep getting the same answer from a tool, and have to find the same way on.",
    mine=_mine,
    benefit=same_answer,
    quote=quote_answer,
    sessions_needed=lambda lesson, config: fewer_sessions(config),
)
