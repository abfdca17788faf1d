"""Mine Workflows: Skills, sub-agents and tools that keep succeeding together, in one order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

from hugskill.lessons.drafts import Candidate, Declined, Frequency
from hugskill.lessons.procedures import wording
from hugskill.lessons.procedures.families import Family, find_families
from hugskill.lessons.procedures.flows import given
from hugskill.lessons.procedures.miner import CHANCE
from hugskill.lessons.procedures.shared_steps import Path, Trace, optional_steps, paths_by_chance
from hugskill.lessons.project import Project
from hugskill.lessons.topics import telling_words, typical_requests
from hugskill.library.lessons import Lesson
from hugskill.text import as_text, code, count, listed, one_line, prose
from hugskill.traces.achievements import AGENT, SKILL, is_routine
from hugskill.traces.steps import Step, Words


def is_member(name: Words) -> bool:
    """Say whether a step is a Skill or a sub-agent."""
    return name[0].startswith((SKILL, AGENT))


def played(project: Project, trace: Trace) -> Trace:
    """Return a Run as its Skills, its sub-agents, and the tools that none of its Skills speaks of."""
    loaded = trace.case.run.skills
    steps = [(name, step) for name, step in zip(trace.names, trace.steps, strict=True) if step]
    loads = [number for number, call in enumerate(trace.case.run.calls) if call.tool == "Skill"]
    items: list[tuple[float, Words, Step | None]] = []
    place, is_placed = -1.0, True
    for at, skill in enumerate(loaded):
        used = (step.number for name, step in steps if step.number > place and _is_taught(project, skill, name))
        number = loads[at] if len(loads) == len(loaded) else next(used, None)
        place, is_placed = place if number is None else number, is_placed and number is not None
        items.append((place - 0.5, (SKILL + skill,), None))
    for name, step in steps:
        is_own = (
            is_placed
            and not is_routine(name, step.command is not None)
            and not any(_is_taught(project, skill, name) for skill in loaded)
        )
        if is_member(name) or is_own:
            items.append((step.number, name, step))
    items.sort(key=lambda item: item[0])
    return Trace(trace.case, [name for _, name, _ in items], [step for _, _, step in items])


def _is_taught(project: Project, skill: str, name: Words) -> bool:
    return skill in project.skills and project.teachings(skill).mentions(name)


class Orchestrator:
    """Mines one project's Workflows from its successful Runs."""

    def __init__(
        self, project: Project, traces: Sequence[Trace], successes: Sequence[Trace], failures: Sequence[Trace]
    ) -> None:
        self.project, self._traces = project, {trace.case.id: trace for trace in traces}
        self.plays, self.successes, self.failures = (
            [played(project, trace) for trace in group] for group in (traces, successes, failures)
        )
        # A Run that loaded a Workflow took the same path through its members.
        families = find_families(project, self.successes, lambda name: is_member(name) and not self._is_workflow(name))
        trimmed = (
            family._replace(path=tuple(name for name in family.path if not self._is_workflow(name)))
            for family in families
        )
        self.families = [
            family for family in trimmed if sum(map(is_member, family.path)) > 1 and self._is_more_than_chance(family)
        ]

    def _is_workflow(self, name: Words) -> bool:
        return name[0].removeprefix(SKILL) in self.project.pages.keys() - self.project.skills.keys()

    def _is_more_than_chance(self, family: Family) -> bool:
        is_constant = all(trace.places(family.path) for trace in family.traces) and len(family.traces) > 4
        by_chance = paths_by_chance(family.path, family.goal, family.traces, self.plays)
        return by_chance <= (0.05 if is_constant else CHANCE)

    def run(self) -> Iterator[Candidate | Declined]:
        """Yield a Workflow for each family, or the reason why there is none."""
        for family in self.families:
            candidate = self._candidate(family)
            skills = _skills_in(family.path)
            twins = [
                name
                for name, page in self.project.pages.items()
                if skills and set(skills) <= set(page.listed("skills"))
            ]
            twins += [
                name
                for name in self.project.pages
                if any(lesson.keys & candidate.lesson.keys for lesson in self.project.lessons(name))
            ]
            if missing := [name for name in skills if name not in self.project.skills]:
                yield Declined(
                    candidate.lesson.summary,
                    f"The library lacks {listed(missing)}. Propose those Skills first.",
                    candidate.seen,
                )
            elif twins:
                yield Declined.covered(candidate.lesson.summary, twins[0], candidate.seen)
            else:
                yield candidate

    def _candidate(self, family: Family) -> Candidate:
        cases = [trace.case for trace in family.learning]
        others = [trace.case for trace in self.successes if not family.holds(trace)]
        requests = typical_requests(cases, others)
        labels = [_label(name) for name in family.path]
        summary = f"The default play: {', then '.join(map(code, labels))}"
        lesson = Lesson(
            "workflow",
            self.project.name,
            summary,
            tuple(case.id for case in cases),
            steps=family.path,
            goal=family.goal,
            asked=family.asked,
        )
        astray = sum(
            bool(set(trace.names) & set(family.path)) and not trace.places(family.path) for trace in self.failures
        )
        wasted = sum(not call.worked for trace in family.traces for call in trace.case.run.calls)
        seen = Frequency(self.project.name, len(family.traces), wasted, astray, {"steps": " → ".join(labels)})
        optional = {
            at: [name for name in names if is_member(name) and self._exists(name)]
            for at, names in optional_steps(family.learning, family.path).items()
        }
        sections = {
            "When to use": wording.when_to_use(requests),
            "Steps": self._steps(family.path, optional),
            "Hand-offs": "\n".join(self._hand_offs(family)),
            "Review": "\n".join(self._reviews(family)),
            "Evidence": wording.evidence(family),
        }
        extras = _skills_in(tuple(name for names in optional.values() for name in names))
        metadata = {
            "kind": "workflow",
            "skills": ", ".join(_skills_in(family.path)),
            "optional-skills": ", ".join(extras),
        }
        words = telling_words(cases, others)
        topic = " ".join(sorted(words[:3], key=cases[0].run.task.lower().find)) or _label(family.goal)
        return Candidate(
            lesson,
            seen,
            sections,
            f"{topic} workflow",
            wording.occasion(requests, f"for tasks that end with {labels[-1]}"),
            metadata=metadata,
        )

    def _exists(self, name: Words) -> bool:
        return name[0].startswith(AGENT) or _label(name) in self.project.skills

    def _steps(self, path: Path, optional: dict[int, list[Words]]) -> str:
        lines = []
        for at in range(len(path) + 1):
            lines += [f"Optional: {self._instruction(name)}" for name in optional.get(at, ())]
            lines += [self._instruction(name) for name in path[at : at + 1]]
        return "\n".join(f"{number}. {line[0].upper()}{line[1:]}" for number, line in enumerate(lines, 1))

    def _instruction(self, name: Words) -> str:
        if name[0].startswith(AGENT):
            return f"hand over to the sub-agent {code(_label(name))}."
        if not name[0].startswith(SKILL):
            return f"call {code(_label(name))}."
        skill = self.project.skills.get(_label(name))
        about = one_line(skill.description, 400).partition(". ")[0].partition(", in ")[0].rstrip(".") if skill else ""
        return f"follow the Skill {code(_label(name))}" + (
            f": {prose(about[0].lower() + about[1:], 140)}." if about else "."
        )

    def _calls(self, case_id: str, name: Words) -> list[tuple[Words, Step]]:
        """Return the calls that belong to one step of the Workflow."""
        trace = self._traces[case_id]
        pairs = ((other, step) for other, step in zip(trace.names, trace.steps, strict=True) if step)
        return [
            (other, step)
            for other, step in pairs
            if other == name or _is_taught(self.project, name[0].removeprefix(SKILL), other)
        ]

    def _hand_offs(self, family: Family) -> Iterator[str]:
        """Yield a line for each value that one step's calls returned and a later step's calls were given."""
        votes: Counter[tuple[Words, Words, str]] = Counter()
        for trace in family.learning:
            calls = {name: self._calls(trace.case.id, name) for name in family.path}
            votes.update(
                {
                    (giver, taker, key): 1
                    for giver, taker in permutations(family.path, 2)
                    for name, step in calls[taker]
                    for key, values in given(step, name).items()
                    for _, earlier in calls[giver]
                    if family.path.index(giver) < family.path.index(taker)
                    and earlier.number < step.number
                    and _passes(values, earlier, trace)
                }
            )
        latest = {
            (taker, key): giver for (giver, taker, key), runs in votes.items() if runs >= 0.7 * len(family.learning)
        }
        for (taker, key), giver in latest.items():
            yield f"- {code(_label(giver))} gives {code(_label(taker))} its {code(key) if key else 'operand'}."

    def _reviews(self, family: Family) -> Iterator[str]:
        tools = {call.tool for trace in family.learning for call in trace.case.run.calls}
        rules = {
            rule.id: (tool, rule)
            for tool in sorted(tools)
            for rule in self.project.library.rules.about(self.project.name, tool, "call")
            if rule.mode == "review"
        }
        for tool, rule in rules.values():
            when = f" when {listed(code(condition.source, 200) for condition in rule.when)}" if rule.when else ""
            yield f"- {code(tool)} waits for {count(rule.signoffs, 'sign-off')}{when} ({rule.id})."


def _passes(values: list[object], earlier: Step, trace: Trace) -> bool:
    texts = [as_text(value) for value in values if len(as_text(value)) > 2]
    return any(text in as_text(earlier.call.result) and text not in trace.case.run.task for text in texts)


def _label(name: Words) -> str:
    return " ".join(name).removeprefix(SKILL).removeprefix(AGENT)


def _skills_in(path: Path) -> list[str]:
    return [_label(name) for name in path if name[0].startswith(SKILL)]
