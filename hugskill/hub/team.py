"""The remote, GitHub and reports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hugskill.hub.core import Core, Location

if TYPE_CHECKING:
    from hugskill.check.agent_replay import Replayed
    from hugskill.check.report import Report
    from hugskill.github.actions import Checked
    from hugskill.github.pulls import Pull
    from hugskill.github.remote import Outgoing
    from hugskill.github.sync import Synced


class Team(Core):
    def pr(self, proposal: str, confirm: Callable[[Outgoing], bool] | None = None) -> Pull:
        """Push a Proposal, and open or update its pull request. `confirm` is shown which Cases would leave."""
        from hugskill.github.pulls import open_pull

        pull = open_pull(self._store, proposal, confirm)
        self._follow()
        return pull

    def sync(
        self,
        push: bool = False,
        publish: bool | Sequence[str] = False,
        project: str | None = None,
        confirm: Callable[[Outgoing], bool] | None = None,
    ) -> Synced:
        """Catch up with the remote. `push` sends decisions made here, and `publish` these Cases of the inbox or all."""
        from hugskill.github.sync import sync

        cases = ([] if publish else None) if isinstance(publish, bool) else publish or None
        synced = sync(self._store, push, cases, project, confirm)
        synced.warnings += self._follow()
        return synced

    def ci(self, results: Location | None = None, shard: tuple[int, int] | None = None) -> Checked | Replayed:
        """Check the pull request of a GitHub Actions job, or with `shard` make that share of its agent replay."""
        from hugskill.github.actions import run_job

        return run_job(self.path, Path(results) if results else None, shard)

    def render(self, report: Report, form: str) -> str:
        """A Proposal's report as `markdown` or `html`."""
        from hugskill.github.api import Repository
        from hugskill.github.pulls import report_text
        from hugskill.reports.html import html_of

        return html_of(report) if form == "html" else report_text(report, Repository.of(self._store.repo))

    def report(self, shared: bool = False) -> str:
        """One HTML page about the hub. With `shared`, it draws on no private Case."""
        from hugskill.git.store import Store
        from hugskill.reports.html import page_of
        from hugskill.reports.overview import overview_of

        store = Store(self._store.repo, self._store.base().commit) if shared else self._store
        return page_of(overview_of(store, self._progress))
