"""The facts by which a reviewer decides on a Proposal, beside its verdict and findings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from hugskill.attribution.weighing import Attributor
from hugskill.cases.case import Case, Owner, case_id_in
from hugskill.check.rule_changes import RuleChanges
from hugskill.check.trace_replay import LibraryVersion, Replay
from hugskill.git.diffs import Diff, diffs_of
from hugskill.git.repository import Changes
from hugskill.git.tree import CASES, NOTES, Tree
from hugskill.ledger.open_proposals import Proposal
from hugskill.lessons.drafted.errors import meetings
from hugskill.lessons.project import Library, Project
from hugskill.lessons.proof import quotes_for
from hugskill.lessons.registry import kind_of
from hugskill.library.config import Config
from hugskill.library.skills import PAGE, folder_of, parse_loosely, skill_name_in
from hugskill.ontology.rules import Rule
from hugskill.ranking.stages import tokens_in
from hugskill.replay.benefits import Benefit, RecallComparison
from hugskill.replay.evidence import Evidence, false_flags, try_guard
from hugskill.replay.quotes import Quote
from hugskill.text import count, one_line

_MOST_TASKS = 200
"""How many held-out tasks recall is tried on."""
_OWNERS: dict[str, Owner] = {"workflow": "orchestration", "memory": "memory"}


class CheckInputs(NamedTuple):
    """What a Proposal was judged on."""

    before: LibraryVersion
    after: LibraryVersion
    evidence: Evidence
    config: Config


class Measure(NamedTuple):
    """A figure without the change and with it, out of a total if it has one."""

    name: str
    before: int
    after: int
    of: int | None = None


class Affected(NamedTuple):
    """A past task that the change would have touched, and how."""

    case: str
    task: str
    how: str


@dataclass(frozen=True)
class ReviewFacts:
    """What a reviewer reads beside the verdict."""

    lessons: list[str]
    """A sentence each."""
    owner: Owner
    why: str
    evidence: list[Quote]
    held_out: int
    """How many Cases the measures are of."""
    measures: list[Measure]
    affected: list[Affected] | None
    """None where nothing was replayed."""
    tokens: list[Measure]
    diffs: list[Diff]
    undo: str

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {
            name: [item._asdict() if isinstance(item, tuple) else item for item in value]  # type: ignore[attr-defined]
            if isinstance(value, list)
            else value
            for name, value in vars(self).items()
        }


def review_facts_of(
    proposal: Proposal,
    base: Tree,
    changes: Changes,
    replay: Replay,
    rules: RuleChanges | None,
    inputs: CheckInputs | None,
) -> ReviewFacts:
    """Gather the facts for a Proposal's reviewer. Without `inputs`, nothing was replayed."""
    folders = {folder for path in changes if (folder := folder_of(path))}
    tokens, diffs, undo = _tokens(base, changes), diffs_of(base, changes), _undo(proposal)
    if not inputs:
        return ReviewFacts([proposal.title], *_owner(proposal, [], [], None), [], 0, [], None, tokens, diffs, undo)
    evidence = inputs.evidence
    held_out = _held_out(replay.benefits, evidence)
    # A reader can open only the Cases that the base has or the Proposal brings.
    first = {*proposal.cases, *(card.id for card in evidence.cards.values() if card.shared)}
    pages = {case_id_in(path): path for path in changes if path.endswith(PAGE)}
    quotes = [
        quote._replace(path=pages.get(quote.case, quote.path))
        for benefit in replay.benefits
        for quote in quotes_for(benefit, evidence, first)
    ]
    return ReviewFacts(
        list(dict.fromkeys(f"{benefit.lesson.summary}." for benefit in replay.benefits)) or [proposal.title],
        *_owner(proposal, replay.benefits, quotes, inputs),
        quotes,
        len(held_out),
        list(_measures(replay.benefits, held_out, folders, inputs)) if held_out else [],
        _affected(replay, rules, folders, evidence),
        tokens,
        diffs,
        undo,
    )


