"""`hugskill learn`: the way from a transcript to a Proposal, in one function."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

from hugskill.cases.casebook import Ingested, changed_cases, ingest, ingested_of, transcript_memo
from hugskill.cases.intake import Intake, TranscriptSource
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.errors import HugskillError
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.learning.choosing import CheckedDraft, best_few, write_draft
from hugskill.learning.gathering import Queue, read_instructions, read_runs
from hugskill.learning.hub_learner import HubLearner
from hugskill.learning.model_wording import reworded
from hugskill.learning.prior import OpenProposals
from hugskill.ledger.open_proposals import open_proposals
from hugskill.lessons.drafts import Declined, Draft
from hugskill.lessons.project import Library
from hugskill.model.asking import Model, model_of
from hugskill.progress import Progress


@dataclass(frozen=True)
class Learned:
    """What `learn` proposed and declined, and how many Cases and sessions it looked at."""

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
        """Return it as a JSON object, in the form that the commands print."""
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
    store: Store | None,
    source: TranscriptSource,
    dry_run: bool,
    again: bool,
    progress: Progress,
    only_queued: bool = False,
    use_model: bool = True,
) -> Learned:
    """Take transcripts all the way to Proposals. A dry run writes nothing, and needs no store."""
    target = None if dry_run else store

    # 1. Read the transcripts into redacted Runs.
    queue = Queue(store) if store and not source.paths else None
    memo = transcript_memo(store, may_write=bool(target)) if store else None
    intake = read_runs(store, source._replace(memo=memo), queue, progress, only_queued)
    early = None
    if target and only_queued:
        # In the background, mine before taking the lock. The memo keeps the result, and nobody has to wait for it.
        early = ingest(target, intake, progress)
        # A purge can take Cases away meanwhile. Any other fault shows again below.
        with suppress(HugskillError):
            _mined(target, Judge.of(target, progress), again, progress)

    # One lock covers the rest, so that two learners at once make one Proposal.
    with target.lock() if target else nullcontext():
        # 2. Keep the Runs as Cases.
        if target:
            ingested, judge = early or ingest(target, intake, progress), Judge.of(target, progress)
        else:
            ingested, judge = _ingest_in_memory(store, intake, progress)

        # 3. Mine each project's Cases for lessons, and place those in drafts of Skills.
        opened, learner = _mined(store, judge, again, progress)

        # 4. Check the drafts as a reviewer's `check` will, and choose the best.
        chosen, passed_over = best_few(store, judge, learner.drafts, opened.mined, progress)
        model = model_of(target, judge) if target and use_model else None
        if model and model.does("wording"):
            chosen = [_best_worded(model, judge, report, draft) for report, draft in progress(chosen, "Wording")]

        # 5. Write each as a branch.
        if target:
            chosen = [(write_draft(target, judge, report, draft), draft) for report, draft in chosen]
    if target and queue:
        queue.clear()

    evidence = judge.evidence
    return Learned(
        proposals=chosen,
        declined=[*passed_over, *learner.declined],
        cases=len(evidence.cards),
        sessions=len(set(evidence.sessions.values())),
        sampled=sorted(name for name, cards in evidence.projects.items() if len(cards) > judge.config.max_cases),
        ingested=replace(ingested, warnings=[*ingested.warnings, *(model.warnings if model else ())]),
        is_dry_run=dry_run,
        frictions=learner.frictions,
    )


def _mined(store: Store | None, judge: Judge, again: bool, progress: Progress) -> tuple[OpenProposals, HubLearner]:
    """Run the miners on all the Cases, and return them with the Proposals that were open already."""
    judge.require_sound_base()
    opened = OpenProposals.of(store, open_proposals(store) if store else [])
    library = Library(judge.base, judge.ontology.rules, judge.inbox, read_instructions(store))
    return opened, HubLearner(judge.evidence, judge.config, library, opened.for_the_miners(store, again)).run(progress)


def _ingest_in_memory(store: Store | None, intake: Intake, progress: Progress) -> tuple[Ingested, Judge]:
    """Return what `ingest` would report, and a Judge that sees the new Cases although they are not stored."""
    base, inbox = (store.base(), store.inbox()) if store else (Tree(), Tree())
    tally = Counter[str]()
    judge = Judge(base, inbox, list(changed_cases(intake, base, inbox, tally)), progress)
    return ingested_of(intake, tally), judge


def _best_worded(model: Model, judge: Judge, report: Report, draft: Draft) -> CheckedDraft:
    """Return the draft in the model's words if it passes in those too, and otherwise as it was."""
    if report.verdict != "pass" or report.proposal.tip or not (worded := reworded(model, draft, judge.evidence)):
        return report, draft
    again = judge.check(report.proposal, worded.changes)
    if again.verdict == "pass":
        return again, worded
    why = next(finding.message for finding in again.findings if finding.level in ("error", "pending"))
    model.warnings.append(f"The wording that {model.name} gave {draft.name} was dropped: {why}")
    return report, draft
