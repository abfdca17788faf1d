"""Decide which Skill each lesson belongs in."""

from collections import Counter
from dataclasses import replace

from hugskill.cases.case import Case
from hugskill.learning.relevance import closest
from hugskill.lessons.drafts import Candidate
from hugskill.lessons.pitfalls.kind import PITFALL
from hugskill.lessons.playbooks.kind import PLAYBOOK, asks_for, playbooks_in
from hugskill.lessons.procedures.kind import PROCEDURE
from hugskill.lessons.project import Project
from hugskill.lessons.registry import kind_of
from hugskill.lessons.subjects import COMMANDS, HOUSE_RULES, TOPICS, subjects_of
from hugskill.library.lessons import Lesson
from hugskill.replay.benefits import keeps_to, names_in

_FEW = 3
"""With more Skills about single programs than this, one Skill about the project's commands reads better."""


def placed(project: Project, candidates: list[Candidate]) -> list[Candidate]:
    """Settle each candidate's home and subjects, and drop those that only repeat another."""
    kept = [candidate for candidate in candidates if not _repeats_a_pitfall(candidate, candidates)]
    return [
        _housed(project, candidate, kept) if candidate.said_after else _with_its_procedure(project, candidate, kept)
        for candidate in kept
    ]


def learned_home(project: Project, candidate: Candidate) -> str | None:
    """Return the project's Skill that has a lesson on the same subject, or else the one about all its commands."""
    own = {name: page for name, page in project.skills.items() if page.projects and not page.only_guards}
    on_the_subject = [
        name for name in own if any(candidate.subjects & subjects_of(lesson) for lesson in project.lessons(name))
    ]
    general = [name for name in own if candidate.lesson.triggers and own[name].listed("topic") == [COMMANDS]]
    return _closest_skill(project, candidate, on_the_subject or general)


def _closest_skill(project: Project, candidate: Candidate, names: list[str]) -> str | None:
    """Choose, among Skills that could all take a lesson, the one whose text is most like it."""
    pages = (project.skills[name] for name in names)
    return closest(candidate.lesson.text, {page.name: f"{page.description}\n{page.body}" for page in pages})


def gathered(groups: list[list[Candidate]]) -> list[list[Candidate]]:
    """Put the groups that are each about one program together, if there are many."""
    loose = [group for group in groups if all(_is_about_a_program(candidate) for candidate in group)]
    if len(loose) <= _FEW and not any(candidate.topic == COMMANDS for group in loose for candidate in group):
        return groups
    together = [replace(candidate, topic=COMMANDS) for group in loose for candidate in group]
    return [*(group for group in groups if group not in loose), together]


def _is_about_a_program(candidate: Candidate) -> bool:
    is_free = not candidate.home and not candidate.metadata and not candidate.lesson.goal
    is_a_job = kind_of(candidate.lesson) is PLAYBOOK
    return is_free and not is_a_job and (candidate.topic == COMMANDS or candidate.topic not in TOPICS)


def _repeats_a_pitfall(candidate: Candidate, candidates: list[Candidate]) -> bool:
    """Say whether a procedure or a checkpoint is only a set-up step and the call that needs it, which is a pitfall."""
    lesson = candidate.lesson
    steps = {*lesson.steps, lesson.goal}
    for other in (other.lesson for other in candidates if other.lesson.fix and not other.lesson.cause and lesson.goal):
        named = [trigger.call for trigger in other.triggers] + ([other.fix.words] if other.fix else [])
        if (
            all(any(name[: len(step)] == step or step[: len(name)] == name for name in named) for step in steps)
            and not candidate.needs_a_state
        ):
            return True
    return False


def _with_its_procedure(project: Project, candidate: Candidate, candidates: list[Candidate]) -> Candidate:
    """Put a pitfall into the Skill of a procedure, if it is on one of its steps and was met in its Runs."""
    cases = project.evidence.load(candidate.lesson.learned_from)
    calls = [trigger.call for trigger in candidate.lesson.triggers] + (
        [candidate.lesson.fix.words] if candidate.lesson.fix else []
    )
    for procedure in (
        other for other in candidates if kind_of(other.lesson) is PROCEDURE and kind_of(candidate.lesson) is PITFALL
    ):
        is_a_step = any(call[: len(step)] == step for call in calls for step in procedure.lesson.steps)
        if is_a_step and 2 * sum(keeps_to(case, [procedure.lesson.goal]) for case in cases) > len(cases):
            return replace(candidate, subjects=procedure.subjects)
    return candidate


def _housed(project: Project, candidate: Candidate, candidates: list[Candidate]) -> Candidate:
    """Put a correction with its pitfall, its playbook, the Skill in use, its procedure, or the house rules."""
    for other in candidates:
        if other.call_refs & candidate.said_after and other.lesson.triggers and not other.lesson.cause:
            subjects = _with_its_procedure(project, other, candidates).subjects
            return replace(candidate, subjects=subjects, topic=other.topic, home=other.home, guard=None)
    cases = project.evidence.load(sorted({case_id for case_id, _ in candidate.said_after}))
    playbooks: list[tuple[Lesson, str | None, frozenset[str]]] = [
        (other.lesson, None, other.subjects) for other in candidates if kind_of(other.lesson) is PLAYBOOK
    ]
    playbooks += [(lesson, name, candidate.subjects) for name, lesson in playbooks_in(project).items()]
    for lesson, home, subjects in playbooks:
        if all(_is_in_the_job(project, lesson, case) for case in cases):
            return replace(candidate, subjects=subjects, home=home)
    loaded = Counter(name for case in cases for name in set(case.run.skills) if name in project.skills)
    if in_use := [name for name, times in loaded.most_common() if 2 * times > len(cases)]:
        heads = [step.head for case in cases for step in case.steps if (case.id, step.number) in candidate.said_after]
        speaking = [name for name in in_use if any(map(project.teachings(name).mentions, heads))]
        return replace(candidate, home=_closest_skill(project, candidate, speaking or in_use))
    procedures = [(other.lesson, None, other.subjects) for other in candidates if kind_of(other.lesson) is PROCEDURE]
    merged = [
        (lesson, name, candidate.subjects)
        for name in project.skills
        for lesson in project.lessons(name)
        if kind_of(lesson) is PROCEDURE
    ]
    for lesson, home, subjects in (*procedures, *merged):
        if all(_took_most_of(lesson.steps, case) for case in cases):
            return replace(candidate, subjects=subjects, home=home)
    return replace(candidate, subjects=frozenset([HOUSE_RULES]))


def _is_in_the_job(project: Project, playbook: Lesson, case: Case) -> bool:
    """Say whether a Case asked for a playbook's job, or was the next task after one that did."""
    session = [one for one in project.cases if project.session(one) == project.session(case) and not one.run.parent]
    return any(asks_for(playbook, one) for one in [one for one in session if one.order <= case.order][-2:])


def _took_most_of(steps: tuple[tuple[str, ...], ...], case: Case) -> bool:
    return 2 * len(set(steps) & set(names_in(case))) > len(steps)
