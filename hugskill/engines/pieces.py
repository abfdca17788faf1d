"""Give each miner its share of a project's Cases, so that one failure is evidence for one Proposal at most."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from hugskill.engines.attribution.gate import Attribution
from hugskill.engines.attribution.verdicts import ADVICE
from hugskill.engines.corrections import Remark, mine_corrections
from hugskill.engines.drafts import Declined, Piece, Seen
from hugskill.engines.grouping import grouped
from hugskill.engines.orchestration import Orchestrator
from hugskill.engines.pitfalls.miner import mine_pitfalls
from hugskill.engines.pitfalls.mistakes import Sighting
from hugskill.engines.procedures.miner import ProcedureMiner
from hugskill.engines.procedures.paths import Trace, traces_of
from hugskill.engines.procedures.wording import title_of
from hugskill.engines.scene import Scene
from hugskill.replay.benefits import keeps_to, names_in
from hugskill.text import count, listed

_HOW = (
    "Give them with `--outcomes CSV`, `--outcome`, `hugskill outcome CASE success`, or the project's `check` command in"
    " hugskill.yaml."
)


def find_pieces(scene: Scene, gate: Attribution, noise: Counter[str]) -> Iterator[Piece | Declined]:
    traces = traces_of(scene.cases)
    successes = [trace for trace in traces if trace.case.outcome == "success"]
    failures = grouped(
        (trace for trace in traces if trace.case.outcome == "failure"),
        lambda trace: gate.leaves_to("skill", trace.case),
    )
    misplayed = [trace for trace in failures.get(False, []) if gate.verdict(trace.case).owner == "orchestration"]
    orchestrator = Orchestrator(scene, traces, successes, misplayed)
    # What a Run did under several Skills is theirs, and no new procedure.
    composed = {trace.case.id for family in orchestrator.families for trace in family.traces}
    plain = [trace for trace in successes if trace.case.id not in composed]
    found = [
        *mine_pitfalls(scene, _admitted(scene, gate, noise), noise),
        *ProcedureMiner(scene, traces, plain, failures.get(True, [])).run(),
        *orchestrator.run(),
    ]
    pieces = [item for item in found if isinstance(item, Piece)]
    yield from (item for item in found if isinstance(item, Declined))
    yield from (_with_its_procedure(scene, piece, pieces) for piece in pieces if not _repeats_a_pitfall(piece, pieces))
    for item in mine_corrections(
        scene,
        [
            case
            for case in scene.cases
            if gate.verdict(case).owner != "memory" and (not case.ruling or gate.leaves_to("skill", case))
        ],
    ):
        yield item if isinstance(item, Declined) else _housed(scene, *item, pieces)
    yield from _stale_notes(scene, gate)
    yield from _lack_of_outcomes(scene, traces, pieces)


def _admitted(scene: Scene, gate: Attribution, noise: Counter[str]) -> list[Sighting]:
    """Failures that an edit or a plain retry ended stay in: they speak against any other fix."""
    admitted = []
    for case in scene.cases:
        noise["blocked"] += sum(bool(call.blocked) for call in case.run.calls)
        for failure in case.failures:
            if failure.noise in ("protocol", "search", "silent"):
                noise[failure.noise] += 1
            elif verdict := gate.elsewhere(case, failure):
                noise[verdict.cause if verdict.owner == "none" else verdict.owner] += 1
            else:
                admitted.append(Sighting(case, scene.session(case), failure))
    return admitted


def _repeats_a_pitfall(piece: Piece, pieces: list[Piece]) -> bool:
    """A set-up step and the call that needs it are one pitfall, and not also a procedure or a checkpoint."""
    lesson = piece.lesson
    steps = {*lesson.steps, lesson.goal}
    for other in (other.lesson for other in pieces if other.lesson.fix and lesson.goal):
        named = [trigger.call for trigger in other.triggers] + ([other.fix.words] if other.fix else [])
        if (
            all(any(name[: len(step)] == step or step[: len(name)] == name for name in named) for step in steps)
            and "only when" not in lesson.summary
        ):
            return True
    return False


def _with_its_procedure(scene: Scene, piece: Piece, pieces: list[Piece]) -> Piece:
    """A pitfall on a step of a procedure, met in that procedure's Runs, goes into the same Skill."""
    cases = scene.evidence.load(piece.lesson.learned_from)
    calls = [trigger.call for trigger in piece.lesson.triggers] + ([piece.lesson.fix.words] if piece.lesson.fix else [])
    for procedure in (other for other in pieces if other.lesson.kind == "procedure" and piece.lesson.kind == "pitfall"):
        is_a_step = any(call[: len(step)] == step for call in calls for step in procedure.lesson.steps)
        if is_a_step and 2 * sum(keeps_to(case, [procedure.lesson.goal]) for case in cases) > len(cases):
            return replace(piece, subjects=procedure.subjects)
    return piece


