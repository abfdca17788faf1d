"""Let each kind of lesson mine its share of a project, behind the attribution gate."""

from collections import Counter
from collections.abc import Iterator

from hugskill.attribution.verdicts import ADVICE
from hugskill.attribution.weighing import Attribution
from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction, Occurrence
from hugskill.learning.bypasses import bypasses_in
from hugskill.learning.placement import placed
from hugskill.lessons.drafts import Declined, Draft, Piece, Seen
from hugskill.lessons.kind import Found, Mining
from hugskill.lessons.project import Scene
from hugskill.lessons.registry import KINDS
from hugskill.replay.evidence import Spot
from hugskill.traces.recovery import Failure
from hugskill.traces.setbacks import Trouble


def find_pieces(scene: Scene, gate: Attribution, frictions: list[Friction], noise: Counter[str]) -> Iterator[Found]:
    """All that the miners find. The failed calls that are not worth a line each are counted in `noise`."""
    kept_out: dict[Spot, str] = {}
    failed = [case for case in scene.cases if case.outcome == "failure"]
    mining = Mining(
        scene,
        [
            friction._replace(occurrences=[one for one in friction.occurrences if _admits(gate, one)])
            for friction in frictions
        ],
        list(_admitted(scene, gate, kept_out)),
        [case for case in scene.cases if _may_teach_a_rule(gate, case)],
        {
            "skill": {case.id for case in failed if gate.leaves_to("skill", case)},
            "orchestration": {
                case.id
                for case in failed
                if gate.verdict(case).owner == "orchestration" and not gate.leaves_to("skill", case)
            },
        },
        noise,
    )
    others: list[Draft | Declined] = []
    for item in (item for kind in KINDS for item in kind.mine(mining)):
        if isinstance(item, Piece):
            mining.pieces.append(item)
            mining.claimed |= item.spots
        else:
            others.append(item)
    noise.update(why for spot, why in kept_out.items() if spot not in mining.claimed)
    yield from placed(scene, mining.pieces)
    explained = set(mining.claimed)
    for other in others:
        # Two miners can decline the same calls. One reason is enough.
        spots = other.spots if isinstance(other, Declined) else frozenset()
        yield from [other] if 2 * len(spots & explained) <= len(spots) else []
        explained |= spots
    yield from bypasses_in(scene)
    yield from _stale_notes(scene, gate)


def _admitted(scene: Scene, gate: Attribution, kept_out: dict[Spot, str]) -> Iterator[tuple[Case, Failure]]:
    """Failures that an edit or a plain retry ended stay in: they speak against any other fix."""
    for case in scene.cases:
        kept_out |= {(case.id, number): "blocked" for number, call in enumerate(case.run.calls) if call.blocked}
        for failure in case.failures:
            if failure.noise and failure.noise in ("protocol", "search", "silent"):
                kept_out[case.id, failure.step.number] = failure.noise
            elif verdict := gate.elsewhere(case, failure):
                kept_out[case.id, failure.step.number] = verdict.cause if verdict.owner == "none" else verdict.owner
            else:
                yield case, failure


def _admits(gate: Attribution, one: Occurrence) -> bool:
    """A person's word and a Note's fault keep any setback out. The wording of an error does so only for a plain one."""
    failure = next((failure for failure in one.case.failures if failure.step.number == one.step.number), None)
    if ruling := one.case.ruling:
        return ruling["owner"] == "skill" or ruling.get("call") not in (None, one.step.number)
    verdict = gate.elsewhere(one.case, failure) if failure else None
    return verdict is None or (verdict.owner == "none" and one.setback.trouble is not Trouble.ERROR)


def _may_teach_a_rule(gate: Attribution, case: Case) -> bool:
    return gate.verdict(case).owner != "memory" and (not case.ruling or gate.leaves_to("skill", case))


def _stale_notes(scene: Scene, gate: Attribution) -> Iterator[Declined]:
    blamed = [
        case
        for case in scene.cases
        if (scene.library.notes or case.ruling or case.failures) and gate.verdict(case).owner == "memory"
    ]
    if blamed:
        seen = Seen(scene.project, len(set(map(scene.session, blamed))), len(blamed))
        yield Declined(gate.verdict(blamed[-1]).evidence, f"A Note is at fault, not a Skill. {ADVICE['memory']}", seen)
