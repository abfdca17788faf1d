"""Weigh the signals of a Run into one verdict, and keep from each miner the failures that are not its own."""

from functools import cached_property, partial

from hugskill.attribution import outside_causes
from hugskill.attribution.owned_causes import Signals
from hugskill.attribution.owners import Attribution
from hugskill.cases.case import Case, Owner
from hugskill.lessons.project import Project
from hugskill.text import code
from hugskill.traces.recovery import Failure

_UNCLEAR = Attribution("none", "unclear", None, "The trace does not show the cause.", 0.0)
_DECISIVE = 0.55
"""A verdict below this does not keep the rest of a Run from teaching a Skill."""


def went_wrong(case: Case) -> bool:
    """Say whether a Run failed, made a mistake, or had to be corrected."""
    is_mistaken = any(failure.noise not in ("code", "search", "protocol", "silent") for failure in case.failures)
    return case.outcome == "failure" or is_mistaken or bool(case.corrections)


def _worked_at_once(case: Case) -> set[str]:
    return {step.text for step in case.steps if not step.only_looks} - {step.text for step in case.steps if step.error}


class Attributor:
    """Decides who answers for each Run of one project."""

    def __init__(self, project: Project) -> None:
        self.project, self.signals = project, Signals(project)
        self._verdicts: dict[str, Attribution] = {}

    def verdict(self, case: Case) -> Attribution:
        """Return the strongest signal in a Case, or a person's ruling on it."""
        if case.id not in self._verdicts:
            self._verdicts[case.id] = self._judge(case)
        return self._verdicts[case.id]

    def _judge(self, case: Case) -> Attribution:
        if ruling := case.ruling:
            return Attribution(
                ruling["owner"],
                ruling["cause"],
                ruling.get("call"),
                f"{ruling['by']} said so. {ruling['reason']}".strip(),
                1.0,
            )
        signals = self.signals
        found = [
            verdict
            for failure in case.failures
            if (verdict := self._about(case, failure) or signals.skill_fault(case, failure))
        ]
        found += [
            verdict
            for failure in case.failures
            if (verdict := signals.skill_fault(case, failure)) and verdict.cause == "advice"
        ]
        found += (
            [*signals.corrected_note(case), *signals.skill_gap(case)]
            if went_wrong(case) or case.run.user_messages
            else []
        )
        if case.outcome != "success":
            found += [*signals.contradicted_note(case), *signals.orchestration(case)]
            found += case.once("outside causes", lambda: list(outside_causes.about_run(case)))
        if not found and case.outcome != "failure" and not went_wrong(case):
            return _UNCLEAR._replace(evidence="Nothing went wrong that the trace shows.")
        # Of equal signals, the last is nearest to the Run's end.
        return max(reversed(found), key=lambda verdict: verdict.confidence, default=_UNCLEAR)

    def _about(self, case: Case, failure: Failure) -> Attribution | None:
        """Return why this one call failed, if the reason is not a Skill's."""
        alone = case.once(("outside cause", failure.step.number), lambda: outside_causes.about_failure(failure))
        stale = self.signals.stale_note(case, failure)
        if stale and not (alone and (alone.cause == "model" or failure.noise == "outage")):
            return stale._replace(confidence=max(stale.confidence, alone.confidence if alone else 0))
        return alone or self._passing_fault(case, failure)

    @cached_property
    def _worked(self) -> dict[str, list[Case]]:
        """The Cases in which each call worked at its first try."""
        found: dict[str, list[Case]] = {}
        for case in self.project.cases:
            for text in case.once("worked at once", partial(_worked_at_once, case)):
                found.setdefault(text, []).append(case)
        return found

    def _passing_fault(self, case: Case, failure: Failure) -> Attribution | None:
        """Blame the environment if nothing in the Run fixed a call, and the very same call worked in a later Run."""
        if failure.noise or failure.retry or any(remedy.sure for remedy in failure.remedies.values()):
            return None
        later = [other for other in self._worked.get(failure.step.text, ()) if other.order > case.order]
        if not later:
            return None
        evidence = (
            f"Call {failure.step.number} failed with {code(failure.error.line)}, and the same call worked in the later"
            f" Run {later[0].run.id or later[0].id}."
        )
        return Attribution("none", "environment", failure.step.number, evidence, 0.6)

    def elsewhere(self, case: Case, failure: Failure) -> Attribution | None:
        """Return the verdict that keeps a failed call from teaching a Skill, if there is one."""
        verdict = self.verdict(case)
        if case.ruling:
            return verdict if verdict.owner != "skill" and verdict.call in (None, failure.step.number) else None
        if verdict.call == failure.step.number and verdict.owner == "skill":
            return None
        if verdict.call == failure.step.number and verdict.owner == "orchestration":
            return verdict
        about = self._about(case, failure)
        # The miner weighs these against the fixes that other Runs found for the same error.
        is_weighed = (
            about
            and about.owner == "none"
            and about.confidence < 0.7
            and about.cause == "environment"
            and failure.noise != "outage"
        )
        return None if is_weighed else about

    def leaves_to(self, owner: Owner, case: Case) -> bool:
        """Say whether lessons for this owner may be drawn from what sets a Run apart."""
        verdict = self.verdict(case)
        return verdict.owner == owner or verdict.confidence < _DECISIVE
