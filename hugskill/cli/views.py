"""How reports, diffs and the results of ingest look in a terminal."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from hugskill.cli.output import Part, ask, print_findings, say, say_lines, table_lines, warn, word
from hugskill.text import count, one_line

if TYPE_CHECKING:
    from hugskill.cases.casebook import Ingested
    from hugskill.check.report import Report
    from hugskill.git.repository import Changes
    from hugskill.git.tree import Tree
    from hugskill.github.pulls import Pull
    from hugskill.github.remote import Outgoing
    from hugskill.proposals.decide import Decided
    from hugskill.reports.blocks import Block, Line
    from hugskill.runs import Run
    from hugskill.transcripts.files import Skipped

LABELS = {"failed": "red", "error": "dim", "worked": "green"}
_SIGNS = {"+": "green", "-": "red", "@": "cyan"}


def warn_skipped(skipped: Iterable[Skipped]) -> None:
    """Warn of each file or part that was not read."""
    warn(f"skipped {item.path}: {item.reason}" for item in skipped)


def print_ingested(ingested: Ingested) -> None:
    """Print how many Cases were added."""
    known = f", {ingested.duplicates:,} already known" if ingested.duplicates else ""
    updated = f" ({ingested.updated:,} brought up to date)" if ingested.updated else ""
    say(
        f"{count(ingested.added, 'Case')} added to the inbox{known}{updated}; {count(ingested.redactions, 'secret')}"
        " redacted."
    )
    if ingested.left_out:
        say(f"Left out {count(ingested.left_out, 'Run')}: purged before, or older than this hub keeps Cases.")


def print_report(report: Report, stderr: bool = False) -> None:
    """Print the whole report on a Proposal."""
    from hugskill.reports.proposal import document_of

    document = document_of(report)
    say((document.name, "bold"), f" ({document.about}): ", word(document.verdict), stderr=stderr)
    for section in document.sections:
        if section.title:
            say((f"\n{section.title}", "bold"), stderr=stderr)
        for block in section.blocks:
            say_lines(_lines_of(block), stderr)
    say("\nVerdict: ", word(document.verdict), stderr=stderr)


def print_verdict(report: Report) -> None:
    """Print only the verdict and findings, for whoever has just written the change and need not read it again."""
    say((report.proposal.id, "bold"), f" ({report.proposal.origin} {report.proposal.kind}): ", word(report.verdict))
    is_unproven = report.replay.ran and not report.replay.is_proven and not report.rules
    say(f"  {report.proposal.title}. {report.replay.summary}{' Its benefit is unproven.' if is_unproven else ''}")
    print_findings(report.findings)


def print_diff(base: Tree, changes: Changes, stderr: bool = False) -> None:
    """Print a set of changes as diffs."""
    from hugskill.git.diffs import diffs_of
    from hugskill.reports.proposal import change_of

    for diff in diffs_of(base, changes):
        say_lines(_lines_of(change_of(diff)), stderr)


def _lines_of(block: Block) -> Iterator[Sequence[Part]]:
    from hugskill.reports.blocks import Change, Excerpt, Paragraph

    if isinstance(block, Paragraph):
        yield _styled(block.line)
    elif isinstance(block, Excerpt):
        yield ["  ", *_styled(block.caption)]
        for label, text in block.lines:
            yield [(f"    {label:8}", LABELS.get(label, "dim")), text]
    elif isinstance(block, Change):
        diff = block.diff
        folded = f": the record of its evidence, in {count(len(diff.lines), 'line')}" if block.is_folded else ""
        yield [(diff.path, "cyan"), f" ({diff.state}){folded}"]
        yield from ([(line, _SIGNS.get(line[0], ""))] for line in diff.lines if not block.is_folded)
    else:
        rows = [[_plain(cell) for cell in row] for row in block.rows]
        yield from ([line] for line in table_lines(block.header, rows))


def _styled(line: Line) -> list[Part]:
    from hugskill.reports.blocks import Code, Status

    return [
        part.replace("\n", " ")
        if isinstance(part, str)
        else word(part.text)
        if isinstance(part, Status)
        else (f"`{part.text}`" if isinstance(part, Code) else part.text, "cyan")
        for part in line
    ]


def _plain(line: Line) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in line)


def confirming_push(yes: bool) -> Callable[[Outgoing], bool]:
    """Return a function that lists the Cases that a push would send, and asks unless `yes` is given."""

    def confirm(outgoing: Outgoing) -> bool:
        if not outgoing.cases:
            return True
        are_cut = all(case.excerpts for case in outgoing.cases)
        what = ("Excerpts of " if are_cut else "") + count(len(outgoing.cases), "Case")
        say(f"{what} will leave this machine for {outgoing.address}:", stderr=True)
        rows = [
            (case.id, case.project, count(len(case.run.calls), "call"), one_line(_opening(case.run), 70))
            for case in outgoing.cases
        ]
        for line in table_lines((), rows):
            say("  ", line, stderr=True)
        name = outgoing.branch.removeprefix("hugskill/")
        is_a_proposal = are_cut and name != outgoing.branch
        reading = f"show {name} --excerpts` prints them" if is_a_proposal else "show CASE --json` prints all of one"
        say(f"`hugskill {reading}. A revert does not erase what was pushed.", stderr=True)
        return yes or ask(f"Push {outgoing.branch}?")

    return confirm


def _opening(run: Run) -> str:
    """Return a Run's task, or for an excerpt without one, the first thing that it has."""
    calls = (call.command or f"{call.tool} {json.dumps(call.args, ensure_ascii=False)}" for call in run.calls)
    later = (*(said.text for said in run.user_messages), *calls)
    return run.task or next(iter(later), "")


def print_pull(pull: Pull) -> None:
    """Print a pull request's address."""
    opening = {"theirs": "A teammate has proposed this lesson already, as"}.get(pull.state, pull.state.capitalize())
    say(f"{opening} {pull.id}: {pull.url}")
    if pull.verdict != "pass":
        warn([f"On the shared Cases alone it is {pull.verdict}, so the action will not pass it yet."])


def print_decided(verb: str, decided: Decided) -> None:
    """Print what was done with a Proposal."""
    warn(decided.warnings)
    say(
        f"{verb} {decided.id}",
        f" in {decided.commit:.10}" if decided.commit else "",
        f": {decided.pull_request}" if decided.pull_request else ".",
    )
