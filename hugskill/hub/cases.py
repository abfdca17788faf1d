"""Runs in, and lessons out."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hugskill.hub.core import Core, Location, Locations, paths_of

if TYPE_CHECKING:
    from hugskill.attribution.attribute import Attributed
    from hugskill.cases.cards import Card
    from hugskill.cases.case import Case
    from hugskill.cases.casebook import Ingested
    from hugskill.learning.learn import Learned


class Cases(Core):
    def ingest(
        self, paths: Locations, project: str | None = None, outcome: str | None = None, outcomes: Location | None = None
    ) -> Ingested:
        """Read transcripts into the inbox as Cases."""
        from hugskill.cases.casebook import ingest
        from hugskill.learning.offers import with_offers

        store = self._store
        intake = with_offers(store, self._take_in(paths, project, outcome, outcomes).require_runs())
        return self._kept_up(ingest(store, intake, self._progress))

    def record(self, run: Mapping[str, Any]) -> Card:
        """Keep one Run, given in hugskill's own format, as a Case."""
        from hugskill.learning.gathering import record

        return self._kept_up(record(self._store, run))

    def cards(self, project: str | None = None) -> list[Card]:
        """What `hugskill cases` lists: a few facts of each Case, oldest first."""
        from hugskill.cases.casebook import archive_of

        cards = archive_of(self._store, self._progress).cards.values()
        return [card for card in cards if project in (None, card.project)]

    def cases(self, project: str | None = None) -> list[Case]:
        """With all their calls, so a large hub's take much memory."""
        from hugskill.cases.casebook import archive_of

        archive = archive_of(self._store, self._progress)
        return list(archive.each(card.id for card in archive.cards.values() if project in (None, card.project)))

    def outcome(self, case: str, outcome: str) -> Card:
        """Record what a person says of a Case."""
        from hugskill.cases.casebook import set_outcome

        return self._kept_up(set_outcome(self._store, case, outcome))

    def learn(
        self,
        paths: Locations = (),
        project: str | None = None,
        outcome: str | None = None,
        outcomes: Location | None = None,
        dry_run: bool = False,
        again: bool = False,
    ) -> Learned:
        """Ingest, then propose what all the hub's Cases teach.

        With no paths it reads what the hooks have queued, and the current project's transcripts. `again` also
        proposes lessons that were rejected or rolled back. A dry run writes nothing, and needs no hub.
        """
        from hugskill.cases.intake import TranscriptSource
        from hugskill.learning.gathering import learn_from

        source = TranscriptSource(paths_of(paths), project, outcome, Path(outcomes) if outcomes else None)
        learned = learn_from(self._optional_store if dry_run else self._store, source, dry_run, again, self._progress)
        return learned if dry_run else self._kept_up(learned)

    def attribute(
        self,
        paths: Locations = (),
        project: str | None = None,
        outcomes: Location | None = None,
        ask_model: bool = False,
    ) -> Attributed:
        """Who answers for each of these Runs, which needs no hub, or else for the hub's Cases. Nothing is stored."""
        from hugskill.attribution.attribute import attribute

        if given := paths_of(paths):
            return attribute(
                self._optional_store, self._take_in(given, project, None, outcomes).require_runs(), project, ask_model
            )
        return attribute(self._store, None, project, ask_model)

    def overrule(self, case: str, owner: str, call: int | None = None, reason: str = "") -> Case:
        """Record who a person says answers for a Case."""
        from hugskill.attribution.attribute import overrule

        return overrule(self._store, case, owner, call, reason)
