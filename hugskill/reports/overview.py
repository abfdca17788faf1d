"""What the page about a hub shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

from hugskill.attribution.attribute import verdicts_of
from hugskill.cases.case import Owner
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.git.store import Store
from hugskill.grouping import grouped
from hugskill.ledger import decisions
from hugskill.ledger.open_proposals import open_proposals
from hugskill.lessons.project import Library
from hugskill.library.skills import Skill
from hugskill.ontology.recorded_runs import flags_in
from hugskill.progress import Progress
from hugskill.replay.evidence import Evidence
from hugskill.traces.splitting import did_fail
from hugskill.upkeep.health import Examiner, Health

_SESSIONS_OF_A_HABIT = 3


class LibraryEntry(NamedTuple):
    """A Skill or Workflow, with its health and its links to others."""

    skill: Skill
    health: Health
    cases: list[str]
    """Those that it was learned from."""
    members: list[str]
    workflows: list[str]


class OwnerCount(NamedTuple):
    """How many Runs one owner or cause answers for, with an example."""

    owner: Owner
    cause: str
    runs: int
    example: str
    evidence: str


class Fired(NamedTuple):
    """How many calls one Rule has stopped or flagged."""

    rule: str
    mode: str
    message: str
    held: int
    """Calls that the hook stopped."""
    failed: int
    worked: int
    """With `failed`, the recorded calls that ran, and that it flags."""


class Point(NamedTuple):
    """One Run in the plot: its time, and whether it repeated a known mistake."""

    seconds: float | None
    is_repeat: bool


@dataclass(frozen=True)
class Overview:
    """All that the page about a hub shows."""

    name: str
    commit: str
    evidence: Evidence
    reports: list[Report]
    library: list[LibraryEntry]
    blame: list[OwnerCount]
    fired: list[Fired]
    points: list[Point]
    """One for each Run, oldest first."""
    events: list[decisions.LogEntry]
    is_sampled: bool


def overview_of(store: Store, progress: Progress) -> Overview:
    """Gather what the page about a hub shows."""
    judge = Judge.of(store, progress)
    evidence, library = judge.evidence, Library(judge.base, judge.ontology.loaded, judge.inbox)
    # An unpushed Proposal's branch carries private Cases.
    pushed = store.repo.refs("refs/remotes/").values()
    proposals = [proposal for proposal in open_proposals(store) if not store.pinned or proposal.tip in pushed]
    surveys = [
        judge.memo.of(
            ("survey", name),
            (evidence.stamp(name), library.stamp(name), judge.config),
            partial(_survey, judge, library, name),
        )
        for name in progress(list(evidence.projects), "Attributing")
    ]
    return Overview(
        store.repo.root.name,
        judge.base.commit or "",
        evidence,
        [judge.check_branch(proposal) for proposal in progress(proposals, "Checking")],
        list(_entries(Examiner(evidence, judge.config, library))),
        _totals([one for blamed, _ in surveys for one in blamed], evidence),
        _fired(sum((flagged for _, flagged in surveys), Counter()), evidence, library),
        list(_points(evidence)),
        decisions.events(store),
        any(len(cards) > judge.config.max_cases for cards in evidence.projects.values()),
    )


def _entries(examiner: Examiner) -> Iterator[LibraryEntry]:
    library = examiner.library
    members = {skill.name: [*skill.listed("skills"), *skill.listed("optional-skills")] for skill in library.skills}
    users = defaultdict(list)
    for name, used in members.items():
        for member in used:
            users[member].append(name)
    for skill in sorted(library.skills, key=lambda skill: (skill.kind != "workflow", skill.name)):
        cited = (case_id for lesson in library.lessons.get(skill.folder, ()) for case_id in lesson.learned_from)
        yield LibraryEntry(
            skill, examiner.health(skill), list(dict.fromkeys(cited)), members[skill.name], users[skill.name]
        )


def _survey(judge: Judge, library: Library, project: str) -> tuple[list[OwnerCount], Counter[tuple[str, bool]]]:
    """Return for a project's sample who answers for each Run that went wrong, and how many calls each Rule flags.

    A Run with no outcome counts where something in it shows a cause. Calls are counted by whether they failed.
    """
    verdicts = verdicts_of(judge, (card for card in judge.evidence.sample(project) if card.outcome != "success"))
    blamed = [
        OwnerCount(one.owner, (one.cause if one.owner == "none" else ""), 1, case.id, one.evidence)
        for case, one in verdicts
        if case.outcome == "failure" or one.confidence
    ]
    flagged = flags_in(library.rules, judge.evidence.cases_of(project))
    return blamed, Counter((flag.finding.rule, did_fail(flag.call)) for flag in flagged)


def _totals(found: list[OwnerCount], evidence: Evidence) -> list[OwnerCount]:
    groups = grouped(sorted(found, key=lambda one: evidence.cards[one.example].order), lambda one: one[:2]).values()
    totals = (group[-1]._replace(runs=len(group)) for group in groups)
    return sorted(totals, key=lambda one: (one.owner == "none", -one.runs))


def _fired(ran: Counter[tuple[str, bool]], evidence: Evidence, library: Library) -> list[Fired]:
    held = Counter(name for card in evidence.cards.values() for name in card.held_by)
    fired = {
        rule.id: Fired(rule.id, rule.mode, rule.message, held[rule.id], ran[rule.id, True], ran[rule.id, False])
        for rule in library.rules.rules
    }
    return sorted((one for one in fired.values() if any(one[3:])), key=lambda one: -sum(one[3:]))


def _points(evidence: Evidence) -> Iterator[Point]:
    """Yield a Point for each Run. A repeat is a failed call that an earlier session had met, and that recurs."""
    sessions: dict[tuple[str, int], list[str]] = defaultdict(list)
    for card in evidence.cards.values():
        for met in (sessions[card.project, mistake] for mistake in card.mistakes):
            if len(met) < _SESSIONS_OF_A_HABIT and evidence.sessions[card.id] not in met:
                met.append(evidence.sessions[card.id])
    for card in evidence.cards.values():
        habits = (sessions[card.project, mistake] for mistake in card.mistakes)
        is_repeat = any(len(met) == _SESSIONS_OF_A_HABIT and met[0] != evidence.sessions[card.id] for met in habits)
        yield Point(datetime.fromisoformat(card.time).timestamp() if card.time else None, is_repeat)
