"""Let each kind of lesson mine its share of a project, behind the attribution gate."""

from collections import Counter
from collections.abc import Iterator

from hugskill.attribution.owners import ADVICE
from hugskill.attribution.weighing import Attributor
from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction, Occurrence
from hugskill.learning.bypasses import bypasses_in
from hugskill.learning.placement import placed
from hugskill.lessons.conventions.kind import CONVENTION
from hugskill.lessons.drafts import Candidate, Declined, Draft, Frequency
from hugskill.lessons.facts.kind import FACT
from hugskill.lessons.kind import Found, Mining
from hugskill.lessons.pitfalls.kind import PITFALL
from hugskill.lessons.project import Project
from hugskill.lessons.registry import KINDS
from hugskill.replay.evidence import CallRef
from hugskill.traces.recovery import Failure
from hugskill.traces.setbacks import Trouble


def mine_project(
    project: Project, attributor: Attributor, frictions: list[Friction], noise: Counter[str]
) -> Iterator[Found]:
    """Yield all that the miners find. The failed calls that are not worth a line each are counted in `noise`."""
    kept_out: dict[CallRef, str] = {}
    failed = [case for case in project.cases if case.outcome == "failure"]
    mining = Mining(
        project,
        _admitted_of(frictions, attributor),
        list(_admitted(project, attributor, kept_out)),
        [case for case in project.cases if _may_teach_a_rule(attributor, case)],
        {
            "skill": {case.id for case in failed if attributor.leaves_to("skill", case)},
            "orchestration": {
                case.id
                for case in failed
                if attributor.verdict(case).owner == "orchestration" and not attributor.leaves_to("skill", case)
            },
        },
        noise,
    )
    others: list[Draft | Declined] = []
    for item in (item for kind in KINDS for item in kind.mine(mining)):
        if isinstance(item, Candidate):
            mining.candidates.append(item)
            mining.claimed |= item.call_refs
        else:
            others.append(item)
    noise.update(why for call_ref, why in kept_out.items() if call_ref not in mining.claimed)
    yield from placed(project, mining.candidates)
    explained = set(mining.claimed)
    for other in others:
        # Two miners can decline the same calls. One reason is enough.
        call_refs = other.call_refs if isinstance(other, Declined) else frozenset()
        yield from [other] if 2 * len(call_refs & explained) <= len(call_refs) else []
        explained |= call_refs
    yield from bypasses_in(project)
    yield from _stale_notes(project, attributor)


def mine_calls(project: Project, frictions: list[Friction]) -> Iterator[Candidate | Declined]:
    """Yield the pitfalls, conventions and facts that the calls of these Frictions teach, and look at nothing else."""
    attributor = Attributor(project)
    calls = {one.call_ref for friction in frictions for one in friction.occurrences}
    failures = list(_admitted(project, attributor, {}, calls))
    mining = Mining(project, _admitted_of(frictions, attributor), failures, [], {}, Counter())
    for item in (item for kind in (PITFALL, CONVENTION, FACT) for item in kind.mine(mining)):
        if isinstance(item, Candidate):
            mining.candidates.append(item)
            mining.claimed |= item.call_refs
        if not isinstance(item, Draft):
            yield item


def _admitted_of(frictions: list[Friction], attributor: Attributor) -> list[Friction]:
    return [
        friction._replace(occurrences=[one for one in friction.occurrences if _admits(attributor, one)])
        for friction in frictions
    ]


def _admitted(
    project: Project, attributor: Attributor, kept_out: dict[CallRef, str], only: set[CallRef] | None = None
) -> Iterator[tuple[Case, Failure]]:
    """Yield the failures that may teach a Skill.

    Those that an edit or a retry ended stay in, to speak against other fixes.
    """
    for case in project.cases:
        kept_out |= {(case.id, number): "blocked" for number, call in enumerate(case.run.calls) if call.blocked}
        for failure in (one for one in case.failures if only is None or (case.id, one.step.number) in only):
            if failure.noise and failure.noise in ("protocol", "search", "silent"):
                kept_out[case.id, failure.step.number] = failure.noise
            elif verdict := attributor.elsewhere(case, failure):
                kept_out[case.id, failure.step.number] = verdict.cause if verdict.owner == "none" else verdict.owner
            else:
                yield case, failure


def _admits(attributor: Attributor, one: Occurrence) -> bool:
    """Say whether a setback may teach a Skill.

    A person's ruling and a Note's fault keep any setback out. The wording of an error does so only for a plain one.
    """
    failures = one.case.once("failures by call", lambda: {it.step.number: it for it in reversed(one.case.failures)})
    failure = failures.get(one.step.number)
    if ruling := one.case.ruling:
        return ruling["owner"] == "skill" or ruling.get("call") not in (None, one.step.number)
    verdict = attributor.elsewhere(one.case, failure) if failure else None
    return verdict is None or (verdict.owner == "none" and one.setback.trouble is not Trouble.ERROR)


def _may_teach_a_rule(attributor: Attributor, case: Case) -> bool:
    return attributor.verdict(case).owner != "memory" and (not case.ruling or attributor.leaves_to("skill", case))


def _stale_notes(project: Project, attributor: Attributor) -> Iterator[Declined]:
    blamed = [
        case
        for case in project.cases
        if (project.library.notes or case.ruling or case.failures) and attributor.verdict(case).owner == "memory"
    ]
    if blamed:
        seen = Frequency(project.name, len(set(map(project.session, blamed))), len(blamed))
        yield Declined(
            attributor.verdict(blamed[-1]).evidence, f"A Note is at fault, not a Skill. {ADVICE['memory']}", seen
        )
