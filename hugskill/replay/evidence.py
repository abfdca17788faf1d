"""The evidence rules: benefit counts only on held-out Cases, and harm on all Cases in scope."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from hugskill.cases.archive import Archive, batches
from hugskill.cases.cards import Card
from hugskill.cases.case import Case
from hugskill.cases.sessions import sessions_of
from hugskill.grouping import grouped
from hugskill.library.config import Config
from hugskill.library.lessons import Lesson
from hugskill.ontology.recorded_runs import looks_back, masks_of
from hugskill.ontology.requirements import After, Fresh, Holds
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.replay.excerpt_flags import flags_in_any
from hugskill.replay.sample import sample_of
from hugskill.text import count, digest
from hugskill.traces.splitting import did_fail, shows_no_outcome
from hugskill.traces.word_filters import has_any

CallRef = tuple[str, int | None]
"""A Case's id and the number of a call in it."""
Projects = frozenset[str] | None


class Flagged(NamedTuple):
    """A call that a guard flags, and whether it went on to fail."""

    case: str
    number: int | None
    did_fail: bool


@dataclass(frozen=True)
class GuardResult:
    """The calls that one guard flags in so many Cases: those that failed, and those that worked."""

    cases: int
    failed: tuple[CallRef, ...]
    worked: tuple[CallRef, ...]

    @classmethod
    def of(cls, cases: int, flagged: Iterable[Flagged]) -> "GuardResult":
        """Sort flagged calls by whether they failed."""
        call_refs = {(one.case, one.number): one.did_fail for one in flagged}
        return cls(
            cases,
            *(tuple(call_ref for call_ref in call_refs if call_refs[call_ref] == wanted) for wanted in (True, False)),
        )

    @property
    def false_share(self) -> float:
        """The share of the flagged calls that had worked."""
        return len(self.worked) / ((len(self.failed) + len(self.worked)) or 1)

    def among(self, ids: set[str]) -> "GuardResult":
        """Return the part of the result that is in these Cases."""
        return GuardResult(
            len(ids),
            *(
                tuple(call_ref for call_ref in call_refs if call_ref[0] in ids)
                for call_refs in (self.failed, self.worked)
            ),
        )


