"""A card says enough of a Case to choose it or pass it over without reading it."""

import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any, NamedTuple

from hugskill.cases.case import Case
from hugskill.english import key_words
from hugskill.library.lessons import Lesson
from hugskill.runs import Outcome
from hugskill.text import as_text, one_line
from hugskill.traces.achievements import is_routine, name_of
from hugskill.traces.call_index import CallIndex
from hugskill.traces.preferences import key_of, preferences_in
from hugskill.traces.requests import request_in
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import Words

_SHORT_REQUEST = 8
"""A job that people keep asking for is mostly asked for in no more key words than this."""


class Card(NamedTuple):
    """A few facts about a Case, small enough to hold in memory for every Case of a large hub."""

    id: str
    stamp: str
    """Differs whenever the Case does."""
    shared: bool
    """Whether it is on the base branch."""
    project: str
    time: str
    run: str | None
    session: str | None
    parent: str | None
    outcome: Outcome
    is_replay: bool
    task: str
    calls: int
    failed_calls: int
    skills: tuple[str, ...]
    offered: tuple[str, ...]
    held_by: tuple[str, ...]
    """What may be the id of a Rule, in each of the hook's refusals."""
    errors: tuple[tuple[Words, str], ...]
    """The first words of each failed call, and the signature of its error."""
    mistakes: tuple[int, ...]
    """Hashes of those that are no noise and no faulty code."""
    signs: tuple[int, ...]
    """Hashes of what could be a lesson if other sessions share it: a setback, a step, a helper, a request."""
    remarks: tuple[int, ...]
    """Likewise, of what the user corrected or preferred."""
    words: int
    """A Bloom filter of its tools and of the words of its commands."""
    ended: str = ""
    cut_for: tuple[str, ...] = ()
    """If this clone has only excerpts of it, the ids of the lessons and guards that those are for."""
    is_excerpt: bool = False

    @property
    def order(self) -> tuple[str, str, str]:
        """A key that sorts Cases oldest first."""
        return self.time, self.run or "", self.id

    def shows(self, lesson: Lesson) -> bool:
        """Say whether it has the lesson's mistake."""
        return any(trigger.fits(head, error) for head, error in self.errors for trigger in lesson.triggers)

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        names = ("id", "run", "project", "outcome", "calls", "failed_calls", "task", "shared")
        return {**{name: getattr(self, name) for name in names}, "time": self.time or None, "excerpt": self.is_excerpt}


def card_of(case: Case, stamp: str) -> Card:
    """Make the card of a Case."""
    return case.once(("card", case.outcome), lambda: _unstamped_card(case))._replace(stamp=stamp)


def _unstamped_card(case: Case) -> Card:
    run = case.run
    mistakes = [failure for failure in case.failures if not failure.noise and not failure.is_about_code]
    refusals = (as_text(call.result).replace("\\n", " ") for call in run.calls if call.blocked == "hugskill")
    return Card(
        case.id,
        "",
        False,
        case.project,
        run.time or "",
        run.id,
        run.session,
        run.parent,
        case.outcome,
        run.is_replay,
        one_line(run.task, 200),
        len(run.calls),
        sum(call.failed for call in run.calls),
        run.skills,
        run.offered,
        tuple(name for text in refusals for name in set(re.findall(r'(?<![^\s"])([^\s"]{1,120}): ', text))),
        tuple(dict.fromkeys((failure.step.head, failure.error.signature) for failure in case.failures)),
        _hashes((failure.step.stem, failure.error.signature) for failure in mistakes),
        _hashes(
            [
                *((one.step.stem, one.error.signature) for one in mistakes if one.remedies),
                *_methods(case),
                *_causes(case),
            ]
        ),
        _hashes([*_remarks(case), *(list(key_of(text)) for text in preferences_in(run))]),
        reduce(or_, (CallIndex(one.run.calls).words for one in case.excerpts), case.call_index.words),
        run.ended or "",
        tuple(name for one in case.excerpts for name in one.names),
        bool(case.excerpts),
    )


def _hashes(items: Iterable[object]) -> tuple[int, ...]:
    return tuple(sorted({zlib.crc32(ascii(item).encode()) for item in items}))


def _causes(case: Case) -> Iterator[object]:
    """Yield the causes of its setbacks, and the folders and families that hold them."""
    for setback in case.setbacks:
        if setback.trouble is not Trouble.CODE:
            yield setback.cause
        if setback.trouble in (Trouble.TOO_LARGE, Trouble.RULE):
            yield setback.cause[0], posixpath.dirname(setback.cause[1])


def _remarks(case: Case) -> Iterator[object]:
    """Yield signs of what people said. A rule can be reworded or mistyped, so the start of each word is a sign."""
    for direction in case.directions:
        starts = sorted(word[:3] for word in frozenset.union(*direction.correction.meaning))
        yield from starts if direction.is_rule else [starts]
    yield from (setting for setting, _, _ in case.settings)


def _methods(case: Case) -> Iterator[object]:
    yield from (helper.shape for helper in case.helpers)
    if 1 < len(asked := key_words(request_in(case.run))) <= _SHORT_REQUEST and len(case.moves) > 2:
        yield from pairwise(asked)
    if case.outcome == "success":
        named = ((name_of(step), bool(step.command)) for step in case.method_steps)
        yield from (name[:2] for name, is_shell in named if not is_routine(name, is_shell))
        yield from [case.run.skills] if len(case.run.skills) > 1 else []
