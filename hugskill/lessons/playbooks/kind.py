"""The playbook as a kind of lesson: mined from a job, and proven on later sessions that asked for the same."""

from collections import Counter
from collections.abc import Iterator

from hugskill.cases.case import Case
from hugskill.lessons.drafted.sayings import quotes_said
from hugskill.lessons.drafts import Candidate, Declined, Frequency
from hugskill.lessons.kind import LessonKind, Mining, Proof, ProofInputs
from hugskill.lessons.playbooks import page
from hugskill.lessons.playbooks.jobs import Job, find_jobs, names_made, words_asked, words_of
from hugskill.lessons.playbooks.requests import requests_of, standing_wishes, title_of
from hugskill.lessons.procedures import wording
from hugskill.lessons.project import Project
from hugskill.library.lessons import Lesson
from hugskill.replay.quotes import Lines
from hugskill.text import code, count, listed, prose
from hugskill.traces.moves import Verb, label_of
from hugskill.traces.steps import Words

HELD_OUT = 2
"""How many later sessions must have asked for the job, and taken most of its steps."""


def asks_for(lesson: Lesson, case: Case) -> bool:
    """Say whether a Case asked for a playbook's job: by the words that it was mined by, or as in one of its quotes."""
    words = words_asked(case)
    if not lesson.quotes:
        return bool(lesson.asked) and words.issuperset(lesson.asked.split())
    quoted = (words_of(quote) for quote in lesson.quotes)
    is_alike = any(len(theirs) > 1 and 4 * len(theirs & words) >= 3 * len(theirs) for theirs in quoted)
    return is_alike or bool(quotes_said(lesson.quotes, case))


def steps_taken(lesson: Lesson, case: Case) -> list[Words]:
    """Return those of a playbook's steps that a Case took."""
    made = names_made(case)
    return [name for name in lesson.steps if name in made]


def took_most_steps(lesson: Lesson, case: Case) -> bool:
    """Say whether a Case took more than half of a playbook's steps."""
    return 2 * len(steps_taken(lesson, case)) > len(lesson.steps)


def playbooks_in(project: Project) -> dict[str, Lesson]:
    """Return the project's merged playbooks, by the names of their Skills."""
    return {name: one for name in project.skills for one in project.lessons(name) if one.kind == PLAYBOOK.name}


def _mine(mining: Mining) -> Iterator[Candidate | Declined]:
    project = mining.project
    for job in find_jobs(project, (case for case in project.cases if case.id not in mining.composed)):
        if _is_a_procedure(job) or not page.says_more_than_its_request(job):
            continue
        candidate = candidate_for(project, job)
        missing = HELD_OUT - len(job.cases) + len(job.learning)
        if home := _home(project, job):
            # A Skill that the hub lacks is the project's own, and there is nothing to say of it.
            yield from (
                [Declined.covered(candidate.lesson.summary, home, candidate.seen)] if home in project.pages else []
            )
        elif missing > 0:
            names = " ".join(case.id for case in job.cases)
            reason = f"It needs {count(missing, 'more session')}. To have it now, run: hugskill playbook {names}"
            # Three sessions can be alike by chance, so it is worth a word only if a later one did the same.
            is_likely = any(took_most_steps(candidate.lesson, case) for case in job.cases[len(job.learning) :])
            yield from [Declined(candidate.lesson.summary, reason, candidate.seen)] if is_likely else []
            continue
        else:
            yield candidate
        mining.composed.update(case.id for case in project.cases if asks_for(candidate.lesson, case))


def _is_a_procedure(job: Job) -> bool:
    """Say whether the job is a chain of calls in Runs that succeeded. A procedure then says more about it."""
    calls = sum(name[0] in (Verb.RUN, Verb.CALL) for name in job.own_steps)
    are_successes = 2 * sum(case.outcome == "success" for case in job.cases) > len(job.cases)
    return are_successes and 2 * calls > len(job.own_steps)


