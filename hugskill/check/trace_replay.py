"""Replay a change to the library over recorded Cases, under the evidence rules."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hugskill.check.execution import Execution
from hugskill.findings import Finding, Level
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.lessons.pitfalls.kind import PITFALL
from hugskill.lessons.proof import benefit_of
from hugskill.lessons.registry import kind_of
from hugskill.library.config import Config
from hugskill.library.lessons import LESSONS, Lesson, read_lessons
from hugskill.library.notes import read_notes
from hugskill.library.skills import Skill, read_skills, skill_name_in
from hugskill.ontology.packs import is_guard
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.ranking.search import Index
from hugskill.replay.benefits import Benefit, RecallComparison
from hugskill.replay.evidence import Evidence, GuardResult, harm_by_form, has_started_to_work, try_guard
from hugskill.replay.lost_advice import lost_advice
from hugskill.replay.overrides import holds_of
from hugskill.text import count, digest, listed

_OWN_CASES = 30
"""How many of its newest Cases a Skill's recall is tried on."""


@dataclass
class Replay:
    """What replaying a change showed: each lesson's benefit, and what each guard flags."""

    cases: int = 0
    """How many were in scope."""
    cases_added: int = 0
    benefits: list[Benefit] = field(default_factory=list)
    trials: dict[str, GuardResult] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    ran: bool = False
    execution: Execution = field(default_factory=Execution)
    excerpts: int = 0
    """Of how many Cases in scope this clone has only excerpts."""
    measured_elsewhere: str = ""
    """Where the Cases that a Proposal rests on are private to its proposer, a sentence that says so."""

    def add(self, execution: Execution) -> None:
        """Take in the results of running code. What a real agent has shown needs no more recorded Cases."""
        self.execution = execution
        kept = (
            finding for finding in self.findings if not (self._helped_an_agent and finding.rule == "short-of-evidence")
        )
        self.findings = [*kept, *execution.findings]

    @property
    def _helped_an_agent(self) -> bool:
        return self.execution.agent is not None and self.execution.agent.judgement.verdict == "pass"

    @property
    def is_proven(self) -> bool:
        """Whether every lesson has shown its benefit, or a real agent did better with the change."""
        return self._helped_an_agent or (
            bool(self.benefits) and not any(benefit.shortfall for benefit in self.benefits)
        )

    @property
    def summary(self) -> str:
        """One sentence on what was replayed and run."""
        if not self.ran:
            return "Nothing was replayed, and no agent ran."
        tests, agent = self.execution.tests, self.execution.agent
        sandboxed = f"; {count(len(tests), 'test')} in the sandbox" if tests else ""
        real = f"a real agent ran {count(len(agent.made), 'time')}" if agent else "no agent ran"
        cut = f", {self.excerpts:,} of them in excerpts" if self.excerpts else ""
        return f"Trace replay over {count(self.cases, 'recorded Case')}{cut}{sandboxed}; {real}."

    @property
    def flag_counts(self) -> str:
        """What the guards flag together, as a sentence, or "" if none was tried."""
        failed, worked = (
            sum(len(getattr(trial, side)) for trial in self.trials.values()) for side in ("failed", "worked")
        )
        flagged = f"{count(failed, 'call')} that failed and {worked:,} that worked"
        return f"In {count(self.cases, 'Case')}, its guards flagged {flagged}." if self.trials else ""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        guards = [
            {"id": guard, "flagged_failed": len(trial.failed), "flagged_worked": len(trial.worked)}
            for guard, trial in self.trials.items()
        ]
        return {
            "kind": "agent" if self.execution.agent else "trace" if self.ran else "none",
            "agent": bool(self.execution.agent),
            **({"agent_replay": self.execution.agent.to_json()} if self.execution.agent else {}),
            "tests": [test.to_json() for test in self.execution.tests],
            "cases": self.cases,
            "cases_added": self.cases_added,
            "evidence": "proven" if self.is_proven else "unproven",
            "lessons": [benefit.to_json() for benefit in self.benefits],
            "guards": guards,
            "excerpts": self.excerpts,
            "measured_elsewhere": self.measured_elsewhere or None,
            "summary": f"{self.summary} {self.measured_elsewhere}".rstrip(),
        }


