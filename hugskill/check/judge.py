"""Judge a Proposal by the base's config and ontology: lint, ontology validation, safety and trace replay."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from hugskill.cases import identity
from hugskill.cases.case import Case, case_id_in, is_run, read_cases, shard_of
from hugskill.check.execution import execute
from hugskill.check.file_findings import FileFindings
from hugskill.check.governance import govern
from hugskill.check.lint import dangling_members, lint_paths, oversized, twins
from hugskill.check.report import Report
from hugskill.check.review_facts import CheckInputs
from hugskill.check.rule_changes import compare_rules, compare_settings, expiry_warnings
from hugskill.check.safety import scan_changes, scan_history
from hugskill.check.trace_replay import LibraryVersion, Replay, hidden_harm, replay_library
from hugskill.check.undo import Undo, plan_undo
from hugskill.errors import HugskillError
from hugskill.findings import Finding, errors_in
from hugskill.git.repository import Changes
from hugskill.git.store import Store
from hugskill.git.tree import CASES, CONFIG, LIBRARY, ONTOLOGY, Conflict, Tree, carried_over
from hugskill.ledger.migration import is_format_1, needing_format_2, without_migration
from hugskill.ledger.open_proposals import Proposal, find_proposal, in_hub
from hugskill.library.config import read_config
from hugskill.library.skills import folder_of
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.packs import Ontology
from hugskill.replay.evidence import Evidence
from hugskill.replay.snapshot import Snapshot
from hugskill.text import count, listed


class Judge(Snapshot):
    """Check Proposals against one base commit: its config, its ontology and its Cases."""

    @cached_property
    def _base_version(self) -> LibraryVersion:
        return LibraryVersion(self.base, self.ontology.loaded)

    @cached_property
    def each_file(self) -> FileFindings:
        """Runs the checks that judge one file at a time, with this hub's memo."""
        return FileFindings(self.memo, self._progress)

    def check_branch(self, proposal: Proposal) -> Report:
        """Check what merging a Proposal's branch would do to the base as it is now."""
        assert self.base.repo and self.base.commit
        try:
            changes = carried_over(self.base.repo, proposal.fork, proposal.tip, self.base.commit)
        except Conflict as conflict:
            message = "Conflict: the base branch has changed the same lines of {} since. Its text is kept."
            return Report(
                proposal,
                [Finding("conflict", message.format(path), conflict.hint, path=path) for path in conflict.paths],
            )
        if undo := self._undo_in(proposal, changes):
            report = Report(proposal, undo.dangling(), base=self.base, changes=changes)
            if any(path.startswith(ONTOLOGY) for path in changes):
                rules = compare_rules(self.ontology, Ontology(self.base.changed(changes)), self.evidence)
                report = replace(report, findings=report.findings + rules.findings, rules=rules)
        else:
            report = self.check(replace(proposal, undoes=None), changes)
        return replace(report, findings=report.findings + scan_history(self.base.repo, proposal.fork, proposal.tip))

    def _undo_in(self, proposal: Proposal, changes: Changes) -> Undo | None:
        """Return the rollback that a branch is exactly, if any. Only such a branch is spared the other checks."""
        if proposal.undoes and self.base.repo:
            with suppress(HugskillError):
                undo = plan_undo(Store(self.base.repo, self.base.commit), proposal.undoes)
                return undo if undo.changes == without_migration(self.base, changes) else None
        return None

    def check(self, proposal: Proposal, changes: Changes) -> Report:
        """Check a set of changes, committed or not: its scope, form and safety, the Rules, and then replay."""
        after, meant = self.base.changed(changes), without_migration(self.base, changes)
        ontology = Ontology(after)
        own = {path: file for path, file in meant.items() if in_hub(path) and not path.startswith(CASES)}
        findings = [
            *self._scope_findings(meant),
            *self._format_findings(proposal, changes, meant),
            *lint_paths(after, ontology, own),
            *self._base_faults(ontology, own),
        ]
        dangling = set(dangling_members(self.base))
        findings += [finding for finding in dangling_members(after) if finding not in dangling]
        findings += twins(after, self.base, own, "warning" if proposal.origin == "imported" else "error")
        grown = own if proposal.origin != "imported" else {}
        findings += oversized(
            after, self.base, grown, self.config.max_skill_lines, "error" if proposal.is_learned else "warning"
        )
        findings += scan_changes(self.base, changes, proposal.is_learned, self.each_file)
        findings += govern(after, own, self.ontology, self.each_file)
        try:
            brought = self._brought(proposal, changes, findings)
        except BrokenFile as error:
            return Report(proposal, findings + error.findings, base=self.base, changes=changes)
        evidence = Evidence(self.evidence.archive.with_unsaved(brought), self.config) if brought else self.evidence
        evidence = evidence.including(proposal.cases)
        replay, rules = Replay(), None
        versions = self._base_version, LibraryVersion(after, ontology.loaded)
        folders = {folder for path in own if (folder := folder_of(path))}
        if folders or proposal.is_learned:
            replay = replay_library(*versions, folders, evidence, self.config, proposal.is_learned)
            if brought:
                findings += hidden_harm(versions[1], replay, self.evidence, self.config)
            if any(case.excerpts for case in brought):
                replay.measured_elsewhere = _measured_elsewhere(proposal)
            if not errors_in(findings):
                replay.add(execute(self.base, own, self.config, proposal))
        elif any(path.startswith(ONTOLOGY) for path in own) and not errors_in(findings):
            rules = compare_rules(self.ontology, ontology, evidence)
            replay = Replay(len(evidence.cards), findings=rules.findings, ran=True)
            findings += self._newly_invalid(after, ontology)
        elif CONFIG in own and not errors_in(findings):
            config = read_config(after)
            findings += compare_settings(self.config, config)
            findings += expiry_warnings(self.config, config, evidence.cards.values())
        published = {card.id for card in self.evidence.archive.cards.values() if card.shared}
        added = (path for path, file in changes.items() if file)
        new = {case_id_in(path) for path in added if case_id_in(path) not in published or is_run(path)}
        replay.cases_added = len(new - {None})
        findings = [*dict.fromkeys(findings + replay.findings)]
        return Report(
            proposal, findings, replay, rules, self.base, changes, CheckInputs(*versions, evidence, self.config)
        )

    def _scope_findings(self, changes: Changes) -> Iterator[Finding]:
        """Yield what a change may not touch together, so that a Proposal cannot pick its own judge."""
        existing = set(self.base.entries_below(sorted({shard_of(path) for path in changes if path.startswith(CASES)})))
        areas = {_area(path, changes[path] is None) for path in changes}
        for sensitive in sorted(areas & {"the ontology", "the config", "which Cases are kept"}):
            if others := sorted(areas - {sensitive}):
                message = f"A change to {sensitive} must change nothing else, and this also changes {listed(others)}."
                yield Finding("one-purpose", message, "Split it into separate Proposals.")
        halved = {case_id_in(path) for path in existing - changes.keys()}
        for path, file in changes.items():
            if path in existing and (file or case_id_in(path) in halved):
                fix = "Record a later outcome with `hugskill outcome`, or delete the whole Case."
                yield Finding("cases-are-kept", "A Case on the base branch is only ever added to.", fix, path=path)
        if outside := [path for path in changes if not in_hub(path)]:
            yield Finding(
                "outside-hub",
                f"It also changes {count(len(outside), 'file')} outside the hub, which were not checked.",
                "Review those yourself.",
                "warning",
            )
        if CONFIG in changes and not changes[CONFIG]:
            yield Finding(
                "config", f"Without {CONFIG} this is no hub, and nothing is checked.", "Keep it.", path=CONFIG
            )
        if not changes:
            yield Finding("no-change", "The base branch already has all of this.", "Reject it, or delete the branch.")

    def _format_findings(self, proposal: Proposal, changes: Changes, meant: Changes) -> Iterator[Finding]:
        """Yield a warning if a change raises the hub's format, or if its branch ought to and does not.

        `meant` are the changes without that to the format's number.
        """
        upgrade = "Have everyone who uses this hub upgrade hugskill"
        paths = needing_format_2(self.base, meant)
        is_raised = bool(changes.get(CONFIG)) and not is_format_1(changes[CONFIG])
        if (is_raised or (paths and not proposal.tip)) and is_format_1(self.base.file(CONFIG)):
            message = "It raises the hub to format 2, which a hugskill that knows only format 1 refuses to open."
            yield Finding("format", message, f"{upgrade} first, CI too.", "warning", CONFIG)
        elif paths:
            message = "This file needs format 2, and the hub has format 1, so an older hugskill would misread it."
            yield Finding("format", message, f"{upgrade}, and set `format: 2` in {CONFIG}.", "warning", paths[0])

    def _base_faults(self, after: Ontology, own: Changes) -> list[Finding]:
        """Return the faults of a broken pack or config. Nothing can be judged by one, but a Proposal may repair it."""
        faults = [finding for finding in (*self._faults, *after.findings) if finding.path not in own]
        old = {*self._faults, *self.ontology.findings}
        is_repair = any(finding.path in own for finding in old)
        return [finding._replace(level="warning") if is_repair and finding in old else finding for finding in faults]

    def _brought(self, proposal: Proposal, changes: Changes, findings: list[Finding]) -> list[Case]:
        """Return the Cases that the branch brings. For one that this clone has whole, that version is the evidence."""
        touched = {case_id for path, file in changes.items() if file and (case_id := case_id_in(path))}
        shared = read_cases(self.base, starts=touched)
        merged = read_cases(self.base, Tree(self.base.repo, proposal.tip), starts=touched)
        findings += [finding for name, old in shared.items() for finding in _rewritten(old, merged[name])]
        own = self.evidence.archive.cards
        return [case for case in merged.values() if case.id not in own or own[case.id].is_excerpt]

    def _newly_invalid(self, after: Tree, ontology: Ontology) -> list[Finding]:
        """Return a warning for each document in the library that the changed ontology would refuse."""
        paths = [path for path in after.paths(LIBRARY) if not path.startswith(CASES)]
        before = set(govern(self.base, paths, self.ontology))
        return [
            finding._replace(level="warning")
            for finding in errors_in(govern(after, paths, ontology))
            if finding not in before
        ]