def _owner(
    proposal: Proposal, benefits: list[Benefit], quotes: list[Quote], inputs: CheckInputs | None
) -> tuple[Owner, str]:
    if proposal.origin == "upkeep":
        return "memory", "It is upkeep, which teaches nothing new."
    if not proposal.is_learned or not benefits or not inputs:
        made = "imported" if proposal.origin == "imported" else "proposed"
        return (
            "none",
            f"It was not learned from Runs. It was {made} by {', '.join(sorted(proposal.authors)) or 'hand'}.",
        )
    lesson, owner = benefits[0].lesson, _OWNERS.get(proposal.kind, "skill")
    library = Library(inputs.before.tree, inputs.before.rules)
    attributor = Attributor(Project(lesson.project, inputs.evidence, inputs.config, library))
    cases = inputs.evidence.load(quote.case for quote in quotes if quote.lesson == lesson.id)
    verdicts = (
        f" In {case.id}: {verdict.evidence}"
        for case in cases
        if (verdict := attributor.verdict(case)).owner == owner
        and (
            not lesson.triggers
            or any(lesson.explains(one) and one.step.number == verdict.call for one in case.failures)
        )
    )
    reason = kind_of(lesson).reason
    return owner, reason + (next(verdicts, "") if lesson.triggers or owner == "orchestration" else "")


def _held_out(benefits: list[Benefit], evidence: Evidence) -> list[Case]:
    """Return the Cases of the sessions that the leading lesson was not drawn from."""
    if not benefits:
        return []
    lesson = benefits[0].lesson
    drawn = {evidence.sessions.get(case_id) for case_id in lesson.learned_from}
    excerpted = {card.id for benefit in benefits for card in evidence.excerpts_for(benefit.lesson.id)}
    cases = [*evidence.cases_of(lesson.project), *evidence.load(sorted(excerpted))]
    return [case for case in cases if evidence.sessions[case.id] not in drawn]


def _measures(benefits: list[Benefit], cases: list[Case], folders: set[str], inputs: CheckInputs) -> Iterator[Measure]:
    versions, lessons = (inputs.before, inputs.after), [benefit.lesson for benefit in benefits]
    was, now = (try_guard(_guards(version, folders), cases) for version in versions)
    repeats = {
        (case.id, failure.step.number): [lesson for lesson in lessons if lesson.explains(failure)]
        for case in cases
        for failure in case.failures
    }
    for case in cases:
        for setback in case.setbacks:
            if known := [lesson for lesson in lessons if lesson.cause and setback.shows(lesson.cause)]:
                repeats[case.id, setback.step.number] = known
        for lesson in (lesson for lesson in lessons if lesson.model and lesson.guard):
            repeats |= {(case.id, setback.step.number): [lesson] for setback in meetings(lesson, case)}
    if guarded := {call_ref for call_ref, known in repeats.items() if any(lesson.guard for lesson in known)}:
        name = "Repeats of the mistake that are flagged before the call"
        yield Measure(name, len(guarded.intersection(was.failed)), len(guarded.intersection(now.failed)), len(guarded))
    if unguarded := [known for known in repeats.values() if known and not any(lesson.guard for lesson in known)]:
        kept = [lesson for lesson in inputs.before.lessons() if lesson.fix]
        had = sum(
            any(old.keys & new.keys and old.fix == new.fix for old in kept for new in known) for known in unguarded
        )
        yield Measure("Repeats of the error that have this fix on record", had, len(unguarded), len(unguarded))
    if any(lesson.guard for lesson in lessons):
        failed = {case.id for case in cases if case.outcome == "failure"}
        if failed and any(kind_of(lesson).harm is not false_flags for lesson in lessons):
            flagged = (failed.intersection(case_id for case_id, _ in (*one.failed, *one.worked)) for one in (was, now))
            yield Measure("Failed Runs with a flagged call", len(next(flagged)), len(next(flagged)), len(failed))
        good = {case.id for case in cases} - failed
        stopped = (good.intersection(case_id for case_id, _ in trial.worked) for trial in (was, now))
        yield Measure("Good Runs in which a working call is flagged", len(next(stopped)), len(next(stopped)), len(good))
    if len(folders) == 1 and kind_of(lessons[0]).needs_recall:
        recall = RecallComparison(inputs.before.index, inputs.after.index, skill_name_in(next(iter(folders))))
        tasks = [case for case in cases if kind_of(lessons[0]).is_about(lessons[0], case)][-_MOST_TASKS:]
        found = (
            sum(recall.finds(case, version.index, kind_of(lessons[0]).only_describes) for case in tasks)
            for version in versions
        )
        yield Measure("Tasks of its kind that recall it in the top three", next(found), next(found), len(tasks))


