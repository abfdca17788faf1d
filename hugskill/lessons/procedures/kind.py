"""Procedures, their checkpoints and Workflows, as kinds of lesson: the paths that successful Runs share."""

from collections.abc import Iterator
from itertools import islice

from hugskill.cases.case import Case
from hugskill.git.tree import WORKFLOWS
from hugskill.lessons.drafts import Candidate, Declined
from hugskill.lessons.kind import LessonKind, Mining, Proof, ProofInputs
from hugskill.lessons.procedures.miner import ProcedureMiner
from hugskill.lessons.procedures.shared_steps import Trace, traces_of
from hugskill.lessons.procedures.wording import title_of
from hugskill.lessons.procedures.workflows import Orchestrator
from hugskill.lessons.project import Project
from hugskill.library.lessons import Lesson
from hugskill.replay.benefits import keeps_to
from hugskill.replay.evidence import harm_by_form
from hugskill.replay.quotes import Lines
from hugskill.text import count, listed
from hugskill.traces.achievements import SKILL, is_named

_HOW = (
    "Give them with `--outcomes CSV`, `--outcome`, `hugskill outcome CASE success`, or the project's `check` command in"
    " hugskill.yaml."
)


def _mine_workflows(mining: Mining) -> Iterator[Candidate | Declined]:
    traces = traces_of(mining.project.cases)
    successes = [trace for trace in traces if trace.case.outcome == "success"]
    misplayed = [trace for trace in traces if trace.case.id in mining.failed["orchestration"]]
    orchestrator = Orchestrator(mining.project, traces, successes, misplayed)
    mining.composed |= {trace.case.id for family in orchestrator.families for trace in family.traces}
    yield from orchestrator.run()


def _mine_procedures(mining: Mining) -> Iterator[Candidate | Declined]:
    traces = traces_of(mining.project.cases)
    plain = [trace for trace in traces if trace.case.outcome == "success" and trace.case.id not in mining.composed]
    failed = [trace for trace in traces if trace.case.id in mining.failed["skill"]]
    yield from ProcedureMiner(mining.project, traces, plain, failed).run()
    untaught = [trace for trace in traces if trace.case.id not in mining.composed]
    yield from _lack_of_outcomes(mining.project, untaught, mining.candidates)


def _lack_of_outcomes(project: Project, traces: list[Trace], candidates: list[Candidate]) -> Iterator[Declined]:
    """Yield what would be found if the Runs with no outcome were successes."""
    unknown = sum(trace.case.outcome == "unknown" for trace in traces)
    hopeful = [trace for trace in traces if trace.case.outcome != "failure"] if unknown else []
    miner = ProcedureMiner(project, traces, hopeful, [])
    families = [family for family in miner.families if not miner.why_not(family)] + Orchestrator(
        project, traces, hopeful, []
    ).families
    have = {
        lesson.goal
        for lesson in (
            *(candidate.lesson for candidate in candidates),
            *(lesson for name in project.pages for lesson in project.lessons(name)),
        )
    }
    if titles := [
        title_of(family.goal)
        for family in families
        if family.goal not in have and any(trace.case.outcome == "unknown" for trace in family.traces)
    ]:
        summary = f"{count(unknown, 'Run')} of {project.name} with no outcome"
        yield Declined(summary, f"With outcomes, they could teach how to {listed(titles[:4])}. {_HOW}")


def _followed(inputs: ProofInputs) -> Proof:
    lesson, held_out, recall = inputs.lesson, inputs.held_out, inputs.recall
    successes = (case for case in held_out if case.outcome == "success" and lesson.is_asked_in(case.run.task))
    made = inputs.evidence.one_each(case for case in successes if keeps_to(case, [lesson.goal]))
    followed = [case for case in made if keeps_to(case, lesson.steps)]
    recalled = [case for case in made if recall.finds(case, recall.after)]
    both = [case for case in followed if case in recalled]
    account = (
        f"of {count(len(made), 'held-out successful Run')}, {len(followed)} made its steps in order and {len(recalled)}"
        " recall it in the top three"
    )
    if len(made) < 2:
        return Proof(both, account, f"it needs {count(2 - len(made), 'more successful Run')} to be tested on")
    is_shown = len(both) >= 2 and 2 * min(len(followed), len(recalled)) > len(made)
    return Proof(both, account, None if is_shown else f"{account}, and most must do both", can_wait=False)


def _obeyed(inputs: ProofInputs) -> Proof:
    lesson, trial, held_out = inputs.lesson, inputs.trial, inputs.held_out
    stopped = {case_id for case_id, _ in (*trial.worked, *trial.failed)} if trial else set()
    good = (case for case in held_out if case.outcome != "failure")
    made = [case for case in good if any(is_named(step, lesson.goal) and not step.error for step in case.steps)]
    obeyed = [case for case in made if case.id not in stopped]
    lack = None if trial and 2 * len(obeyed) > len(made) else "it needs held-out good Runs that obey it"
    return Proof(obeyed, f"{len(obeyed)} of {count(len(made), 'held-out good Run')} obey it", lack, can_wait=False)


def _path(lesson: Lesson, case: Case) -> Lines:
    """Return each of its steps, as the Run made it last before the next."""
    wanted = (
        list(dict.fromkeys([*lesson.steps, lesson.goal])) if lesson.goal not in lesson.steps else list(lesson.steps)
    )
    names = {name[0].removeprefix(SKILL) for name in wanted if name and name[0].startswith(SKILL)}
    steps, lines = (step for step in reversed(case.steps) if not step.error), []
    for name in (name for name in reversed(wanted) if name and not name[0].startswith(SKILL)):
        lines += [
            (f"call {step.number}", step.text) for step in islice((one for one in steps if is_named(one, name)), 1)
        ]
    loaded = [("loaded", " → ".join(name for name in case.run.skills if name in names))]
    return [*(line for line in loaded if line[1]), *reversed(lines)]


WORKFLOW = LessonKind(
    "workflow",
    "These Skills succeed together, in this order.",
    mine=_mine_workflows,
    folder=WORKFLOWS,
    benefit=_followed,
    quote=_path,
    witnesses=2,
    needs_recall=True,
    is_method=True,
)
PROCEDURE = LessonKind(
    "procedure",
    "Successful Runs share these steps, and no Skill has them.",
    mine=_mine_procedures,
    benefit=_followed,
    quote=_path,
    witnesses=2,
    needs_recall=True,
    is_method=True,
)
CHECKPOINT = LessonKind(
    "checkpoint", "Successful Runs always made this check first.", benefit=_obeyed, quote=_path, harm=harm_by_form
)
