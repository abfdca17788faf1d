"""What the page about a hub shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from hugskill.engines.attribution.gate import Attribution
from hugskill.engines.health import Examiner, Health
from hugskill.engines.scene import Library, Scene
from hugskill.evolution import ledger
from hugskill.evolution.check import Judge
from hugskill.evolution.proposals import open_proposals
from hugskill.evolution.report import Report
from hugskill.library.cases import Case
from hugskill.library.skills import Skill
from hugskill.library.store import Store
from hugskill.progress import Progress
from hugskill.replay.evidence import Evidence
from hugskill.replay.trace import flags
from hugskill.text import as_text
from hugskill.traces.steps import did_fail

_SESSIONS_OF_A_HABIT = 3


class Entry(NamedTuple):
    skill: Skill
    health: Health
    cases: list[str]
    """Those that it was learned from."""
    members: list[str]
    workflows: list[str]


class Blame(NamedTuple):
    owner: str
    cause: str
    runs: int
    example: str
    evidence: str


class Fired(NamedTuple):
    rule: str
    mode: str
    message: str
    held: int
    """Calls that the hook stopped."""
    failed: int
    worked: int
    """With `failed`, the recorded calls that ran, and that it flags."""


class Point(NamedTuple):
    seconds: float | None
    is_repeat: bool


@dataclass(frozen=True)
class Overview:
    name: str
    commit: str
    cases: dict[str, Case]
    reports: list[Report]
    library: list[Entry]
    blame: list[Blame]
    fired: list[Fired]
    points: list[Point]
    """One for each Run, oldest first."""
    events: list[ledger.Event]


def overview_of(store: Store, progress: Progress) -> Overview:
    judge = Judge.of(store)
    evidence, library = Evidence(judge.cases.values()), Library(judge.base, judge.ontology.loaded, judge.inbox)
    return Overview(
        store.repo.root.name,
        judge.base.commit or "",
        dict(evidence.cases),
        [judge.check_branch(proposal) for proposal in progress(open_proposals(store), "Checking")],
        list(_entries(Examiner(evidence, judge.config, library))),
        _blame(evidence, judge, library),
        _fired(evidence, library),
        list(_points(evidence)),
        ledger.events(store),
    )


def _entries(examiner: Examiner) -> Iterator[Entry]:
    library = examiner.library
    members = {skill.name: [*skill.listed("skills"), *skill.listed("optional-skills")] for skill in library.skills}
    users = defaultdict(list)
    for name, used in members.items():
        for member in used:
            users[member].append(name)
    for skill in sorted(library.skills, key=lambda skill: (skill.kind != "workflow", skill.name)):
        cited = (case_id for lesson in library.lessons.get(skill.folder, ()) for case_id in lesson.learned_from)
        yield Entry(skill, examiner.health(skill), list(dict.fromkeys(cited)), members[skill.name], users[skill.name])


def _blame(evidence: Evidence, judge: Judge, library: Library) -> list[Blame]:
    """A Run with no outcome counts where something in it shows a cause."""
    gates: dict[str, Attribution] = {}
    found: dict[tuple[str, str], Blame] = {}
    for case in (case for case in evidence.cases.values() if case.outcome != "success"):
        if case.project not in gates:
            gates[case.project] = Attribution(Scene(case.project, evidence, judge.config, library))
        verdict = gates[case.project].verdict(case)
        if case.outcome == "failure" or verdict.confidence:
            key = verdict.owner, verdict.cause * (verdict.owner == "none")
            found[key] = Blame(*key, found[key].runs + 1 if key in found else 1, case.id, verdict.evidence)
    return sorted(found.values(), key=lambda one: (one.owner == "none", -one.runs))


def _fired(evidence: Evidence, library: Library) -> list[Fired]:
    runs = [case.run for case in evidence.cases.values()]
    ran = Counter((flag.finding.rule, did_fail(flag.call)) for flag in flags(library.rules, runs))
    refusals = (as_text(call.result) for run in runs for call in run.calls if call.blocked == "hugskill")
    held = Counter(name for text in refusals for name in set(re.findall(r"([^\s\"]+): ", text.replace("\\n", " "))))
    rules = {rule.id: rule for rule in library.rules.rules}
    fired = (
        Fired(name, rule.mode, rule.message, held[name], ran[name, True], ran[name, False])
        for name, rule in rules.items()
    )
    return sorted((one for one in fired if any(one[3:])), key=lambda one: -sum(one[3:]))


def _points(evidence: Evidence) -> Iterator[Point]:
    """A repeat is a failed call whose program and error an earlier session had met, and that recurs in its project."""
    mistakes = {
        case.id: {
            (case.project, failure.step.stem, failure.error.signature)
            for failure in case.failures
            if not failure.noise and not failure.is_about_code
        }
        for case in evidence.cases.values()
    }
    sessions: dict[object, list[str]] = defaultdict(list)
    for case_id, made in mistakes.items():
        for mistake in made:
            if len(met := sessions[mistake]) < _SESSIONS_OF_A_HABIT and evidence.sessions[case_id] not in met:
                met.append(evidence.sessions[case_id])
    for case in evidence.cases.values():
        habits = (sessions[mistake] for mistake in mistakes[case.id])
        is_repeat = any(len(met) == _SESSIONS_OF_A_HABIT and met[0] != evidence.sessions[case.id] for met in habits)
        yield Point(datetime.fromisoformat(case.run.time).timestamp() if case.run.time else None, is_repeat)
