"""Turn an agent's draft into a candidate for a Skill, which is then proven as a mined one is."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from hugskill.english import content_words, plain_words
from hugskill.git.repository import File
from hugskill.lessons.drafted.companions import has_both
from hugskill.lessons.drafted.errors import meetings
from hugskill.lessons.drafts import Candidate, Frequency, NoLesson
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.playbooks.kind import asks_for
from hugskill.lessons.procedures import wording as procedure_wording
from hugskill.lessons.project import Project
from hugskill.lessons.subjects import TOPICS, drafted_topic
from hugskill.library.lessons import Lesson, Trigger
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.packs import parse_pack
from hugskill.ontology.rules import literal
from hugskill.reflection import locating
from hugskill.reflection.drafts_file import AgentDraft
from hugskill.reflection.grounding import Record, require_grounded
from hugskill.reflection.wording import playbook_text, summary_and_detail
from hugskill.text import count, one_line, without_markup
from hugskill.traces.moves import label_of

FILLED_IN = ("id", "mode", "message", "fix", "description")
"""The keys of a guard that hugskill writes itself, so that a draft has no other way to speak to an agent."""


def candidate_from(
    draft: AgentDraft, model: str, project: Project, record: Record, waiting: Sequence[Lesson]
) -> Candidate:
    """Find a draft in the Cases, and write it for a Skill. `waiting` are the lessons that wait. Raises NoLesson."""
    replaced = [lesson for lesson in waiting if lesson.id == draft.replaces.strip()]
    for other in replaced:
        if len(set(content_words(other.text)) & set(content_words(draft.text))) < 2:
            raise NoLesson(f"It is not about the same thing as {other.id}, which it `replaces`. Leave that field out.")
    lesson = Lesson(draft.kind, project.name, "", (), model=model, quotes=draft.quotes)
    if draft.kind == "playbook":
        return _playbook(draft, lesson, project, record, replaced, waiting)
    summary, detail = summary_and_detail(draft.text)
    lesson, guard = lesson._replace(summary=summary, detail=detail, replaces=_keys(replaced)), _valid(draft.guard)
    trial = project.evidence.trial_in(project.name, rules_of(guard)) if guard else None
    if draft.kind == "correction":
        lesson = locating.as_a_correction(lesson, project, record)
    elif trial and locating.is_about_a_policy(lesson, trial, project, record):
        lesson = locating.as_a_contrast(lesson, trial, project, record)
    else:
        lesson = locating.as_a_companion(lesson, project) or locating.as_an_error(lesson, project, record)
    require_grounded(draft.text, record)
    # A new wording of a draft also takes over what the old one had replaced.
    inherited = (key for other in waiting if other.model and other.keys & lesson.keys for key in other.replaces)
    return candidate_of(lesson._replace(replaces=tuple(sorted({*lesson.replaces, *inherited}))), guard, project)


def _keys(lessons: Sequence[Lesson]) -> tuple[str, ...]:
    return tuple(sorted({key for lesson in lessons for key in lesson.keys}))


def _valid(guard: Mapping[str, Any] | None) -> dict[str, Any] | None:
    if not guard:
        return None
    spec = {key: value for key, value in guard.items() if key not in FILLED_IN}
    pack = {"constraints": [{**spec, "id": "guard", "mode": "warn", "message": "No.", "fix": "Stop."}]}
    try:
        parse_pack("guard.yaml", File(json.dumps(pack).encode()))
    except BrokenFile as error:
        raise NoLesson(f"Its guard is not valid: {error.findings[0].message} Mend it, or leave it out.") from None
    return spec


def candidate_of(lesson: Lesson, guard: Mapping[str, Any] | None, project: Project) -> Candidate:
    """Write a drafted lesson, other than a playbook, as one item of a Skill."""
    aliases: set[str] = set()
    if lesson.kind == "correction":
        heading, warning = "Hard rules", "Users have corrected this before."
        sessions = len(lesson.learned_from)
        seen = Frequency(project.name, sessions, sessions, example={"said": lesson.quotes[0]})
        said = (one for case in project.evidence.load(lesson.learned_from) for one in case.directions)
        texts = (one.correction.text for one in said if any(quote in one.correction.text for quote in lesson.quotes))
        aliases = {key for text in texts for key in Lesson("correction", project.name, "", (), said=text).keys}
    elif lesson.kind == "contrast":
        heading, warning = "Checkpoints", "Runs that did this have failed."
        failed = sum(case.outcome == "failure" for case in project.evidence.load(lesson.learned_from))
        seen = Frequency(project.name, len(lesson.learned_from), 0, failed)
    elif lesson.kind == "companion":
        heading, warning = "Hard rules", "This step goes with another."
        sessions = len(project.evidence.one_each(case for case in project.cases if has_both(lesson, case)))
        seen = Frequency(project.name, sessions, sessions, example={"steps": " → ".join(lesson.quotes)})
    else:
        heading, warning = "Pitfalls", "This call has failed before."
        met = [(case, setback) for case in project.cases for setback in meetings(lesson, case)]
        calls = {(case.id, setback.step.number): setback.step.call for case, setback in met}
        example = {"failed": one_line(met[0][1].step.text), "error": lesson.quotes[0]} if met else {}
        tokens = sum(call.tokens or 0 for call in calls.values())
        seen = Frequency(project.name, len({project.session(case) for case, _ in met}), len(calls), 0, example, tokens)
        for _, setback in met:
            errors = (Trigger(setback.step.head, setback.step.error.signature),) if setback.step.error else ()
            aliases |= Lesson("fact", project.name, "", (), cause=setback.cause, triggers=errors).keys
    topic = drafted_topic(lesson.kind)
    evidence = f"Seen in {count(seen.sessions, 'session')}, such as {lesson.learned_from[0]}."
    return Candidate(
        lesson._replace(guard=None),
        seen,
        {heading: " ".join(filter(None, [f"- **{lesson.summary}.**", lesson.detail, evidence]))},
        topic,
        TOPICS[topic][1],
        frozenset([topic]),
        {**guard, "message": warning, "fix": literal(lesson.text)} if guard else None,
        metadata={"model": lesson.model},
        aliases=frozenset(aliases),
    )


def _playbook(
    draft: AgentDraft,
    lesson: Lesson,
    project: Project,
    record: Record,
    replaced: list[Lesson],
    waiting: Sequence[Lesson],
) -> Candidate:
    text = playbook_text(draft.text)
    lesson = lesson._replace(summary=text.summary, detail=" ".join([*text.steps, *text.rules]))
    lesson = locating.as_a_playbook(lesson, text.steps, project, record)
    require_grounded(draft.text, record)
    for name in project.skills:
        if any(_is_the_same_job(lesson, other, project) for other in project.lessons(name)):
            raise NoLesson(f"The library has this job already, in {name}. A person can edit that Skill.")
    replaced += [other for other in waiting if _is_the_same_job(lesson, other, project)]
    lesson = lesson._replace(replaces=_keys(replaced))
    sessions = len(project.evidence.one_each(case for case in project.cases if asks_for(lesson, case)))
    drawn = count(len(lesson.learned_from), "session")
    sections = {
        "When to use": procedure_wording.when_to_use(list(lesson.quotes[:3])),
        "Hard rules": "\n".join(f"- {rule}" for rule in text.rules),
        "Steps": "\n".join(f"{number}. {step}" for number, step in enumerate(text.steps, 1)),
        "Evidence": f"This was drawn from {drawn}, such as {lesson.learned_from[0]}.",
    }
    return Candidate(
        lesson,
        Frequency(project.name, sessions, sessions, example={"steps": " → ".join(map(label_of, lesson.steps))}),
        sections,
        one_line(draft.name.replace("-", " "), 50) or " ".join(plain_words(without_markup(text.summary))[:4]),
        procedure_wording.occasion(list(lesson.quotes), ""),
        frozenset([f"job: {lesson.id}"]),
        metadata={"model": lesson.model},
    )


def _is_the_same_job(lesson: Lesson, other: Lesson, project: Project) -> bool:
    """Say whether another playbook was drawn from Runs that ask for this one, and has half of its steps in this one."""
    cases = project.evidence.load(other.learned_from) if other.kind == "playbook" else []
    is_asked_alike = 2 * sum(asks_for(lesson, case) for case in cases) > len(cases)
    return is_asked_alike and 2 * len(set(other.steps) & set(lesson.steps)) >= min(len(other.steps), len(lesson.steps))