class Evidence:
    """The Cases that a change is judged on. hugskill's own replays are never among them.

    Nothing is mined from an excerpt, and it proves only the lesson that it was cut for.
    """

    def __init__(self, archive: Archive, config: Config) -> None:
        self.archive, self._config = archive, config
        self.sessions = sessions_of([*archive.cards.values(), *archive.absorbed.values()])
        self.cards = {name: card for name, card in archive.cards.items() if not card.is_replay}
        self.projects: dict[str, list[Card]] = {}
        self._cut_for: dict[str, list[Card]] = {}
        for card in self.cards.values():
            self.projects.setdefault(card.project, []).append(card)
            for name in dict.fromkeys(card.cut_for):
                self._cut_for.setdefault(name, []).append(card)
        self._samples: dict[str, list[Card]] = {}
        self._threads: dict[Projects, list[list[Card]]] = {}
        self._also: frozenset[str] = frozenset()
        self._last: tuple[object, list[Case]] = None, []

    def including(self, ids: Iterable[str]) -> "Evidence":
        """Return the same evidence with these Cases in the sample, whatever their age."""
        evidence = copy(self)
        evidence._also = frozenset(ids)
        return evidence

    def only(self, cases: Sequence[Case]) -> "Evidence":
        """Return the evidence as it would be with just these Cases. They stay in memory, and nothing is stored."""
        return Evidence(self.archive.only(cases), self._config)

    def in_scope(self, projects: Projects) -> list[Card]:
        """Return the cards of these projects, or of all."""
        if projects and len(projects) == 1:
            return self.projects.get(next(iter(projects)), [])
        return [card for card in self.cards.values() if projects is None or card.project in projects]

    def whole(self, project: str) -> list[Card]:
        """Return the cards of a project's Cases, without those of which there are only excerpts."""
        return [card for card in self.projects.get(project, ()) if not card.is_excerpt]

    def excerpts_for(self, name: str) -> list[Card]:
        """Return the cards of the Cases of which there are only excerpts, one of them for this lesson or guard."""
        return self._cut_for.get(name, [])

    def cases_for(self, lesson: Lesson) -> list[Case]:
        """Return the Cases that can prove a lesson, oldest first: its project's sample, and its own excerpts."""
        excerpted = self.load(card.id for card in self.excerpts_for(lesson.id) if card.project == lesson.project)
        cases, parts = self.cases_of(lesson.project), [case.cut_for(lesson.id) or case for case in excerpted]
        return sorted([*cases, *parts], key=lambda case: case.order) if parts else cases

    def sample(self, project: str) -> list[Card]:
        """Return a project's sample, oldest first: all its whole Cases, or past `max_cases` the newest and those with
        what recurs.
        """
        if project not in self._samples:
            cards, config = self.whole(project), self._config
            self._samples[project] = sample_of(cards, self.sessions, config.max_cases, config.min_sessions)
        named = filter(None, map(self.cards.get, self._also))
        more = (card for card in named if card.project == project and not card.is_excerpt)
        return sorted(
            {card.id: card for card in (*self._samples[project], *more)}.values(), key=lambda card: card.order
        )

    def stamp(self, project: str) -> str:
        """Return a hash that changes whenever a project's sample does."""
        return digest([(card.stamp, self.sessions[card.id]) for card in self.sample(project)], length=32)

    def cases_of(self, project: str) -> list[Case]:
        """Return the Cases in a project's sample.

        The last project's are kept, with all that was worked out from them.
        """
        if self._last[0] != (project, self._also):
            self._last = (project, self._also), self.load(card.id for card in self.sample(project))
        return self._last[1]

    def one_each(self, cases: Iterable[Case]) -> list[Case]:
        """Return the first Case of each independent session."""
        first: dict[str, Case] = {}
        for case in cases:
            first.setdefault(self.sessions[case.id], case)
        return list(first.values())

    def load(self, ids: Iterable[str]) -> list[Case]:
        """Load those of these Cases that count as evidence."""
        return self.archive.load(name for name in ids if name in self.cards)

    def replayable(self, cards: Iterable[Card]) -> Iterator[list[Case]]:
        """Load Cases a few at a time, and never a session in two parts."""
        for sessions in batches(_threads(cards), 100):
            yield self.load(card.id for session in sessions for card in session)

    def within_reach(self, rules: Sequence[Rule], projects: Projects) -> list[Card]:
        """Return the cards of the sessions that have a call which these Rules could be about."""
        masks = {mask for rule in rules for mask in masks_of(rule)}
        if projects not in self._threads:
            self._threads[projects] = _threads(self.in_scope(projects))
        threads = self._threads[projects]
        return [card for thread in threads if any(has_any(one.words, masks) for one in thread) for card in thread]

    def flagged(self, rules: Sequence[Rule]) -> list[Flagged]:
        """Return the calls that one guard flags in all Cases in its scope. Only changed sessions are read again."""
        logic = digest(list(map(logic_of, rules)), length=32)
        memo, slot = self.archive.memo, ("flags", sorted({(rule.id, bool(rule.spec)) for rule in rules}))
        reached = self.within_reach(rules, rules[0].projects)
        if self.excerpts_for(guard := rules[0].id):
            # Its harm was measured on whole Cases. Calls that were picked for other lessons would skew the share.
            reached = [card for card in reached if not card.is_excerpt or guard in card.cut_for]
        threads = {"".join(card.stamp for card in one): one for one in _threads(reached)}
        kept = memo.get(slot) if threads else None
        known: dict[str, list[Flagged]] = kept[1] if kept and kept[0] == logic else {}
        if new := {card.id: key for key, thread in threads.items() if key not in known for card in thread}:
            known = {key: known.get(key, []) for key in threads}
            for cases in self.replayable(self.cards[name] for name in new):
                for one in _flagged(rules, cases):
                    known[new[one.case]].append(one)
            memo.put(slot, (logic, known))
        return [one for key in threads for one in known[key]]

    def trial_in(self, project: str, rules: Sequence[Rule]) -> GuardResult:
        """Try a guard that is not yet written on all of a project's Cases."""
        return self.trial([rule._replace(projects=frozenset([project])) for rule in rules])

    def trial(self, rules: Sequence[Rule]) -> GuardResult:
        """Try one guard on all Cases in its scope."""
        return GuardResult.of(len(self.in_scope(rules[0].projects)), self.flagged(rules))


def logic_of(rule: Rule) -> object:
    """Return all that decides which calls a Rule flags, and how harshly."""
    about = [getattr(rule.selector, name) for name in ("tools", "commands", "exact", "edits", "targets")]
    return rule.id, rule.spec, rule.mode, rule.stage, sorted(rule.projects or "*"), about


