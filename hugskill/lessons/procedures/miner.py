"""From successful Runs to procedures and their checkpoints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from hugskill.lessons.drafts import Candidate, Declined, Frequency
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.procedures import wording
from hugskill.lessons.procedures.checkpoints import Checkpoint, Search
from hugskill.lessons.procedures.families import Family, find_families
from hugskill.lessons.procedures.plans import Plan, Planner
from hugskill.lessons.procedures.precedents import precedents_of
from hugskill.lessons.procedures.shared_steps import Trace, paths_by_chance, presence, support
from hugskill.lessons.procedures.states import StateReader
from hugskill.lessons.procedures.wording import Procedure
from hugskill.lessons.project import Project
from hugskill.lessons.subjects import subject
from hugskill.lessons.topics import typical_requests
from hugskill.library.lessons import Lesson
from hugskill.ontology.rules import literal
from hugskill.replay.evidence import try_guard
from hugskill.text import code, count, listed
from hugskill.traces.achievements import AGENT, is_routine, only_reads
from hugskill.traces.steps import Words

CHANCE = 0.02
_KIND: Final = "procedure"
_UNIVERSAL = 0.9
_STRAYS_ALLOWED = 0.02
"""The share of good Runs that a new checkpoint may stop. It is below the harm limit, to leave room for unseen Runs."""


class ProcedureMiner:
    """Mines one project's procedures. `failures` are the failed Runs that no outside cause explains."""

    def __init__(
        self, project: Project, traces: Sequence[Trace], successes: Sequence[Trace], failures: Sequence[Trace]
    ) -> None:
        self.project, self.traces, self.successes, self.failures = project, traces, successes, failures
        self._shell = {
            name
            for trace in traces
            for name, step in zip(trace.names, trace.steps, strict=True)
            if step and step.command
        }
        self._states = StateReader()
        has_changing_steps = any(self._is_particular(name) and not only_reads(name) for name in presence(successes))
        self.families = find_families(
            project, successes, lambda name: self._is_particular(name) and not (has_changing_steps and only_reads(name))
        )

    def _is_particular(self, name: Words) -> bool:
        return not is_routine(name, name in self._shell) and not name[0].startswith(AGENT)

    def why_not(self, family: Family) -> str | None:
        """Return why a family's path is not worth teaching, or None if it is."""
        particular = [name for name in family.path if self._is_particular(name) and name != family.goal]
        if not particular:
            return "The only steps that its Runs share are what any agent does anyway."
        rest = [trace for trace in self.successes if not family.holds(trace)]
        elsewhere, is_bound = presence(rest), Procedure(family, Plan.bare(family.path), self.traces).is_bound
        if (
            len(rest) > 2
            and not is_bound
            and all(elsewhere[name] >= _UNIVERSAL * len(rest) / 1.2 for name in particular)
        ):
            return "Its other steps are the same for every task here, and lead up to nothing in it."
        if is_bound and self._is_selective(family):
            return None
        by_chance = paths_by_chance(family.path, family.goal, family.traces, self.traces) > CHANCE
        return "The order of its steps could be chance." if by_chance else None

    def _is_selective(self, family: Family) -> bool:
        """Say whether the value that binds a path shows anything. It does not if every call is given it."""
        names = set(family.traces[0].all(family.goal)[0].call.args)
        tools = {
            name: set(step.call.args)
            for trace in self.traces
            for name, step in zip(trace.names, trace.steps, strict=True)
            if step
        }
        is_common = sum(bool(names & args) for args in tools.values()) > 0.75 * len(tools)
        return not is_common and support(family.path, family.traces) >= 0.7 * len(family.traces)

    def run(self) -> Iterator[Candidate | Declined]:
        """Yield each family's procedure and checkpoints, or the reason why there is none."""
        if (
            not self.families
            and len(self.successes) > 4
            and any(trace.names or trace.case.steps for trace in self.successes)
        ):
            seen = Frequency(self.project.name, len({self.project.session(trace.case) for trace in self.successes}))
            yield Declined(
                "A procedure",
                "The successful Runs share no more than what any agent does anyway: read, edit, test.",
                seen,
            )
        for family in self.families:
            home, why = self._home(family), self.why_not(family)
            procedure = self._procedure(family, Plan.bare(family.path) if why or home else self._plan(family))
            if why:
                yield Declined(procedure.lesson.summary, why, procedure.seen)
            elif home:
                yield Declined.covered(procedure.lesson.summary, home, procedure.seen)
            else:
                yield procedure
            for name in family.path if not why else (family.goal,):
                owners = [other for other in self.families if other.goal == name] or [
                    other for other in self.families if name in other.path
                ]
                if owners[0] is family and self._is_particular(name):
                    yield from (replace(candidate, home=home) for candidate in self._checkpoints(family, name))

    def _home(self, family: Family) -> str | None:
        """Return a Skill that has this procedure already, or that its Runs loaded for it."""
        particular = [name for name in family.path if self._is_particular(name)]
        for name in self.project.skills:
            is_learned = any(
                lesson.kind == _KIND and (lesson.goal, lesson.asked) == (family.goal, family.asked)
                for lesson in self.project.lessons(name)
            )
            is_loaded = 2 * sum(name in trace.case.run.skills for trace in family.traces) > len(family.traces)
            mentions = self.project.teachings(name).mentions
            if (
                is_learned
                or (is_loaded and mentions(family.goal))
                or (len(particular) > 1 and not self.project.lessons(name) and all(map(mentions, particular)))
            ):
                return name
        return None

    def subjects(self, family: Family) -> frozenset[str]:
        """Return what a family's lessons are about, so that they go into one Skill."""
        return frozenset(
            [
                f"{subject(family.goal)} for {family.asked}"
                if family.asked or len(family.goal) > 1
                else subject(family.goal)
            ]
        )

    def _plan(self, family: Family) -> Plan:
        project = self.project
        precedents = precedents_of(family, self.traces, self.successes, project.session, project.config.min_sessions)
        return Planner(family, precedents, self._states, self._is_particular).plan()

    def _procedure(self, family: Family, plan: Plan) -> Candidate:
        title = wording.plan_title(family, plan)
        family = family._replace(path=plan.path)
        steps = " → ".join(" ".join(name) for name in family.path)
        others = [trace.case for trace in self.successes if not family.holds(trace)]
        requests = typical_requests([trace.case for trace in family.learning], others, title)
        summary = (
            f"{title.capitalize()}, in {count(len(family.path), 'step')}:"
            f" {listed(code(' '.join(name)) for name in family.path)}"
        )
        if more := len(plan.steps) - len(plan.path):
            summary += f", with {more} more where needed"
        cited = sorted(family.learning, key=lambda trace: trace.places(family.path) is None)
        lesson = Lesson(
            _KIND,
            self.project.name,
            summary,
            tuple(trace.case.id for trace in cited),
            steps=family.path,
            goal=family.goal,
            asked=family.asked,
        )
        strays = (
            sum(not call.worked for trace in family.traces for call in trace.case.run.calls)
            + sum(len(set(trace.names) - set(family.path)) for trace in family.traces) // 2
        )
        astray = sum(family.holds(trace) and trace.places(family.path) is None for trace in self.failures)
        seen = Frequency(self.project.name, len(family.traces), strays, astray, {"steps": steps})
        sections = {"When to use": wording.when_to_use(requests), **Procedure(family, plan, self.traces).sections()}
        occasion = wording.occasion(requests, f"when a task needs {code(' '.join(family.goal))}")
        tools = ", ".join(dict.fromkeys("shell" if name in self._shell else name[0] for name in plan.steps))
        return Candidate(lesson, seen, sections, title, occasion, self.subjects(family), metadata={"tools": tools})

    def _checkpoints(self, family: Family, name: Words) -> Iterator[Candidate]:
        project = self.project
        good = [trace for trace in family.learning if name in trace.names]
        held_out = {project.session(trace.case) for trace in family.traces[len(family.learning) :]}
        others = [trace for trace in self.traces if project.session(trace.case) not in held_out]
        bad = [trace for trace in self.failures if project.session(trace.case) not in held_out]
        for checkpoint in Search(name, good, bad, others).found() if len(good) >= project.config.min_sessions else ():
            # Where the state turns out to have been chance, the lookup itself may still hold.
            options = dict.fromkeys([checkpoint, checkpoint._replace(state=None)])
            if candidate := next(filter(None, (self._checkpoint(family, option, good) for option in options)), None):
                yield candidate

    def _checkpoint(self, family: Family, checkpoint: Checkpoint, good: list[Trace]) -> Candidate | None:
        project = self.project
        trial = try_guard(rules_of(checkpoint.spec), project.cases)
        stopped = {case_id for case_id, _ in trial.worked}
        covered = [
            trace.case for trace in self.traces if trace.case.outcome != "failure" and checkpoint.goal in trace.names
        ]
        known = {key for name in project.skills for lesson in project.lessons(name) for key in lesson.keys}
        cited = tuple(trace.case.id for trace in good)
        lesson = Lesson(
            "checkpoint", project.name, checkpoint.summary, cited, steps=(checkpoint.prior,), goal=checkpoint.goal
        )
        if sum(case.id in stopped for case in covered) > _STRAYS_ALLOWED * len(covered) or lesson.keys & known:
            return None
        broke = {case_id for case_id, _ in (*trial.worked, *trial.failed)} & {trace.case.id for trace in self.failures}
        failed = f"; {count(len(broke), 'Run')} that broke it failed" if len(broke) > 1 else ""
        kept = f"All {count(len(good), 'successful session')} kept to it{failed}."
        guard = {
            **checkpoint.spec,
            "message": literal(f"This call skips a checkpoint. {kept}"),
            "fix": literal(f"{checkpoint.summary}."),
        }
        heading = "Hard rules" if checkpoint.state and len(broke) > 1 else "Checkpoints"
        bullet = f"- **{checkpoint.summary}.** {kept}" if failed else f"- {checkpoint.summary}."
        seen = Frequency(project.name, len(family.traces), len(trial.failed), len(broke))
        occasion = f"before {code(' '.join(checkpoint.goal))}"
        return Candidate(
            lesson,
            seen,
            {heading: bullet},
            wording.family_title(family),
            occasion,
            self.subjects(family),
            guard,
            needs_a_state=bool(checkpoint.state),
        )
