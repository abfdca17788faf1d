"""Add the optional model's review to the report on a Proposal."""

from dataclasses import replace

from hugskill.check.report import Report
from hugskill.findings import Finding
from hugskill.git.diffs import diffs_of
from hugskill.git.store import Store
from hugskill.library.lessons import LESSONS
from hugskill.model.asking import model_of
from hugskill.model.opinions import review_of
from hugskill.replay.snapshot import Snapshot


def reviewed(store: Store, report: Report) -> Report:
    """Add the model's review to a report. One that fails already is not sent, since it may hold what must not leave."""
    model = model_of(store, Snapshot(report.base, store.inbox())) if report.verdict != "fail" else None
    if not model or not model.does("review"):
        return report
    diffs = (diff for diff in diffs_of(report.base, report.changes) if not diff.path.endswith(f"/{LESSONS}"))
    review = review_of(
        model, report.proposal.id, "\n".join(line for diff in diffs for line in (diff.path, *diff.lines))
    )
    faults = [Finding("model-review", warning, level="info") for warning in model.warnings]
    return replace(report, findings=[*report.findings, *filter(None, [review]), *faults])
