"""The report on a Proposal, in the order in which a reviewer needs it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hugskill.check.report import Report
from hugskill.check.review_facts import Affected, Measure
from hugskill.check.rule_changes import RuleChanges
from hugskill.findings import Finding
from hugskill.git.diffs import Diff
from hugskill.library.lessons import LESSONS
from hugskill.reports.blocks import (
    Block,
    CaseLink,
    Change,
    Code,
    Document,
    Excerpt,
    Paragraph,
    Part,
    Section,
    Status,
    Table,
    line_of,
)
from hugskill.text import count, listed

_TASKS, _CALLS = 5, 20
_LEVELS = ("error", "pending", "warning", "info")


def document_of(report: Report) -> Document:
    """Lay out the report on a Proposal, for any form to render."""
    proposal, account = report.proposal, report.account
    findings = Section("Ontology, safety and other findings", list(_findings(report)))
    is_pressing = any(finding.level != "info" for finding in report.findings)
    sections = [
        Section("", list(map(_said, _numbered(account.lessons)))),
        *([findings] if is_pressing else []),
        Section("The change", list(map(change_of, account.diffs))),
        Section("Owner", [Paragraph([Code(account.owner), ". ", *line_of(account.why)])]),
        Section("Evidence", list(_evidence(report))),
        Section(f"On {count(account.held_out, 'held-out Case')}", _measured(account.measures)),
        Section("Rules", list(_rules(report.rules)) if report.rules else []),
        Section(
            "Past tasks affected",
            list(_affected(account.affected)) if account.diffs and account.affected is not None else [],
        ),
        *([findings] if not is_pressing else []),
        Section("Cost in prompt tokens, estimated", _measured(account.tokens)),
        Section("Replay", list(_replay(report))),
        Section("To undo it", [_said(account.undo)]),
    ]
    about = f"{proposal.origin} {proposal.kind}" if proposal.files else "Cases only"
    return Document(proposal.id, report.verdict, about, [section for section in sections if section.blocks])


def change_of(diff: Diff) -> Change:
    """Make the block for a diff. That of lessons.yaml is folded, since the report says what it shows."""
    return Change(diff, diff.path.endswith(f"/{LESSONS}"))


def _numbered(lessons: list[str]) -> list[str]:
    """Number the lessons if there are several, since a reviewer drops one by its number."""
    return [f"Lesson {number}: {text}" for number, text in enumerate(lessons, 1)] if lessons[1:] else lessons


def _said(text: str) -> Paragraph:
    return Paragraph(line_of(text))


def _measured(measures: Sequence[Measure]) -> list[Block]:
    rows = [
        [[one.name], *([f"{number:,}" + (f" of {one.of or 0:,}" if one.of is not None else "")] for number in one[1:3])]
        for one in measures
    ]
    return [Table(("", "Before", "After"), rows)] if rows else []


def _evidence(report: Report) -> Iterator[Block]:
    benefits = report.replay.benefits
    for number, benefit in enumerate(benefits):
        lesson, which = benefit.lesson, f"Lesson {number + 1}, a" if len(benefits) > 1 else "A"
        yield _said(
            f"{which} {lesson.kind}, drawn from {count(benefit.learned_from, 'session')}: {benefit.account}."
            f" Its proof: {benefit.proof}."
        )
        if lesson.model:
            yield Paragraph(["Drafted by ", Code(lesson.model), ": ", *line_of(lesson.text.partition("\n")[0])])
        quotes = [quote for quote in report.account.evidence if quote.lesson == lesson.id]
        for quote in quotes if number == 0 or lesson.model else quotes[-1:]:
            caption: list[Part] = [CaseLink(quote.case), ", held out" if quote.is_held_out else ", learned from"]
            yield Excerpt(caption, [*([("task", quote.task)] if quote.task else []), *quote.lines])
    if report.replay.ran and not report.replay.is_proven and not report.rules:
        yield _said("Its benefit is unproven.")
    if added := report.replay.cases_added:
        yield _said(f"It brings {_brought(report, added)}, which anyone who can read the hub will then see.")
        yield from [_said(f"`hugskill show {report.proposal.id} --excerpts` prints them.")] if report.excerpts else []


def _brought(report: Report, cases: int) -> str:
    cut = len({excerpt.case for excerpt in report.excerpts})
    size = sum(len(excerpt.text.encode()) for excerpt in report.excerpts)
    whole = [count(cases - cut, "Case")] if cases > cut else []
    return listed([*whole, *([f"excerpts of {count(cut, 'Case')} ({max(size / 1000, 0.1):.1f} KB)"] if cut else [])])


def _rules(rules: RuleChanges) -> Iterator[Block]:
    if rules.added:
        yield _said(f"New Rules: {listed(rules.added)}.")
    for verb, calls in (("stopped", rules.newly_stopped), ("allowed", rules.newly_allowed)):
        for call in calls[:_CALLS]:
            what = Code(f"{call['tool']} {call['text']}")
            yield Paragraph(
                [f"Newly {verb}: ", CaseLink(call["case"]), f" call {call['call']}, ", what, f" ({call['rule']})"]
            )
        if len(calls) > _CALLS:
            yield _said(f"… and {len(calls) - _CALLS} more newly {verb}; `--json` lists all.")


def _affected(affected: list[Affected]) -> Iterator[Block]:
    ways = Counter(one.how for one in affected)
    yield _said(" ".join(f"In {count(number, 'Case')}, {how}." for how, number in ways.items()) or "None.")
    if ways:
        yield Table((), [[[CaseLink(one.case)], [one.task]] for one in affected[:_TASKS]])


def _findings(report: Report) -> Iterator[Block]:
    for finding in sorted(report.findings, key=lambda finding: _LEVELS.index(finding.level)):
        yield finding_of(finding)
    if not report.findings:
        checked = "Lint, ontology validation and the safety scan found nothing."
        yield _said("It is an exact revert, and leaves no dangling reference." if report.proposal.undoes else checked)


def finding_of(finding: Finding) -> Paragraph:
    """Make the paragraph for a finding."""
    place: list[Part] = [" in ", Code(finding.place)] if finding.place else []
    text = f"{finding.message} → {finding.fix}" if finding.fix else finding.message
    return Paragraph([Status(finding.level), f" {finding.rule}", *place, ": ", *line_of(text)])


def _replay(report: Report) -> Iterator[Block]:
    replay = report.replay
    yield _said(replay.summary)
    yield from [Paragraph([replay.measured_elsewhere])] if replay.measured_elsewhere else []
    for guard, trial in replay.trials.items():
        failed = count(len(trial.failed), "call")
        yield _said(f"In all Cases in scope, {guard} flags {failed} that failed and {len(trial.worked)} that worked.")
    yield from map(_said, replay.execution.agent.lines() if replay.execution.agent else ())
