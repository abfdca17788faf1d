"""The gate, and checks of files on disk."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hugskill.hub.core import Core, Locations, paths_of

if TYPE_CHECKING:
    from hugskill.findings import Finding
    from hugskill.ontology.hub_gate import Answer, Audit
    from hugskill.ontology.pack_lint import ExampleResult
    from hugskill.ontology.signoffs import Review


class Rules(Core):
    def lint(self, paths: Locations = (), fix: bool = False) -> list[Finding]:
        """Lint files as they are on disk: these, which needs no hub, or else the hub's."""
        from hugskill.check.files_on_disk import lint

        return lint(paths_of(paths) or [self._store.repo.root if self._optional_store else self.path], fix)

    def examples(self, paths: Locations = ()) -> dict[str, list[ExampleResult]]:
        """Run the examples of these packs, or else of the hub's, as they are on disk."""
        from hugskill.check.files_on_disk import examples

        return examples(paths_of(paths) or [self._store.repo.root])

    def gate(self, request: Mapping[str, Any]) -> Answer:
        """Judge `{project, task, user_messages, history}` with a `call` or an `output` by the base's Rules."""
        from hugskill.ontology.hub_gate import ask

        return ask(self._store, request)

    def audit(self, paths: Locations, project: str | None = None) -> Audit:
        """Run the gate over transcripts. Nothing is stored."""
        from hugskill.ontology.hub_gate import audit

        return audit(self._store, self._take_in(paths, project, whole=True).require_runs())

    def reviews(self) -> list[Review]:
        """The calls that the gate holds for review."""
        from hugskill.ontology.signoffs import waiting

        return list(waiting(self._store).values())

    def sign_off(self, review: str) -> Review:
        """Sign a held call as the current git identity."""
        from hugskill.ontology.signoffs import sign

        return sign(self._store, review)