@dataclass(frozen=True)
class LibraryVersion:
    """The library without a change, or with it."""

    tree: Tree
    rules: RuleSet

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """Its Skills and Workflows, by folder."""
        return {skill.folder: skill for skill in read_skills(self.tree)}

    @cached_property
    def index(self) -> Index:
        """A search index of its Skills, in memory."""
        return Index.of(self.skills.values())

    @cached_property
    def stamp(self) -> str:
        """A hash that changes whenever recall might."""
        return digest([(skill.path, skill.front.value, skill.body) for skill in self.skills.values()], length=32)

    def guards(self) -> dict[str, list[Rule]]:
        """Return the Rules of its Skills' guards, by id."""
        found: dict[str, list[Rule]] = {}
        for rule in filter(is_guard, self.rules.rules):
            found.setdefault(rule.id, []).append(rule)
        return found

    def lessons(self) -> dict[Lesson, str]:
        """Return each lesson with the folder of its Skill, or the path of its Note."""
        notes = {note.lesson: note.path for note in read_notes(self.tree) if note.learned_from}
        return {lesson: folder for folder, lessons in read_lessons(self.tree).items() for lesson in lessons} | notes


def replay_library(
    before: LibraryVersion,
    after: LibraryVersion,
    folders: set[str],
    evidence: Evidence,
    config: Config,
    is_learned: bool,
) -> Replay:
    """Replay a change: the harm of its guards, the benefit of its lessons, and what it would break.

    `folders` are those of the Skills and Workflows that change.
    """
    old, new = before.guards(), after.guards()
    known, lessons = before.lessons(), after.lessons()
    changed = {guard: rules for guard, rules in new.items() if _logic(rules) != _logic(old.get(guard, []))}
    scopes = [
        skill.projects for version in (before, after) for skill in version.skills.values() if skill.folder in folders
    ]
    projects = frozenset(project for scope in scopes for project in scope) if scopes and all(scopes) else None
    in_scope = evidence.in_scope(projects)
    replay = Replay(len(in_scope), ran=True, excerpts=sum(card.is_excerpt for card in in_scope))
    for guard, rules in changed.items():
        tried = replay.trials[guard] = evidence.trial(rules)
        replay.cases = max(replay.cases, tried.cases)
        if harm := _harm_of(guard, rules, tried, lessons, evidence, config):
            example = "call {1} of {0}".format(*tried.worked[0])
            replay.findings.append(
                _about(
                    rules[0],
                    "harm",
                    f"The guard {guard} does harm: {harm}. See {example}.",
                    "Narrow it, or its projects.",
                )
            )
        if is_learned and any(rule.mode != "warn" for rule in rules):
            replay.findings.append(
                _about(
                    rules[0],
                    "learned-mode",
                    f"The learned guard {guard} is not in mode warn.",
                    "Raise it in a Proposal of your own.",
                )
            )
    for lesson, folder in lessons.items():
        if lesson not in known:
            trial = replay.trials.get(lesson.guard, GuardResult(0, (), ())) if lesson.guard else None
            replay.benefits.append(benefit := _benefit(lesson, folder, trial, before, after, evidence, config))
            replay.findings += [_shortfall(benefit, folder)] if benefit.shortfall and is_learned else []
    for folder in sorted(folders & before.skills.keys() & after.skills.keys()):
        replay.findings += lost_advice(before.skills[folder], after.skills[folder], evidence)
    if is_learned and not replay.benefits:
        replay.findings.append(
            Finding(
                "short-of-evidence",
                "It is marked as learned, and records no new lesson.",
                "Run `hugskill learn` again.",
                "pending",
            )
        )
    replay.findings += _regressions(
        {
            guard: rules
            for guard, rules in old.items()
            if guard in changed or guard not in new
            # A guard that agents override handles nothing, so nothing is lost with it.
            if not holds_of(guard, evidence).is_overridden(config)
        },
        after,
        evidence,
    )
    replay.findings += _displaced(before, after, evidence)
    return replay


def hidden_harm(after: LibraryVersion, replay: Replay, own: Evidence, config: Config) -> Iterator[Finding]:
    """Yield the harm that the Cases which a branch brings would cover up. `own` is the evidence without them.

    They may outweigh a few flags, as true Cases do. They may not take one away, by posing as part of a session.
    """
    guards, lessons = after.guards(), after.lessons()
    failing = [(finding.path, finding.line) for finding in replay.findings if finding.rule == "harm"]
    for guard, trial in replay.trials.items():
        rules = guards[guard]
        alone = own.trial(rules).among({card.id for card in own.cards.values() if not card.is_excerpt})
        harm = _harm_of(guard, rules, alone, lessons, own, config)
        if harm and (rules[0].path, rules[0].line) not in failing:
            message = f"Without the Cases that this brings, the guard {guard} does harm: {harm}."
            level: Level = "warning" if set(alone.worked) <= set(trial.worked) else "error"
            yield _about(rules[0], "harm", message, "Read those Cases.")._replace(level=level)


