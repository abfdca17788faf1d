"""Making Proposals, and deciding on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hugskill.hub.core import Core, Locations, paths_of

if TYPE_CHECKING:
    from hugskill.check.report import Report
    from hugskill.check.undo import Undo
    from hugskill.ledger.decisions import LogEntry
    from hugskill.proposals.decide import Decided
    from hugskill.proposals.importing import Imported


class Proposals(Core):
    def propose(self, paths: Locations) -> Report:
        """Propose Skill folders, packs or the config, new or edited."""
        from hugskill.proposals.propose import propose

        return self._reviewed(propose(self._store, paths_of(paths)))

    def propose_text(self, name: str, description: str, body: str, project: str | None = None) -> Report:
        """Propose a Skill that is not on disk."""
        from hugskill.proposals.propose import propose_text

        return self._reviewed(propose_text(self._store, name, description, body, project))

    def propose_as_own(self, proposal: str) -> Report:
        """Take on a learned Proposal that is short of evidence, so that it can be merged as unproven."""
        from hugskill.proposals.propose import propose_as_own

        return propose_as_own(self._store, proposal)

    def propose_tool(self, skill: str, name: str, source: str, suffix: str = ".py", **manifest: Any) -> Report:
        """`manifest` is its `description`, `input_schema`, `output_schema` and `tests`."""
        from hugskill.proposals.forged_tools import propose_tool

        return self._reviewed(propose_tool(self._store, skill, name, source, suffix, {"description": name, **manifest}))

    def import_skills(self, folders: Locations) -> Imported:
        """Propose every Skill below these folders."""
        from hugskill.proposals.importing import import_skills

        return import_skills(self._store, paths_of(folders), self._progress)

    def retire(self, names: str | Iterable[str]) -> Report:
        """Propose taking Skills or Workflows out of the library."""
        from hugskill.proposals.propose import retire

        return retire(self._store, [names] if isinstance(names, str) else list(names))

    def proposal_ids(self) -> list[str]:
        """Of the open Proposals, without checking them."""
        from hugskill.ledger.open_proposals import open_proposals

        return [proposal.id for proposal in open_proposals(self._store)]

    def proposals(self) -> list[Report]:
        """The open Proposals, each checked on the current base."""
        from hugskill.check.judge import Judge
        from hugskill.ledger.open_proposals import open_proposals

        judge = Judge.of(self._store, self._progress)
        return [judge.check_branch(proposal) for proposal in self._progress(open_proposals(self._store), "Checking")]

    def check(self, proposal: str) -> Report:
        """Check a Proposal, or any branch that changes the hub."""
        from hugskill.check.judge import check

        return self._reviewed(check(self._store, proposal))

    def edit(self, proposal: str, change: Callable[[list[Path]], None]) -> Report:
        """Let `change` edit copies of a Proposal's files, commit that on its branch, and check it again."""
        from hugskill.proposals.editing import edit

        return edit(self._store, proposal, change)

    def approve(
        self, proposal: str, confirm: Callable[[Report], bool] | None = None, pull_request: bool | None = None
    ) -> Decided:
        """Merge a Proposal that passes on the current base. `confirm` can look at the report first.

        With `pull_request`, which the config can make the default, this and the next two happen on GitHub.
        """
        from hugskill.github.pulls import merge_pull
        from hugskill.proposals.decide import approve

        merge = merge_pull if self._is_by_pull(pull_request) else approve
        return self._followed(
            merge(self._store, proposal, confirm and (lambda report: confirm(self._reviewed(report))))
        )

    def reject(self, proposal: str, reason: str = "", pull_request: bool | None = None) -> Decided:
        from hugskill.github.pulls import close_pull
        from hugskill.proposals.decide import reject

        if self._is_by_pull(pull_request):
            return close_pull(self._store, proposal, reason)
        return reject(self._store, proposal, reason)

    def drop_lesson(self, proposal: str, lesson: str | int, reason: str = "") -> Decided:
        """Take one lesson out of a Proposal, by its number in the report or its id. It is not proposed again."""
        from hugskill.proposals.dropping import drop_lesson

        return drop_lesson(self._store, proposal, str(lesson), reason)

    def rollback(
        self,
        proposal: str,
        reason: str = "",
        confirm: Callable[[Undo], bool] | None = None,
        pull_request: bool | None = None,
    ) -> Decided:
        """Revert a merged Proposal. Its Cases stay."""
        from hugskill.github.pulls import rollback_by_pull
        from hugskill.proposals.decide import rollback

        undo = rollback_by_pull if self._is_by_pull(pull_request) else rollback
        return self._followed(undo(self._store, proposal, reason, confirm))

    def log(self) -> list[LogEntry]:
        """Approvals, rejections and rollbacks, newest first."""
        from hugskill.ledger.decisions import events

        return events(self._store)

    def _is_by_pull(self, asked: bool | None) -> bool:
        from hugskill.proposals.decide import review_setting

        return review_setting(self._store, "pull_requests") if asked is None else asked
