"""Where the optional model comes into a command."""

from dataclasses import replace

from hugskill.drafting.model import Model
from hugskill.drafting.opinions import review_of
from hugskill.evolution.check import Judge
from hugskill.evolution.report import Report
from hugskill.findings import Finding
from hugskill.library.diffs import diffs_of
from hugskill.library.lessons import LESSONS
from hugskill.library.store import Store


def model_of(store: Store | None, judge: Judge) -> Model | None:
    return Model(judge.config.model, store.repo.own_dir / "model") if store and judge.config.model else None


def reviewed(store: Store, report: Report) -> Report:
    """A Proposal that fails already is not sent, since it may hold what must not leave."""
    model = model_of(store, Judge(report.base, store.inbox())) if report.verdict != "fail" else None
    if not model or not model.does("review"):
        return report
    diffs = (diff for diff in diffs_of(report.base, report.changes) if not diff.path.endswith(f"/{LESSONS}"))
    review = review_of(
        model, report.proposal.id, "\n".join(line for diff in diffs for line in (diff.path, *diff.lines))
    )
    faults = [Finding("model-review", warning, level="info") for warning in model.warnings]
    return replace(report, findings=[*report.findings, *filter(None, [review]), *faults])