def _housed(scene: Scene, piece: Piece, remarks: list[Remark], pieces: list[Piece]) -> Piece:
    """A correction joins the pitfall behind it, the Skill in use, the procedure under way, or the house rules."""
    for other in pieces:
        if any(
            other.lesson.explains(failure)
            for remark in remarks
            for failure in remark.case.failures
            if failure.step.number == remark.correction.after_call
        ):
            return replace(
                piece, subjects=_with_its_procedure(scene, other, pieces).subjects, home=other.home, guard=None
            )
    loaded = Counter(name for remark in remarks for name in set(remark.case.run.skills) if name in scene.skills)
    in_use = [name for name, times in loaded.most_common() if 2 * times > len(remarks)]
    speaking = [
        name
        for name in in_use
        if any(remark.step and scene.teachings(name).mentions(remark.step.head) for remark in remarks)
    ]
    if in_use:
        return replace(piece, home=(speaking or in_use)[0])
    procedures = [(other.lesson, None, other.subjects) for other in pieces if other.lesson.kind == "procedure"]
    merged = [
        (lesson, name, piece.subjects)
        for name in scene.skills
        for lesson in scene.lessons(name)
        if lesson.kind == "procedure"
    ]
    for lesson, home, subjects in (*procedures, *merged):
        if all(2 * len(set(lesson.steps) & set(names_in(remark.case))) > len(lesson.steps) for remark in remarks):
            return replace(piece, subjects=subjects, home=home)
    rules = (
        name
        for name in scene.skills
        if scene.lessons(name) and all(lesson.kind == "correction" for lesson in scene.lessons(name))
    )
    return replace(piece, subjects=frozenset(["house rules"]), home=next(rules, None))


def _stale_notes(scene: Scene, gate: Attribution) -> Iterator[Declined]:
    blamed = [
        case
        for case in scene.cases
        if (scene.library.notes or case.ruling or case.failures) and gate.verdict(case).owner == "memory"
    ]
    if blamed:
        seen = Seen(scene.project, len(set(map(scene.session, blamed))), len(blamed))
        yield Declined(gate.verdict(blamed[-1]).evidence, f"A Note is at fault, not a Skill. {ADVICE['memory']}", seen)


def _lack_of_outcomes(scene: Scene, traces: list[Trace], pieces: list[Piece]) -> Iterator[Declined]:
    """What would be found if the Runs with no outcome were successes."""
    unknown = sum(trace.case.outcome == "unknown" for trace in traces)
    hopeful = [trace for trace in traces if trace.case.outcome != "failure"] if unknown else []
    miner = ProcedureMiner(scene, traces, hopeful, [])
    families = [family for family in miner.families if not miner.why_not(family)] + Orchestrator(
        scene, traces, hopeful, []
    ).families
    have = {
        lesson.goal
        for lesson in (
            *(piece.lesson for piece in pieces),
            *(lesson for name in scene.pages for lesson in scene.lessons(name)),
        )
    }
    if titles := [
        title_of(family.goal)
        for family in families
        if family.goal not in have and any(trace.case.outcome == "unknown" for trace in family.traces)
    ]:
        summary = f"{count(unknown, 'Run')} of {scene.project} with no outcome"
        yield Declined(summary, f"With outcomes, they could teach how to {listed(titles[:4])}. {_HOW}")
