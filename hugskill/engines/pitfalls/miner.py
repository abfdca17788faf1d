"""From the failures that the attribution gate lets through to pieces of Skills."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from hugskill.engines.drafts import Declined, Piece
from hugskill.engines.grouping import grouped
from hugskill.engines.pitfalls import patches, wording
from hugskill.engines.pitfalls.mistakes import Mistake, Sighting, find_mistakes
from hugskill.engines.pitfalls.pitfall import NoLesson, Pitfall, draw
from hugskill.engines.pitfalls.wording import Wording
from hugskill.engines.scene import Scene
from hugskill.library.lessons import Lesson
from hugskill.ontology.rules import literal
from hugskill.traces import activity, symptoms
from hugskill.traces.steps import Words


def mine_pitfalls(scene: Scene, sightings: list[Sighting], noise: Counter[str]) -> Iterator[Piece | Declined]:
    """Calls that are not worth a line each are counted in `noise`."""
    by_skill = grouped(sightings, lambda sighting: _merged_lesson(scene, sighting))
    for name, covered in by_skill.items():
        if name:
            yield patches.unheeded(scene, name, covered)
    for mistake in find_mistakes(by_skill.get(None, [])):
        if 2 * sum(sighting.failure.is_about_code for sighting in mistake) > len(mistake):
            noise["code"] += len(mistake)
            continue
        try:
            pitfall = draw(mistake, scene.evidence, scene.config)
        except NoLesson as why:
            if _is_near_miss(mistake):
                yield Declined(wording.complaint(mistake), str(why), wording.seen(mistake))
            else:
                noise["once"] += len(mistake)
        else:
            yield patches.placed(scene, _piece(pitfall, mistake), pitfall, mistake)


def _merged_lesson(scene: Scene, sighting: Sighting) -> str | None:
    """The Skill whose lesson or guard already has this failure."""
    teaching = (name for name in scene.skills for lesson in scene.lessons(name) if lesson.explains(sighting.failure))
    return next(teaching, None) or scene.guarded.get((sighting.case.id, sighting.failure.step.number))


def _piece(pitfall: Pitfall, mistake: Mistake) -> Piece:
    words = Wording(pitfall)
    # The Case that the text cites comes first, so that it is among those that the Proposal brings.
    cited = (words.example, *reversed(pitfall.sightings), words.example)
    lesson = Lesson(
        "pitfall",
        pitfall.project,
        words.summary,
        tuple({sighting.session: sighting.case.id for sighting in cited}.values()),
        triggers=pitfall.triggers,
        fix=pitfall.fix,
        last_seen=max(sighting.case.run.time or "" for sighting in mistake),
    )
    guard = pitfall.guard and {
        **pitfall.guard.spec,
        "message": literal(words.cause(named=True)),
        "fix": literal(f"{words.summary}. This worked: {words.worked}"),
    }
    seen = wording.seen(mistake, pitfall.fix)
    return Piece(lesson, seen, {"Pitfalls": words.bullet()}, words.topic(), words.occasion, subjects_of(lesson), guard)


def subjects_of(lesson: Lesson) -> frozenset[str]:
    subjects = {subject(trigger.call) for trigger in lesson.triggers} | (
        {subject(lesson.goal)} if lesson.goal else set()
    )
    if lesson.fix and lesson.fix.kind in ("replace", "setup", "env"):
        subjects.add(
            subject(lesson.fix.words) if lesson.fix.kind == "replace" else f"needs {' '.join(lesson.fix.words)}"
        )
    return frozenset(subjects)


def subject(words: Words) -> str:
    """The program or tool that these words are about."""
    rest = [word for word in words[1:] if not word.startswith("-")]
    return posixpath.basename(rest[0] if rest and activity.is_interpreter(posixpath.basename(words[0])) else words[0])


def _is_near_miss(mistake: Mistake) -> bool:
    """Within a single session, only a plain error that came back or had a clear fix is worth a mention."""
    if len({sighting.session for sighting in mistake}) > 1:
        return True
    failure = mistake[0].failure
    is_fixed = any(remedy.sure and fix.kind != "value" for fix, remedy in failure.remedies.items())
    is_typo = symptoms.is_absence(failure.error.line) and any("/" in word for word in failure.step.stem[1:])
    return symptoms.names_a_fault(failure.error.line) and ((is_fixed and not is_typo) or len(mistake) > 1)
