"""Say what a rule complains of, and how agents satisfy it, without the names of any one occasion."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from hugskill.cases.case import Case
from hugskill.friction.clusters import Occurrence, sessions_in
from hugskill.grouping import grouped
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import by_sessions
from hugskill.lessons.remedies import OBEY, following
from hugskill.text import as_text, code, listed
from hugskill.traces.changes import Fix
from hugskill.traces.edits import WORD, added_lines, is_a_name
from hugskill.traces.steps import Step

_ALIKE = 0.55
_MOST_GAPS = 3
_USUAL = 0.6
"""A word stays in a message if this share of the sessions got it."""
_SHARED = 0.5
"""A word belongs to the fix if this share of the sessions wrote it, and other edits far less often do."""
_FAR_MORE = 3
_COMMENT = re.compile(r"(?:^|\s)(?://|#|/\*|<!--).*")


def usual_messages(occurrences: Sequence[Occurrence]) -> str:
    """Quote a rule's commonest message, and the next if several sessions got that too. What varies is left out."""
    kinds: list[list[Occurrence]] = []
    for same in grouped(occurrences, lambda one: one.setback.said).values():
        alike = (kind for kind in kinds if _likeness(kind[0].setback.said, same[0].setback.said) >= _ALIKE)
        if kind := next(alike, None):
            kind += same
        else:
            kinds.append(list(same))
    first, *rest = sorted(kinds, key=lambda kind: -len(sessions_in(kind)))
    usual, *others = (_template(kind) for kind in (first, *(kind for kind in rest if len(sessions_in(kind)) > 1)))
    if usual.count("…") > _MOST_GAPS:
        raise NoLesson("Its message is mostly names and figures, which tell an agent nothing to do.")
    unlike = [other for other in others if other.split()[:3] != usual.split()[:3] and other.count("…") <= 1]
    return listed((code(message, 160) for message in (usual, *unlike[:1])), "or")


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first.split(), second.split()).ratio()


def _template(occurrences: Sequence[Occurrence]) -> str:
    sessions = len(sessions_in(occurrences))
    counts = by_sessions(occurrences, lambda one: one.setback.said.split())
    usual = {word for word, times in counts if times >= _USUAL * sessions and (times > 1 or sessions == 1)}
    words = max(
        (one.setback.said.split() for one in occurrences),
        key=lambda words: (len(usual.intersection(words)), -len(words)),
    )
    kept = (word if word in usual else _gap_for(word) for word in words)
    return re.sub(r"…(?: …)+", "…", " ".join(kept)).rstrip(":.")


def _gap_for(word: str) -> str:
    """Return a gap that keeps a bracket which the word opens or closes."""
    opened = word.count("(") - word.count(")")
    return "(…" if opened > 0 and word.startswith("(") else "…)" if opened < 0 else "…"


def was_put_right(one: Occurrence) -> bool:
    """Say whether the check was satisfied by an edit, or by another commit message where it named no file."""
    again = following(Fix(OBEY, one.setback.cause[1:]), one.case, one.setback)
    if again and again.command and one.step.command and not one.setback.detail and again.head == ("git", "commit"):
        is_reworded = again.command.flags == one.step.command.flags and again.text != one.step.text
        if is_reworded and not again.error:
            return True
    return bool(mending_edits(one))


def mending_edits(one: Occurrence) -> list[Step]:
    """Return the edits after which the check ran without this complaint."""
    again = following(Fix(OBEY, one.setback.cause[1:]), one.case, one.setback)
    return [step for step in one.later if again and step.edits and step.number <= again.number]


def names_in_fixes(occurrences: Sequence[Occurrence], cases: Sequence[Case]) -> list[str]:
    """Return the functions and the like that most sessions wrote to satisfy a rule, and that other edits seldom have.

    A whole line is not shown, since any one can be a poor example. One that names the rule only silences the check.
    """
    names = {part for one in occurrences for part in one.setback.cause[1].split("/")}

    def lines_of(one: Occurrence) -> list[str]:
        edits = (step for step in mending_edits(one) if one.setback.detail in as_text(step.call.args))
        lines = (line for step in edits for line in added_lines(step))
        return [_COMMENT.sub("", line) for line in lines if names.isdisjoint(re.findall(r"[\w-]+", line))]

    written = by_sessions(occurrences, lambda one: [word for line in lines_of(one) for word in WORD.findall(line)])
    sessions = len(sessions_in(occurrences))

    def is_rare_elsewhere(word: str, times: int) -> bool:
        counts = [case.edited_words for case in cases]
        anywhere, edits = sum(words.get(word, 0) for _, words in counts), sum(number for number, _ in counts)
        return times / sessions >= _FAR_MORE * anywhere / edits

    return [
        word
        for word, times in written
        if is_a_name(word) and times >= max(3, _SHARED * sessions) and is_rare_elsewhere(word, times)
        if not any(word in one.setback.said for one in occurrences)
    ][:2]