def _harm_of(
    guard: str, rules: list[Rule], trial: GuardResult, lessons: Iterable[Lesson], evidence: Evidence, config: Config
) -> str | None:
    """Return why a guard does harm, or None.

    A learned one is judged as its kind says, and a hand-written one by its form.
    """
    judges = (kind_of(lesson).harm for lesson in lessons if lesson.guard == guard)
    return next(judges, harm_by_form)(rules, trial, evidence, config)


def _benefit(
    lesson: Lesson,
    folder: str,
    trial: GuardResult | None,
    before: LibraryVersion,
    after: LibraryVersion,
    evidence: Evidence,
    config: Config,
) -> Benefit:
    """Prove a lesson on its project's sample. The result is kept for as long as that sample stands."""
    excerpts = evidence.excerpts_for(lesson.id)
    sampled = trial.among({card.id for card in (*evidence.sample(lesson.project), *excerpts)}) if trial else None
    drawn = [evidence.sessions.get(case_id) for case_id in lesson.learned_from]
    pages = [version.stamp for version in (before, after) if kind_of(lesson).needs_recall]
    return evidence.archive.memo.of(
        ("benefit", folder, lesson.id, lesson.kind),
        (lesson, drawn, sampled, evidence.stamp(lesson.project), [card.stamp for card in excerpts], pages, config),
        lambda: benefit_of(
            lesson, sampled, evidence, config, RecallComparison(before.index, after.index, skill_name_in(folder))
        ),
    )


def _logic(rules: list[Rule]) -> list[Any]:
    return [(rule.spec, rule.projects, rule.mode) for rule in rules]


def _about(rule: Rule, name: str, message: str, fix: str) -> Finding:
    return Finding(name, message, fix, path=rule.path, line=rule.line)


def _shortfall(benefit: Benefit, folder: str) -> Finding:
    fix = "Ingest more Runs and run `hugskill learn` again, or take it on with `hugskill propose --as-own ID`."
    message = f"{benefit.lesson.summary}: {benefit.shortfall}."
    return Finding("short-of-evidence", message, fix, "pending", folder + (LESSONS if folder.endswith("/") else ""))


def _regressions(replaced: dict[str, list[Rule]], after: LibraryVersion, evidence: Evidence) -> list[Finding]:
    """Find the failed calls that a guard of the base flags and nothing would any more, unless they now work."""
    findings = []
    for guard, rules in replaced.items():
        if has_started_to_work(trial := evidence.trial(rules), evidence):
            continue
        rest = [rule for rule in after.rules.rules if rule.mode != "log"]
        sessions = {evidence.sessions[case_id] for case_id, _ in trial.failed}
        handled = (card for card in evidence.in_scope(rules[0].projects) if evidence.sessions[card.id] in sessions)
        still = [call_ref for cases in evidence.replayable(handled) for call_ref in try_guard(rest, cases).failed]
        if lost := sorted({case_id for case_id, _ in set(trial.failed) - set(still)}):
            message = (
                f"{count(len(lost), 'Case')} that {guard} handled would no longer be handled, such as"
                f" {listed(lost[:3])}."
            )
            findings.append(
                _about(
                    rules[0], "regression", message, "Keep the guard, or undo its Proposal with `hugskill rollback`."
                )
            )
    return findings


def _displaced(before: LibraryVersion, after: LibraryVersion, evidence: Evidence) -> list[Finding]:
    """Find the Skills that recall gave for most of their own Cases, and would give for them no more."""
    remaining = {skill.name: skill for skill in after.skills.values() if not skill.is_faded}
    own = {
        (skill_name_in(folder), case_id)
        for lesson, folder in before.lessons().items()
        if kind_of(lesson).is_method or kind_of(lesson) is PITFALL
        for case_id in lesson.learned_from
    }
    own |= {(name, card.id) for card in evidence.cards.values() for name in card.skills}
    known = sorted(
        (pair for pair in own if pair[0] in remaining and pair[1] in evidence.cards),
        key=lambda pair: evidence.cards[pair[1]].order,
    )
    pairs = [pair for group in grouped(known, lambda pair: pair[0]).values() for pair in group[-_OWN_CASES:]]
    had: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    for (name, _), case in zip(pairs, evidence.archive.each(case_id for _, case_id in pairs), strict=True):
        was, now = (
            any(hit.doc.name == name for hit in index.search(case.run.task, project=case.project))
            for index in (before.index, after.index)
        )
        had[name] += was
        lost[name] += was and not now
    return [
        Finding(
            "recall",
            f"{name} would drop out of recall for {lost[name]} of its own {count(had[name], 'Case')}.",
            "Make each description say what only that Skill is for.",
            path=remaining[name].path,
        )
        for name in lost
        if 2 * lost[name] > had[name]
    ]
