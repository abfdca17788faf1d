"""What every part of the API needs: the store, and keeping indexes and exported Skills level with it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from hugskill.connections import hub_around
from hugskill.progress import Progress, no_progress

if TYPE_CHECKING:
    from hugskill.cases.intake import Intake
    from hugskill.check.report import Report
    from hugskill.git.store import Store
    from hugskill.proposals.decide import Decided


T = TypeVar("T")
Location = str | os.PathLike[str]
Locations = Location | Iterable[Location]


def paths_of(locations: Locations) -> list[Path]:
    return [Path(location) for location in ([locations] if isinstance(locations, str | os.PathLike) else locations)]


class Core:
    def __init__(self, path: Location | None = None, progress: Progress = no_progress) -> None:
        self.path = Path(path or os.environ.get("HUGSKILL_HUB") or hub_around(".") or ".").expanduser().absolute()
        self._progress = progress

    @cached_property
    def _store(self) -> Store:
        from hugskill.git.store import Store

        return Store.open(self.path)

    @property
    def _optional_store(self) -> Store | None:
        from hugskill.git.store import NoHub

        with suppress(NoHub):
            return self._store
        return None

    def _take_in(
        self,
        paths: Locations,
        project: str | None,
        outcome: str | None = None,
        outcomes: Location | None = None,
        whole: bool = False,
    ) -> Intake:
        from hugskill.cases.intake import TranscriptSource, take_in

        return take_in(
            TranscriptSource(paths_of(paths), project, outcome, Path(outcomes) if outcomes else None),
            self._progress,
            whole,
        )

    def _reviewed(self, report: Report) -> Report:
        from hugskill.check.model_review import reviewed

        return reviewed(self._store, report)

    def _followed(self, decided: Decided) -> Decided:
        from dataclasses import replace

        return replace(decided, warnings=(*decided.warnings, *self._follow()))

    def _follow(self) -> list[str]:
        """After the base has moved. Gives the warnings."""
        from hugskill.connect.refreshing import follow

        return list(follow(self._kept_up(self._store)))

    def _kept_up(self, result: T) -> T:
        from hugskill.recall.indexing import keep_up

        if keep_up(self._store):
            from hugskill.connect.refreshing import follow

            follow(self._store)
        return result
