"""`check` inside GitHub Actions. All that comes from a pull request is read from the event's file, never a shell."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hugskill.check.agent_replay import Replayed, replay
from hugskill.check.files_on_disk import lint
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.errors import BadInput, Inconclusive, Refused
from hugskill.findings import Finding, Verdict, errors_in
from hugskill.git import transfer
from hugskill.git.repository import GitError, Repo
from hugskill.git.store import NoHub, Store
from hugskill.git.tree import CONFIG
from hugskill.github.api import Repository
from hugskill.github.pulls import report_text
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import Proposal, load_proposal, settled_by
from hugskill.reports.blocks import Document, Paragraph, Section
from hugskill.reports.markdown import markdown_of
from hugskill.reports.proposal import finding_of
from hugskill.text import one_line
from hugskill.transcripts.fields import dig
from hugskill.transcripts.redaction import Redactor

_COMMANDS = {"error": "error", "pending": "error", "warning": "warning", "info": "notice"}


class Subject(NamedTuple):
    """What an event asks to be checked."""

    store: Store
    proposal: Proposal | None


@dataclass(frozen=True)
class Checked:
    """The result of checking a pull request, with the `summary` for the job's page."""

    verdict: Verdict
    findings: list[Finding]
    summary: str
    report: Report | None = None

    def annotations(self) -> Iterator[str]:
        """Yield a workflow command for each finding, the gravest first, since GitHub shows only a few of each kind."""
        for finding in sorted(self.findings, key=lambda finding: list(_COMMANDS).index(finding.level)):
            fields = {"title": f"hugskill: {finding.rule}", "file": finding.path, "line": finding.line}
            about = ",".join(f"{name}={_escaped(str(value), ':,')}" for name, value in fields.items() if value)
            yield f"::{_COMMANDS[finding.level]} {about}::{_escaped(f'{finding.message} {finding.fix}')}"

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        own = {"verdict": self.verdict, "findings": [finding.to_json() for finding in self.findings]}
        return {**(self.report.to_json() if self.report else {}), **own}


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%{also}]", lambda found: f"%{ord(found[0]):02X}", one_line(text, 1000))


def run_job(folder: Path, results: Path | None, shard: tuple[int, int] | None) -> Checked | Replayed:
    """Check the pull request of this job, or make one shard of its agent replay.

    A shard writes its runs to `results`, and the check takes in whatever is there.
    """
    subject = _subject_of(folder)
    if shard:
        if not subject or not subject.proposal:
            raise BadInput("There is no change to a hub here to replay.", "Run this on a Proposal's pull request.")
        return replay(subject.store, subject.proposal, {"shard": shard}, None, lambda _: None, results, ())
    if subject and subject.proposal and results and any(results.rglob("*.jsonl")):
        # Whatever keeps them from counting, the check reports in its own words.
        with suppress(Inconclusive, Refused, BadInput):
            replay(subject.store, subject.proposal, {}, None, lambda _: None, None, [results])
    checked = _check(folder, subject)
    _write_results(checked)
    return checked


def _subject_of(folder: Path) -> Subject | None:
    """Return what the event asks to be checked, or None if it is no pull request or the base has no hub yet."""
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        raise BadInput("This runs only in GitHub Actions.", "Elsewhere, run `hugskill check ID`.") from None
    if not (repo := Repo.around(folder) if folder.is_dir() else None):
        raise BadInput(f"There is no checkout at {folder}.", "Put actions/checkout before this step.")
    if repo.root.resolve() != folder.resolve():
        raise BadInput(f"{folder} is not the root of a checkout, where a hub must be.", "Correct the action's `path`.")
    if pull := dig(event, "pull_request"):
        branch, head, name = pull["base"]["ref"], pull["head"]["sha"], pull["head"]["ref"]
        base, wanted = f"refs/remotes/origin/{branch}", f"refs/pull/{int(pull['number'])}/head"
        _fetch(repo, [f"+refs/heads/{branch}:{base}", wanted], base, head)
    elif group := dig(event, "merge_group"):
        base, head, name = group["base_sha"], group["head_sha"], "merge-queue"
        _fetch(repo, [group["head_ref"]], base, head)
    else:
        return None
    store = Store(repo, repo.resolve(base))
    if not store.base().paths(CONFIG):
        return None
    return Subject(store, load_proposal(store, name.removeprefix(PREFIX), name, head))


def _fetch(repo: Repo, refspecs: list[str], base: str, head: str) -> None:
    """Fetch the base and the pull request. After a force-push, the event's commit is fetched by its id."""
    said = "the history is cut short"
    for wanted in (refspecs, [*refspecs[:-1], head]):
        try:
            transfer.fetch(repo, "origin", *wanted)
        except GitError as error:
            said = one_line(Redactor().text(error.said), 300)
        if not repo.is_shallow and repo.resolve(base) and repo.resolve(head):
            return
    raise BadInput(f"Cannot fetch the base and the pull request: {said}", "Give actions/checkout `fetch-depth: 0`.")


def _check(folder: Path, subject: Subject | None) -> Checked:
    if subject is None:
        if not (folder / CONFIG).is_file():
            raise NoHub(folder)
        root = folder.resolve()
        findings = [
            finding._replace(path=os.path.relpath(os.path.realpath(finding.path), root) if finding.path else None)
            for finding in lint([root], fix=False)
        ]
        return _plain("The hub's files were linted. With no base to compare with, nothing was replayed.", findings)
    store, proposal = subject
    if proposal is None:
        return _plain("This changes nothing in the library, the ontology or the config.", [])
    if event := settled_by(store, proposal):
        twin = Finding(
            "twin", f"The base has had this since {event.id} was {event.action}.", "Close this pull request."
        )
        return _plain("It was not checked further.", [twin])
    report = Judge.of(store).check_branch(proposal)
    address = "/".join(os.environ.get(name, "") for name in ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY"))
    return Checked(report.verdict, report.findings, report_text(report, Repository.at(address)), report)


def _plain(text: str, findings: list[Finding]) -> Checked:
    verdict: Verdict = "fail" if errors_in(findings) else "pass"
    blocks = [Paragraph([text]), *map(finding_of, findings)]
    return Checked(
        verdict,
        findings,
        markdown_of(Document("hugskill", verdict, "no replay", [Section("", blocks)]), lambda _: None),
    )


def _write_results(checked: Checked) -> None:
    for name, text in (("GITHUB_STEP_SUMMARY", checked.summary), ("GITHUB_OUTPUT", f"verdict={checked.verdict}\n")):
        if path := os.environ.get(name):
            with open(path, "a", encoding="utf-8") as file:
                file.write(text)
