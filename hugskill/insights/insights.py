"""`hugskill insights`: from transcripts and a hub, both optional, to what they cost and what lessons would do."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from hugskill.cases.casebook import changed_cases, memo_of
from hugskill.cases.identity import cases_of
from hugskill.cases.intake import TranscriptSource
from hugskill.connections import connection_around
from hugskill.cores import on_all_cores
from hugskill.errors import BadInput
from hugskill.friction.clusters import frictions_of
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.insights import costs
from hugskill.insights.backtest import Backtest, backtest
from hugskill.insights.costs import Loss, Spent
from hugskill.insights.past import Past, Taught, unexplained
from hugskill.insights.payoff import Merged, Payoff, merged_lessons, payoffs, published_in
from hugskill.learning.gathering import Queue, read_runs
from hugskill.ledger import decisions
from hugskill.ledger.shared_counts import Counts, teammates_counts
from hugskill.lessons.drafts import Declined
from hugskill.lessons.project import Library
from hugskill.library.schemas import suggestion
from hugskill.progress import Progress
from hugskill.replay.snapshot import Snapshot
from hugskill.runs import Usage, total_of
from hugskill.transcripts.files import Skipped

_FEW = 10
_CASES_A_SECOND = 150
"""About how many Cases are mined in a second, by which to tell whether a second core pays."""


@dataclass
class Insights:
    """What a history has cost, what hugskill would have made of it, and whether the merged lessons have paid."""

    projects: list[str] = field(default_factory=list)
    sessions: int = 0
    runs: int = 0
    period: tuple[str, str] | None = None
    """When the first session and the last began, if the transcripts say."""
    usage: Usage = field(default_factory=lambda: Usage(messages=0))
    spent: Spent = field(default_factory=Spent)
    """On all calls."""
    kinds: dict[str, Spent] = field(default_factory=dict)
    """On the calls that went wrong, by kind, the worst first."""
    frictions: list[Loss] = field(default_factory=list)
    """The worst first."""
    commands: dict[str, Spent] = field(default_factory=dict)
    """The commands that took most time."""
    backtest: Backtest = field(default_factory=Backtest)
    payoff: list[Payoff] = field(default_factory=list)
    has_hub: bool = False
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def lost(self) -> Spent:
        """What the calls that went wrong have cost, without failing tests and builds."""
        return Spent().plus(*(spent for kind, spent in self.kinds.items() if costs.is_a_loss(kind)))

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {
            "projects": self.projects,
            "sessions": self.sessions,
            "runs": self.runs,
            "period": self.period and list(self.period),
            "usage": self.usage._asdict(),
            "spent": self.spent._asdict(),
            "lost": self.lost._asdict(),
            "kinds": [{"kind": kind, **spent._asdict()} for kind, spent in self.kinds.items()],
            "frictions": [loss.to_json() for loss in self.frictions],
            "commands": [{"command": name, **spent._asdict()} for name, spent in self.commands.items()],
            "backtest": self.backtest.to_json(),
            "payoff": [one.to_json() for one in self.payoff],
            "skipped": [item._asdict() for item in self.skipped],
            "warnings": self.warnings,
        }


def insights(store: Store | None, source: TranscriptSource, progress: Progress) -> Insights:
    """Look at the transcripts that are named, or else at this project's and at the hub's Cases. Nothing is stored.

    With paths, the source's project names their Runs, as for `learn`. Without, it chooses among the hub's projects,
    and by default that is the one which the current folder is connected as.
    """
    wanted = None if source.paths else source.project
    source = source if source.paths else source._replace(project=None)
    source = source._replace(memo=memo_of(store.repo, may_write=False)) if store else source
    intake = read_runs(store, source, Queue(store) if store and not source.paths else None, progress)
    base, inbox = (store.in_force(), store.inbox()) if store else (Tree(), Tree())
    snapshot = Snapshot(base, inbox, list(changed_cases(intake, base, inbox, Counter())), progress)
    evidence = snapshot.evidence
    read = evidence.cards.keys() & (cases_of(intake.arrivals, evidence.archive) if store else evidence.cards)
    merged = _merged(store, snapshot)
    projects = sorted(
        {evidence.cards[name].project for name in read} if source.paths else {*evidence.projects, *merged}
    )
    if wanted and wanted not in projects:
        raise BadInput(f"There are no Runs of a project called {wanted}.", suggestion(wanted, projects))
    if store and not wanted and not source.paths:
        wanted = _connected_as(store)
    found = Insights([wanted] if wanted else projects, has_hub=store is not None, skipped=intake.skipped)
    found.warnings += intake.warnings
    team, refused = teammates_counts(base.repo), decisions.refused_lessons(store) if store else {}
    published = published_in(base) if merged else ()
    for project in found.projects:
        past = Past.of(project, evidence, snapshot.config)
        found.payoff += payoffs(merged.get(project, []), past, team, published)
        if not past.is_whole:
            found.warnings.append(f"Of {project}, only the newest {len(past.cases):,} Runs were looked at.")
        # Transcripts that are named are looked at by themselves. Only the payoff draws on all that the hub has.
        own = past.among(read) if source.paths else past
        _add_costs(found, own)
        taught = [one.taught for one in merged.get(project, [])]
        jobs: list[Callable[[], Any]] = [partial(_losses, own, taught, refused), partial(backtest, own)]
        results = on_all_cores(lambda job: job(), jobs, len(own.cases) / _CASES_A_SECOND)
        losses, tested = (result for _, result in zip(progress(jobs, f"Mining {project}"), results, strict=True))
        found.frictions += losses
        found.backtest += tested
    if not wanted and found.runs == len(read):
        # A message that two Runs share, as forks of a session do, then counts once.
        found.usage = total_of(intake.usage.values())
    return _ranked(found)


def _connected_as(store: Store) -> str | None:
    """Return the name of the project that the current folder is in, if that is connected to this hub."""
    here = connection_around(".")
    return here["project"] if here and Path(here["hub"]).resolve() == store.repo.root.resolve() else None


def own_counts(store: Store, progress: Progress) -> dict[str, Counts]:
    """Return for each merged lesson the counts of the sessions that only this clone has."""
    snapshot = Snapshot(store.in_force(), store.inbox(), [], progress)
    published = published_in(snapshot.base)
    return {
        payoff.lesson: payoff.private
        for project, lessons in _merged(store, snapshot).items()
        for payoff in payoffs(lessons, Past.of(project, snapshot.evidence, snapshot.config), {}, published)
        if any(payoff.private)
    }


def _merged(store: Store | None, snapshot: Snapshot) -> dict[str, list[Merged]]:
    lessons = merged_lessons(store, Library(snapshot.base, snapshot.ontology.loaded)) if store else []
    return grouped(lessons, lambda one: one.taught.lesson.project)


def _add_costs(found: Insights, past: Past) -> None:
    found.sessions += len(past.sessions)
    found.runs += len(past.cases)
    if times := [*(session.began for session in past.sessions if session.began), *(found.period or ())]:
        found.period = min(times), max(times)
    found.usage = total_of([found.usage, *(case.run.usage for case in past.cases if case.run.usage)])
    found.spent = found.spent.plus(Spent.on(call for case in past.cases for call in case.run.calls))
    for sums, more in ((found.kinds, costs.by_kind(past.cases)), (found.commands, costs.by_command(past.cases))):
        sums.update({name: spent.plus(sums.get(name, Spent())) for name, spent in more.items()})


def _losses(past: Past, merged: list[Taught], refused: dict[str, str]) -> list[Loss]:
    """Return a project's Frictions, each with the merged lesson or else the one that all its Cases now prove."""
    frictions = frictions_of(past.cases, past.evidence.sessions)
    mined, declined = past.learn(past.cases, unexplained(frictions, merged))
    for one in mined:
        if reason := next((refused[key] for key in sorted(one.lesson.keys) if key in refused), None):
            calls = frozenset((case.id, number) for case in past.cases for number in one.met_in(case))
            declined.append(Declined(one.lesson.summary, reason, call_refs=calls))
    wanted = [one for one in mined if one.lesson.keys.isdisjoint(refused)]
    refusals = costs.refusals_of(past.project, past.cases, past.evidence.sessions)
    return [*costs.losses_of(past.project, frictions, merged, wanted, declined), *refusals]


def _ranked(found: Insights) -> Insights:
    """Put the worst first. What only one session had is left out, unless there is little else to show."""
    found.frictions.sort(key=lambda loss: (-loss.spent.calls, -loss.spent.tokens, -loss.sessions, loss.summary))
    recurring = [loss for loss in found.frictions if loss.sessions > 1]
    others = [loss for loss in found.frictions if loss.sessions == 1][: max(0, _FEW - len(recurring))]
    found.frictions = [loss for loss in found.frictions if loss.sessions > 1 or loss in others]
    found.kinds = dict(sorted(found.kinds.items(), key=lambda item: -item[1].calls))
    slowest = sorted(found.commands.items(), key=lambda item: -item[1].seconds)[:_FEW]
    found.commands = {name: spent for name, spent in slowest if spent.seconds}
    found.backtest.timeline.sort(key=lambda item: item[0])
    return found