def _threads(cards: Iterable[Card]) -> list[list[Card]]:
    """Group the Runs that share a history: the tasks of one session."""
    threads: dict[object, list[Card]] = defaultdict(list)
    for card in cards:
        threads[(card.project, card.session) if card.session and not card.parent else card.id].append(card)
    return list(threads.values())


def _flagged(rules: Sequence[Rule], cases: list[Case]) -> Iterator[Flagged]:
    """Yield the calls that a guard flags, in the order of time.

    Miners and checks try one guard many times. If it judges each call alone, a Case keeps what it flags there.
    """
    if any(map(looks_back, rules)) or any(case.excerpts for case in cases):
        return _replayed(rules, cases)
    logic = {project: _logic_in(project, rules) for project in {case.run.project for case in cases}}
    new = [case for case in cases if logic[case.run.project] not in case.worked_out]
    found = grouped(_replayed(rules, new), lambda one: one.case)
    for case in new:
        case.worked_out[logic[case.run.project]] = found.get(case.id, ())
    flagging = (case for case in cases if case.worked_out[logic[case.run.project]])
    in_order = sorted(flagging, key=lambda case: case.run.time or "")
    return (one for case in in_order for one in case.worked_out[logic[case.run.project]])


def _logic_in(project: str | None, rules: Sequence[Rule]) -> str:
    """Return all that decides what Rules that do not look back flag in a project. Their names and wording do not."""
    logic = repr(
        [
            (
                rule.stage,
                [getattr(rule.selector, name) for name in ("tools", "commands", "exact", "edits", "targets")],
                [condition.source for condition in rule.when],
                [need.condition.source if isinstance(need, Holds) else need for need in rule.requirements],
            )
            for rule in rules
            if rule.projects is None or project in rule.projects
        ]
    )
    return sys.intern(logic)


def _replayed(rules: Sequence[Rule], cases: list[Case]) -> Iterator[Flagged]:
    for flag in flags_in_any(RuleSet(rules), cases):
        if not shows_no_outcome(flag.call):
            yield Flagged(cases[flag.run].id, flag.number, did_fail(flag.call))


def try_guard(rules: list[Rule], cases: list[Case]) -> GuardResult:
    """Try a guard on just these Cases."""
    return GuardResult.of(len(cases), _flagged(rules, cases))


def has_started_to_work(trial: GuardResult, evidence: Evidence) -> bool:
    """Say whether the calls that a guard flags have worked in two sessions since they last failed."""
    last = max((evidence.cards[case_id].order for case_id, _ in trial.failed), default=None)
    since = {evidence.sessions[case_id] for case_id, _ in trial.worked if last and evidence.cards[case_id].order > last}
    return len(since) > 1


def false_flags(rules: list[Rule], trial: GuardResult, evidence: Evidence, config: Config) -> str | None:
    """Return why a guard against calls that fail does too much harm, if it does."""
    if trial.false_share <= config.max_false_flags:
        return None
    total = count(len(trial.worked) + len(trial.failed), "call")
    return f"{len(trial.worked)} of the {total} that it flags had worked, and at most {config.max_false_flags:.0%} may"


def stopped_runs(rules: list[Rule], trial: GuardResult, evidence: Evidence, config: Config) -> str | None:
    """Return why a guard against calls that would work, and spoil the Run, does too much harm, if it does."""
    if not (stopped := {case_id for case_id, _ in trial.worked if evidence.cards[case_id].outcome != "failure"}):
        return None
    covering = [rule._replace(when=(), requirements=(_Always(),), spec={}) for rule in rules]
    reached = {one.case for one in evidence.flagged(covering)}
    covered = {case_id for case_id in reached if evidence.cards[case_id].outcome != "failure"}
    if len(stopped) <= config.max_stopped_runs * len(covered):
        return None
    return (
        f"it stops working calls in {len(stopped)} of the {count(len(covered), 'good Run')} that it covers, and at most"
        f" {config.max_stopped_runs:.0%} may"
    )


def harm_by_form(rules: list[Rule], trial: GuardResult, evidence: Evidence, config: Config) -> str | None:
    """Judge a guard on the order of calls by the Runs that it stops, and any other by its false flags."""
    is_about_order = any(isinstance(need, After | Fresh) for rule in rules for need in rule.requirements)
    return (stopped_runs if is_about_order else false_flags)(rules, trial, evidence, config)


class _Always:
    def breach(self, moment: object) -> str:
        """Return how the call falls short of this, or None."""
        return "covered"


Trial = GuardResult
"""The name that the first release gave it, kept for programs that import it."""
