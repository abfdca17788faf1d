"""Signals that a Note, a Skill or the order of Skills was at fault."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, groupby, pairwise

from hugskill.attribution.owners import Attribution
from hugskill.cases.case import Case
from hugskill.english import content_words
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.procedures.checkpoints import Search
from hugskill.lessons.procedures.shared_steps import presence, traces_of
from hugskill.lessons.project import Project
from hugskill.replay.evidence import CallRef, try_guard
from hugskill.text import as_text, code, count, listed
from hugskill.traces import symptoms
from hugskill.traces.achievements import words_in
from hugskill.traces.recovery import Failure
from hugskill.traces.steps import Words

_VALUE = re.compile(r"`([^`\n]{2,80})`|((?:\w+://)?[\w~@-]*(?:\d|\w[_./:@-]\w)[\w./:@~-]*)")
_OBJECTION = re.compile(
    r"(?i)^\W*(?:no|wrong|that['’]?s (?:wrong|not|out))\b|\b(?:any ?more|no longer|outdated|out of"
    r" date|stale|moved|changed|switched|(?:is|are) (?:now \S+|\S+ now))\b"
)
_MEMORY_TOOLS = frozenset({"memory", "memories", "recall", "note", "notes"})


def _recalled_in(case: Case) -> list[tuple[str, str]]:
    tools = {tool for tool in {call.tool for call in case.run.calls} if _MEMORY_TOOLS.intersection(words_in((tool,)))}
    recalls = ((number, call) for number, call in enumerate(case.run.calls) if call.tool in tools and call.worked)
    return [(f"recalled in call {number}", as_text(call.result)) for number, call in recalls] if tools else []


class Signals:
    """Finds in one project's Runs the signs that a Note, a Skill or the order of Skills was at fault."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notes = [(note.path, note.text) for note in project.library.notes if note.applies_to(project.name)]
        self.successes = [case for case in project.cases if case.outcome == "success"]

    def _notes_of(self, case: Case) -> list[tuple[str, str]]:
        """Return the hub's Notes, and whatever a memory tool told the agent."""
        return [*self.notes, *case.once("recalled", lambda: _recalled_in(case))]

    def stale_note(self, case: Case, failure: Failure) -> Attribution | None:
        """Blame a Note if the failed call took a value from it, and from nowhere else."""
        step = failure.step
        if failure.noise in ("code", "outage", "protocol", "cleared"):
            return None
        seen = " ".join(
            [case.run.task, *(said.text for said in case.run.user_messages if said.after_call < step.number)]
        )
        for name, text in self._notes_of(case):
            for value in _values_in(text):
                is_kept = failure.retry is not None and _holds(failure.retry.text, value)
                named = [other for other in step.values if len(other) > 2 and _holds(failure.error.line, other)]
                is_about_another = named and not any(other in value or value in other for other in named)
                if _holds(step.text, value) and value not in seen and not (is_kept or is_about_another):
                    evidence = (
                        f"Call {step.number} took {code(value)} from the Note {name}, and failed with"
                        f" {code(failure.error.line)}"
                    )
                    return Attribution("memory", "stale", step.number, evidence, 0.85)
        return None

    def corrected_note(self, case: Case) -> Iterator[Attribution]:
        """Blame a Note if the user objected to a call that followed it."""
        for said in (said for said in case.run.user_messages if said.after_call >= 0 and _OBJECTION.search(said.text)):
            acted = as_text(case.run.calls[said.after_call].args)
            for name, text in self._notes_of(case):
                words = set(content_words(text))
                is_used = any(_holds(acted, value) for value in _values_in(text)) or bool(
                    words & set(content_words(acted))
                )
                if is_used and (
                    len(words & set(content_words(said.text))) > 1
                    or any(_holds(acted, value) for value in _values_in(text))
                ):
                    yield Attribution(
                        "memory",
                        "corrected",
                        said.after_call,
                        f"Call {said.after_call} followed the Note {name}, and the user said: {code(said.text)}",
                        0.85,
                    )

    def contradicted_note(self, case: Case) -> Iterator[Attribution]:
        """Blame a Note if a result said that its value no longer holds, and a call used it all the same."""
        for name, text in self._notes_of(case):
            for value in _values_in(text):
                used = [step.number for step in case.steps if _holds(step.text, value) and value not in case.run.task]
                results = (
                    (
                        as_text(call.result)
                        for call in case.run.calls
                        if not _MEMORY_TOOLS.intersection(words_in((call.tool,)))
                    )
                    if used
                    else ()
                )
                if denial := next(
                    (
                        result
                        for result in results
                        if len(result) < 600 and _holds(result, value) and _OBJECTION.search(result)
                    ),
                    None,
                ):
                    yield Attribution(
                        "memory",
                        "contradicted",
                        used[0],
                        f"Call {used[0]} took {code(value)} from the Note {name}, against {code(denial)}",
                        0.8,
                    )

    @cached_property
    def _orders(self) -> Counter[tuple[str, ...]]:
        """The Skills of successful sessions, in order."""
        orders = {(self.project.session(case), tuple(dict.fromkeys(case.run.skills))) for case in self.successes}
        return Counter(order for _, order in orders if len(order) > 1)

    def orchestration(self, case: Case) -> Iterator[Attribution]:
        """Blame the order of Skills if the Run looped, or swapped or left out some that successes use."""
        loaded = [name for name, _ in groupby(case.run.skills)]
        call = next((failure.step.number for failure in reversed(case.failures) if not failure.noise), None)
        returns = Counter(pairwise(loaded))
        if loop := next((pair for pair, times in returns.items() if times > 1), None):
            yield Attribution("orchestration", "loop", call, f"The Run went round between {listed(loop)}.", 0.82)
        plays = [
            (f"the Workflow {name}", page.listed("skills"))
            for name, page in self.project.pages.items()
            if page.kind == "workflow"
        ]
        plays += [
            (count(sessions, "successful session"), list(order))
            for order, sessions in self._orders.most_common()
            if sessions > 1
        ]
        order = [
            name for name in dict.fromkeys(loaded) if name in self.project.skills or name not in self.project.pages
        ]
        is_known_good = any(list(good) == order for good in self._orders) or any(
            members == order for _, members in plays
        )
        for source, members in plays if not is_known_good else ():
            shared = [name for name in order if name in members]
            swapped = next(
                (pair for pair in combinations(shared, 2) if members.index(pair[0]) > members.index(pair[1])), None
            )
            missing = [name for name in members if name not in order]
            if swapped:
                yield Attribution(
                    "orchestration", "order", call, f"{swapped[0]} ran before {swapped[1]}, against {source}.", 0.82
                )
            elif shared and missing and len(shared) >= len(missing) and not self._succeeds_alone(order):
                # A Run that broke down early never got to its later Skills.
                is_cut_short = members[: len(shared)] == shared and call is not None
                yield Attribution(
                    "orchestration",
                    "omission",
                    call,
                    f"{listed(missing)} was left out, against {source}.",
                    0.62 if is_cut_short else 0.8,
                )

    def _succeeds_alone(self, order: list[str]) -> bool:
        return any(list(case.run.skills) == order for case in self.successes)

    def skill_fault(self, case: Case, failure: Failure) -> Attribution | None:
        """Blame a Skill that advised the failed call or was not loaded, or the lack of one for a recurring error."""
        project, step = self.project, failure.step
        if failure.noise or failure.is_about_code:
            return None
        said = f"Call {step.number} failed with {code(failure.error.line)}"
        fixes = [remedy.setup or remedy.step for remedy in failure.remedies.values() if remedy.sure]
        # An error that says nothing against the call, and that nothing fixed, could be anyone's.
        is_the_call = bool(fixes) or symptoms.blames_the_call(failure.error.line)
        for name in (name for name in case.run.skills if name in project.skills):
            if is_the_call and project.teachings(name).advises(step):
                return Attribution(
                    "skill", "advice", step.number, f"{said}, as the loaded Skill {name} advises it.", 0.8
                )
        for name in (name for name in project.skills if name not in case.run.skills):
            teachings = project.teachings(name)
            has_fix = any(teachings.advises(fix) for fix in fixes) and not teachings.advises(step)
            is_quoted = (
                len(failure.error.line) > 12
                and failure.error.line.partition(": ")[2].strip() in project.skills[name].body.split("`")[1::2]
            )
            if has_fix or is_quoted or any(lesson.explains(failure) for lesson in project.lessons(name)):
                return Attribution(
                    "skill",
                    "not-loaded",
                    step.number,
                    f"{said}. The Skill {name} covers that, and was not loaded.",
                    0.53 if fixes else 0.7,
                )
        sessions, fixed = self._recurring.get((step.stem, failure.error.signature), (0, False))
        if sessions >= project.config.min_sessions and fixed:
            return Attribution(
                "skill",
                "no-skill",
                step.number,
                f"{said}, as in {count(sessions, 'session')}, and no Skill covers it.",
                0.52 if fixes else 0.7,
            )
        return None

    @cached_property
    def _recurring(self) -> dict[tuple[Words, str], tuple[int, bool]]:
        """For each error, in how many sessions it came up, and whether any Run fixed it."""
        sessions: dict[tuple[Words, str], set[str]] = {}
        fixed = set()
        for case in self.project.cases:
            for failure in case.failures:
                sessions.setdefault(key := (failure.step.stem, failure.error.signature), set()).add(
                    self.project.session(case)
                )
                fixed.update([key] if failure.remedies and not failure.is_about_code else [])
        return {key: (len(group), key in fixed) for key, group in sessions.items()}

    @cached_property
    def _skipped_checks(self) -> dict[CallRef, str]:
        """Calls of failed Runs that break a checkpoint which every success keeps."""
        traces = traces_of(self.project.cases)
        good, bad = ([trace for trace in traces if trace.case.outcome == outcome] for outcome in ("success", "failure"))
        found: dict[CallRef, str] = {}
        for goal in (
            goal
            for goal, runs in presence(good).items()
            if runs >= self.project.config.min_sessions and presence(bad)[goal]
        ):
            for checkpoint in Search(goal, [trace for trace in good if goal in trace.names], bad, traces).found():
                trial = try_guard(rules_of(checkpoint.spec), [trace.case for trace in bad])
                found = dict.fromkeys((*trial.worked, *trial.failed), checkpoint.summary) | found
        return found

    def skill_gap(self, case: Case) -> Iterator[Attribution]:
        """Yield what a Skill has to answer for in a Run where no call need have failed."""
        project, run = self.project, case.run
        loaded = [name for name in run.skills if name in project.skills]
        for number in range(len(run.calls)) if project.guarded or case.outcome == "failure" else ():
            if name := project.guarded.get((case.id, number)):
                was = "was not heeded" if name in loaded else "was not loaded"
                yield Attribution(
                    "skill",
                    "advice" if name in loaded else "not-loaded",
                    number,
                    f"The Skill {name} guards against call {number}, and {was}.",
                    0.53,
                )
            if case.outcome == "failure" and (check := self._skipped_checks.get((case.id, number))):
                lacking = f"The loaded Skill {loaded[0]} lacks it" if loaded else "No Skill asks for it"
                evidence = f"Call {number} skips a check that every successful Run makes. {lacking}: {check}."
                yield Attribution("skill", "no-check", number, evidence, 0.66 if loaded else 0.54)
        for correction in case.corrections:
            call = correction.after_call if correction.after_call >= 0 else None
            whose = f"the loaded Skill {loaded[0]} does not say" if loaded else "no Skill says"
            yield Attribution(
                "skill",
                "no-check" if loaded else "no-skill",
                call,
                f"The user had to say {code(correction.text)}, which {whose}.",
                0.54 if loaded else 0.48,
            )
        if case.outcome == "failure" and (name := self._fitting_skill(case)):
            yield Attribution("skill", "not-loaded", None, f"The Skill {name} fits the task, and was not loaded.", 0.5)

    def _fitting_skill(self, case: Case) -> str | None:
        """Return a Skill whose description the task plainly matches, if the Run loaded none."""
        task = set(content_words(case.run.task[:600]))
        for hit in (
            self.project.library.index.search(case.run.task, 1, case.project, by_description=True)
            if not case.run.skills
            else ()
        ):
            about = set(content_words(hit.doc.description)) - {"use"}
            is_used = any(hit.doc.name in other.run.skills for other in self.successes)
            if len(task & about) >= max(2, min(len(about), len(task)) * (0.3 if is_used else 0.6)):
                return hit.doc.name
        return None


def _values_in(text: str) -> list[str]:
    return [value for found in _VALUE.finditer(text) if len(value := (found[1] or found[2]).strip(".:-")) > 2]


def _holds(text: str, value: str) -> bool:
    return value in text and bool(re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", text))
