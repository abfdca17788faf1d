"""From Cases to Proposals."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from hugskill.engines.drafts import Declined, Draft, Known
from hugskill.engines.pitfalls.miner import Miner
from hugskill.evolution import ledger
from hugskill.evolution.casebook import Ingested, changed_cases, ingest
from hugskill.evolution.check import Judge, Report
from hugskill.evolution.intake import Intake
from hugskill.evolution.proposals import PREFIX, Proposal, open_proposals, unused_id, write_proposal
from hugskill.library.cases import case_id_in
from hugskill.library.git import File
from hugskill.library.skills import folder_of
from hugskill.library.store import Store
from hugskill.library.tree import CASES, Tree
from hugskill.progress import Progress, no_progress
from hugskill.replay.evidence import Benefit, Evidence
from hugskill.text import count

MOST_CASES = 10
_HELD_OUT_BROUGHT = 2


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
                        {"summary": lesson.summary, **seen.to_json()}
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


def learn(store: Store, intake: Intake, again: bool, progress: Progress = no_progress) -> Learned:
    """One lock over all of it, so that two at once make one Proposal."""
    with store.lock():
        ingested = ingest(store, intake, progress)
        return _learn(store, Judge.of(store), ingested, again, progress, write=True)


def preview(store: Store | None, intake: Intake, again: bool, progress: Progress = no_progress) -> Learned:
    """What `learn` would do. It writes nothing, and needs no hub."""
    base, inbox = (store.base(), store.inbox()) if store else (Tree(), Tree())
    unsaved, ingested = changed_cases(intake, base, inbox)
    return _learn(store, Judge(base, inbox, unsaved), ingested, again, progress, write=False)


def _learn(
    store: Store | None, judge: Judge, ingested: Ingested, again: bool, progress: Progress, write: bool
) -> Learned:
    judge.require_sound_base()
    opened = open_proposals(store) if store else []
    names = {key: name for proposal in opened if (name := _skill_in(proposal)) for key in proposal.lessons}
    refused = ledger.refused_lessons(store) if store and not again else {}
    known = Known({key: why for key, why in refused.items() if key not in names}, names)
    evidence = Evidence(judge.cases.values())
    miner = Miner(evidence, judge.config, judge.base, judge.ontology.rules, known).run(progress)
    proposals = [(_propose(store, judge, draft, opened, write), draft) for draft in progress(miner.drafts, "Checking")]
    return Learned(
        proposals, miner.declined, len(evidence.cases), len(set(evidence.sessions.values())), ingested, not write
    )


def _skill_in(proposal: Proposal) -> str | None:
    return next((folder.split("/")[2] for path in proposal.files if (folder := folder_of(path))), None)


def _propose(store: Store | None, judge: Judge, draft: Draft, opened: list[Proposal], write: bool) -> Report:
    keys = frozenset(key for lesson in draft.lessons for key in lesson.keys)
    twin = next(
        (other for other in opened if other.lessons & keys or (other.is_learned and _skill_in(other) == draft.name)),
        None,
    )
    if twin and (twin.is_edited or not twin.is_learned):
        # A person has taken it over, and their work is never written over.
        return judge.check_branch(twin)
    wanted = f"{draft.name}-{draft.lessons[0].id}" if draft.is_patch else draft.name
    name = twin.id if twin else unused_id(store, wanted, (other.id for other in opened)) if store else wanted
    proposal = Proposal(name, PREFIX + name, draft.title, tuple(draft.changes), True, keys)
    report = judge.check(proposal, draft.changes)
    if not write or store is None:
        return report
    changes = {**evidence_files(judge, report.replay.benefits), **draft.changes}
    body = "\n".join(
        f"- {lesson.summary}. Seen in {count(seen.sessions, 'session')}."
        for lesson, seen in zip(draft.lessons, draft.seen, strict=True)
    )
    return judge.check_branch(
        write_proposal(store, Proposal(name, PREFIX + name, draft.title, tuple(changes), True, keys), changes, body)
    )


def evidence_files(judge: Judge, benefits: list[Benefit]) -> dict[str, File]:
    """The inbox's files for just enough Cases that another clone can check the lessons: held-out ones first."""
    held_out = [
        list(dict.fromkeys(case_id for case_id, _ in benefit.helped))[:_HELD_OUT_BROUGHT] for benefit in benefits
    ]
    drawn = [benefit.lesson.learned_from[: judge.config.min_sessions] for benefit in benefits]
    ranked = chain.from_iterable((*zip_longest(*held_out), *zip_longest(*drawn)))
    chosen = list(dict.fromkeys(filter(None, ranked)))[:MOST_CASES]
    published = set(judge.base.paths(CASES))
    return dict(
        judge.inbox.files(
            CASES, [path for path in judge.inbox.paths(CASES) if case_id_in(path) in chosen and path not in published]
        )
    )
