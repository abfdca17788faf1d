"""From Cases to Proposals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hugskill.drafting.contrast import contrasted
from hugskill.drafting.model import Model
from hugskill.drafting.wording import reworded
from hugskill.engines.drafts import Declined, Draft
from hugskill.engines.learner import Learner
from hugskill.engines.scene import Instructions, Library, Scene
from hugskill.evolution import ledger
from hugskill.evolution.casebook import Ingested, changed_cases, ingest
from hugskill.evolution.check import Judge
from hugskill.evolution.consulting import model_of
from hugskill.evolution.intake import Intake
from hugskill.evolution.messages import PREFIX
from hugskill.evolution.proposals import Proposal, open_proposals, unused_id, write_proposal
from hugskill.evolution.report import Report
from hugskill.findings import errors_in
from hugskill.library.cases import case_id_in
from hugskill.library.git import File
from hugskill.library.skills import folder_of
from hugskill.library.store import Store
from hugskill.library.tree import CASES, Tree
from hugskill.progress import Progress, no_progress
from hugskill.replay.benefits import MOST_CASES, Benefit, enough_cases
from hugskill.replay.evidence import Evidence
from hugskill.text import count


@dataclass(frozen=True)
class Learned:
    proposals: list[tuple[Report, Draft]]
    declined: list[Declined]
    cases: int
    sessions: int
    ingested: Ingested
    is_dry_run: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "proposals": [
                {
                    **report.brief(),
                    "lessons": [
                        {"kind": lesson.kind, "summary": lesson.summary, **seen.to_json()}
                        for lesson, seen in zip(draft.lessons, draft.seen, strict=True)
                    ],
                }
                for report, draft in self.proposals
            ],
            "declined": [item.to_json() for item in self.declined],
            "cases": self.cases,
            "sessions": self.sessions,
            "dry_run": self.is_dry_run,
            **self.ingested.to_json(),
        }


def learn(
    store: Store, intake: Intake, again: bool, progress: Progress = no_progress, stated: Sequence[Instructions] = ()
) -> Learned:
    """One lock over all of it, so that two at once make one Proposal."""
    with store.lock():
        ingested = ingest(store, intake, progress)
        return _learn(store, Judge.of(store), ingested, again, progress, stated, write=True)


def preview(
    store: Store | None,
    intake: Intake,
    again: bool,
    progress: Progress = no_progress,
    stated: Sequence[Instructions] = (),
) -> Learned:
    """What `learn` would do. It writes nothing, and needs no hub."""
    base, inbox = (store.base(), store.inbox()) if store else (Tree(), Tree())
    unsaved, ingested = changed_cases(intake, base, inbox)
    return _learn(store, Judge(base, inbox, unsaved), ingested, again, progress, stated, write=False)


def _learn(
    store: Store | None,
    judge: Judge,
    ingested: Ingested,
    again: bool,
    progress: Progress,
    stated: Sequence[Instructions],
    write: bool,
) -> Learned:
    judge.require_sound_base()
    opened = open_proposals(store) if store else []
    names = {key: name for proposal in opened if (name := _skill_in(proposal)) for key in proposal.lessons}
    refused = ledger.refused_lessons(store) if store and not again else {}
    refused = {key: why for key, why in refused.items() if not any(key in other.lessons for other in opened)}
    evidence = Evidence(judge.cases.values())
    learner = Learner(
        evidence, judge.config, Library(judge.base, judge.ontology.rules, judge.inbox, stated), refused, names
    ).run(progress)
    model = model_of(store, judge) if write else None
    if model and model.does("contrast"):
        taught = {lesson.project for draft in learner.drafts for lesson in draft.lessons}
        for project in sorted({case.project for case in evidence.cases.values()} - taught):
            learner.take(filter(None, [contrasted(model, Scene(project, evidence, judge.config, learner.library))]))
    checked = []
    for draft in progress(learner.drafts, "Checking"):
        report = _checked(store, judge, draft, opened)
        # A tool that does not do in the sandbox what it did for the agent, or a model's failing draft, wastes a review.
        if report.verdict == "fail" and not report.proposal.tip and draft.lessons[0].kind in ("tool", "contrast"):
            learner.declined.insert(
                0, Declined(draft.lessons[0].summary, errors_in(report.findings)[0].message, draft.seen[0])
            )
        else:
            checked.append((report, draft))
    chosen, waiting = _best_few(checked, opened, judge.config.max_open_proposals)
    if model and model.does("wording"):
        chosen = [_best_worded(model, judge, evidence, report, draft) for report, draft in progress(chosen, "Wording")]
    ingested = replace(ingested, warnings=[*ingested.warnings, *(model.warnings if model else ())])
    proposals = [
        (_written(store, judge, report, draft) if store and write else report, draft) for report, draft in chosen
    ]
    sessions = len(set(evidence.sessions.values()))
    return Learned(proposals, [*waiting, *learner.declined], len(evidence.cases), sessions, ingested, not write)


def _best_worded(model: Model, judge: Judge, evidence: Evidence, report: Report, draft: Draft) -> tuple[Report, Draft]:
    if report.verdict != "pass" or report.proposal.tip or not (worded := reworded(model, draft, evidence)):
        return report, draft
    again = judge.check(report.proposal, worded.changes)
    if again.verdict == "pass":
        return again, worded
    why = next(finding.message for finding in again.findings if finding.level in ("error", "pending"))
    model.warnings.append(f"The wording that {model.name} gave {draft.name} was dropped: {why}")
    return report, draft


def _best_few(
    checked: list[tuple[Report, Draft]], opened: list[Proposal], most: int
) -> tuple[list[tuple[Report, Draft]], list[Declined]]:
    """Drafts come ranked by what they would save. Those that pass go first."""
    chosen: list[tuple[Report, Draft]] = []
    waiting = []
    open_ids = {proposal.id for proposal in opened}
    for report, draft in sorted(
        checked, key=lambda item: (item[0].verdict != "pass", item[0].proposal.id not in open_ids)
    ):
        if len(chosen) < most or report.proposal.id in open_ids:
            chosen.append((report, draft))
        else:
            reason = f"It waits until some of the {most} open Proposals, which would save more, are decided."
            waiting.append(Declined(draft.lessons[0].summary, reason, draft.seen[0]))
    return sorted(chosen, key=lambda item: (item[0].verdict != "pass", -item[1].saving)), waiting


def _skill_in(proposal: Proposal) -> str | None:
    return next((folder.split("/")[2] for path in proposal.files if (folder := folder_of(path))), None)


def _checked(store: Store | None, judge: Judge, draft: Draft, opened: list[Proposal]) -> Report:
    twins = (
        other for other in opened if other.lessons & draft.keys or (other.is_learned and _skill_in(other) == draft.name)
    )
    twin = next(twins, None)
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
    )[:MOST_CASES]
    published = set(judge.base.paths(CASES))
    return dict(
        judge.inbox.files(
            CASES, [path for path in judge.inbox.paths(CASES) if case_id_in(path) in chosen and path not in published]
        )
    )
