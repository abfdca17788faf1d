"""Companions: a change to one file needs another step too, which no error says. A lesson's two quotes name them."""

from hugskill.cases.case import Case
from hugskill.lessons.kind import LessonKind, Proof, ProofInputs
from hugskill.library.lessons import Lesson
from hugskill.replay.quotes import Lines
from hugskill.text import count
from hugskill.traces.moves import ANY_EDIT, Move, Verb, is_everyday, label_of


def changes_in(case: Case) -> dict[str, Move]:
    """Return the first move for each file that a Case changed, and for each kind of file that it added to a folder."""
    moves = reversed(case.moves)
    return {label_of(name): move for move in moves for name in move.names if name[0] == Verb.WRITE and name != ANY_EDIT}


def actions_in(case: Case) -> dict[str, Move]:
    """Return the changes of a Case, and the first move for each command that did more than look."""
    commands = (move for move in reversed(case.moves) if move.names[0][0] == Verb.RUN and not move.only_looks)
    return {label_of(move.names[0]): move for move in commands if not is_everyday(move.names[0])} | changes_in(case)


def has_both(lesson: Lesson, case: Case) -> bool:
    """Say whether a Case made the change of a lesson's first quote, and took the step of its last."""
    return bool(lesson.quotes) and lesson.quotes[0] in changes_in(case) and lesson.quotes[-1] in actions_in(case)


def _went_together(inputs: ProofInputs) -> Proof:
    lesson, one_each = inputs.lesson, inputs.evidence.one_each
    changed = one_each(case for case in inputs.held_out if not changes_in(case).keys().isdisjoint(lesson.quotes[:1]))
    helped = one_each(case for case in inputs.held_out if has_both(lesson, case))
    account = (
        f"of {count(len(changed), 'held-out session')} that made the change, {len(helped)} took the other step too"
    )
    if not changed:
        return Proof(helped, account, "it needs one more session that makes the change")
    return Proof(helped, account, None if 2 * len(helped) >= len(changed) else f"{account}, which is too few", False)


def _quote(lesson: Lesson, case: Case) -> Lines:
    actions = actions_in(case)
    return [(f"call {actions[name].step.number}", actions[name].step.text) for name in lesson.quotes if name in actions]


COMPANION = LessonKind(
    "companion",
    "Sessions that make this change keep needing another step.",
    benefit=_went_together,
    quote=_quote,
    is_drafted=True,
)
