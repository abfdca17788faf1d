"""Recall, Notes and the health of the library."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from hugskill.hub.core import Core

if TYPE_CHECKING:
    from hugskill.check.report import Report
    from hugskill.library.notes import Note
    from hugskill.notes.remembering import Remembered
    from hugskill.recall.loading import Shown
    from hugskill.recall.recalling import Recalled
    from hugskill.upkeep.health import Health


class Memory(Core):
    def show(self, name: str, level: str = "full") -> Shown | Report:
        """A Skill, a Workflow or a Case as its page; an open Proposal as its report."""
        from hugskill.reports.showing import show

        return show(self._store, name, level)

    def load(self, name: str, level: str = "full") -> Shown:
        """A merged Skill or Workflow."""
        from hugskill.recall.loading import load

        return load(self._store, name, level)

    def recaller(
        self,
        k: int | None = None,
        project: str | None = None,
        budget: int | None = None,
        tools: Sequence[str] = (),
        versions: Mapping[str, str] | None = None,
        embeddings: str | None = None,
    ) -> Callable[[str], Recalled]:
        """A function that answers many queries from the hub as it stands now.

        `embeddings` is a model's name or folder, else HUGSKILL_EMBEDDINGS. With neither, no model is used.
        """
        from hugskill.recall.recalling import Recaller, Request

        recaller = Recaller(self._store, embeddings or os.environ.get("HUGSKILL_EMBEDDINGS"), self._progress)
        return partial(recaller.recall, request=Request(k, project, budget, tools, versions or {}))

    def recall(
        self, text: str, k: int | None = None, project: str | None = None, budget: int | None = None, **options: Any
    ) -> Recalled:
        """What fits a text, with a context of at most `budget` tokens. `options` are those of `recaller`."""
        return self.recaller(k, project, budget, **options)(text)

    def remember(
        self,
        text: str,
        project: str | None = None,
        supersedes: str | None = None,
        share: bool = False,
        pin: bool = False,
        by_agent: bool = False,
        ask: Callable[[Note], bool] | None = None,
    ) -> Remembered:
        """Keep a Note. `ask` says whether it replaces one that is in doubt; without it both are kept."""
        from hugskill.notes import remembering

        if by_agent:
            return remembering.request(
                self._store, "remember", text=text, project=project, supersedes=supersedes, share=share, pin=pin
            )
        return remembering.remember(self._store, text, project, supersedes, share, pin, ask)

    def forget(self, note: str, by_agent: bool = False) -> Remembered:
        from hugskill.notes import remembering

        return (
            remembering.request(self._store, "forget", name=note) if by_agent else remembering.forget(self._store, note)
        )

    def notes(self, project: str | None = None, user: str | None = None) -> list[Note]:
        from hugskill.notes.remembering import notes

        me = self._store.repo.identity[1]
        held = [note for note in notes(self._store) if note.applies_to(project)]
        return [note for note in held if user is None or (note.user in (None, user) if note.shared else user == me)]

    def requests(self) -> dict[str, dict[str, Any]]:
        """What agents have asked to remember or forget, by id."""
        from hugskill.notes.remembering import requests

        return requests(self._store)

    def answer(self, request: str, accept: bool) -> Remembered:
        from hugskill.notes.remembering import answer

        return answer(self._store, request, accept)

    def health(self) -> list[Health]:
        from hugskill.upkeep.health import health

        return health(self._store)
