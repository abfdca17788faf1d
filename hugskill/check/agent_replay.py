"""Run a real agent on a Proposal's evals, or on the merged library's."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hugskill.check.execution import results_folder, testable, tested_folders
from hugskill.check.judge import Judge
from hugskill.errors import BadInput, Inconclusive, Refused
from hugskill.findings import Verdict, errors_in
from hugskill.git.store import Store
from hugskill.git.tree import SKILLS, WORKFLOWS
from hugskill.ledger.open_proposals import Proposal
from hugskill.library.config import read_config
from hugskill.library.evals import EVALS, read_skill_tests
from hugskill.replay.agent.experiment import Experiment, Task, library_files, tasks_in, workspace
from hugskill.replay.agent.rig import EvalRun, Rig
from hugskill.replay.agent.schedule import Caps, make_runs, still_needed
from hugskill.replay.agent.standing import FinishedRun, Standing, append_made, read_made
from hugskill.replay.executable import ExecutionResult, run_tests
from hugskill.replay.sandbox.jobs import Job
from hugskill.replay.sandbox.runner import Sandbox
from hugskill.text import count

Confirm = Callable[[str], bool]
_TRIES = 3


@dataclass(frozen=True)
class Replayed:
    """Where an agent replay stands, and the cap that stopped this command, if one did."""

    standing: Standing
    stopped_by: str | None

    @property
    def verdict(self) -> Verdict:
        """What the runs so far show."""
        return self.standing.judgement.verdict

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {**self.standing.to_json(), "stopped_by": self.stopped_by}


def replay(
    store: Store,
    proposal: Proposal,
    limits: dict[str, Any],
    confirm: Confirm | None,
    tell: Callable[[FinishedRun], None],
    out: Path | None,
    collect: Sequence[Path],
) -> Replayed:
    """Make the runs that a Proposal still needs, with it and without.

    `limits` override the config's caps. With `collect`, results that CI made are taken in, and nothing runs.
    """
    judge, folder = Judge.of(store), results_folder(store.repo)
    report, name = judge.check_branch(proposal), proposal.id
    if faults := [finding for finding in errors_in(report.findings) if finding.rule != "agent-replay"]:
        raise Refused(f"{name} fails `check`, so no agent is given it: {faults[0].message}", faults[0].fix)
    folders = tested_folders(report.base, report.changes)
    experiment = Experiment(report.base, report.base.changed(report.changes), folders, judge.config.agent)
    if not experiment.tasks:
        raise Inconclusive(
            f"Nothing that {name} changes has an eval with a `check`.",
            f"Add one to {EVALS}; `hugskill draft-eval CASE` starts it.",
            {"verdict": "inconclusive"},
        )
    if collect:
        _collect(store, experiment, collect)
        return Replayed(experiment.standing(folder), None)
    settings, standing = experiment.settings, experiment.standing(folder)
    caps = Caps(settings["jobs"], None, settings.get("max_minutes"), settings.get("max_cost"))
    caps = caps._replace(**{key: value for key, value in limits.items() if value is not None})
    if not (needed := len(still_needed(standing, caps))):
        return Replayed(standing, None)
    rig = _ready(
        Rig(judge.config.agent, Sandbox(judge.config.sandbox)), min(needed, caps.runs or needed), caps, confirm
    )

    def run(pair: int, side: str) -> EvalRun:
        task = experiment.tasks[standing.order[pair]]
        return rig.run(task.eval, task.tests, experiment.workspace(standing.order[pair], side))

    def keep(made: FinishedRun) -> None:
        append_made(experiment.results_in(folder), [made])
        if out:
            append_made(out / f"{experiment.key}.{caps.shard[0]}.jsonl", [made])
        tell(made)

    return Replayed(*make_runs(standing, caps, run, keep))


def _ready(rig: Rig, runs: int, caps: Caps, confirm: Confirm | None) -> Rig:
    rig.sandbox.run(Job(["true"], {}))
    settings = rig.settings
    reach = "with the network" if settings.get("network") else "with no network"
    limits = ([f"{caps.minutes} minutes"] if caps.minutes else []) + (
        [f"${caps.cost}"] if caps.cost is not None else []
    )
    plan = (
        f"Up to {count(runs, 'run')} of {settings['command'][0]}, {caps.jobs} at a time, {reach} and"
        f" {', '.join(settings.get('env') or ['no variable'])}{', within ' if limits else ''}{' and '.join(limits)}."
    )
    if confirm and not confirm(plan):
        raise Refused("No agent was run.")
    return rig


def _collect(store: Store, experiment: Experiment, folders: Sequence[Path]) -> None:
    own = experiment.results_in(results_folder(store.repo))
    files = [file for folder in folders for file in sorted(folder.rglob(f"{experiment.key}*.jsonl"))]
    checkouts = [path.resolve() for path in store.repo.worktrees()]
    if any(
        file.resolve().is_relative_to(top) or file.absolute().is_relative_to(top) for file in files for top in checkouts
    ):
        raise Refused("Results in the hub's checkout could have come with the branch.", "Download CI's to elsewhere.")
    if not files:
        raise BadInput(
            "There is no result there for these exact contents.", "Run the replay again on the current base."
        )
    known = {made.line() for made in read_made(own)}
    append_made(own, [made for file in files for made in read_made(file) if made.line() not in known])


@dataclass(frozen=True)
class Evaluated:
    """How each test of the merged library came out, and which could not be finished."""

    outcomes: list[ExecutionResult]
    errors: list[ExecutionResult]
    not_run: int
    """Evals that wait for an agent."""

    @property
    def verdict(self) -> Verdict:
        """`fail` if any test failed, and `inconclusive` if any ended in an error."""
        return "fail" if any(one.fault for one in self.outcomes) else "inconclusive" if self.errors else "pass"

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        lists = {"tests": [one.to_json() for one in self.outcomes], "errors": [one._asdict() for one in self.errors]}
        return {"verdict": self.verdict, **lists, "not_run": self.not_run}


def evaluate(store: Store, with_agent: bool, confirm: Confirm | None) -> Evaluated:
    """Run every test of the merged library. An agent has three tries at each eval, so that chance is no drift."""
    base = store.base()
    config, folders = read_config(base), testable(base, prefixes=(SKILLS, WORKFLOWS))
    sandbox, tasks = Sandbox(config.sandbox), tasks_in(base, folders, is_base=True)
    outcomes = [outcome for folder in sorted(folders) for outcome in run_tests(sandbox, read_skill_tests(base, folder))]
    if not with_agent or not tasks:
        return Evaluated(outcomes, [], len(tasks))
    rig = Rig(config.agent, sandbox)
    _ready(rig, _TRIES * len(tasks), Caps(rig.settings["jobs"]), confirm)
    libraries = {
        project: library_files(base, project, rig.settings["skills"]) for project in {task.project for task in tasks}
    }

    def attempt(task: Task) -> tuple[ExecutionResult, bool]:
        trials: list[EvalRun] = []
        while len(trials) < _TRIES and not any(trial.success for trial in trials):
            trials.append(
                rig.run(task.eval, task.tests, workspace(task, libraries[task.project], rig.settings["index"]))
            )
        error = next((trial.error for trial in trials if trial.error), None)
        fault = None if trials[-1].success else error or f"the agent failed {_TRIES} times out of {_TRIES}"
        return ExecutionResult(task.tests.name, task.tests.folder + EVALS, f"the eval {task.eval.id}", fault), bool(
            fault and error
        )

    with ThreadPoolExecutor(rig.settings["jobs"]) as pool:
        tried = list(pool.map(attempt, tasks))
    return Evaluated(
        [*outcomes, *(one for one, is_error in tried if not is_error)], [one for one, is_error in tried if is_error], 0
    )
