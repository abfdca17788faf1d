"""Check the drafts, choose the few that are worth a review, and write those as Proposals."""

from collections.abc import Iterable
from dataclasses import replace

from hugskill.cases.case import case_folder
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.findings import errors_in
from hugskill.git.store import Store
from hugskill.learning.excerpting import evidence_files
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import Proposal
from hugskill.lessons.drafts import Declined, Draft
from hugskill.library.skills import PAGE, folder_of, skill_name_in
from hugskill.progress import Progress
from hugskill.proposals.branches import unused_id, write_proposal
from hugskill.text import count

CheckedDraft = tuple[Report, Draft]


def best_few(
    store: Store | None, judge: Judge, drafts: list[Draft], opened: list[Proposal], progress: Progress
) -> tuple[list[CheckedDraft], list[Declined]]:
    """Check the drafts, and return those to propose and the reasons for leaving out the others.

    Drafts come ranked by what they would save. One that is already an open Proposal goes first, then those that
    pass, and once enough pass no more are checked.
    """
    most, unfit, waiting = judge.config.max_open_proposals, [], []
    checked: list[CheckedDraft] = []
    for draft in progress(sorted(drafts, key=lambda draft: not _twin_of(draft, opened)), "Checking"):
        if sum(report.verdict == "pass" for report, _ in checked) >= most and not _twin_of(draft, opened):
            waiting.append(draft)
            continue
        report = checked_draft(store, judge, draft, opened)
        # A draft that fails its own check would waste a review. One that a person has taken over is theirs to mend.
        if report.verdict == "fail" and not report.proposal.tip:
            why = errors_in(report.findings)[0].message
            unfit += [
                Declined(lesson.summary, why, seen) for lesson, seen in zip(draft.lessons, draft.seen, strict=True)
            ]
        else:
            checked.append((report, draft))
    chosen: list[CheckedDraft] = []
    for report, draft in sorted(checked, key=lambda item: item[0].verdict != "pass"):
        if len(chosen) < most or _twin_of(draft, opened):
            chosen.append((report, draft))
        else:
            waiting.append(draft)
    reason = f"It waits until some of the {most} open Proposals, which would save more, are decided."
    declined = [*(Declined(draft.lessons[0].summary, reason, draft.seen[0]) for draft in waiting), *unfit]
    return sorted(chosen, key=lambda item: (item[0].verdict != "pass", -item[1].saving)), declined


def _twin_of(draft: Draft, opened: list[Proposal]) -> Proposal | None:
    """Return the open Proposal that has one of the draft's lessons, or that was learned for the same Skill."""
    twins = (one for one in opened if one.lessons & draft.keys or (one.is_learned and skill_in(one) == draft.name))
    return next(twins, None)


def skill_in(proposal: Proposal) -> str | None:
    """Return the name of the Skill that a Proposal changes, if it changes one."""
    return next((skill_name_in(folder) for path in proposal.files if (folder := folder_of(path))), None)


def checked_draft(
    store: Store | None, judge: Judge, draft: Draft, opened: list[Proposal], taken: Iterable[str] = ()
) -> Report:
    """Check a draft under the id that its Proposal has or will have. A new id is none of those `taken`."""
    twin = _twin_of(draft, opened)
    if twin and (twin.is_edited or twin.origin not in ("learned", "upkeep")):
        # A person has taken it over, and their work is never written over.
        return judge.check_branch(twin)
    wanted = f"{draft.name}-{draft.lessons[0].id}" if draft.is_patch else draft.name
    name = twin.id if twin else unused_id(store, wanted, [*taken, *(other.id for other in opened)]) if store else wanted
    return judge.check(
        Proposal(
            name,
            PREFIX + name,
            draft.title,
            (*draft.changes, *(case_folder(case_id) + PAGE for case_id in draft.witnesses)),
            "upkeep" if draft.is_upkeep else "learned",
            draft.keys,
        ),
        draft.changes,
    )


def write_draft(store: Store, judge: Judge, report: Report, draft: Draft) -> Report:
    """Commit a draft and its evidence on the Proposal's branch, unless a person has taken that over."""
    if report.proposal.tip:
        return report
    changes = {**evidence_files(report, draft), **draft.changes}
    lines = (
        f"- {lesson.summary}. Seen in {count(seen.sessions, 'session')}."
        + "".join(f"\n  {mend.file}, line {mend.line}, should read: {mend.mended}" for mend in seen.mends)
        for lesson, seen in zip(draft.lessons, draft.seen, strict=True)
        if seen.sessions
    )
    proposal = replace(report.proposal, paths=tuple(changes), measured=report.replay.flag_counts)
    return judge.check_branch(write_proposal(store, proposal, changes, "\n".join(lines)))
