"""Conventions as a kind of lesson."""

from collections.abc import Iterator

from hugskill.lessons.conventions import hooks, lint_rules
from hugskill.lessons.drafts import Candidate, Declined
from hugskill.lessons.drawing import drawn, quote_answer, same_answer
from hugskill.lessons.kind import LessonKind, Mining, fewer_sessions


def _mine(mining: Mining) -> Iterator[Candidate | Declined]:
    for friction, drafter in (*lint_rules.candidates(mining), *hooks.candidates(mining)):
        yield from drawn(mining, CONVENTION.name, friction, drafter)


CONVENTION = LessonKind(
    "convention",
    "A check of the project keeps refusing the same thing.",
    mine=_mine,
    benefit=same_answer,
    quote=quote_answer,
    sessions_needed=lambda lesson, config: fewer_sessions(config),
)