def _home(project: Project, job: Job) -> str | None:
    """Return a Skill that has this job already, or that most of its Runs loaded."""
    having = Counter(name for case in job.cases for name in set(case.run.skills) if _gives_steps(project, name))
    having |= Counter(
        {name: sum(asks_for(one, case) for case in job.cases) for name, one in playbooks_in(project).items()}
    )
    return next((name for name, runs in having.most_common(1) if 2 * runs > len(job.cases)), None)


def _gives_steps(project: Project, name: str) -> bool:
    """Say whether a Skill could be for a job. One that holds only learned pitfalls or rules is loaded for any."""
    lessons = project.lessons(name) if name in project.pages else []
    return not lessons or any(lesson.steps for lesson in lessons)


def candidate_for(project: Project, job: Job) -> Candidate:
    """Write a job as a lesson, with the sections of its Skill."""
    title, requests, steps = title_of(job), requests_of(job), page.steps_of(job)
    warnings = list(page.dead_sources(job, project.cases))
    lesson = Lesson(
        PLAYBOOK.name,
        project.name,
        f"The playbook for “{title}”",
        tuple(case.id for case in job.learning),
        steps=job.steps,
        asked=" ".join(job.words),
        detail=" ".join([*steps, *warnings]),
    )
    took = [case for case in job.learning if took_most_steps(lesson, case)] or job.learning
    numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    sections = {
        "When to use": wording.when_to_use(requests),
        "Hard rules": "\n".join(f"- {prose(wish)}" for wish in standing_wishes(job)),
        "Steps": f"{numbered}\n\n{page.legend_for(steps)}".rstrip(),
        "Pitfalls": "\n".join(f"- {warning}" for warning in warnings),
        "Evidence": f"{len(took)} of the {count(len(job.learning), 'session')} that this was drawn from took most of"
        f" these steps, such as {took[0].id}.",
    }
    failed = sum(not call.worked for case in job.cases for call in case.run.calls)
    seen = Frequency(
        project.name, len(job.cases), len(job.cases) + failed, example={"steps": " → ".join(map(label_of, job.steps))}
    )
    occasion = wording.occasion(requests, f"when a task needs {listed(code(label_of(name)) for name in job.own_steps)}")
    return Candidate(lesson, seen, sections, title, occasion, frozenset([f"job: {lesson.asked}"]))


def _followed(inputs: ProofInputs) -> Proof:
    lesson, evidence = inputs.lesson, inputs.evidence
    asking = [case for case in inputs.held_out if case.outcome != "failure" and asks_for(lesson, case)]
    following = [case for case in asking if took_most_steps(lesson, case)]
    helped = evidence.one_each(case for case in following if inputs.recall.finds(case, inputs.recall.after))
    asked, followed = len(evidence.one_each(asking)), len(evidence.one_each(following))
    account = (
        f"of {count(asked, 'held-out session')} that asked for it, {followed} took most of its steps, and"
        f" {len(helped)} of those recall it in the top three"
    )
    if asked < HELD_OUT:
        return Proof(helped, account, f"it needs {count(HELD_OUT - asked, 'more session')} to be tested on")
    is_shown = len(helped) >= HELD_OUT and 3 * followed >= asked
    rare = [
        code(label_of(name))
        for name in lesson.steps
        if 2 * sum(name in names_made(one) for one in asking) < len(asking)
    ]
    why = f"{account}, which is too few" + (f"; most went without {listed(rare)}" if rare and lesson.model else "")
    return Proof(helped, account, None if is_shown else why, can_wait=False)


def _quote(lesson: Lesson, case: Case) -> Lines:
    firsts = {name: move.step for move in reversed(case.moves) for name in move.names if name in lesson.steps}
    steps = sorted({step.text: step for step in firsts.values()}.values(), key=lambda step: step.number)
    return [(f"call {step.number}", step.text) for step in steps]


PLAYBOOK = LessonKind(
    "playbook",
    "People keep asking for this job, and no Skill has it.",
    mine=_mine,
    benefit=_followed,
    quote=_quote,
    witnesses=HELD_OUT,
    needs_recall=True,
    is_method=True,
    is_about=asks_for,
)
