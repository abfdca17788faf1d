"""Read a hub once, so that everything in one command is judged by the same state of it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

from hugskill.cases.archive import Archive
from hugskill.cases.case import Case
from hugskill.cases.casebook import memo_of
from hugskill.findings import Finding
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.library.config import Config, read_config
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.packs import Ontology
from hugskill.progress import Progress, no_progress
from hugskill.replay.evidence import Evidence


class Snapshot:
    """A hub at one moment: its base branch and inbox, with the config, ontology and evidence that they hold.

    `unsaved` are the Cases of a dry run, which keeps nothing.
    """

    def __init__(
        self, base: Tree, inbox: Tree, unsaved: Sequence[Case] | None = None, progress: Progress = no_progress
    ) -> None:
        self.base, self.inbox, self._unsaved, self._progress = base, inbox, unsaved, progress
        self.memo = memo_of(base.repo, may_write=unsaved is None)
        self._faults: list[Finding] = []
        try:
            self.config = read_config(base)
        except BrokenFile as error:
            self.config, self._faults = Config(), error.findings

    @classmethod
    def of(cls, store: Store, progress: Progress = no_progress) -> Self:
        """Read a store as it stands. A pinned store lacks the inbox, so nothing worked out from it is kept."""
        return cls(store.base(), store.inbox(), [] if store.pinned else None, progress)

    @cached_property
    def ontology(self) -> Ontology:
        """The packs and guards of the base branch."""
        return Ontology(self.base)

    @cached_property
    def evidence(self) -> Evidence:
        """The Cases of the base branch and the inbox."""
        archive = Archive(self.base, self.inbox, self.config, self.memo, self._progress)
        return Evidence(archive.with_unsaved(self._unsaved or ()), self.config)

    def require_sound_base(self) -> None:
        """Raise BrokenFile if the config or a pack of the base branch cannot be loaded."""
        if faults := [*self._faults, *self.ontology.findings]:
            raise BrokenFile(faults)
