"""Decide which Skill each lesson belongs in."""

from collections import Counter
from dataclasses import replace

from hugskill.cases.case import Case
from hugskill.lessons.drafts import Piece
from hugskill.lessons.project import Scene
from hugskill.lessons.subjects import COMMANDS, HOUSE_RULES, TOPICS
from hugskill.replay.benefits import keeps_to, names_in

_FEW = 3
"""With more Skills about single programs than this, one Skill about the project's commands reads better."""


def placed(scene: Scene, pieces: list[Piece]) -> list[Piece]:
    """The pieces with their homes and subjects settled, less those that only repeat another."""
    kept = [piece for piece in pieces if not _repeats_a_pitfall(piece, pieces)]
    return [
        _housed(scene, piece, kept) if piece.said_after else _with_its_procedure(scene, piece, kept) for piece in kept
    ]


def gathered(groups: list[list[Piece]]) -> list[list[Piece]]:
    """Groups of pieces, with those that are each about one program put together if there are many."""
    loose = [group for group in groups if all(_is_about_a_program(piece) for piece in group)]
    if len(loose) <= _FEW and not any(piece.topic == COMMANDS for group in loose for piece in group):
        return groups
    together = [replace(piece, topic=COMMANDS) for group in loose for piece in group]
    return [*(group for group in groups if group not in loose), together]


def _is_about_a_program(piece: Piece) -> bool:
    is_free = not piece.home and not piece.metadata and not piece.lesson.goal
    return is_free and (piece.topic == COMMANDS or piece.topic not in TOPICS)


def _repeats_a_pitfall(piece: Piece, pieces: list[Piece]) -> bool:
    """A set-up step and the call that needs it are one pitfall, and not also a procedure or a checkpoint."""
    lesson = piece.lesson
    steps = {*lesson.steps, lesson.goal}
    for other in (other.lesson for other in pieces if other.lesson.fix and not other.lesson.cause and lesson.goal):
        named = [trigger.call for trigger in other.triggers] + ([other.fix.words] if other.fix else [])
        if (
            all(any(name[: len(step)] == step or step[: len(name)] == name for name in named) for step in steps)
            and "only when" not in lesson.summary
        ):
            return True
    return False


def _with_its_procedure(scene: Scene, piece: Piece, pieces: list[Piece]) -> Piece:
    """A pitfall on a step of a procedure, met in that procedure's Runs, goes into the same Skill."""
    cases = scene.evidence.load(piece.lesson.learned_from)
    calls = [trigger.call for trigger in piece.lesson.triggers] + ([piece.lesson.fix.words] if piece.lesson.fix else [])
    for procedure in (other for other in pieces if other.lesson.kind == "procedure" and piece.lesson.kind == "pitfall"):
        is_a_step = any(call[: len(step)] == step for call in calls for step in procedure.lesson.steps)
        if is_a_step and 2 * sum(keeps_to(case, [procedure.lesson.goal]) for case in cases) > len(cases):
            return replace(piece, subjects=procedure.subjects)
    return piece


def _housed(scene: Scene, piece: Piece, pieces: list[Piece]) -> Piece:
    """A correction joins the pitfall behind it, the Skill in use, the procedure under way, or the house rules."""
    for other in pieces:
        if other.spots & piece.said_after and other.lesson.triggers and not other.lesson.cause:
            subjects = _with_its_procedure(scene, other, pieces).subjects
            return replace(piece, subjects=subjects, topic=other.topic, home=other.home, guard=None)
    cases = scene.evidence.load(sorted({case_id for case_id, _ in piece.said_after}))
    loaded = Counter(name for case in cases for name in set(case.run.skills) if name in scene.skills)
    if in_use := [name for name, times in loaded.most_common() if 2 * times > len(cases)]:
        heads = [step.head for case in cases for step in case.steps if (case.id, step.number) in piece.said_after]
        speaking = [name for name in in_use if any(map(scene.teachings(name).mentions, heads))]
        return replace(piece, home=(speaking or in_use)[0])
    procedures = [(other.lesson, None, other.subjects) for other in pieces if other.lesson.kind == "procedure"]
    merged = [
        (lesson, name, piece.subjects)
        for name in scene.skills
        for lesson in scene.lessons(name)
        if lesson.kind == "procedure"
    ]
    for lesson, home, subjects in (*procedures, *merged):
        if all(_took_most_of(lesson.steps, case) for case in cases):
            return replace(piece, subjects=subjects, home=home)
    return replace(piece, subjects=frozenset([HOUSE_RULES]))


def _took_most_of(steps: tuple[tuple[str, ...], ...], case: Case) -> bool:
    return 2 * len(set(steps) & set(names_in(case))) > len(steps)