def _guards(version: LibraryVersion, folders: set[str]) -> list[Rule]:
    return [rule for rules in version.guards().values() for rule in rules if folder_of(rule.path or "") in folders]


def _affected(replay: Replay, rules: RuleChanges | None, folders: set[str], evidence: Evidence) -> list[Affected]:
    """Return the Cases that the change would have touched. What could be harm comes first."""
    names, trials = {skill_name_in(folder) for folder in folders}, replay.trials.values()
    ways: dict[str, Iterable[str]] = {
        "a call is newly allowed": (call["case"] for call in (rules.newly_allowed if rules else ())),
        "a call is newly stopped": (call["case"] for call in (rules.newly_stopped if rules else ())),
        "a call that worked is flagged": (case_id for trial in trials for case_id, _ in trial.worked),
        "a call that failed is flagged": (case_id for trial in trials for case_id, _ in trial.failed),
        "the task is of its kind": (
            case.id
            for lesson in (benefit.lesson for benefit in replay.benefits[:1])
            if kind_of(lesson).is_method
            for case in evidence.cases_for(lesson)
            if kind_of(lesson).is_about(lesson, case)
        ),
        "the lesson holds": (case_id for benefit in replay.benefits for case_id in benefit.helped),
        "this Skill was loaded": (card.id for card in evidence.cards.values() if names.intersection(card.skills)),
    }
    found: dict[str, str] = {}
    for how, cases in ways.items():
        found |= {case_id: how for case_id in cases if case_id not in found and case_id in evidence.cards}
    cards = ((evidence.cards[case_id], how) for case_id, how in found.items())
    return [Affected(one.id, one_line(one.task, 100) or "(excerpt)" * one.is_excerpt, how) for one, how in cards]


def _tokens(base: Tree, changes: Changes) -> list[Measure]:
    """Estimate what the change costs in tokens.

    A host lists every description in each prompt, and reads a page on demand.
    """
    paths = [path for path in changes if path.endswith((f"/{PAGE}", "SOUL.md")) or path.startswith(NOTES)]
    paths = [path for path in paths if not path.startswith(CASES)]
    sizes = {"In every prompt, as its description": [0, 0], "When it is loaded or recalled": [0, 0]}
    listed, loaded = sizes.values()
    for at, tree in enumerate((base, base.changed(changes))):
        for page in (parse_loosely(path, file.data) for path in paths if (file := tree.file(path))):
            is_listed = bool(folder_of(page.path)) and not page.is_faded and not page.only_guards
            listed[at] += tokens_in(f"{page.name}: {page.description}") if is_listed else 0
            loaded[at] += tokens_in(page.body) if not page.only_guards else 0
    return [Measure(name, *pair) for name, pair in sizes.items() if any(pair)]


def _undo(proposal: Proposal) -> str:
    if proposal.undoes:
        return "`hugskill learn --again` or `hugskill propose` brings it back."
    cases = (
        f" Its evidence from {count(len(proposal.cases), 'Case')} would stay in git's history."
        if proposal.cases
        else ""
    )
    return f"`hugskill rollback {proposal.id}` reverts it.{cases}" if proposal.files else f"It cannot be undone.{cases}"
