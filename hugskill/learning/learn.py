"""From Cases to Proposals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hugskill.cases.case import case_folder
from hugskill.cases.casebook import Ingested, changed_cases, ingest, ingested_of
from hugskill.cases.intake import Intake
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.findings import errors_in
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.learning.hub_learner import HubLearner
from hugskill.learning.model_contrast import contrasted
from hugskill.learning.model_wording import reworded
from hugskill.learning.project_learner import PriorDecisions
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import Proposal, open_proposals
from hugskill.lessons.drafts import Declined, Draft
from hugskill.lessons.project import InstructionsFile, Library, Project
from hugskill.library.skills import folder_of, skill_name_in
from hugskill.model.asking import Model, model_of
from hugskill.progress import Progress, no_progress
from hugskill.proposals.branches import unused_id, write_proposal
from hugskill.replay.benefits import Benefit, enough_cases, most_cases
from hugskill.replay.evidence import Evidence
from hugskill.text import count


@dataclass(frozen=True)
class Learned:
    proposals: list[tuple[Report, Draft]]
    declined: list[Declined]
    cases: int
    sessions: int
    sampled: list[str]
    """The projects with more than `max_cases`, whose counts are of a sample."""
    ingested: Ingested
    is_dry_run: bool
    frictions: Sequence[dict[str, Any]] = ()
    """What keeps costing sessions something, with or without a lesson, the most widespread first in each project."""

    def to_json(self) -> dict[str, Any]:
        return {
            "proposals": [
                {
                    **report.brief(),
                    "lessons": [
                        {
                            "id": lesson.id,
                            "kind": lesson.kind,
                            "summary": lesson.summary,
                            "text": lesson.text,
                            **seen.to_json(),
                        }
                        for lesson, seen in zip(draft.lessons, draft.seen, strict=True)
                    ],
                }
                for report, draft in self.proposals
            ],
            "declined": [item.to_json() for item in self.declined],
            "frictions": list(self.frictions),
            "cases": self.cases,
            "sessions": self.sessions,
            "sampled": self.sampled,
            "dry_run": self.is_dry_run,
            **self.ingested.to_json(),
        }


def learn(
    store: Store, intake: Intake, again: bool, progress: Progress = no_progress, stated: Sequence[InstructionsFile] = ()
) -> Learned:
    """One lock over all of it, so that two at once make one Proposal."""
    with store.lock():
        ingested = ingest(store, intake, progress)
        return _learn(store, Judge.of(store, progress), ingested, again, progress, stated, write=True)


def preview(
    store: Store | None,
    intake: Intake,
    again: bool,
    progress: Progress = no_progress,
    stated: Sequence[InstructionsFile] = (),
) -> Learned:
    """What `learn` would do. It writes nothing, and needs no hub."""
    base, inbox = (store.base(), store.inbox()) if store else (Tree(), Tree())
    tally = Counter[str]()
    judge = Judge(base, inbox, list(changed_cases(intake, base, inbox, tally)), progress)
    return _learn(store, judge, ingested_of(intake, tally), again, progress, stated, write=False)


def _learn(
    store: Store | None,
    judge: Judge,
    ingested: Ingested,
    again: bool,
    progress: Progress,
    stated: Sequence[InstructionsFile],
    write: bool,
) -> Learned:
    judge.require_sound_base()
    opened = open_proposals(store) if store else []
    names = {key: name for proposal in opened if (name := _skill_in(proposal)) for key in proposal.lessons}
    refused = decisions.refused_lessons(store) if store and not again else {}
    refused = {key: why for key, why in refused.items() if not any(key in other.lessons for other in opened)}
    evidence, library = judge.evidence, Library(judge.base, judge.ontology.rules, judge.inbox, stated)
    learner = HubLearner(evidence, judge.config, library, PriorDecisions(refused, names)).run(progress)
    model = model_of(store, judge) if write else None
    if model and model.does("contrast"):
        taught = {lesson.project for draft in learner.drafts for lesson in draft.lessons}
        for project in sorted(evidence.projects.keys() - taught):
            learner.take(filter(None, [contrasted(model, Project(project, evidence, judge.config, learner.library))]))
    chosen, passed_over = _best_few(store, judge, progress(_open_first(learner.drafts, opened), "Checking"), opened)
    if model and model.does("wording"):
        chosen = [_best_worded(model, judge, evidence, report, draft) for report, draft in progress(chosen, "Wording")]
    ingested = replace(ingested, warnings=[*ingested.warnings, *(model.warnings if model else ())])
    proposals = [
        (_written(store, judge, report, draft) if store and write else report, draft) for report, draft in chosen
    ]
    sessions = len(set(evidence.sessions.values()))
    sampled = [project for project, cards in evidence.projects.items() if len(cards) > judge.config.max_cases]
    declined = [*passed_over, *learner.declined]
    return Learned(
        proposals, declined, len(evidence.cards), sessions, sorted(sampled), ingested, not write, learner.frictions
    )


def _best_worded(model: Model, judge: Judge, evidence: Evidence, report: Report, draft: Draft) -> tuple[Report, Draft]:
    if report.verdict != "pass" or report.proposal.tip or not (worded := reworded(model, draft, evidence)):
        return report, draft
    again = judge.check(report.proposal, worded.changes)
    if again.verdict == "pass":
        return again, worded
    why = next(finding.message for finding in again.findings if finding.level in ("error", "pending"))
    model.warnings.append(f"The wording that {model.name} gave {draft.name} was dropped: {why}")
    return report, draft


def _open_first(drafts: list[Draft], opened: list[Proposal]) -> list[Draft]:
    return sorted(drafts, key=lambda draft: not _twin_of(draft, opened))


def _best_few(
    store: Store | None, judge: Judge, drafts: Iterable[Draft], opened: list[Proposal]
) -> tuple[list[tuple[Report, Draft]], list[Declined]]:
    """Drafts come ranked by what they would save. Those that pass go first, and once enough do, no more are checked."""
    most, unfit, waiting = judge.config.max_open_proposals, [], []
    checked: list[tuple[Report, Draft]] = []
    for draft in drafts:
        if sum(report.verdict == "pass" for report, _ in checked) >= most and not _twin_of(draft, opened):
            waiting.append(draft)
            continue
        report = _checked(store, judge, draft, opened)
        # A draft that fails its own check would waste a review. One that a person has taken over is theirs to mend.
        if report.verdict == "fail" and not report.proposal.tip:
            why = errors_in(report.findings)[0].message
            unfit += [
                Declined(lesson.summary, why, seen) for lesson, seen in zip(draft.lessons, draft.seen, strict=True)
            ]
        else:
            checked.append((report, draft))
    chosen: list[tuple[Report, Draft]] = []
    for report, draft in sorted(checked, key=lambda item: item[0].verdict != "pass"):
        if len(chosen) < most or _twin_of(draft, opened):
            chosen.append((report, draft))
        else:
            waiting.append(draft)
    reason = f"It waits until some of the {most} open Proposals, which would save more, are decided."
    declined = [*(Declined(draft.lessons[0].summary, reason, draft.seen[0]) for draft in waiting), *unfit]
    return sorted(chosen, key=lambda item: (item[0].verdict != "pass", -item[1].saving)), declined


def _twin_of(draft: Draft, opened: list[Proposal]) -> Proposal | None:
    twins = (one for one in opened if one.lessons & draft.keys or (one.is_learned and _skill_in(one) == draft.name))
    return next(twins, None)


def _skill_in(proposal: Proposal) -> str | None:
    return next((skill_name_in(folder) for path in proposal.files if (folder := folder_of(path))), None)


def _checked(store: Store | None, judge: Judge, draft: Draft, opened: list[Proposal]) -> Report:
    twin = _twin_of(draft, opened)
    if twin and (twin.is_edited or twin.origin not in ("learned", "upkeep")):
        # A person has taken it over, and their work is never written over.
        return judge.check_branch(twin)
    wanted = f"{draft.name}-{draft.lessons[0].id}" if draft.is_patch else draft.name
    name = twin.id if twin else unused_id(store, wanted, (other.id for other in opened)) if store else wanted
    return judge.check(
        Proposal(
            name,
            PREFIX + name,
            draft.title,
            tuple(draft.changes),
            "upkeep" if draft.is_upkeep else "learned",
            draft.keys,
        ),
        draft.changes,
    )


def _written(store: Store, judge: Judge, report: Report, draft: Draft) -> Report:
    if report.proposal.tip:
        return report
    changes = {**evidence_files(judge, report.replay.benefits), **draft.changes}
    lines = (
        f"- {lesson.summary}. Seen in {count(seen.sessions, 'session')}."
        + "".join(f"\n  {mend.file}, line {mend.line}, should read: {mend.mended}" for mend in seen.mends)
        for lesson, seen in zip(draft.lessons, draft.seen, strict=True)
        if seen.sessions
    )
    return judge.check_branch(
        write_proposal(store, replace(report.proposal, paths=tuple(changes)), changes, "\n".join(lines))
    )


def evidence_files(judge: Judge, benefits: list[Benefit]) -> dict[str, File]:
    """The inbox's files for just enough Cases that another clone can check the lessons: held-out ones first."""
    cited = [
        case_id for benefit in benefits[:1] for case_id in benefit.lesson.learned_from[: judge.config.min_sessions]
    ]
    chosen = list(
        dict.fromkeys([*enough_cases(benefits), *cited, *(benefit.lesson.learned_from[0] for benefit in benefits)])
    )[: most_cases(benefits)]
    folders = [case_folder(case_id) for case_id in chosen]
    published = judge.base.entries_below(folders)
    entries = {path: entry for path, entry in judge.inbox.entries_below(folders).items() if path not in published}
    contents = judge.inbox.repo.blobs([entry.oid for entry in entries.values()]) if judge.inbox.repo else ()
    return dict(zip(entries, map(File, contents), strict=True))
