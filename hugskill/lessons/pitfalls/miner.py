"""Mine pitfalls from the failures that attribution has left to Skills."""

from collections.abc import Iterator
from dataclasses import replace

from hugskill.cases.case import Case
from hugskill.grouping import grouped
from hugskill.lessons.drafts import Candidate, Declined, NoLesson
from hugskill.lessons.kind import Mining
from hugskill.lessons.mends import mends_for
from hugskill.lessons.pitfalls import patches, wording
from hugskill.lessons.pitfalls.mistakes import Mistake, Sighting, find_mistakes
from hugskill.lessons.pitfalls.pitfall import Pitfall, draw
from hugskill.lessons.pitfalls.wording import Wording
from hugskill.lessons.project import Project
from hugskill.lessons.subjects import subjects_of
from hugskill.library.lessons import Lesson
from hugskill.library.teachings import teachings_of
from hugskill.ontology.rules import literal
from hugskill.replay.evidence import CallRef
from hugskill.traces import symptoms
from hugskill.traces.setbacks import Trouble

_NOT_PITFALLS = (Trouble.RULE, Trouble.IGNORED, Trouble.ASTRAY, Trouble.SLOW)
"""The next call that works is no fix for these. Conventions and facts say what is."""


def mine_pitfalls(mining: Mining) -> Iterator[Candidate | Declined]:
    """Group a project's failures into mistakes, and yield a lesson for each, or the reason why there is none."""
    project, noise = mining.project, mining.noise
    sightings = [
        Sighting(case, project.session(case), failure)
        for case, failure in mining.failures
        if failure.step.number not in _left_to_other_miners(case)
    ]
    by_skill = grouped(sightings, lambda sighting: _merged_lesson(project, sighting))
    for name, covered in by_skill.items():
        if name:
            mining.claimed |= _calls_of(covered)
            yield patches.unheeded(project, name, covered)
    for mistake in find_mistakes(by_skill.get(None, [])):
        if 2 * sum(sighting.failure.is_about_code for sighting in mistake) > len(mistake):
            noise["code"] += len(mistake)
            continue
        try:
            pitfall = draw(mistake, project.evidence, project.config)
        except NoLesson as why:
            if _is_near_miss(mistake):
                yield Declined(
                    wording.complaint(mistake), str(why), wording.seen(mistake), call_refs=_calls_of(mistake)
                )
            else:
                noise["once"] += len(mistake)
        else:
            mining.claimed |= _calls_of(mistake)
            yield patches.placed(project, _candidate(project, pitfall, mistake), pitfall, mistake)


def _calls_of(mistake: Mistake) -> frozenset[CallRef]:
    return frozenset((sighting.case.id, sighting.failure.step.number) for sighting in mistake)


def _left_to_other_miners(case: Case) -> set[int]:
    """Return the numbers of the calls whose setback is of a kind that makes no pitfall."""
    return case.once("no pitfalls", lambda: {one.step.number for one in case.setbacks if one.trouble in _NOT_PITFALLS})


def _merged_lesson(project: Project, sighting: Sighting) -> str | None:
    """Return the Skill whose lesson or guard already has this failure."""
    teaching = (
        name for name in project.skills for lesson in project.lessons(name) if lesson.explains(sighting.failure)
    )
    return next(teaching, None) or project.guarded.get((sighting.case.id, sighting.failure.step.number))


def _candidate(project: Project, pitfall: Pitfall, mistake: Mistake) -> Candidate:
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
        detail=words.cause(named=False) if pitfall.guard else "",
        platform=pitfall.reach.platform,
        machine=pitfall.reach.machine,
    )
    guard = pitfall.guard and {
        **pitfall.reach.narrowed(pitfall.guard.spec),
        "message": literal(words.cause(named=True)),
        "fix": literal(f"{words.summary}. This worked: {words.worked}"),
    }
    swaps = [swap for _, text in project.instructions for swap in patches.swaps_in(teachings_of(text), words)]
    return Candidate(
        lesson,
        replace(wording.seen(mistake, pitfall.fix), mends=mends_for(project, swaps)),
        {"Pitfalls": words.bullet()},
        words.topic(),
        words.occasion,
        subjects_of(lesson),
        guard,
        call_refs=_calls_of(mistake),
        is_portable=pitfall.is_about_a_program,
    )


def _is_near_miss(mistake: Mistake) -> bool:
    """Say whether a mistake is worth a mention.

    In a single session, only a plain error that came back or was fixed is.
    """
    if len({sighting.session for sighting in mistake}) > 1:
        return True
    failure = mistake[0].failure
    is_fixed = any(remedy.sure and fix.kind != "value" for fix, remedy in failure.remedies.items())
    is_typo = symptoms.is_absence(failure.error.line) and any("/" in word for word in failure.step.stem[1:])
    return symptoms.names_a_fault(failure.error.line) and ((is_fixed and not is_typo) or len(mistake) > 1)