def check(store: Store, name: str) -> Report:
    """Check the Proposal or branch of this name."""
    return Judge.of(store).check_branch(find_proposal(store, name))


def _measured_elsewhere(proposal: Proposal) -> str:
    claim = f" Its commit says: {proposal.measured}" if proposal.measured else ""
    return f"Its harm over all private Cases was measured where it was proposed, and cannot be checked here.{claim}"


def _rewritten(old: Case, new: Case) -> Iterator[Finding]:
    """Yield how a branch would rewrite a shared Case. A later version of a Run counts, so it can hide the earlier."""
    is_same = all(getattr(old.run, name) == getattr(new.run, name) for name in ("time", "session", "parent", "host"))
    if not old.excerpts and not (is_same and identity.extends(new.run, old.run)):
        yield Finding("cases-are-kept", f"It would replace what happened in {old.id}.", "A Run may only grow.")
    for name in ("project", "outcome"):
        if (was := getattr(old, name)) not in (getattr(new, name), "unknown"):
            message = f"It changes the {name} of {old.id} from {was} to {getattr(new, name)}."
            yield Finding("case-amended", message, "Later checks go by that, so make sure that it is meant.", "warning")


def _area(path: str, is_deleted: bool) -> str:
    if path.startswith(CASES):
        return "which Cases are kept" if is_deleted else "the Cases"
    if path == CONFIG or path.startswith(ONTOLOGY):
        return "the config" if path == CONFIG else "the ontology"
    return "the library" if in_hub(path) else "files outside the hub"
