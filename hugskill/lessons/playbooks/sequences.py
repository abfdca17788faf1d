"""Workflows of playbooks: jobs that sessions keep doing one after another. They need no outcomes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations

from hugskill.cases.case import Case
from hugskill.git.tree import WORKFLOWS
from hugskill.grouping import grouped, learning_share
from hugskill.lessons.drafts import Candidate, Declined, Frequency
from hugskill.lessons.kind import LessonKind, Mining, Proof, ProofInputs
from hugskill.lessons.playbooks.jobs import SHARED
from hugskill.lessons.playbooks.kind import HELD_OUT, playbooks_in, steps_taken, took_most_steps
from hugskill.lessons.procedures import wording
from hugskill.lessons.project import Project
from hugskill.lessons.topics import typical_requests
from hugskill.library.lessons import Lesson
from hugskill.replay.quotes import Lines
from hugskill.text import code, count, slug
from hugskill.traces.achievements import SKILL
from hugskill.traces.moves import label_of
from hugskill.traces.steps import Words

_LONGEST = 4


def _members(lesson: Lesson) -> dict[str, Lesson]:
    """Return a sequence's playbooks by name, each with only its steps.

    A sequence stores each name followed by that playbook's steps, so that it can be proven without the library.
    """
    members: dict[str, Lesson] = {}
    for step in lesson.steps:
        if step[0].startswith(SKILL):
            members[name := step[0].removeprefix(SKILL)] = lesson._replace(steps=())
        elif members:
            members[name] = members[name]._replace(steps=(*members[name].steps, step))
    return members


def _played(session: list[Case], playbooks: Mapping[str, Lesson]) -> dict[str, Case]:
    """Return the playbooks that a session loaded or carried out, in order, each with the first Case that did."""
    played: dict[str, Case] = {}
    for case in (case for case in session if case.outcome != "failure" and not case.run.parent):
        loaded = [name for name in case.run.skills if name in playbooks]
        done = [name for name, lesson in playbooks.items() if took_most_steps(lesson, case)]
        done.sort(key=lambda name: _last_step(playbooks[name], case))
        played |= {name: case for name in (*loaded, *done) if name not in played}
    return played


def _last_step(lesson: Lesson, case: Case) -> int:
    return max(move.step.number for move in case.moves if set(move.names) & set(lesson.steps))


def _mine(mining: Mining) -> Iterator[Candidate | Declined]:
    project = mining.project
    if len(playbooks := playbooks_in(project)) < 2:
        return
    sessions = grouped((case for case in project.cases if case.id not in mining.composed), project.session)
    plays = [played for session in sessions.values() if (played := _played(session, playbooks))]
    alone = Counter(name for played in plays for name in played)
    orders = [
        (order, played) for played in plays for size in range(2, _LONGEST + 1) for order in combinations(played, size)
    ]
    chosen: list[Words] = []
    for order, same in sorted(grouped(orders, lambda pair: pair[0]).items(), key=lambda item: -len(item[0])):
        is_usual = len(same) >= max(project.config.min_sessions + HELD_OUT, SHARED * min(alone[name] for name in order))
        if is_usual and _are_distinct(order, playbooks) and not any(set(order) <= set(other) for other in chosen):
            chosen.append(order)
            candidate = _candidate(project, order, playbooks, [played[order[0]] for _, played in same])
            twins = (name for name, page in project.pages.items() if set(order) <= set(page.listed("skills")))
            twin = next(twins, None)
            yield Declined.covered(candidate.lesson.summary, twin, candidate.seen) if twin else candidate


def _are_distinct(order: Words, playbooks: Mapping[str, Lesson]) -> bool:
    """Say whether each playbook has mostly steps of its own. Otherwise one job would look like two."""
    steps = [set(playbooks[name].steps) for name in order]
    return all(2 * len(one & other) <= min(len(one), len(other)) for one, other in combinations(steps, 2))


def _candidate(project: Project, order: Words, playbooks: Mapping[str, Lesson], firsts: list[Case]) -> Candidate:
    learning = firsts[: learning_share(len(firsts), project.config.min_sessions)]
    lesson = Lesson(
        SEQUENCE.name,
        project.name,
        f"The default play: {', then '.join(map(code, order))}",
        tuple(case.id for case in learning),
        steps=tuple(step for name in order for step in ((SKILL + name,), *playbooks[name].steps)),
        goal=order,
    )
    requests = typical_requests(learning, [case for case in project.cases if case not in firsts])
    # Where people ask for each job in turn, they have not asked for the later ones yet.
    is_asked_in_turn = 2 * sum(len(_played([case], playbooks)) < len(order) for case in learning) > len(learning)
    later = "Unless it was asked for already, offer to follow" if is_asked_in_turn else "Follow"
    steps = [f"{at}. {later if at > 1 else 'Follow'} the Skill {code(name)}." for at, name in enumerate(order, 1)]
    sections = {
        "When to use": wording.when_to_use(requests),
        "Steps": "\n".join(steps),
        "Evidence": f"{count(len(learning), 'session')} did these jobs in this order, such as {learning[0].id}.",
    }
    seen = Frequency(project.name, len(firsts), len(firsts), example={"steps": " → ".join(order)})
    topic = f"{order[0].removeprefix(slug(project.name, 24)).replace('-', ' ').strip()} workflow"
    occasion = wording.occasion(requests, f"for tasks that start with {order[0]}")
    return Candidate(lesson, seen, sections, topic, occasion, metadata={"kind": "workflow", "skills": ", ".join(order)})


def _kept_the_order(inputs: ProofInputs) -> Proof:
    members = _members(inputs.lesson)
    sessions = grouped(inputs.held_out, lambda case: inputs.evidence.sessions[case.id]).values()
    plays = [played for session in sessions if len(played := _played(session, members)) == len(members)]
    kept = [list(played.values()) for played in plays if list(played) == list(members)]
    found = [cases for cases in kept if inputs.recall.finds(cases[0], inputs.recall.after)]
    account = (
        f"of {count(len(plays), 'held-out session')} that did all its jobs, {len(kept)} kept their order, and"
        f" {len(found)} of those recall it in the top three"
    )
    is_shown = len(found) >= HELD_OUT and 2 * len(kept) > len(plays)
    also = tuple(case for cases in found[:HELD_OUT] for case in cases)
    return Proof(
        [cases[0] for cases in found], account, None if is_shown else f"{account}, which is too few", False, also
    )


def _quote(lesson: Lesson, case: Case) -> Lines:
    members = _members(lesson)
    return [
        (name, " → ".join(map(label_of, steps_taken(members[name], case))) or "loaded")
        for name in _played([case], members)
    ]


SEQUENCE = LessonKind(
    "sequence",
    "Sessions keep doing these jobs together, in this order.",
    mine=_mine,
    folder=WORKFLOWS,
    benefit=_kept_the_order,
    quote=_quote,
    witnesses=HELD_OUT,
    needs_recall=True,
    is_method=True,
    is_about=lambda lesson, case: lesson.goal[0] in _played([case], _members(lesson)),
)
