"""`hugskill playbook`: a playbook of sessions that a person names. It is their own, so it needs no proof."""

from collections.abc import Sequence
from dataclasses import replace

from hugskill.cases.case import Case
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.check.skill_lint import NAME_FIX, is_valid_name
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.grouping import grouped
from hugskill.learning import composer
from hugskill.learning.gathering import read_instructions
from hugskill.learning.masking import masked_candidate
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.playbooks.jobs import Job, shared_steps, usual_words
from hugskill.lessons.playbooks.kind import candidate_for
from hugskill.lessons.project import Library, Project
from hugskill.progress import Progress
from hugskill.proposals.propose import open_proposal
from hugskill.replay.evidence import Evidence
from hugskill.text import code, listed, one_line, prose
from hugskill.traces.moves import ANY_EDIT, is_everyday


def propose_playbook(store: Store, names: Sequence[str], skill: str | None, progress: Progress) -> Report:
    """Propose what these sessions or Cases share as a Skill, with the rules that people gave in them."""
    if skill is not None and not is_valid_name(skill):
        raise BadInput(f"The name {one_line(repr(skill), 80)} is refused.", NAME_FIX)
    with store.lock():
        judge = Judge.of(store, progress)
        judge.require_sound_base()
        evidence = judge.evidence
        cases = evidence.load(dict.fromkeys(case_id for name in names for case_id in _cases_named(name, evidence)))
        if len(projects := sorted({case.project for case in cases})) != 1:
            found = f"These are of the projects {listed(projects)}." if projects else "No session was named."
            raise BadInput(found, "Name sessions of one project.")
        library = Library(judge.base, judge.ontology.rules, judge.inbox, read_instructions(store))
        project, taken = Project(projects[0], evidence, judge.config, library), {one.name for one in library.skills}
        if skill in taken:
            raise BadInput(f"There is a Skill called {skill} already.", "Choose another --name.")
        candidate = candidate_for(project, _job_of(project, cases))
        rules = {
            one.correction.meaning: one.correction.text for case in cases for one in case.directions if one.is_rule
        }
        lines = [
            *candidate.sections["Hard rules"].splitlines(),
            *(f"- {prose(one_line(text, 300))}" for text in rules.values()),
        ]
        hard_rules = "\n".join(dict.fromkeys(lines))
        candidate = replace(candidate, sections={**candidate.sections, "Hard rules": hard_rules})
        try:
            safe = masked_candidate(candidate, evidence)
        except NoLesson as why:
            raise BadInput("These sessions make no playbook.", str(why)) from None
        draft = composer.compose(project, skill or composer.name_for(project.name, [safe], taken), [safe])
        return open_proposal(store, draft.name, draft.title, draft.changes, draft.keys)


def _cases_named(name: str, evidence: Evidence) -> list[str]:
    """Return the Case with this id, or those of the Run or the session with it. Sub-agents' Runs are left out."""
    cards = sorted(evidence.cards.values(), key=lambda card: card.order)
    found = [card.id for card in cards if name == card.id or (name in (card.run, card.session) and not card.parent)]
    if not found:
        raise BadInput(
            f"There is no session or Case {code(name, 80)}.",
            "Give an id from `hugskill cases`, or a host's id of a session that `hugskill learn` has read.",
        )
    return found


def _job_of(project: Project, cases: list[Case]) -> Job:
    """Take the Runs of each session as one, since a person may have asked for a job in several messages."""
    wholes = [
        replace(same[0], run=same[0].run._replace(calls=tuple(call for case in same for call in case.run.calls)))
        for same in grouped(cases, project.session).values()
    ]
    steps = shared_steps(wholes)
    if len(set(steps) - {ANY_EDIT}) < 2:
        raise BadInput(
            "These sessions share fewer than two steps." if wholes[1:] else "This session has fewer than two steps.",
            "Name sessions that did the same job, or only the one that did it best.",
        )
    own = tuple(name for name in steps if not is_everyday(name))
    return Job(tuple(sorted(usual_words(wholes))[:3]), wholes, wholes, steps, own or steps)
